package dataflow_test

import (
	"fmt"
	"strings"
	"testing"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// hoardKind fails if it is given more text between two flushes than a worker should hold, or
// rows out of the order of their first column.
var hoardKind = plugin.NewDestination(spec.Def[struct{}]{About: spec.About{Name: "hoard", Doc: "Weighs what it holds."}},
	func(plugin.Flow, *struct{}) (plugin.Transform, error) { return &hoard{}, nil })

type hoard struct{ last int64 }

func (h *hoard) NewWorker(int, plugin.Output) (plugin.Worker, error) { return &hoarder{hoard: h}, nil }

type hoarder struct {
	*hoard
	numbers []int64
	bytes   int
}

func (h *hoarder) Process(b *vec.Batch) error {
	for _, i := range b.Rows {
		h.numbers, h.bytes = append(h.numbers, b.Cols[0].Ints[i]), h.bytes+len(b.Cols[1].Strs[i])
	}
	return nil
}

func (h *hoarder) Flush() error {
	if h.bytes > 20<<20 {
		return fmt.Errorf("%d bytes were held", h.bytes)
	}
	for _, n := range h.numbers {
		if h.last++; n != h.last {
			return fmt.Errorf("row %d came in place of %d", n, h.last)
		}
	}
	h.numbers, h.bytes = h.numbers[:0], 0
	return nil
}

func TestWideRowsThatMultiplyAreNotHeldAllAtOnce(t *testing.T) {
	for _, multiplier := range []string{
		"transform many: expand {\nfrom wide\nlist = 1..3000\n}",
		"source items: range { last = 3000 }\ntransform many: join {\nfrom wide, items\nmatch = id * 0 == items.n * 0\ncolumn item = items.n\n}",
	} {
		f := folder{t, t.TempDir()}
		f.write("in.csv", lines("id,text", 3, func(i int) string { return fmt.Sprint(i, ",", strings.Repeat("x", 100_000)) }))
		counts := f.run(t, `
source wide: csv {
  path = "in.csv"
  column id: int
  column text: string
}
`+multiplier+`
transform numbered: select {
  column n = id * 3000 + item
  column text
}
destination o: hoard {}
`, 0)
		if rows := counts[len(counts)-1].Rows; rows != 9000 {
			t.Errorf("%d rows came through", rows)
		}
	}
}
