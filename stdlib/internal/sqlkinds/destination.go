package sqlkinds

import (
	"fmt"
	"time"

	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// exclusivePatience bounds the wait for a whole table. Its holder may be a source of this very
// dataflow, which would never let go.
const exclusivePatience = 2 * time.Minute

type destination struct {
	*destinationProperties
	*loading.Writer
	flow    plugin.Flow
	indexes *indexes
}

func openDestination(flow plugin.Flow, p *destinationProperties) (_ plugin.Transform, err error) {
	if err := p.mistakes(func(string) bool { return false }).BareErr(codeTable); err != nil {
		return nil, err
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
	m, err := p.match(flow, d.Target.Session(), written)
	if err != nil {
		return nil, err
	}
	if p.KeepIdentity == nil {
		for _, name := range m.renumbered {
			flow.Log(event.Warn, fmt.Sprintf("column %s of table %s is an identity, so the database numbers the rows and the written values are not stored; "+
				"set keep_identity = true to store them, or false if this is meant", name, p.Table))
		}
	}
	if d.indexes, err = openIndexes(flow, d.Target, p.Table, p.RebuildIndexes); err != nil {
		return nil, d.Blame(err)
	}
	if p.keyed() {
		return d, d.intoStage(m)
	}
	return d, d.IntoTable(m.written, m.columns, p.loadOptions(m))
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

func (d *destination) intoStage(m *matching) error {
	merge, err := newMerge(d.flow, d.Target, d.destinationProperties, m)
	if err != nil {
		return d.Blame(err)
	}
	_, err = d.IntoStage(loading.Staging{Written: m.written, Columns: m.columns, Key: m.key, BatchRows: d.loadOptions(m).BatchRows, Apply: merge.apply})
	return err
}

// begin waits for the first rows, since a source may have to read the table first.
func (d *destination) begin() error {
	if err := d.indexes.begin(); err != nil {
		return d.Blame(err)
	}
	return d.Blame(d.empty())
}

func (d *destination) empty() error {
	if !d.replaces() || d.Ledger.Begun() {
		return nil
	}
	session := d.Target.Session()
	if d.Truncate {
		if err := session.LimitLockWait(d.flow, exclusivePatience); err != nil {
			return err
		}
		return session.Truncate(d.flow, d.Table)
	}
	table, err := d.Target.Database().QuoteTable(d.Table)
	if err == nil {
		_, err = session.Exec(d.flow, "delete from "+table)
	}
	return err
}

func (d *destination) EndInput(input int) error {
	if err := d.Finish(); err != nil {
		return err
	}
	if err := d.empty(); err != nil {
		return d.Blame(err)
	}
	if err := d.Writer.EndInput(input); err != nil {
		return err
	}
	return d.Blame(d.indexes.end())
}

func (d *destination) Settle() ([]byte, error) {
	if d.replaces() && d.Ledger.Begun() && !d.Ledger.Ended() {
		return nil, plugin.Errorf(codeTable, "another destination's commit_rows would commit table %s half replaced; take commit_rows out, or load the two in separate dataflows", d.Table)
	}
	progress, err := d.Writer.Settle()
	if err != nil {
		return nil, err
	}
	return progress, d.Blame(d.indexes.settle())
}
