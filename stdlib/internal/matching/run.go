package matching

import (
	"math"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

// run is a file of rows. Their first column is a number that never decreases.
type run struct {
	file      *spill.Spool
	columns   []types.Column
	blockRows int
	pending   *vec.Batch
	size      int64
	empty     bool
}

var numberColumn = []types.Column{{Type: types.Of(types.Int)}}

// newRun returns a run with these columns after the number.
func newRun(flow plugin.Flow, columns []types.Column) *run {
	columns = slices.Concat(numberColumn, columns)
	return &run{file: flow.Memory().NewFile(), columns: columns, blockRows: flow.BatchRows(), pending: vec.NewBatch(columns), empty: true}
}

func (r *run) add(columns []*vec.Vector, rows []int32) error {
	const blockBytes = 64 << 10
	r.pending.Append(&vec.Batch{Cols: columns, Rows: rows})
	r.empty = r.empty && len(rows) == 0
	if r.size += footprint(columns, rows); r.pending.Len < r.blockRows && r.size < blockBytes {
		return nil
	}
	return r.flush()
}

func (r *run) flush() error {
	if r.pending.Len == 0 {
		return nil
	}
	err := r.file.Write(spill.Encode(make([]byte, 0, r.size+256), r.pending))
	r.pending.Reset(0)
	r.size = 0
	return err
}

// cursor reads a run.
type cursor struct {
	file    *spill.Spool
	decoder *spill.Decoder
	block   []byte
	batch   *vec.Batch // nil after the last
	at      int32
}

// open ends the writing, and starts at the first batch.
func (r *run) open() (*cursor, error) {
	if err := r.flush(); err != nil {
		return nil, err
	}
	r.file.Rewind()
	c := &cursor{file: r.file, decoder: spill.NewDecoder(r.columns)}
	return c, c.nextBatch()
}

func (c *cursor) nextBatch() (err error) {
	if c.block, err = c.file.Read(c.block); err != nil {
		return err
	}
	c.decoder.Start(c.block)
	c.at = 0
	c.batch, err = c.decoder.Next()
	return err
}

const pastTheEnd = math.MaxInt64

func (c *cursor) number() int64 {
	if c.batch == nil {
		return pastTheEnd
	}
	return c.batch.Cols[0].Ints[c.at]
}

// merger reads runs as one, by their numbers. Of equal ones, the earlier run's come first.
type merger struct {
	cursors []*cursor
	numbers []int64 // by cursor
	least   int
}

func newMerger(runs []*run) (*merger, error) {
	m := &merger{}
	for _, r := range runs {
		c, err := r.open()
		if err != nil {
			return nil, err
		}
		m.cursors, m.numbers = append(m.cursors, c), append(m.numbers, c.number())
	}
	m.findLeast()
	return m, nil
}

func (m *merger) findLeast() { m.least = slices.Index(m.numbers, slices.Min(m.numbers)) }

func (m *merger) number() int64 { return m.numbers[m.least] }

// row returns the current row, until the next call of advance.
func (m *merger) row() (columns []*vec.Vector, rows []int32) {
	c := m.cursors[m.least]
	return c.batch.Cols, c.batch.Rows[c.at : c.at+1]
}

// copyTo adds the current row, without its number, to b.
func (m *merger) copyTo(b *vec.Batch) {
	columns, rows := m.row()
	b.Append(&vec.Batch{Cols: columns[1:], Rows: rows})
}

func (m *merger) advance() (err error) {
	c := m.cursors[m.least]
	if c.at++; int(c.at) == c.batch.Len {
		if err = c.nextBatch(); err != nil || c.batch == nil {
			c.batch = nil
			c.file.Close()
		}
	}
	m.numbers[m.least] = c.number()
	m.findLeast()
	return err
}

// merged returns one run in the place of two.
func merged(flow plugin.Flow, earlier, later *run) (*run, error) {
	if earlier.empty {
		return later, nil
	}
	if later.empty {
		return earlier, nil
	}
	both := newRun(flow, earlier.columns[1:])
	m, err := newMerger([]*run{earlier, later})
	for err == nil && m.number() != pastTheEnd {
		if err = both.add(m.row()); err == nil {
			err = m.advance()
		}
	}
	return both, err
}
