package grouping

import (
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

const (
	fanOut     = 16
	blockBytes = 16 << 10
)

// run is a file of batches, written and then read.
type run struct {
	file    *spill.Spool
	block   []byte
	decoder *spill.Decoder
}

func (r *run) write(b *vec.Batch) error {
	if r.block = spill.Encode(r.block, b); len(r.block) < blockBytes {
		return nil
	}
	return r.flush()
}

func (r *run) flush() error {
	if len(r.block) == 0 {
		return nil
	}
	block := r.block
	r.block = block[:0]
	return r.file.Write(block)
}

func (r *run) rewind(columns []types.Column) error {
	r.decoder = spill.NewDecoder(columns)
	return r.flush()
}

// read returns the next batch, or removes the file and returns nil.
func (r *run) read() (*vec.Batch, error) {
	b, err := r.decoder.Next()
	if b != nil || err != nil {
		return b, err
	}
	if r.block, err = r.file.Read(r.block); r.block == nil {
		r.file.Close()
		return nil, err
	}
	r.decoder.Start(r.block)
	return r.decoder.Next()
}

// overflow holds the rows of the groups that found no room, in parts that share no key.
type overflow struct {
	*plan
	depth int
	parts [fanOut]run
	rows  [fanOut][]int32
	batch vec.Batch
	// Rows get their ranks when they are first put aside.
	ranks *vec.Vector
	count int64
}

func newOverflow(p *plan, depth int) *overflow {
	o := &overflow{plan: p, depth: depth, ranks: vec.New(intType)}
	for i := range o.parts {
		o.parts[i].file = p.flow.Memory().NewFile()
	}
	return o
}

// put takes those of the rows that the probe did not find.
func (o *overflow) put(columns []*vec.Vector, rows []int32, probe *keys.Probe) error {
	o.batch.Cols = append(o.batch.Cols[:0], columns...)
	if o.depth == 0 {
		o.ranks.Reset(columns[0].Len())
		for _, i := range rows {
			o.ranks.Ints[i] = o.count
			o.count++
		}
		o.batch.Cols = append(o.batch.Cols, o.ranks)
	}
	for k, i := range rows {
		if probe.Numbers[k] == keys.Absent {
			part := probe.Scatter(k, o.depth, fanOut)
			o.rows[part] = append(o.rows[part], i)
		}
	}
	for part, chosen := range o.rows {
		if len(chosen) == 0 {
			continue
		}
		o.batch.Rows, o.rows[part] = chosen, chosen[:0]
		if err := o.parts[part].write(&o.batch); err != nil {
			return err
		}
	}
	return nil
}

// fold turns each part into a file of finished groups.
func (o *overflow) fold() (*merger, error) {
	m := &merger{batchRows: o.flow.BatchRows()}
	for i := range o.parts {
		g, err := o.load(&o.parts[i])
		if err != nil {
			return nil, err
		}
		c := &cursor{run: run{file: o.flow.Memory().NewFile()}}
		if err := g.drain(c.write); err != nil {
			return nil, err
		}
		if err := c.rewind(o.groupColumns()); err != nil {
			return nil, err
		}
		if err := c.refill(); err != nil {
			return nil, err
		}
		if c.batch != nil {
			m.cursors = append(m.cursors, c)
		}
	}
	return m, nil
}

func (o *overflow) load(part *run) (*groups, error) {
	columns := slices.Concat(o.folded, rankColumn)
	if err := part.rewind(columns); err != nil {
		return nil, err
	}
	// Scattering left the batches small, so they are joined again.
	g, joined := newGroups(o.plan, o.depth+1), vec.NewBatch(columns)
	for o.flow.Err() == nil {
		b, err := part.read()
		if err != nil {
			return nil, err
		}
		if b == nil {
			return g, g.add(joined.Cols, joined.Rows)
		}
		if joined.Append(b); joined.Len >= o.flow.BatchRows() {
			if err := g.add(joined.Cols, joined.Rows); err != nil {
				return nil, err
			}
			joined.Reset(0)
		}
	}
	return nil, o.flow.Err()
}

// merger puts the groups of several files in the order of their ranks.
type merger struct {
	batchRows int
	cursors   []*cursor
}

type cursor struct {
	run
	batch *vec.Batch
	ranks []int64
	at    int
}

func (c *cursor) refill() (err error) {
	if c.batch, err = c.read(); c.batch != nil {
		c.ranks, c.at = c.batch.Cols[len(c.batch.Cols)-1].Ints, 0
	}
	return err
}

func (m *merger) next(b *vec.Batch) error {
	for b.Len < m.batchRows && len(m.cursors) > 0 {
		first := 0
		for i, c := range m.cursors {
			if least := m.cursors[first]; c.ranks[c.at] < least.ranks[least.at] {
				first = i
			}
		}
		c := m.cursors[first]
		b.Append(&vec.Batch{Cols: c.batch.Cols, Rows: c.batch.Rows[c.at : c.at+1]})
		if c.at++; c.at < c.batch.Len {
			continue
		}
		if err := c.refill(); err != nil {
			return err
		}
		if c.batch == nil {
			m.cursors = slices.Delete(m.cursors, first, first+1)
		}
	}
	return nil
}
