package vec

import (
	"sync/atomic"

	"pkgflow/compiler/types"
)

// Batch is some rows, as columns of Len cells each.
type Batch struct {
	Cols []*Vector
	Len  int
	// Rows lists the cells that are live, ascending, so that a filter copies nothing.
	Rows []int32
	// Origin tells where the rows were read, if that is known.
	Origin *Origin
}

// Origin lets an error name the place of a row. Its slices are indexed as cells are. Rows of
// different files never share a batch.
type Origin struct {
	// File is the path that was read; it is empty for a source that has none.
	File string
	// Lines holds each row's line in File or, without one, its number from 1.
	Lines []int64
	// Records holds each row's raw text. It may be empty.
	Records []string

	owned *Vector // backs Records after CopyWithOrigin
}

// NewBatch returns an empty batch that owns its vectors.
func NewBatch(columns []types.Column) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, c := range columns {
		b.Cols[i] = New(c.Type)
	}
	return b
}

// Reset readies n rows for writing, all live.
func (b *Batch) Reset(n int) {
	for _, col := range b.Cols {
		col.Reset(n)
	}
	b.Len, b.Rows = n, AllRows(n)
	if o := b.Origin; o != nil && o.owned != nil {
		o.owned.Reset(0)
		o.Lines, o.Records = o.Lines[:0], nil
	}
}

// Append adds copies of src's live rows, without their origin.
func (b *Batch) Append(src *Batch) {
	for i, col := range b.Cols {
		col.Append(src.Cols[i], src.Rows)
	}
	b.Len += len(src.Rows)
	b.Rows = AllRows(b.Len)
}

// CopyWithOrigin replaces the rows with copies of src's live ones, which an error may yet have
// to place. It cannot add to them, since an Origin has one file.
func (b *Batch) CopyWithOrigin(src *Batch) {
	b.Reset(0)
	b.Append(src)
	if src.Origin == nil {
		b.Origin = nil
		return
	}
	if b.Origin == nil || b.Origin.owned == nil {
		b.Origin = &Origin{owned: New(types.Of(types.Bytes))}
	}
	o := b.Origin
	o.File = src.Origin.File
	for _, i := range src.Rows {
		o.Lines = append(o.Lines, src.Origin.Lines[i])
	}
	if len(src.Origin.Records) > 0 {
		o.owned.Append(&Vector{Strs: src.Origin.Records}, src.Rows)
		o.Records = o.owned.Strs
	}
}

var identity atomic.Pointer[[]int32]

// AllRows returns 0, 1, … n-1. The slice is shared and must not be written to.
func AllRows(n int) []int32 {
	if rows := identity.Load(); rows != nil && n <= len(*rows) {
		return (*rows)[:n:n]
	}
	rows := make([]int32, max(2*n, 4096))
	for i := range rows {
		rows[i] = int32(i)
	}
	identity.Store(&rows)
	return rows[:n:n]
}
