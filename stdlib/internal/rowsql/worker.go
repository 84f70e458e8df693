package rowsql

import (
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/replay"
)

// worker chooses each row's case in Process, and runs the rows in Flush. Bad rows wait for Flush
// too, so that they leave in row order whatever found them.
type worker struct {
	*runner
	out        plugin.Output
	conditions []plugin.Expression
	hasher     *replay.Hasher

	parcels []*parcel
	waiting int // how many parcels hold rows
	view    vec.Batch
	taken   []int32
	left    [2][]int32 // used in turn, since Eval may return the rows that it was given

	added   *vec.Batch // the output values of the parcel that is being run
	picks   []int      // the place of each emitted column among those, and then the input's
	good    []int32    // the rows that are done and not yet emitted
	rejects vec.Faults
	// counts holds the rows of each case, and passed those already committed, since the last Flush.
	counts []int64
	passed int64
}

// parcel is a batch that waits for its turn. Its cells are numbered from 0, without gaps.
type parcel struct {
	input  *vec.Batch
	chosen []int // each row's case
	hashes []uint64
	faults vec.Faults // of the rows that have none
}

func (r *runner) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	w := &worker{runner: r, out: out, added: vec.NewBatch(r.result.columns.Columns()), counts: make([]int64, len(r.cases))}
	if outputs := r.flow.Outputs(); len(outputs) > 0 {
		both := slices.Concat(r.result.columns.Columns(), r.flow.Inputs()[0])
		for _, column := range outputs[0] {
			w.picks = append(w.picks, types.Index(both, column.Name))
		}
	}
	var bound []types.Column
	for _, place := range r.bound {
		bound = append(bound, r.flow.Inputs()[0][place])
	}
	w.hasher = replay.NewHasher(bound)
	for _, b := range r.cases {
		if b.condition == nil {
			break
		}
		e, err := r.flow.Compile(b.condition, plugin.SideBySide(r.flow.Inputs()))
		if err != nil {
			return nil, err
		}
		w.conditions = append(w.conditions, e)
	}
	return w, nil
}

func (w *worker) Process(b *vec.Batch) error {
	if w.waiting == len(w.parcels) {
		w.parcels = append(w.parcels, &parcel{input: vec.NewBatch(w.flow.Inputs()[0])})
	}
	p := w.parcels[w.waiting]
	w.waiting++
	p.input.CopyWithOrigin(b)

	w.view = vec.Batch{Cols: w.view.Cols[:0], Len: p.input.Len, Rows: p.input.Rows}
	for _, place := range w.bound {
		w.view.Cols = append(w.view.Cols, p.input.Cols[place])
	}
	p.hashes = w.hasher.Hash(p.hashes, &w.view)
	p.chosen, p.faults = slices.Grow(p.chosen[:0], p.input.Len)[:p.input.Len], p.faults[:0]
	if len(w.conditions) > 0 {
		w.choose(p)
	}
	return nil
}

// choose finds each row's case, which counts in its hash.
func (w *worker) choose(p *parcel) {
	rest := *p.input
	for c, condition := range w.conditions {
		verdict, good := condition.Eval(&rest, &p.faults)
		w.taken, w.left[c%2] = verdict.Partition(w.taken, w.left[c%2], good)
		rest.Rows = w.left[c%2]
		name := xxhash.Sum64String(w.cases[c].name)
		for _, i := range w.taken {
			p.chosen[i], p.hashes[i] = c, p.hashes[i]^name
		}
	}
	for _, i := range rest.Rows {
		p.faults.Add(i, vec.CodeNoMatch, "no case is true of the row; add one, or drop such rows with a filter")
	}
	p.faults = p.faults.Sorted()
}

func (w *worker) Flush() (err error) {
	parcels := w.parcels[:w.waiting]
	w.waiting = 0
	for i := 0; i < len(parcels) && !w.halted; i++ {
		err = w.runParcel(parcels[i])
		w.halted = err != nil
	}
	for c := range w.conditions {
		w.flow.Note("rows of case "+w.cases[c].name, w.counts[c])
	}
	w.flow.Note("rows already committed", w.passed)
	clear(w.counts)
	w.passed = 0
	return err
}

func (w *worker) runParcel(p *parcel) error {
	w.added.Reset(p.input.Len)
	for i := range p.input.Rows {
		row, committed := p.input.Rows[i:i+1], w.ledger.Ahead() > 0
		step := w.runRow
		if committed {
			step = w.passOver
		}
		faults, err := step(p, row)
		if err != nil {
			return err
		}
		if len(faults) == 0 {
			w.good = append(w.good, row[0])
		} else if err := w.reject(p, faults); err != nil {
			return err
		}
		if !committed && w.CommitRows != nil && w.ledger.Rows()%*w.CommitRows == 0 {
			if err := w.target.Commit(); err != nil {
				return err
			}
		}
	}
	return w.emit(p)
}

func (w *worker) passOver(p *parcel, row []int32) (vec.Faults, error) {
	faults, err := w.ledger.PassOver(row, p.hashes)
	if err != nil || len(faults) > 0 {
		return faults, err
	}
	if w.passed++; w.kept == nil {
		return nil, nil
	}
	values, err := w.kept.recall(p.hashes[row[0]])
	w.setOutputs(row[0], values)
	return nil, err
}

func (w *worker) runRow(p *parcel, row []int32) (vec.Faults, error) {
	if err := w.ledger.CheckOpen(); err != nil {
		return nil, err
	}
	i := row[0]
	var fault *vec.Fault
	var err error
	if at, found := slices.BinarySearchFunc(p.faults, i, func(f vec.Fault, i int32) int { return int(f.Row - i) }); found {
		fault = &p.faults[at]
	} else if fault, err = w.apply(&w.cases[p.chosen[i]], p.input, i); err != nil {
		return nil, err
	}
	if w.rejects = w.rejects[:0]; fault != nil {
		fault.Row = i
		w.rejects = append(w.rejects, *fault)
	} else if w.counts[p.chosen[i]]++; w.kept != nil {
		w.setOutputs(i, w.result.values)
		err = w.kept.add(p.hashes[i], w.result.values)
	}
	w.ledger.Record(row, p.hashes, w.rejects)
	return w.rejects, err
}

func (w *worker) setOutputs(row int32, values []types.Value) {
	for c, value := range values {
		w.added.Cols[c].Set(row, value)
	}
}

// reject lets the rows above a fatal one go on, as they would in smaller batches.
func (w *worker) reject(p *parcel, faults vec.Faults) error {
	if err := w.out.Reject(p.input, faults); err != nil {
		w.halted = true
		return errors.Join(err, w.emit(p))
	}
	return nil
}

// emit passes on a command's good rows.
func (w *worker) emit(p *parcel) error {
	good := w.good
	if w.good = w.good[:0]; len(good) == 0 || len(w.picks) == 0 {
		return nil
	}
	w.view = vec.Batch{Cols: w.view.Cols[:0], Len: p.input.Len, Rows: good, Origin: p.input.Origin}
	for _, place := range w.picks {
		if width := len(w.added.Cols); place < width {
			w.view.Cols = append(w.view.Cols, w.added.Cols[place])
		} else {
			w.view.Cols = append(w.view.Cols, p.input.Cols[place-width])
		}
	}
	return w.out.Emit(0, &w.view)
}
