package matching

import (
	"encoding/binary"

	"pkgflow/compiler/types"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

const countBytes = 4 // before each batch of overflow.whole

// replay is how far an overflow has come in giving its rows back.
type replay struct {
	// found is numbered by the first input's rows, and leftovers by the second's.
	found, leftovers *merger
	block            []byte
	cell, cells      int32
	number           int64 // of the row at cell
	taken            int   // the partners that it has had
}

// portion is one reader's claim: some pairs for a batch of the first input or, with no block, leftovers.
type portion struct {
	pairs
	block   []byte
	second  *vec.Batch
	decoder *spill.Decoder
}

func newPortion(inputs [][]types.Column) *portion {
	return &portion{second: vec.NewBatch(inputs[1]), decoder: spill.NewDecoder(inputs[0])}
}

func (p *portion) reset() {
	p.pairs.reset()
	p.second.Reset(0)
	p.block = nil
}

func (p *portion) first() (*vec.Batch, error) {
	p.decoder.Start(p.block[countBytes:])
	return p.decoder.Next()
}

// claim fills p with the next pairs. It cuts a batch only where partners are unbounded.
func (o *overflow) claim(p *portion) (more bool, err error) {
	p.reset()
	if o.cell == o.cells {
		// A new block each time, since other readers may still have the last.
		if o.block, err = o.whole.Read(nil); o.block == nil {
			o.whole.Close()
			return false, err
		}
		o.cell, o.cells = 0, int32(binary.LittleEndian.Uint32(o.block))
	}
	p.block = o.block
	most, batchRows := o.matcher.mostPartners, o.matcher.flow.BatchRows()
	for o.cell < o.cells && (most > 0 || len(p.cells) < batchRows) {
		if o.found.number() == o.number {
			if o.taken++; most == 0 || o.taken <= most {
				p.add(o.cell, int32(p.second.Len))
				o.found.copyTo(p.second)
			}
			if err := o.found.advance(); err != nil {
				return false, err
			}
		} else {
			p.add(o.cell, none)
		}
		if o.found.number() != o.number {
			o.cell, o.number, o.taken = o.cell+1, o.number+1, 0
		}
	}
	return true, nil
}

func (o *overflow) claimLeftovers(p *portion) (more bool, err error) {
	p.reset()
	for err == nil && o.leftovers.number() != pastTheEnd && p.second.Len < o.matcher.flow.BatchRows() {
		o.leftovers.copyTo(p.second)
		err = o.leftovers.advance()
	}
	return p.second.Len > 0, err
}

// lookupReader gives the rows of a lookup that has spilled, each portion's partners as a small index.
type lookupReader struct {
	*finder
	portion *portion
}

func (r *lookupReader) Claim() (bool, error) {
	if r.overflow == nil {
		return false, nil
	}
	return r.overflow.claim(r.portion)
}

func (r *lookupReader) Read() error {
	p := r.portion
	b, err := p.first()
	if err != nil {
		return err
	}
	good, matchable := r.begin(b)
	x := r.walked
	x.rows, x.next = p.second, sized(x.next, p.second.Len)
	for k, row := range p.partners {
		if row != none {
			x.next[row] = none
		}
		if i := p.cells[k]; k == 0 || p.cells[k-1] != i {
			r.found[i] = row
		} else if x.next[row-1] = row; r.rest == nil {
			r.warnOfDuplicates(func() string { return r.keyer.describe(r.keyer.keys, i) })
		}
	}
	return r.finish(b, good, matchable)
}
