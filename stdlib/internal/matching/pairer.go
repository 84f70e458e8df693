package matching

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// pairer sets rows of the second input beside those of the first, for one worker.
type pairer struct {
	beside []*vec.Vector
	paired vec.Batch
	from   []int32
	// touched gives the loads of touch a use, so that they are compiled.
	touched byte
}

func newPairer(second []types.Column) pairer { return pairer{beside: vec.NewBatch(second).Cols} }

// pair returns rows of b, each beside the row of second that at gives for its cell.
func (p *pairer) pair(b *vec.Batch, rows []int32, second *vec.Batch, at []int32) *vec.Batch {
	p.from = sized(p.from, len(rows))
	for k, i := range rows {
		p.from[k] = at[i]
	}
	for c, column := range p.beside {
		column.Reset(b.Len)
		column.Gather(rows, second.Cols[c], p.from)
		if second.Len > cachedRows && vec.StorageOf(column.Type.Kind) == vec.InStrs {
			p.touched += touch(column, rows)
		}
	}
	cols := append(append(p.paired.Cols[:0], b.Cols...), p.beside...)
	p.paired = vec.Batch{Cols: cols, Len: b.Len, Rows: rows, Origin: b.Origin}
	return &p.paired
}

// cachedRows is about how many rows stay in a core's cache.
const cachedRows = 1 << 14

// touch brings scattered texts into the cache. Here the misses overlap; whoever reads the texts would wait for each.
func touch(v *vec.Vector, rows []int32) (sum byte) {
	for _, i := range rows {
		if s := v.Strs[i]; s != "" {
			sum += s[0]
		}
	}
	return sum
}
