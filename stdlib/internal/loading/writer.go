package loading

import (
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/replay"
)

// worker is one worker's part of a Writer. Process does all that needs no session, and
// Flush sends. Bad rows wait for Flush too, so that they leave in row order whatever found them.
type worker struct {
	*Writer
	out        plugin.Output
	projection *plugin.Projection
	hasher     *replay.Hasher
	fitter     *fitter
	numbers    *vec.Vector

	parcels []*parcel
	waiting int // how many parcels hold rows
	good    []int32
	rejects vec.Faults
}

// parcel is a batch that waits for its turn. Its cells are numbered from 0, without gaps.
type parcel struct {
	input  *vec.Batch
	bulk   dialect.Bulk
	hashes []uint64
	faults vec.Faults
	base   int64 // the RowColumn of cell 0
}

// NewWorker is plugin.Transform's.
func (w *Writer) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	projection, err := plugin.NewProjection(w.flow, w.flow.Inputs(), w.job.Lines, w.written)
	if err != nil {
		return nil, err
	}
	fitter, err := newFitter(w.written, w.columns)
	return &worker{
		Writer: w, out: out, projection: projection, hasher: replay.NewHasher(w.written), fitter: fitter, numbers: vec.New(rowColumn.Type),
	}, err
}

func (w *worker) Process(b *vec.Batch) error {
	if w.waiting == len(w.parcels) {
		w.parcels = append(w.parcels, &parcel{input: vec.NewBatch(w.flow.Inputs()[0]), bulk: w.loader.NewBulk()})
	}
	p := w.parcels[w.waiting]
	w.waiting++
	p.input.CopyWithOrigin(b)
	if w.stage == nil {
		w.encode(p)
	}
	return nil
}

func (w *worker) encode(p *parcel) {
	written, faults := w.projection.Apply(p.input)
	p.faults = append(p.faults[:0], faults...)
	p.hashes = w.hasher.Hash(p.hashes, written)
	if w.stage != nil {
		w.stage.refuseNullKeys(written, &p.faults)
	}
	fitted := w.fitter.fit(written, &p.faults)
	if w.stage != nil {
		p.base = w.stage.number(fitted, w.numbers)
	}
	p.bulk.Encode(fitted, &p.faults)
	p.faults = p.faults.Sorted()
}

func (w *worker) Flush() error {
	parcels := w.parcels[:w.waiting]
	w.waiting = 0
	for _, p := range parcels {
		if w.stage != nil {
			w.encode(p) // only now are the rows' numbers known
		}
		for rows := p.input.Rows; len(rows) > 0 && !w.halted; {
			done, err := w.advance(p, rows)
			if err != nil {
				return err
			}
			rows = rows[done:]
		}
	}
	return nil
}

// advance deals with rows up to the next commit, or the end of those that an earlier attempt
// committed, and returns how many that was.
func (w *worker) advance(p *parcel, rows []int32) (int, error) {
	if ahead := w.Ledger.Ahead(); ahead > 0 {
		rows = rows[:min(int64(len(rows)), ahead)]
		rejects, err := w.Ledger.PassOver(rows, p.hashes)
		if err != nil {
			return 0, err
		}
		w.flow.Note("rows already committed", int64(len(rows)-len(rejects)))
		return len(rows), w.reject(p, rejects)
	}
	if err := w.Ledger.CheckOpen(); err != nil {
		return 0, err
	}
	if w.job.CommitRows != nil {
		rows = rows[:min(int64(len(rows)), *w.job.CommitRows-w.Ledger.Rows()%*w.job.CommitRows)]
	}
	if err := w.send(p, rows); err != nil {
		return 0, err
	}
	w.Ledger.Record(rows, p.hashes, w.rejects)
	if err := w.reject(p, w.rejects); err != nil || w.halted {
		return 0, err
	}
	if w.job.CommitRows != nil && w.Ledger.Rows()%*w.job.CommitRows == 0 {
		return len(rows), w.Target.Commit()
	}
	return len(rows), nil
}

// send loads the good rows, and leaves the faults of the others in w.rejects.
func (w *worker) send(p *parcel, rows []int32) error {
	if err := w.takeSession(); err != nil {
		return err
	}
	w.rejects = w.rejects[:0]
	for _, fault := range p.faults {
		if rows[0] <= fault.Row && fault.Row <= rows[len(rows)-1] {
			w.rejects = append(w.rejects, fault)
		}
	}
	if len(w.rejects) > 0 && !w.flow.ReadsErrors() {
		// The load fails at its first bad row, which may yet be one that the database finds.
		rows, w.rejects = rows[:w.rejects[0].Row-rows[0]+1], w.rejects[:1]
	}
	w.good = w.rejects.Without(w.good[:0], rows)
	w.places.add(w.sent+1, p.input.Origin, w.good)
	w.sent += int64(len(w.good))
	ignored, err := p.bulk.Send(w.flow, w.good, &w.rejects)
	if err != nil {
		return w.blameSent(err)
	}
	if ignored > 0 {
		w.flow.Note("rows ignored by the table's own rules", ignored)
	}
	if w.stage != nil {
		err = w.stage.took(p, w.good, len(rows)-len(w.rejects), &w.rejects)
	}
	w.rejects = w.rejects.Sorted()
	return err
}

func (w *worker) reject(p *parcel, faults vec.Faults) error {
	if len(faults) == 0 {
		return nil
	}
	if !w.flow.ReadsErrors() && faults[0].Code != vec.CodeRejected {
		if err := w.Finish(); err != nil {
			return err
		}
	}
	err := w.out.Reject(p.input, faults)
	w.halted = err != nil || !w.flow.ReadsErrors()
	return err
}
