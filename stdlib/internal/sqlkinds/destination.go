package sqlkinds

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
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

type destination struct {
	*destinationProperties
	*loading.Writer
	flow plugin.Flow
}

func openDestination(flow plugin.Flow, p *destinationProperties) (_ plugin.Transform, err error) {
	if p.replaces() && p.CommitRows != nil {
		return nil, plugin.Errorf(codeTable, replaceInSteps+"; "+replaceInStepsRemedy)
	}
	d := &destination{destinationProperties: p, flow: flow}
	job := loading.Job{Connection: p.Connection, Table: p.Table, Lines: p.Columns, CommitRows: p.CommitRows, Replaces: p.replaces(), Begin: d.begin}
	if d.Writer, err = loading.Join(flow, job, d); err != nil {
		return nil, err
	}
	written := plugin.Written(flow.Inputs()[0], p.Columns)
	if err := d.createTable(written); err != nil {
		return nil, d.Blame(err)
	}
	columns, err := loading.MatchTarget(flow, d.Target.Session(), p.Table, written)
	if err != nil {
		return nil, err
	}
	return d, d.IntoTable(written, columns, dialect.LoadOptions{})
}

func (d *destination) createTable(written []types.Column) error {
	// A table that has gone since rows were committed to it must not pass for a loaded one.
	if !d.Create || d.Ledger.Begun() {
		return nil
	}
	session := d.Target.Session()
	if exists, err := session.HasTable(d.flow, d.Table); exists || err != nil {
		return err
	}
	return session.CreateTable(d.flow, d.Table, written)
}

// begin empties the table for "replace". It waits for the first rows or the input's end,
// since a source may have to read the table first.
func (d *destination) begin() error {
	if !d.replaces() || d.Ledger.Begun() {
		return nil
	}
	table, err := d.Target.Database().QuoteTable(d.Table)
	if err == nil {
		_, err = d.Target.Session().Exec(d.flow, "delete from "+table)
	}
	return d.Blame(err)
}

func (d *destination) EndInput(input int) error {
	if err := d.Finish(); err != nil {
		return err
	}
	if err := d.begin(); err != nil {
		return err
	}
	return d.Writer.EndInput(input)
}

func (d *destination) Settle() ([]byte, error) {
	if d.replaces() && d.Ledger.Begun() && !d.Ledger.Ended() {
		return nil, plugin.Errorf(codeTable, "another destination's commit_rows would commit table %s half replaced; take commit_rows out, or load the two in separate dataflows", d.Table)
	}
	return d.Writer.Settle()
}
