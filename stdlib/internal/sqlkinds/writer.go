package sqlkinds

import (
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/replay"
)

// writer is one worker's part of a destination. Process does all that needs no session, and
// Flush sends. Bad rows wait for Flush too, so that they leave in row order whatever found them.
type writer struct {
	*destination
	out        plugin.Output
	projection *plugin.Projection
	hasher     *replay.Hasher
	spares     []*vec.Vector
	fitted     vec.Batch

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
}

func (d *destination) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	projection, err := plugin.NewProjection(d.flow, d.flow.Inputs(), d.Columns, d.written)
	w := &writer{destination: d, out: out, projection: projection, hasher: replay.NewHasher(d.written)}
	for _, f := range d.fittings {
		w.spares = append(w.spares, vec.New(f.to))
	}
	return w, err
}

func (w *writer) Process(b *vec.Batch) error {
	if w.waiting == len(w.parcels) {
		w.parcels = append(w.parcels, &parcel{input: vec.NewBatch(w.flow.Inputs()[0]), bulk: w.loader.NewBulk()})
	}
	p := w.parcels[w.waiting]
	w.waiting++
	if p.input.Reset(0); b.Origin == nil {
		p.input.Origin = nil
	}
	p.input.AppendWithOrigin(b)

	written, faults := w.projection.Apply(p.input)
	p.faults = append(p.faults[:0], faults...)
	p.hashes = w.hasher.Hash(p.hashes, written)
	w.fitted = vec.Batch{Cols: w.fitted.Cols[:0], Len: written.Len, Rows: written.Rows}
	for i := range w.fittings {
		w.fitted.Cols = append(w.fitted.Cols, w.fittings[i].apply(written.Cols[i], w.spares[i], written.Rows, &p.faults))
	}
	p.bulk.Encode(&w.fitted, &p.faults)
	p.faults = p.faults.Sorted()
	return nil
}

func (w *writer) Flush() error {
	parcels := w.parcels[:w.waiting]
	w.waiting = 0
	for _, p := range parcels {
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
func (w *writer) advance(p *parcel, rows []int32) (int, error) {
	if ahead := w.ledger.Ahead(); ahead > 0 {
		rows = rows[:min(int64(len(rows)), ahead)]
		rejects, err := w.ledger.PassOver(rows, p.hashes)
		if err != nil {
			return 0, err
		}
		w.flow.Note("rows already committed", int64(len(rows)-len(rejects)))
		return len(rows), w.reject(p, rejects)
	}
	if err := w.ledger.CheckOpen(); err != nil {
		return 0, err
	}
	if w.CommitRows != nil {
		rows = rows[:min(int64(len(rows)), *w.CommitRows-w.ledger.Rows()%*w.CommitRows)]
	}
	if err := w.send(p, rows); err != nil {
		return 0, err
	}
	w.ledger.Record(rows, p.hashes, w.rejects)
	if err := w.reject(p, w.rejects); err != nil || w.halted {
		return 0, err
	}
	if w.CommitRows != nil && w.ledger.Rows()%*w.CommitRows == 0 {
		return len(rows), w.target.Commit()
	}
	return len(rows), nil
}

// send loads the good rows, and leaves the faults of the others in w.rejects.
func (w *writer) send(p *parcel, rows []int32) error {
	if err := w.begin(); err != nil {
		return err
	}
	w.rejects = w.rejects[:0]
	for _, fault := range p.faults {
		if rows[0] <= fault.Row && fault.Row <= rows[len(rows)-1] {
			w.rejects = append(w.rejects, fault)
		}
	}
	w.good = w.rejects.Without(w.good[:0], rows)
	ignored, err := p.bulk.Send(w.flow, w.good, &w.rejects)
	if ignored > 0 {
		w.flow.Note("rows ignored by the table's own rules", ignored)
	}
	w.rejects = w.rejects.Sorted()
	return w.blame(err)
}

func (w *writer) reject(p *parcel, faults vec.Faults) error {
	if len(faults) == 0 {
		return nil
	}
	err := w.out.Reject(p.input, faults)
	w.halted = err != nil || !w.flow.ReadsErrors()
	return err
}
