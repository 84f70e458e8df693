package matching

import (
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// pairer sets rows of the second input beside those of the first, for one worker.
type pairer struct {
	beside []*vec.Vector
	paired vec.Batch
	from   []int32
}

func newPairer(second []types.Column) pairer { return pairer{beside: vec.NewBatch(second).Cols} }

// pair returns rows of b, each beside the row of second that at gives for its cell.
func (p *pairer) pair(b *vec.Batch, rows []int32, second *vec.Batch, at []int32) *vec.Batch {
	p.from = slices.Grow(p.from[:0], len(rows))[:len(rows)]
	for k, i := range rows {
		p.from[k] = at[i]
	}
	for c, column := range p.beside {
		column.Reset(b.Len)
		column.Gather(rows, second.Cols[c], p.from)
	}
	cols := append(append(p.paired.Cols[:0], b.Cols...), p.beside...)
	p.paired = vec.Batch{Cols: cols, Len: b.Len, Rows: rows, Origin: b.Origin}
	return &p.paired
}
