package matching

import (
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// joiner is one worker of a join's first input.
type joiner struct {
	*crosser
	join       *join
	out        plugin.Output
	keyer      *keyer
	projection *plugin.Projection
	outer      bool

	keyFaults, pending vec.Faults
	lastMet            int32 // the last cell that had a partner
	live               []int32
}

func newJoiner(j *join, out plugin.Output) (w *joiner, err error) {
	w = &joiner{join: j, out: out, outer: j.Type == leftJoin || j.Type == fullJoin}
	if w.crosser, err = newCrosser(j.flow, j.condition, j.inputs); err != nil {
		return nil, err
	}
	if w.keyer, err = newKeyer(j.flow, j.condition, 0); err != nil {
		return nil, err
	}
	w.walked = j.index
	w.projection, err = plugin.NewProjection(j.flow, j.inputs, j.Columns, j.flow.Outputs()[0])
	return w, err
}

func (w *joiner) Process(b *vec.Batch) error {
	return w.cross(b, w.keyer.keys, w.begin(b), w.outer && w.rest != nil, func(b *vec.Batch) error {
		return w.emitPairs(b, w.walked.rows)
	})
}

func (w *joiner) begin(b *vec.Batch) (matchable []int32) {
	w.keyFaults, w.lastMet = w.keyFaults[:0], none
	_, matchable = w.keyer.compute(b, &w.keyFaults)
	w.pending = w.keyFaults.Sorted()
	return matchable
}

// emitPairs gives the listed pairs that match. One that fails is a bad row, and counts as a match.
func (w *joiner) emitPairs(b, second *vec.Batch) error {
	paired := w.judge(b, second)
	w.live = w.live[:0]
	for k, at := range w.places {
		cell, partner := w.cells[k], w.partners[k]
		for len(w.pending) > 0 && w.pending[0].Row < cell {
			w.pending = w.pending[1:]
		}
		switch {
		case w.verdicts[at] != refused:
			if w.lastMet = cell; w.verdicts[at] == accepted {
				w.live = append(w.live, at)
			}
			if met := w.join.met; len(met) > 0 && !met[partner].Load() {
				met[partner].Store(true)
			}
		case len(w.pending) > 0 && w.pending[0].Row == cell:
			fault := w.pending[0]
			fault.Row = at
			w.faults = append(w.faults, fault)
		case partner == none && w.outer && w.lastMet != cell:
			w.live = append(w.live, at)
		}
	}
	paired.Rows = w.live
	return w.project(paired)
}

func (w *joiner) project(paired *vec.Batch) error {
	result, faults := w.projection.Apply(paired)
	w.faults = append(w.faults, faults...)
	if err := w.out.Reject(paired, w.faults.Sorted()); err != nil {
		return err
	}
	return w.out.Emit(0, result)
}

// joinReader gives what is left once both inputs have ended.
type joinReader struct {
	*joiner
	portion *portion
}

func (r *joinReader) Claim() (bool, error) {
	j, p := r.join, r.portion
	if j.overflow != nil {
		if more, err := j.overflow.claim(p); more || err != nil {
			return more, err
		}
		return j.overflow.claimLeftovers(p)
	}
	p.reset()
	for ; j.passed < len(j.met) && len(p.partners) < r.batchRows; j.passed++ {
		if !j.met[j.passed].Load() {
			p.partners = append(p.partners, int32(j.passed))
		}
	}
	if len(p.partners) == 0 {
		j.release()
		return false, nil
	}
	p.second.Append(&vec.Batch{Cols: j.index.rows.Cols, Rows: p.partners})
	return true, nil
}

func (r *joinReader) Read() error {
	p := r.portion
	if p.block == nil {
		return r.emitLeftovers(p.second)
	}
	b, err := p.first()
	if err != nil {
		return err
	}
	r.begin(b)
	r.pairs = p.pairs
	return r.emitPairs(b, p.second)
}

// emitLeftovers sets rows of the second input beside nulls.
func (w *joiner) emitLeftovers(second *vec.Batch) error {
	nulls := w.repeated
	nulls.Origin, w.faults = nil, w.faults[:0]
	nulls.Reset(second.Len)
	for _, column := range nulls.Cols {
		column.Fill(second.Len, vec.Value{Null: true})
	}
	return w.project(w.pair(nulls, nulls.Rows, second, second.Rows))
}
