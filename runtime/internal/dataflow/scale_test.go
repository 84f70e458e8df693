package dataflow_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pkgflow/runtime/event"
)

func lines(header string, count int, line func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

const rangeLookup = `
source ref: csv {
  path = "ref.csv"
  column code: string
  column since: int
  column rate: decimal(9,2)
}
source in_file: csv {
  path = "in.csv"
  column code: string
  column day: int
}
transform l: lookup {
  reference = ref
  match = code == ref.code and day >= ref.since and day < ref.since + 2
  column rate = ref.rate
}
`

// writeRanges gives one key a range for every two days, in no order.
func (f folder) writeRanges(ranges, rows int) {
	f.write("ref.csv", lines("code,since,rate", ranges, func(i int) string { return fmt.Sprintf("EUR,%d,1.25", i*7919%ranges*2) }))
	f.write("in.csv", lines("code,day", rows, func(i int) string { return fmt.Sprint("EUR,", i%(2*ranges)) }))
}

func TestNothingIsAllocatedPerRow(t *testing.T) {
	f := folder{t, t.TempDir()}
	allocations := func(rows int) int {
		f.writeRanges(50, rows)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f.run(t, rangeLookup+`
transform d: derive { column label = lower(code) + string(round(day * rate, 1)) }
transform f: filter { where = day > 0 }
transform by: split { case early = day < 50 }
transform u: union { from by.early, by.default }
transform s: select { drop = [code] }
destination o: csv { path = "out.csv" }
`, 0)
		runtime.ReadMemStats(&after)
		return int(after.Mallocs - before.Mallocs)
	}
	const few, many = 50_000, 200_000
	allocations(1)
	if more := allocations(many) - allocations(few); more > (many-few)/100 {
		t.Errorf("%d more rows took %d more allocations", many-few, more)
	}
}

func TestABranchThatWaitsSpillsAndKeepsItsOrder(t *testing.T) {
	f := folder{t, t.TempDir()}
	filler := strings.Repeat("x", 4000)
	file := lines("id,text", 2500, func(i int) string { return fmt.Sprint(i, ",", filler) })
	f.write("in.csv", file)
	counts := f.run(t, `
source s: csv {
  path = "in.csv"
  column id: int
  column text: string
}
transform by: split { case last = id == 2499 }
transform u: union { from by.last, by.default }
destination o: csv { path = "out.csv" }
`, 0)
	if f.read("out.csv") != lines("id,text", 2500, func(i int) string { return fmt.Sprint((i+2499)%2500, ",", filler) }) {
		t.Error("the rows differ")
	}
	if !slices.ContainsFunc(counts[2].Notes, func(c event.Count) bool { return c.Name == "bytes spilled" }) {
		t.Errorf("nothing spilled: %v", counts)
	}
}

func BenchmarkLookupAmongTheRangesOfOneKey(b *testing.B) {
	for _, ranges := range []int{100, 100_000} {
		b.Run(fmt.Sprint(ranges), func(b *testing.B) {
			f := folder{b, b.TempDir()}
			f.writeRanges(ranges, 200_000)
			for b.Loop() {
				f.run(b, rangeLookup+"destination o: discard {}\n", 0)
			}
		})
	}
}
