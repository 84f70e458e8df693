package rowkinds

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

// multiplier builds the output of a transform that makes several rows of one: first the input's
// columns that it keeps, then those that the caller fills.
type multiplier struct {
	out    plugin.Output
	limit  int
	kept   []int // places in the input
	from   []int32
	batch  *vec.Batch
	added  []*vec.Vector
	origin vec.Origin
}

func newMultiplier(flow plugin.Flow, out plugin.Output, added int) multiplier {
	columns := flow.Outputs()[0]
	m := multiplier{out: out, limit: flow.BatchRows(), batch: vec.NewBatch(columns)}
	for _, column := range columns[:len(columns)-added] {
		m.kept = append(m.kept, types.Index(flow.Inputs()[0], column.Name))
	}
	m.added = m.batch.Cols[len(m.kept):]
	m.batch.Reset(m.limit)
	return m
}

// add starts a copy of a row of b, and returns its cell.
func (m *multiplier) add(b *vec.Batch, row int32) (cell int32, err error) {
	if len(m.from) == m.limit {
		err = m.emit(b)
	}
	m.from = append(m.from, row)
	return int32(len(m.from) - 1), err
}

// emit sends the copies that add has started.
func (m *multiplier) emit(b *vec.Batch) error {
	if len(m.from) == 0 {
		return nil
	}
	m.batch.Len, m.batch.Rows, m.batch.Origin = len(m.from), vec.AllRows(len(m.from)), transforms.PickOrigin(&m.origin, b.Origin, m.from)
	for _, column := range m.batch.Cols {
		column.Resize(len(m.from))
	}
	for c, place := range m.kept {
		m.batch.Cols[c].Gather(m.batch.Rows, b.Cols[place], m.from)
	}
	err := m.out.Emit(0, m.batch)
	m.from = m.from[:0]
	m.batch.Reset(m.limit)
	return err
}

// Flush has nothing to do, but lets the worker sift.
func (*multiplier) Flush() error { return nil }

// copyCell sets a fresh cell to another's value, and shares its text.
func copyCell(dst *vec.Vector, to int32, src *vec.Vector, from int32) {
	rows, cells := [1]int32{to}, [1]int32{from}
	dst.Gather(rows[:], src, cells[:])
}
