package dataflow_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const twoFiles = `
source b: csv {
  path = "b.csv"
  column key: int
  column n: int
  column text: string
}
source a: csv {
  path = "a.csv"
  column key: int
}
`

func noted(counts []event.Component, name string) (total int64) {
	for _, c := range counts {
		if i := slices.IndexFunc(c.Notes, func(n event.Count) bool { return n.Name == name }); i >= 0 {
			total += c.Notes[i].Value
		}
	}
	return total
}

// The index is in use when it overflows, and one key's rows alone do not fit.
func TestAJoinSpillsAKeyWithVeryManyPartners(t *testing.T) {
	f := folder{t, t.TempDir()}
	const rows = 12_000
	filler := strings.Repeat("x", 1000)
	key := func(i int) int { return i % 4 / 3 * i }
	f.write("b.csv", lines("key,n,text", rows, func(i int) string { return fmt.Sprint(key(i), ",", i, ",", filler) }))
	f.write("a.csv", "key\n7\n0\n1\n0\n")
	counts := f.run(t, twoFiles+`
transform j: join {
  from a, b
  type = "full"
  match = key == b.key and b.text != ""
  column n = b.n
}
destination o: csv { path = "out.csv" }
`, 0)
	var zeros, leftovers strings.Builder
	for i := range rows {
		if key(i) == 0 {
			fmt.Fprintf(&zeros, "0,%d\n", i)
		} else if i != 7 {
			fmt.Fprintf(&leftovers, ",%d\n", i)
		}
	}
	if f.read("out.csv") != "key,n\n7,7\n"+zeros.String()+"1,\n"+zeros.String()+leftovers.String() {
		t.Error("the rows differ")
	}
	if noted(counts, "bytes spilled") == 0 {
		t.Errorf("nothing spilled: %v", counts)
	}
}

func TestAJoinAllocatesNothingPerRow(t *testing.T) {
	for _, second := range []int{1000, 100_000} { // the larger spills
		f := folder{t, t.TempDir()}
		f.write("b.csv", lines("key,n,text", second, func(i int) string { return fmt.Sprint(i/2, ",", i, ",text") }))
		allocations := func(rows int) int {
			f.write("a.csv", lines("key", rows, func(i int) string { return fmt.Sprint(i % 500) }))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			f.run(t, twoFiles+"transform j: join {\nfrom a, b\nmatch = key == b.key\ncolumn n = b.n\ncolumn text = b.text\n}\ndestination o: discard\n", 0)
			runtime.ReadMemStats(&after)
			return int(after.Mallocs - before.Mallocs)
		}
		const few, many = 50_000, 150_000
		if base := allocations(few); allocations(many)-base > (many-few)/10 {
			t.Errorf("with %d rows to join to, allocations grow with the rows", second)
		}
	}
}

// census is a destination that notes each of its workers.
type census struct{ flow plugin.Flow }

var censusKind = plugin.NewDestination(spec.Def[struct{}]{About: spec.About{Name: "census", Doc: "Counts its workers."}},
	func(flow plugin.Flow, _ *struct{}) (plugin.Transform, error) { return census{flow}, nil })

func (c census) NewWorker(int, plugin.Output) (plugin.Worker, error) {
	c.flow.Note("workers", 1)
	return c, nil
}

func (census) Process(*vec.Batch) error {
	runtime.Gosched()
	return nil
}

func TestThreadsCapsTheWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	f := folder{t, t.TempDir()}
	f.write("a.csv", lines("key", 5000, func(i int) string { return fmt.Sprint(i) }))
	counts := f.run(t, "source a: csv {\npath = \"a.csv\"\ncolumn key: int\n}\ndestination o: census {}\n", 1)
	if workers := noted(counts, "workers"); workers < 1 || workers > 3 {
		t.Errorf("threads = 3 gave %d workers", workers)
	}
}
