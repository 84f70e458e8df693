package watermark

import (
	"bytes"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/loading"
)

type destinationProperties struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database that takes the rows."`
	place
	Value spec.RowExpr `doc:"Computed for each row. The watermark moves to the greatest."`
	Since spec.Expr    `doc:"What a watermark task read. The dataflow fails if another run has moved the watermark from there."`
}

var destinationDef = spec.Def[destinationProperties]{
	About: spec.About{Name: "watermark", Doc: "Moves a watermark to the greatest value that passes, in the dataflow's last commit."},
	Check: func(p *destinationProperties, c spec.Checker) {
		c.RecordsLoad("connection")
		if p.check(c); checkType(c, "value", p.Value.Type) {
			checkSince(c, p.Value.Type, p.Since)
		}
	},
}

func (p *destinationProperties) Validate(v plugin.Validation) error {
	v.Makes(p.makes)
	return p.validate(v, p.Connection, p.Since.Type)
}

// The progress of a destination.
var (
	progressHeld  = fmt.Appendf(nil, `{"version":%d}`, version)
	progressMoved = fmt.Appendf(nil, `{"version":%d,"moved":true}`, version)
)

type destination struct {
	*store
	flow  plugin.Flow
	value spec.RowExpr
	since types.Typed
	// greatest has the type of value.
	greatest types.Value
	// moved is set if an earlier attempt made the last commit here, and failed elsewhere.
	moved, closed bool
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	d := &destination{flow: flow, value: p.Value, greatest: null}
	target, err := flow.Target(p.Connection, d)
	if err != nil {
		return nil, err
	}
	if d.store, err = newStore(flow, target.Database(), target.Session(), p.place); err != nil {
		return nil, err
	}
	plugin.WritesTable(flow, p.Connection, p.Table)
	t, _ := types.Unify(p.Value.Type, p.Since.Type) // checkSince has seen that there is one
	if d.since, err = evaluate(flow, "since", p.Since, t.OrNull()); err != nil {
		return nil, err
	}
	if d.moved = bytes.Equal(target.Committed(), progressMoved); d.moved {
		return d, nil
	}
	if err := d.ensureTable(); err != nil {
		return nil, d.blame(err)
	}
	return d, d.blame(d.claim())
}

// claim makes a second run wait here, before it has loaded anything, and then fail.
func (d *destination) claim() error {
	found, err := d.lock()
	if err != nil {
		return err
	}
	return d.admit(found, d.since)
}

// Close tells the last commit from the others: only that one follows it.
func (d *destination) Close() error {
	d.closed = true
	return nil
}

// Settle leaves the watermark where it is until the last commit, so that a replay reads the
// same increment. Until then the run holds it, for a commit lets go of the lock.
func (d *destination) Settle() ([]byte, error) {
	if d.moved {
		return progressMoved, nil
	}
	// A row in flight that the database rejects is its own destination's failure.
	if err := loading.Finish(d.session); err != nil {
		return nil, err
	}
	if err := d.claim(); err != nil {
		return nil, d.blame(err)
	}
	if !d.closed {
		return progressHeld, d.blame(d.hold())
	}
	return progressMoved, d.blame(d.move())
}

func (d *destination) move() error {
	t := d.since.Type
	greatest, err := convert.Value(d.greatest, d.value.Type.OrNull(), t)
	if err != nil {
		return err
	}
	if compare(greatest, d.since.Value, t.Kind) <= 0 {
		return d.release()
	}
	return d.write(types.Typed{Type: t, Value: greatest})
}

type worker struct {
	destination *destination
	out         plugin.Output
	expression  plugin.Expression
	faults      vec.Faults
	greatest    types.Value
}

func (d *destination) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	expression, err := d.flow.Compile(d.value.Expr, plugin.SideBySide(d.flow.Inputs()))
	return &worker{destination: d, out: out, expression: expression, greatest: null}, err
}

func (w *worker) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	v, good := w.expression.Eval(b, &w.faults)
	best, at := w.greatest, int32(-1)
	inStrs := vec.StorageOf(v.Type.Kind) == vec.InStrs
	for _, i := range good {
		var cell types.Value
		switch {
		case v.IsNull(i):
			continue
		case inStrs:
			cell.Str = v.Strs[i]
		default:
			cell.High, cell.Int = v.Words(i)
		}
		if compare(cell, best, v.Type.Kind) > 0 {
			best, at = cell, i
		}
	}
	if at >= 0 {
		w.greatest = v.Value(at)
	}
	return w.out.Reject(b, w.faults)
}

func (w *worker) Flush() error {
	if d := w.destination; compare(w.greatest, d.greatest, d.value.Type.Kind) > 0 {
		d.greatest = w.greatest
	}
	return nil
}
