package dimension

import (
	"encoding/json"
	"errors"
	"fmt"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/stdlib/internal/loading"
)

// version numbers the form of what a dimension adds to its ledger's progress.
const version = 1

const progressField = "dimension"

// outcome is committed with the changes, since a replay could not work it out from the changed table.
type outcome struct {
	Version    int         `json:"version"`
	Refusals   []refusal   `json:"refusals,omitempty"`
	Rejections []rejection `json:"rejections,omitempty"`
}

// destination changes the table only when its input has ended, and all at once.
type destination struct {
	*loading.Writer
	p     *properties
	flow  plugin.Flow
	shape *shape
	stage *loading.Stage
	// before is the progress until the table is changed: a commit keeps nothing of a stage.
	before []byte
	ended  bool
	outcome
	// input keeps the rows for `.errors`, since some may be refused after they are staged.
	input  *spill.Spool
	reread bool
}

func open(flow plugin.Flow, p *properties) (plugin.Transform, error) {
	d := &destination{p: p, flow: flow, outcome: outcome{Version: version}}
	var err error
	if d.Writer, err = loading.Join(flow, loading.Job{Connection: p.Connection, Table: p.Table, Lines: p.lines()}, d); err != nil {
		return nil, err
	}
	if err := d.prepare(); err != nil {
		return nil, errors.Join(d.Blame(err), d.Close())
	}
	return d, nil
}

func (d *destination) prepare() (err error) {
	if err := d.recall(); err != nil {
		return err
	}
	written := d.p.written(d.flow.Inputs()[0])
	if d.p.Create && !d.Ledger.Begun() {
		if err := d.p.create(d.flow, d.Target, written); err != nil {
			return err
		}
	}
	if d.shape, err = d.p.describe(d.flow, d.Target.Session(), written); err != nil {
		return err
	}
	staging := loading.Staging{Written: written, Columns: d.shape.staged}
	for i := range d.p.Key {
		staging.Key = append(staging.Key, i)
	}
	if d.flow.ReadsErrors() {
		d.input = d.flow.Memory().NewSpool()
	}
	d.stage, err = d.IntoStage(staging)
	return err
}

func (d *destination) recall() (err error) {
	if !d.Ledger.Begun() {
		d.before, err = d.Ledger.Progress()
		return err
	}
	d.before = d.Target.Committed()
	var stored struct {
		Outcome outcome `json:"dimension"`
	}
	if err := json.Unmarshal(d.before, &stored); err != nil || stored.Outcome.Version != version {
		return errors.New("what was committed is not a dimension load of this release; resume with the package and the program that began the run")
	}
	d.outcome = stored.Outcome
	return nil
}

func (d *destination) EndInput(input int) error {
	if err := d.Writer.EndInput(input); err != nil {
		return err
	}
	if d.stage.Rows > 0 {
		if err := d.merge(); err != nil {
			return d.Blame(err)
		}
	}
	if len(d.Refusals) > 0 && !d.flow.ReadsErrors() {
		return d.failure(d.Refusals[0])
	}
	d.ended = true
	return nil
}

func (d *destination) failure(r refusal) error {
	fault := d.fault(r)
	place := d.stage.Place(r.row())
	if place == "" {
		place = fmt.Sprintf("input row %d", r.row())
	}
	if fault.Column != "" {
		place += ", column " + fault.Column
	}
	return plugin.Errorf(fault.Code, "%s: %s", place, fault.Message)
}

func (d *destination) Settle() ([]byte, error) {
	progress, err := d.Writer.Settle()
	if err != nil || !d.ended {
		return d.before, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(progress, &fields); err != nil {
		return nil, err
	}
	if fields[progressField], err = json.Marshal(d.outcome); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func (d *destination) Close() error {
	if d.input != nil {
		d.input.Close()
	}
	return d.Writer.Close()
}
