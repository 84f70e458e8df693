package transforms

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Extender builds the batches of a transform whose output is its input and then new columns.
// A new column replaces its namesake among those that a dynamic source has found.
type Extender struct {
	// Added are the new columns, for the caller to fill in the cells of its input.
	Added  *vec.Batch
	kept   []int // places in the input
	result vec.Batch
}

// NewExtender returns an extender for one worker of a transform that adds so many columns.
func NewExtender(flow plugin.Flow, added int) *Extender {
	output := flow.Outputs()[0]
	kept := output[:len(output)-added]
	e := &Extender{Added: vec.NewBatch(output[len(kept):])}
	for _, column := range kept {
		e.kept = append(e.kept, types.Index(flow.Inputs()[0], column.Name))
	}
	return e
}

// Extend returns some rows of b beside Added. They last until the next call.
func (e *Extender) Extend(b *vec.Batch, rows []int32) *vec.Batch {
	columns := e.result.Cols[:0]
	for _, place := range e.kept {
		columns = append(columns, b.Cols[place])
	}
	e.result = vec.Batch{Cols: append(columns, e.Added.Cols...), Len: b.Len, Rows: rows, Origin: b.Origin}
	return &e.result
}
