package matching

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// pairs lists cells of a batch, ascending, each beside a row of the second input or none.
type pairs struct{ cells, partners []int32 }

func (p *pairs) add(cell, partner int32) {
	p.cells, p.partners = append(p.cells, cell), append(p.partners, partner)
}

func (p *pairs) reset() { p.cells, p.partners = p.cells[:0], p.partners[:0] }

// verdict is what the further condition makes of a pair.
type verdict uint8

const (
	refused verdict = iota
	accepted
	failed
)

// crosser pairs rows with all their partners, a batch of pairs at a time, for one worker.
type crosser struct {
	walker
	pairer
	pairs
	rest      plugin.Expression
	batchRows int
	// most bounds the partners of a cell, unless it is 0, and sated is a cell that needs no more.
	most  int
	sated int32

	// places has the cell of each pair in what judge returns, and verdicts is by that cell.
	places   []int32
	verdicts []verdict
	faults   vec.Faults

	first, partnerAt, trying []int32
	repeated                 *vec.Batch
	origin                   vec.Origin
}

func newCrosser(flow plugin.Flow, c *condition, inputs [][]types.Column) (x *crosser, err error) {
	x = &crosser{pairer: newPairer(inputs[1]), batchRows: flow.BatchRows(), repeated: vec.NewBatch(inputs[0])}
	if x.walker, err = newWalker(flow, c, inputs[0]); err == nil && c.rest != nil {
		x.rest, err = flow.Compile(c.rest, plugin.SideBySide(inputs))
	}
	return x, err
}

// cross lists the pairs of b, and calls use for each batch of them. A cell that has no
// candidate is paired with none; with closing, so is every cell after its last.
func (c *crosser) cross(b *vec.Batch, keys []*vec.Vector, matchable []int32, closing bool, use func(*vec.Batch) error) error {
	c.first, c.sated = sized(c.first, b.Len), none
	for _, i := range b.Rows {
		c.first[i] = none
	}
	c.walked.firstRows(c.first, &c.probe, keys, matchable)
	c.narrow(c.first, b, matchable)
	c.reset()
	for _, i := range b.Rows {
		for row, round := c.first[i], 0; row != none || closing || round == 0; {
			if c.add(i, row); len(c.cells) == c.batchRows {
				if err := use(b); err != nil {
					return err
				}
				c.reset()
			}
			if round++; row == none || i == c.sated || round == c.most && c.rest == nil {
				break
			}
			row = c.following(i, row, round)
		}
	}
	if len(c.cells) == 0 {
		return nil
	}
	return use(b)
}

// judge sets the listed pairs side by side, and gives those with a partner their verdicts.
func (c *crosser) judge(b, second *vec.Batch) *vec.Batch {
	c.places = c.cells
	for k := 1; k < len(c.cells); k++ {
		if c.cells[k] == c.cells[k-1] {
			b = c.repeat(b)
			c.places = b.Rows
			break
		}
	}
	c.partnerAt, c.verdicts = sized(c.partnerAt, b.Len), sized(c.verdicts, b.Len)
	c.trying, c.faults = c.trying[:0], c.faults[:0]
	for k, at := range c.places {
		c.partnerAt[at], c.verdicts[at] = c.partners[k], refused
		if c.partnerAt[at] != none {
			c.verdicts[at], c.trying = accepted, append(c.trying, at)
		}
	}
	paired := c.pair(b, c.places, second, c.partnerAt)
	if c.rest == nil {
		return paired
	}
	paired.Rows = c.trying
	meets, good := c.rest.Eval(paired, &c.faults)
	for _, at := range good {
		if meets.IsNull(at) || meets.Ints[at] == 0 {
			c.verdicts[at] = refused
		}
	}
	for _, fault := range c.faults {
		c.verdicts[fault.Row] = failed
	}
	return paired
}

// repeat returns a row of b for each pair.
func (c *crosser) repeat(b *vec.Batch) *vec.Batch {
	r := c.repeated
	r.Origin = nil
	r.Reset(len(c.cells))
	for n, column := range r.Cols {
		column.Gather(r.Rows, b.Cols[n], c.cells)
	}
	if from := b.Origin; from != nil {
		o := &c.origin
		o.File, o.Lines, o.Records = from.File, o.Lines[:0], o.Records[:0]
		for _, i := range c.cells {
			if o.Lines = append(o.Lines, from.Lines[i]); len(from.Records) > 0 {
				o.Records = append(o.Records, from.Records[i])
			}
		}
		r.Origin = o
	}
	return r
}
