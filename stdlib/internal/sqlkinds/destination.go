package sqlkinds

import (
	"context"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/replay"
)

type destinationProperties struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	Table      string          `doc:"The table, with its schema before a dot if it needs one."`
	Create     bool            `default:"false" doc:"Creates the table if it is missing, with the columns that are written."`
	Mode       string          `default:"insert" choices:"insert,replace" doc:"With replace, the table's rows are deleted in the transaction that loads the new ones."`
	CommitRows *int64          `min:"1" doc:"Commits after every so many input rows; by default once, at the end."`
	Columns    spec.Computed   `doc:"The columns to write, matched to the table's by name, ignoring case; by default all of the input."`
}

const (
	replaceInSteps       = `mode = "replace" cannot have commit_rows: a failure would leave the table half filled`
	replaceInStepsRemedy = "take commit_rows out, or empty the table in an sql task and insert"
)

func (p *destinationProperties) replaces() bool { return p.Mode == "replace" }

var destinationDef = spec.Def[destinationProperties]{
	About: spec.About{Name: "table", Doc: "Loads rows into a table, exactly once."},
	Check: func(p *destinationProperties, c spec.Checker) {
		if p.replaces() {
			c.CommitsWhole("mode")
		}
		if p.replaces() && (p.CommitRows != nil || !c.Known("commit_rows")) {
			c.Errorf("commit_rows", replaceInStepsRemedy, replaceInSteps)
		}
		for _, column := range plugin.Written(c.Inputs()[0].Columns, p.Columns) {
			if column.Type.Kind >= types.List {
				c.Errorf("", "make a string of it, or leave it out", "column %s is a %s, which a table cannot hold", column.Name, column.Type)
			}
		}
	},
}

// destination is the part of a load that its workers share, and touch only in their turns.
type destination struct {
	*destinationProperties
	flow     plugin.Flow
	target   plugin.Target
	written  []types.Column
	fittings []fitting
	loader   dialect.Loader
	ledger   *replay.Ledger
	// halted is set at a bad row that fails the dataflow, so that nothing after it is committed.
	halted bool
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	if p.replaces() && p.CommitRows != nil {
		return nil, plugin.Errorf(codeTable, replaceInSteps+"; "+replaceInStepsRemedy)
	}
	d := &destination{destinationProperties: p, flow: flow, written: plugin.Written(flow.Inputs()[0], p.Columns)}
	var err error
	if d.target, err = flow.Target(p.Connection, d); err != nil {
		return nil, err
	}
	committed := d.target.Committed()
	if p.replaces() && !d.target.FeedsBack() {
		committed = nil // replacing again repeats no row
	}
	if d.ledger, err = replay.NewLedger("table "+p.Table, committed); err != nil {
		return nil, err
	}
	if err := d.createTable(); err != nil {
		return nil, d.blame(err)
	}
	if err := d.prepareLoad(flow, d.target.Session(), flow.ReadsErrors()); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *destination) createTable() error {
	// A table that has gone since rows were committed to it must not pass for a loaded one.
	if !d.Create || d.ledger.Begun() {
		return nil
	}
	session := d.target.Session()
	if exists, err := session.HasTable(d.flow, d.Table); exists || err != nil {
		return err
	}
	return session.CreateTable(d.flow, d.Table, d.written)
}

// prepareLoad checks the written columns against the table's, and changes nothing.
func (d *destination) prepareLoad(ctx context.Context, session dialect.Session, allRejects bool) error {
	columns, err := matchTarget(ctx, session, d.Table, d.written)
	if err != nil {
		return err
	}
	load := dialect.Load{Table: d.Table, Columns: columns, AllRejects: allRejects}
	for i, column := range columns {
		f, err := newFitting(d.written[i].Type, column)
		if err != nil {
			return d.blame(err)
		}
		d.fittings, load.Types = append(d.fittings, f), append(load.Types, f.to)
	}
	d.loader, err = session.NewLoader(ctx, load)
	return d.blame(err)
}

// begin empties the table for "replace". It waits for the first rows or the input's end,
// since a source may have to read the table first.
func (d *destination) begin() error {
	if !d.replaces() || d.ledger.Begun() {
		return nil
	}
	table, err := d.target.Database().QuoteTable(d.Table)
	if err == nil {
		_, err = d.target.Session().Exec(d.flow, "delete from "+table)
	}
	return d.blame(err)
}

func (d *destination) EndInput(int) error {
	if d.halted {
		return nil
	}
	if err := d.begin(); err != nil {
		return err
	}
	return d.ledger.End()
}

func (d *destination) Settle() ([]byte, error) {
	if d.halted {
		return nil, plugin.Errorf(codeSQL, "table %s has met a bad row, so nothing more is committed", d.Table)
	}
	if d.replaces() && d.ledger.Begun() && !d.ledger.Ended() {
		return nil, plugin.Errorf(codeTable, "another destination's commit_rows would commit table %s half replaced; take commit_rows out, or load the two in separate dataflows", d.Table)
	}
	return d.ledger.Progress()
}

func (d *destination) Close() error { return d.loader.Close() }

func (d *destination) blame(err error) error {
	if err == nil {
		return nil
	}
	return plugin.Errorf(codeSQL, "table %s: %w", d.Table, err)
}
