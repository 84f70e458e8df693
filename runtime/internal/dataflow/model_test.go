package dataflow_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const null = math.MinInt

// row has the columns of every stream in the model; k may be null.
type row struct{ id, k, v int }

type stream struct {
	name string
	rows []row
	read bool
}

// graph is a random dataflow, with the rows that each of its outputs must give.
type graph struct {
	folder
	t       *rapid.T
	text    strings.Builder
	streams []*stream
	named   int
}

func csvOf(rows []row) string {
	text := []byte("id,k,v\n")
	for _, r := range rows {
		k := ""
		if r.k != null {
			k = strconv.Itoa(r.k)
		}
		text = fmt.Appendf(text, "%d,%s,%d\n", r.id, k, r.v)
	}
	return string(text)
}

func (g *graph) number(least, most int) int { return rapid.IntRange(least, most).Draw(g.t, "number") }

func (g *graph) input() *stream {
	s := g.streams[len(g.streams)-1-g.number(0, len(g.streams)-1)]
	s.read = true
	return s
}

func (g *graph) declare(class, kind string, lines ...string) (name string) {
	g.named++
	name = fmt.Sprint("c", g.named)
	fmt.Fprintf(&g.text, "%s %s: %s {\n%s\n}\n", class, name, kind, strings.Join(lines, "\n"))
	return name
}

func (g *graph) give(name string, rows []row) {
	g.streams = append(g.streams, &stream{name: name, rows: rows})
}

func (g *graph) giveErrors(name string, rows []row) {
	g.give(g.declare("transform", "select", "from "+name+".errors", "column id", "column k", "column v"), rows)
}

func (g *graph) source() {
	rows := make([]row, g.number(0, 60))
	for i := range rows {
		rows[i] = row{100*g.named + i, g.number(0, 4), g.number(0, 9)}
		if rows[i].k == 4 {
			rows[i].k = null
		}
	}
	file := fmt.Sprint("in", g.named, ".csv")
	g.write(file, csvOf(rows))
	g.give(g.declare("source", "csv", "path = "+strconv.Quote(file), "column id: int", "column k: int?", "column v: int"), rows)
}

func (g *graph) filter() {
	in, least := g.input(), g.number(0, 3)
	name := g.declare("transform", "filter", "from "+in.name, fmt.Sprint("where = k >= ", least))
	g.give(name, slices.DeleteFunc(slices.Clone(in.rows), func(r row) bool { return r.k < least }))
}

func (g *graph) derive() {
	in, fatal := g.input(), g.number(0, 9)
	var good, bad []row
	for _, r := range in.rows {
		if r.v == fatal {
			bad = append(bad, r)
		} else {
			good = append(good, row{r.id, r.k, (r.v*3 + 1) % 10})
		}
	}
	name := g.declare("transform", "derive", "from "+in.name, "max_error_rows = "+[]string{"100000", strconv.Itoa(len(bad))}[g.number(0, 1)],
		fmt.Sprintf("column v = (v * 3 + div(v - %d, v - %[1]d)) %% 10", fatal))
	g.give(name, good)
	g.giveErrors(name, bad)
}

func (g *graph) split() {
	in, least := g.input(), g.number(0, 9)
	var high, one, rest []row
	for _, r := range in.rows {
		switch {
		case r.v >= least:
			high = append(high, r)
		case r.k == 1:
			one = append(one, r)
		default:
			rest = append(rest, r)
		}
	}
	name := g.declare("transform", "split", "from "+in.name, fmt.Sprint("case high = v >= ", least), "case one = k == 1")
	g.give(name+".high", high)
	g.give(name+".one", one)
	g.giveOthers(name, ".default", rest)
}

// giveOthers reads the rows that a component has no place for from their own output, or from `.errors`.
func (g *graph) giveOthers(name, output string, rows []row) {
	if g.number(0, 1) == 0 {
		g.give(name+output, rows)
	} else {
		g.giveErrors(name, rows)
	}
}

func (g *graph) union() {
	var names []string
	var rows []row
	for range g.number(2, 3) {
		in := g.input()
		names, rows = append(names, in.name), append(rows, in.rows...)
	}
	g.give(g.declare("transform", "union", "from "+strings.Join(names, ", ")), rows)
}

// In a match, @ stands for the reference.
var matches = []struct {
	text  string
	holds func(in, ref row) bool
}{
	{"k == @.k", func(a, b row) bool { return a.k == b.k && a.k != null }},
	{"same(k, @.k) and @.v == v", func(a, b row) bool { return a.k == b.k && a.v == b.v }},
	{"same(k, @.k) and v >= @.v and @.v + 2 > v", func(a, b row) bool { return a.k == b.k && a.v >= b.v && b.v+2 > a.v }},
	{"v * 0 == @.v * 0 and (@.k == null or k < @.k)", func(a, b row) bool { return b.k == null || a.k != null && a.k < b.k }},
	{"v * 0 == @.v * 0 and v + 0.5 > @.v and id % 29 == @.id % 29 + v * 0", func(a, b row) bool { return a.v >= b.v && a.id%29 == b.id%29 }},
	{"k == @.k and float(v - 5) <= @.v - 5 and string(v) >= string(@.v)", func(a, b row) bool { return a.k == b.k && a.k != null && a.v == b.v }},
}

func (g *graph) lookup() {
	in, from, match, keep := g.input(), g.input(), matches[g.number(0, len(matches)-1)], g.number(0, 1) == 1
	var hits, misses []row
	for _, r := range in.rows {
		switch i := slices.IndexFunc(from.rows, func(ref row) bool { return match.holds(r, ref) }); {
		case i >= 0:
			hits = append(hits, row{from.rows[i].id, r.k, r.v})
		case keep:
			hits = append(hits, row{0, r.k, r.v})
		default:
			misses = append(misses, r)
		}
	}
	ref := g.declare("transform", "select", "from "+from.name, "column id", "column k: int? = k", "column v")
	name := g.declare("transform", "lookup", "from "+in.name, "reference = "+ref, fmt.Sprint("keep_unmatched = ", keep),
		"match = "+strings.ReplaceAll(match.text, "@", ref), "column id = "+ref+".id ?? 0")
	if g.give(name, hits); !keep {
		g.giveOthers(name, ".no_match", misses)
	}
}

func TestRandomDataflowsAgreeWithTheModel(test *testing.T) {
	path := test.TempDir()
	rapid.Check(test, func(t *rapid.T) {
		g := &graph{folder: folder{t, path}, t: t}
		g.source()
		kinds := []func(){g.lookup, g.union, g.split, g.lookup, g.derive, g.filter, g.source}
		for range g.number(1, 7) {
			kinds[g.number(0, len(kinds)-1)]()
		}
		want := map[string][]row{}
		for _, s := range g.streams {
			if !s.read {
				want[g.declare("destination", "csv", "from "+s.name, fmt.Sprintf(`path = "c%d.csv"`, g.named+1))] = s.rows
			}
		}
		for _, c := range g.run(test, g.text.String(), g.number(1, 70)) {
			if rows, ok := want[c.Name]; ok && (g.read(c.Name+".csv") != csvOf(rows) || c.Rows != int64(len(rows))) {
				t.Fatalf("%s counts %d rows, and has\n%swant\n%sin\n%s", c.Name, c.Rows, g.read(c.Name+".csv"), csvOf(rows), &g.text)
			}
			delete(want, c.Name)
		}
		if len(want) > 0 {
			t.Fatalf("no counts for %v", want)
		}
	})
}
