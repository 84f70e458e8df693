package cmd_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pkgflow/cmd/internal/clitest"
)

// dimensionModel keeps a dimension a row at a time, by the rules of docs/dimensions.md.
type dimensionModel struct {
	dated, flagged, allVersions, bounded bool
	versions                             []*modelVersion
	numbered                             int
	refused                              []string
}

// modelRow has its date as a day of January, and "NULL" for a null.
type modelRow struct {
	line, id, day     int
	name, city, birth string
}

type modelVersion struct {
	modelRow
	surrogate, to     int
	current, inferred bool
}

// The days that first_valid_from and open_valid_to give.
const firstDay, openDay = 2, 28

func (m *dimensionModel) currentOf(id int) *modelVersion {
	if i := slices.IndexFunc(m.versions, func(v *modelVersion) bool { return v.id == id && v.current }); i >= 0 {
		return m.versions[i]
	}
	return nil
}

func (m *dimensionModel) sorted(rows []modelRow) []modelRow {
	if rows = slices.Clone(rows); m.dated {
		slices.SortStableFunc(rows, func(a, b modelRow) int { return cmp.Compare(a.day, b.day) })
	}
	return rows
}

func (m *dimensionModel) add(r modelRow, first, inferred bool) {
	if first && m.bounded {
		r.day = min(r.day, firstDay)
	}
	m.versions = append(m.versions, &modelVersion{modelRow: r, current: true, inferred: inferred})
}

// number gives the versions from a place on their surrogate keys, in input order.
func (m *dimensionModel) number() {
	added := m.versions[m.numbered:]
	slices.SortFunc(added, func(a, b *modelVersion) int { return cmp.Compare(a.line, b.line) })
	for _, v := range added {
		m.numbered++
		v.surrogate = m.numbered
	}
}

func (m *dimensionModel) infer(rows []modelRow) {
	for _, r := range m.sorted(rows) {
		if m.currentOf(r.id) == nil {
			r.name, r.city, r.birth = "NULL", "NULL", "NULL"
			m.add(r, true, true)
		}
	}
	m.number()
}

// admit returns the rows that may change the table, judged by the table as it was.
func (m *dimensionModel) admit(load int, rows []modelRow) (taken []modelRow) {
	births := map[int]string{}
	for _, r := range m.sorted(rows) {
		v := m.currentOf(r.id)
		known := v != nil && !v.inferred
		if known {
			births[r.id] = v.birth
		}
		births[r.id] = cmp.Or(births[r.id], r.birth)
		inHistory := func(old *modelVersion) bool {
			return old.id == r.id && old.city == r.city && (old.current || old.day <= r.day && r.day < old.to)
		}
		switch {
		case r.birth != births[r.id]:
			m.refused = append(m.refused, fmt.Sprintf("%d,%d,fixed-attribute", load, r.line))
		case !m.dated || !known || r.day >= v.day:
			taken = slices.DeleteFunc(taken, func(other modelRow) bool { return m.dated && other.id == r.id && other.day == r.day })
			taken = append(taken, r)
		case !slices.ContainsFunc(m.versions, inHistory):
			m.refused = append(m.refused, fmt.Sprintf("%d,%d,late-version", load, r.line))
		}
	}
	return taken
}

func (m *dimensionModel) merge(load int, rows []modelRow) {
	for _, r := range m.admit(load, rows) {
		switch v := m.currentOf(r.id); {
		case v == nil:
			m.add(r, true, false)
		case v.inferred:
			v.city, v.birth, v.day, v.inferred = r.city, r.birth, min(v.day, r.day), false
		case v.city == r.city:
		case m.dated && v.day == r.day:
			v.city = r.city
		default:
			v.current, v.to = false, r.day
			m.add(r, false, false)
		}
		for _, v := range m.versions {
			if v.id == r.id && (v.current || m.allVersions) {
				v.name = r.name
			}
		}
	}
	m.number()
}

func january(day int) string { return fmt.Sprintf("2025-01-%02d", day) }

// table returns the query that reads the dimension, and what it should print.
func (m *dimensionModel) table(name string) (query, want string) {
	bit := map[bool]int{true: 1}
	for _, v := range m.versions {
		want += fmt.Sprintf("%d|%d|%s|%s|%s|%d", v.surrogate, v.id, v.name, v.city, v.birth, bit[v.inferred])
		if m.flagged {
			want += fmt.Sprint("|", bit[v.current])
		}
		switch {
		case !m.dated:
		case !v.current:
			want += "|" + january(v.day) + "|" + january(v.to)
		case m.bounded:
			want += "|" + january(v.day) + "|" + january(openDay)
		default:
			want += "|" + january(v.day) + "|NULL"
		}
		want += "\n"
	}
	return "select sk, id, name, city, birth, is_inferred" + onlyIf(m.flagged, ", is_current") + onlyIf(m.dated, ", valid_from, valid_to") +
		" from " + name + " order by sk", want
}

func onlyIf(condition bool, text string) string { return map[bool]string{true: text}[condition] }

func (m *dimensionModel) pkg(table string, loads int) string {
	shared := fmt.Sprintf("connection = warehouse\ntable = %q\nkey = id\nsurrogate_key = \"sk\"\ninferred = \"is_inferred\"\n", table) +
		onlyIf(m.flagged, "current = \"is_current\"\n") +
		onlyIf(m.dated, "valid_from = \"valid_from\"\nvalid_to = \"valid_to\"\neffective = day\n") +
		onlyIf(m.bounded, fmt.Sprintf("first_valid_from = date(%q)\nopen_valid_to = date(%q)\n", january(firstDay), january(openDay)))
	return fmt.Sprintf(`package model
import "warehouse.pkg"
foreach loads: n in 1..%[1]d {
  dataflow members {
    source file: csv {
      path = "members" + string(n) + ".csv"
      column id: int
      column name: string?
      column city: string?
      column birth: int?
      %[2]s
    }
    destination kept: dimension {
      %[3]s
      create = true
      type1 = name
      type2 = city
      fixed = birth
      %[4]s
    }
    destination refused: csv {
      from kept.errors
      path = "%[5]s.csv"
      append = true
      header = false
      column load = n
      column error_row
      column error_code
    }
  }
  dataflow facts {
    after members
    source file: csv {
      path = "facts" + string(n) + ".csv"
      column id: int
      column day: date
    }
    destination kept: dimension {
      %[3]s
      mode = "infer"
    }
  }
}
`, loads, onlyIf(m.dated, "column day: date"), shared, onlyIf(!m.allVersions, `type1_scope = "current"`), table)
}

// drawRows has texts that differ only in case or in a trailing space. In every other load, a
// key comes only once.
func drawRows(random *rand.Rand, load, count int) (rows []modelRow, file string) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	file = "id,day,name,city,birth\n"
	for _, place := range random.Perm(count) {
		r := modelRow{line: len(rows) + 2, id: place, day: load + random.IntN(6), name: pick("a", "a", "A", "NULL"), city: pick("x", "x", "x ", "é", "e", "NULL")}
		if load%2 == 1 {
			r.id = random.IntN(20 * load)
		}
		if r.birth = fmt.Sprint(r.id); random.IntN(12) == 0 {
			r.birth = pick("NULL", "-1")
		}
		rows = append(rows, r)
		file += strings.ReplaceAll(fmt.Sprintf("%d,%s,%s,%s,%s\n", r.id, january(r.day), r.name, r.city, r.birth), "NULL", "")
	}
	return rows, file
}

func TestDimensionAgreesWithModel(t *testing.T) {
	const loads = 5
	for _, kind := range clitest.Kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			w := clitest.NewWarehouse(t, kind, dir)
			defer w.Drop()
			write := func(name, text string) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			write("warehouse.pkg", w.Library())
			random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(os.Getenv("PKG_TEST_SEED")+kind))), 0))
			for i, m := range []*dimensionModel{
				{dated: true, flagged: true, allVersions: true}, {dated: true}, {dated: true, bounded: true, allVersions: true}, {flagged: true},
			} {
				for load := 1; load <= loads; load++ {
					members, file := drawRows(random, load, 40*load)
					write(fmt.Sprintf("members%d.csv", load), file)
					m.merge(load, members)
					facts, file := drawRows(random, load, 50*load)
					write(fmt.Sprintf("facts%d.csv", load), file)
					m.infer(facts)
				}
				table := fmt.Sprint("dim", i)
				write("model.pkg", m.pkg(table, loads))
				run := exec.Command("pkgrun", "model.pkg", "--state", "state")
				run.Dir, run.Env = dir, append(os.Environ(), fmt.Sprint("PKG_BATCH_ROWS=", 1+random.IntN(60)))
				if output, err := run.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", table, err, output)
				}
				query, want := m.table(table)
				var got strings.Builder
				if err := printRows(&got, w.DB, query); err != nil {
					t.Fatal(err)
				}
				sameLines(t, table, strings.Split(got.String(), "\n"), strings.Split(want, "\n"))
				refused, _ := os.ReadFile(filepath.Join(dir, table+".csv"))
				sameLines(t, table+".errors", slices.Sorted(strings.FieldsSeq(string(refused))), slices.Sorted(slices.Values(m.refused)))
			}
		})
	}
}

func sameLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("%s: got %q, want %q", what, got[i], want[i])
			return
		}
	}
	if len(got) != len(want) || len(want) < 2 {
		t.Errorf("%s: got %d lines, want %d", what, len(got), len(want))
	}
}
