package parquet

import (
	"errors"
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"

	"pkgflow/runtime/vec"
)

// A row group up to this size is one chunk, and so is decoded beside others. A larger one is
// decoded a batch at a time by whoever claims, so that no worker holds all its rows.
const (
	mostChunkRows  = 1 << 18
	mostChunkBytes = 64 << 20
)

// group is a row group that is being read.
type group struct {
	*file
	index int
	// first and next number its first and its next row in the file; left are still to come.
	first, next, left int64
	cursors           []cursor
}

func newGroup(f *file, index int, first int64) *group {
	return &group{file: f, index: index, first: first, next: first, left: f.Metadata().RowGroups[index].NumRows}
}

// cursor is a place in a column chunk.
type cursor struct {
	pages  pq.Pages
	page   pq.Page
	values pq.ValueReader
}

func (g *group) small() bool {
	meta := &g.Metadata().RowGroups[g.index]
	return meta.NumRows <= mostChunkRows && meta.TotalByteSize <= mostChunkBytes
}

func (g *group) open() error {
	chunks := g.RowGroups()[g.index].ColumnChunks()
	for _, b := range g.bound {
		if err := g.checkPages(&g.Metadata().RowGroups[g.index].Columns[b.column.Index()].MetaData, g.left); err != nil {
			return err
		}
		g.cursors = append(g.cursors, cursor{pages: chunks[b.column.Index()].Pages()})
	}
	return nil
}

// decode fills stored, which has the file's types, with the next len(scratch) rows.
func (g *group) decode(stored []*vec.Vector, scratch []pq.Value, faults *vec.Faults, names []string) (err error) {
	defer g.survive(&err)
	if g.cursors == nil {
		if err := g.open(); err != nil {
			return err
		}
	}
	for i, b := range g.bound {
		before := len(*faults)
		stored[i].Reset(len(scratch))
		if err := g.cursors[i].read(stored[i], b.decode, scratch, faults); err != nil {
			return g.damaged(fmt.Errorf("column %q, from row %d: %w", b.column.Name(), g.next, err))
		}
		(*faults)[before:].Blame(names[i])
	}
	g.next += int64(len(scratch))
	if g.left -= int64(len(scratch)); g.left > 0 {
		return nil
	}
	for _, c := range g.cursors {
		pq.Release(c.page)
		err = errors.Join(err, c.pages.Close())
	}
	return err
}

func (c *cursor) read(dst *vec.Vector, decode decoder, scratch []pq.Value, faults *vec.Faults) (err error) {
	for row := int32(0); int(row) < len(scratch); {
		if c.values == nil {
			pq.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err != nil {
				return err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(scratch[row:])
		for _, v := range scratch[row:][:n] {
			if v.IsNull() {
				dst.SetNull(row)
			} else if flaw := decode(dst, row, v); flaw != nil {
				faults.Add(row, flaw.code, flaw.message)
				dst.SetNull(row)
			}
			row++
		}
		switch {
		case errors.Is(err, io.EOF):
			c.values = nil
		case err != nil:
			return err
		case n == 0:
			return io.ErrNoProgress
		}
	}
	return nil
}

// fitting is how many rows of the group's average size a batch should have at most.
func (g *group) fitting() int64 {
	const batchBytes = 8 << 20
	meta := &g.Metadata().RowGroups[g.index]
	return max(1, meta.NumRows/max(1, meta.TotalByteSize/batchBytes))
}
