package cmd_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// runRowKinds runs a dataflow over in.csv at a drawn batch size, and returns the lines of the files named.
func runRowKinds(t *testing.T, random *rand.Rand, input, components, memory string, files ...string) [][]string {
	t.Helper()
	dir := t.TempDir()
	text := fmt.Sprintf("package p\ndataflow d {\nthreads = %d\nsource input: csv {\npath = \"in.csv\"\n"+
		"column id: int\ncolumn k: string?\ncolumn a: int?\ncolumn b: int?\n}\n%s}\n", 1+random.IntN(4), components)
	for name, content := range map[string]string{"p.pkg": text, "in.csv": "id,k,a,b\n" + input} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := exec.Command("pkgrun", "p.pkg", "--state", "state", "--memory", memory)
	run.Dir, run.Env = dir, append(os.Environ(), fmt.Sprint("PKG_BATCH_ROWS=", 1+random.IntN(200)))
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	lines := make([][]string, len(files))
	for i, name := range files {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		lines[i] = strings.Fields(string(data))[1:]
	}
	return lines
}

func rowKindsRandom(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(os.Getenv("PKG_TEST_SEED")+t.Name()))), 0))
}

func TestRowKindsAgreeWithModel(t *testing.T) {
	t.Parallel()
	const components = `transform long: unpivot {
columns = [a, b]
keep_nulls = true
}
transform numbered: number {
by = [k]
start = 10
step = -3
}
transform so_far: running {
by = [k]
column total = sum(value)
column low = min(value)
column before = previous(value)
column filled = latest(value)
}
transform once: assert { unique = [k, value] }
destination out: csv { path = "out.csv" }
destination repeats: discard { from once.errors }
`
	type state struct {
		rows           int
		values         []int
		before, filled string
	}
	random := rowKindsRandom(t)
	draw := func(n int) string {
		if random.IntN(4) == 0 {
			return ""
		}
		return strconv.Itoa(random.IntN(n) - n/2)
	}
	for range 5 {
		var input strings.Builder
		var want []string
		states, seen, keys := map[string]*state{}, map[[2]string]bool{}, 1+random.IntN(200)
		for id := range random.IntN(1500) {
			k, values := draw(keys), []string{draw(100), draw(100)}
			fmt.Fprintf(&input, "%d,%s,%s,%s\n", id, k, values[0], values[1])
			if states[k] == nil {
				states[k] = &state{}
			}
			for c, value := range values {
				s, total, low := states[k], "", ""
				if n, err := strconv.Atoi(value); err == nil {
					s.values, s.filled = append(s.values, n), value
				}
				if sum := 0; len(s.values) > 0 {
					for _, n := range s.values {
						sum += n
					}
					total, low = strconv.Itoa(sum), strconv.Itoa(slices.Min(s.values))
				}
				if !seen[[2]string{k, value}] {
					want = append(want, fmt.Sprintf("%d,%s,%c,%s,%d,%s,%s,%s,%s", id, k, 'a'+c, value, 10-3*s.rows, total, low, s.before, s.filled))
				}
				seen[[2]string{k, value}], s.rows, s.before = true, s.rows+1, value
			}
		}
		sameLines(t, "out.csv", runRowKinds(t, random, input.String(), components, "64MB", "out.csv")[0], want)
	}
}

func TestSamplesDependOnlyOnSeed(t *testing.T) {
	t.Parallel()
	const rows = 30000 // more than the smaller budget holds
	random := rowKindsRandom(t)
	all := make([]string, rows)
	for id := range all {
		all[id] = fmt.Sprintf("%05d,%s,,", id+10000, strings.Repeat("k", 20))
	}
	for _, size := range []string{"share = 0.1", "count = 3000"} {
		take := func(seed int, memory string) [][]string {
			return runRowKinds(t, random, strings.Join(all, "\n"), fmt.Sprintf("transform s: sample {\n%s\nseed = %d\n}\n", size, seed)+
				"destination yes: csv { path = \"yes.csv\" }\ndestination no: csv {\nfrom s.unselected\npath = \"no.csv\"\n}\n", memory, "yes.csv", "no.csv")
		}
		seed := random.IntN(1000)
		first := take(seed, "64MB")
		selected := first[0]
		sameLines(t, size+" again", take(seed, "1MB")[0], selected)
		sameLines(t, size+" together", slices.Sorted(slices.Values(slices.Concat(first...))), all)
		if !slices.IsSorted(selected) || slices.Equal(take(seed+1, "64MB")[0], selected) {
			t.Errorf("%s: the rows are out of order, or another seed gives the same", size)
		}
		// The bounds are over six standard deviations wide.
		early, _ := slices.BinarySearch(selected, all[rows/2])
		if late := len(selected) - early; min(early, late) < 1250 || max(early, late) > 1750 || size[0] == 'c' && len(selected) != 3000 {
			t.Errorf("%s selects %d rows of the first half and %d of the second", size, early, late)
		}
	}
}
