package control

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/ledger"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// guard makes a step's commits on one connection happen exactly once.
type guard struct {
	frame   *frame
	session dialect.Session
	ledger  journal.Ledger
	// row is nil where there is no progress table; the journal then has to do.
	row   *ledger.Row
	entry ledger.Entry
	// known is set if an earlier attempt had a row in this database.
	known bool
}

// A dataflow that is itself a transaction may have a row of each kind, told apart by these endings.
const (
	dataflowRow    = ""
	transactionRow = " transaction"
)

// guard claims the step's progress row, and finds out what earlier attempts committed.
func (f *frame) guard(ctx context.Context, c *connection, session dialect.Session, kind string, warn func(code, message string)) (*guard, error) {
	record := f.node.Record()
	g := &guard{frame: f, session: session, ledger: journal.Ledger{
		Scope: c.scope.step.Path, Name: c.name, Identity: c.database.Identity(), Step: f.node.Key(),
	}}
	if record.Generation > 0 {
		g.ledger.Step += fmt.Sprintf(" (%d)", record.Generation)
	}
	if record.Unledgered || f.node.Passing() {
		g.entry.Destinations = record.Progress
	}
	if f.node.Passing() {
		return g, nil
	}
	if record.InDoubt && !f.runner.Force {
		return nil, plugin.Errorf(codeCheckpoint, "an earlier attempt stopped while it committed to %s, which has no progress table to tell "+
			"whether that landed; look in the database, take out what it wrote last, and resume with --force", c.name)
	}
	f.node.Change(func(r *journal.Record) {
		if !slices.Contains(r.Ledgers, g.ledger) {
			r.Ledgers = append(slices.Clip(r.Ledgers), g.ledger)
		}
	})
	// The epoch is stored before it is used, so that no later attempt can have the same.
	if err := f.runner.stored(f.runner.Journal.Sync()); err != nil {
		return nil, err
	}
	// The row keeps its key if the connection is renamed.
	name := c.name
	if i := slices.IndexFunc(record.Ledgers, func(l journal.Ledger) bool { return l.Identity == g.ledger.Identity && l.Step == g.ledger.Step }); i >= 0 {
		name, g.known = record.Ledgers[i].Name, true
	}
	return g, g.claim(ctx, c, name+kind, warn)
}

func (g *guard) claim(ctx context.Context, c *connection, target string, warn func(code, message string)) error {
	f := g.frame
	row := &ledger.Row{Database: c.database, Session: g.session, Run: f.runner.Identity.ID, Step: g.ledger.Step, Target: target, Epoch: f.attempt}
	if err := g.evictEarlier(ctx, c, row, warn); err != nil {
		return err
	}
	entry, err := row.Claim(ctx)
	if err == nil {
		// A worker that slept until the run had ended, and deleted its rows, has just made one anew.
		err = f.runner.confirm()
	}
	switch {
	case errors.Is(err, ledger.ErrNoTable):
		f.runner.unguarded.Do(func() {
			warn(codeCheckpoint, fmt.Sprintf("on %s, %v; the load goes on, but resuming a step that stopped during a commit will take --force. "+
				"Have the table created, or name another with progress_table", c.name, err))
		})
		return nil
	case err != nil:
		return err
	}
	crash.Point("claimed")
	if g.row = row; entry.Destinations != nil || entry.Sealed > 0 {
		g.entry = entry
	}
	return nil
}

// commit commits the open transaction together with its progress.
func (g *guard) commit(ctx context.Context, entry ledger.Entry) error {
	f := g.frame
	var err error
	if g.row != nil {
		err = g.row.Record(ctx, entry)
	} else if !f.node.Passing() {
		f.node.Change(func(r *journal.Record) { r.InDoubt, r.Unledgered = true, true })
		err = f.runner.stored(f.runner.Journal.Sync())
	}
	if err != nil {
		return err
	}
	crash.Point("recorded")
	// Cancelling a commit would leave it in doubt for no gain.
	if err := g.session.Commit(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	g.entry = entry
	if copyProgress(f.node, entry.Destinations); g.row != nil || f.node.Passing() {
		return nil
	}
	crash.Point("unrecorded")
	f.node.Change(func(r *journal.Record) {
		// With no row to ask, only the seal can say that a transaction has committed.
		if r.InDoubt = false; r.Unit && r.Seal != nil {
			seal := *r.Seal
			seal.Committed, r.Seal = true, &seal
		}
	})
	defer crash.Point("noted")
	return f.runner.stored(f.runner.Journal.Sync())
}

func copyProgress(node *journal.Node, destinations map[string][]byte) {
	if len(destinations) == 0 {
		return
	}
	node.Change(func(r *journal.Record) {
		progress := map[string][]byte{}
		maps.Copy(progress, r.Progress)
		maps.Copy(progress, destinations)
		r.Progress = progress
	})
}

// forgetProgress deletes the progress rows below a container that has succeeded, from the
// databases that it declares. A step that must run again then has the copy in its record.
func (f *frame) forgetProgress(ctx context.Context) {
	for _, c := range f.connections {
		if c.database == nil {
			continue
		}
		here := func(l journal.Ledger) bool {
			// A worker may reach the same connection by another address.
			return l.Identity == c.database.Identity() || f.runner.Sender != nil && l.Scope == f.step.Path && l.Name == c.name
		}
		nodes := f.node.Select(func(r *journal.Record) bool { return slices.ContainsFunc(r.Ledgers, here) })
		if len(nodes) == 0 || !f.started() && f.declaredFurtherOut(c) {
			continue
		}
		f.whenFree(func() {
			if err := f.forget(context.WithoutCancel(ctx), c, nodes); err != nil {
				f.warn(ctx, codeCheckpoint, fmt.Sprintf("the run's rows in the progress table of %s were not deleted, which does no harm: %v", c.name, err))
			}
		})
	}
}

// declaredFurtherOut leaves the rows to one deletion at the end, in place of one for each call.
func (f *frame) declaredFurtherOut(c *connection) bool {
	for at := f.parent; at != nil; at = at.parent {
		for _, other := range at.connections {
			if db := other.database; db != nil && db.Identity() == c.database.Identity() &&
				db.Options().ProgressTable == c.database.Options().ProgressTable {
				return true
			}
		}
	}
	return false
}

func (f *frame) forget(ctx context.Context, c *connection, nodes []*journal.Node) error {
	var steps []string
	for _, n := range nodes {
		n.Change(func(r *journal.Record) {
			r.Unledgered = true
			for _, l := range r.Ledgers {
				steps = append(steps, l.Step)
			}
		})
	}
	if f.started() {
		steps = nil
	}
	if err := f.runner.Journal.Sync(); err != nil {
		return err
	}
	release, err := f.runner.turns.Take(ctx, &turns.Owner{Parent: f.owner}, c.needs(true))
	if err != nil {
		return err
	}
	defer release()
	session, giveBack, err := c.borrow(ctx)
	if err != nil {
		return err
	}
	return errors.Join(ledger.Forget(ctx, c.database, session, f.runner.Identity.ID, steps), giveBack())
}
