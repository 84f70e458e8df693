package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/ledger"
	"pkgflow/runtime/internal/publish"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// transaction is one attempt of a step that has `transaction = connection`.
type transaction struct {
	frame    *frame
	database dialect.Database
	session  dialect.Session
	// within is set if this is only a savepoint of another.
	within *transaction

	lock       sync.Mutex
	ended      bool
	lost       error
	afterwards []func()
	// progress is that of the dataflows which have written in it, by the keys of their nodes.
	progress map[string]map[string][]byte
	// loads are the steps whose rows stand or fall with it.
	loads []*frame
}

func (tx *transaction) name() string { return cmp.Or(tx.frame.path(), "the package") }

func (tx *transaction) need() turns.Need {
	return turns.Need{Key: fmt.Sprintf("transaction %p", tx), What: "the session of the transaction"}
}

func (tx *transaction) isOpen() bool {
	tx.lock.Lock()
	defer tx.lock.Unlock()
	return !tx.ended
}

// postpone reports whether the transaction is open, and so will do something once it has ended.
func (tx *transaction) postpone(do func()) bool {
	tx.lock.Lock()
	defer tx.lock.Unlock()
	if !tx.ended {
		tx.afterwards = append(tx.afterwards, do)
	}
	return !tx.ended
}

func (tx *transaction) span() journal.Span {
	return journal.Span{Step: tx.frame.node.Key(), Attempt: tx.frame.attempt}
}

func (tx *transaction) addProgress(progress map[string]map[string][]byte) {
	tx.lock.Lock()
	defer tx.lock.Unlock()
	if tx.progress == nil {
		tx.progress = map[string]map[string][]byte{}
	}
	maps.Copy(tx.progress, progress)
}

func (tx *transaction) noteLoads(steps ...*frame) {
	tx.lock.Lock()
	defer tx.lock.Unlock()
	tx.loads = append(tx.loads, steps...)
}

// undoLoads is called once its steps have ended.
func (tx *transaction) undoLoads() {
	for _, f := range tx.loads {
		f.emit(event.Event{Kind: event.Undo, Level: event.Debug})
	}
}

// noteWork is told of each step that has changed something in the transaction.
func (tx *transaction) noteWork(by *frame, progress map[string][]byte) {
	if progress != nil && !by.node.Passing() {
		tx.addProgress(map[string]map[string][]byte{by.node.Key(): progress})
	}
	for tx.within != nil {
		tx = tx.within
	}
	for _, inner := range by.enclosing[slices.Index(by.enclosing, tx)+1:] {
		inner.frame.node.Change(func(r *journal.Record) { r.Spans = tx.span() })
	}
}

// mark and unmark put a savepoint around a step, which holds the session's turn.
func (tx *transaction) mark(ctx context.Context, savepoint string) error {
	if tx.lost != nil {
		return tx.lost
	}
	return tx.session.Savepoint(ctx, savepoint)
}

func (tx *transaction) unmark(ctx context.Context, savepoint string, keep bool) (err error) {
	if keep {
		err = tx.session.Release(ctx, savepoint)
	} else {
		err = tx.session.RollbackTo(ctx, savepoint)
	}
	if err != nil {
		tx.lost = fmt.Errorf("the transaction of %s cannot go on, and is rolled back: %w", tx.name(), err)
		return tx.lost
	}
	return nil
}

// transact runs the step's body, inside a transaction if it asks for one that is not yet open.
func (f *frame) transact(ctx context.Context) error {
	if f.options.Transaction.Name == "" {
		return f.body(ctx)
	}
	c, err := f.database(f.options.Transaction.Ref)
	if err != nil {
		return err
	}
	if outer := onDatabase(f.joined, c); outer != nil {
		return f.nest(ctx, outer)
	}
	release, err := f.runner.turns.Take(ctx, f.owner, c.needs(true))
	if err != nil {
		return err
	}
	tx := &transaction{frame: f, database: c.database}
	// The handlers of these warnings may need the database.
	warn := func(code, message string) { tx.postpone(func() { f.warn(ctx, code, message) }) }
	var giveBack func() error
	if tx.session, giveBack, err = c.borrow(ctx); err == nil {
		err = tx.run(ctx, c, warn)
		_ = giveBack() // what was committed stays so, whatever closing says
	}
	release()
	tx.lock.Lock()
	tx.ended = true
	tx.lock.Unlock()
	for _, do := range tx.afterwards {
		do()
	}
	return err
}

func (tx *transaction) run(ctx context.Context, c *connection, warn func(code, message string)) error {
	f := tx.frame
	if onDatabase(f.enclosing, c) != nil {
		if err := tx.session.LimitLockWait(ctx, lockPatience); err != nil {
			return err
		}
	}
	g, err := f.guard(ctx, c, tx.session, transactionRow, warn)
	if err != nil {
		return err
	}
	committed, done, err := tx.recall(g)
	if err != nil || done {
		return err
	}
	// One that has committed is entered again only for the steps that must run again.
	if committed {
		f.node.Reinstate()
	} else {
		f.node.StartOver()
	}
	f.node.Change(func(r *journal.Record) {
		if r.Unit, r.Kept, r.Seal = !committed, committed, nil; committed {
			r.Files = nil
		} else {
			r.Spans = journal.Span{}
		}
	})
	if err := errors.Join(f.runner.stored(f.runner.Journal.Sync()), f.withdrawFiles(warn)); err != nil {
		return err
	}
	seal, err := tx.attempt(ctx, g)
	if err != nil {
		return errors.Join(err, tx.rollBack(ctx, seal != nil))
	}
	return tx.complete(seal)
}

// recall finds out whether an earlier attempt committed, and if so does what that one left undone.
func (tx *transaction) recall(g *guard) (committed, done bool, err error) {
	f := tx.frame
	record := f.node.Record()
	if record.Result != "" {
		return true, false, nil
	}
	seal := record.Seal
	committed = record.Kept || seal != nil && (seal.Committed || g.entry.Sealed == seal.Attempt)
	// Two databases cannot commit as one, so either may hold its half of a step without the other.
	outer := slices.IndexFunc(f.enclosing, func(o *transaction) bool { return o.span().Step == record.Spans.Step })
	if record.Spans.Attempt > 0 && outer >= 0 {
		switch around := f.enclosing[outer]; {
		case around.span() == record.Spans && !committed:
			return false, false, plugin.Errorf(codeCheckpoint, "it cannot run again, for what its steps did in the transaction of %s "+
				"is still there; move `retries` to %[1]s", around.name())
		case around.span() == record.Spans || !committed || around.frame.node.Record().Kept:
		case !f.runner.Force:
			return false, false, plugin.Errorf(codeCheckpoint, "it has committed, but what its steps did in the transaction of %s was rolled back; "+
				"with --force it runs again: its tables pass over the rows that they have, but its tasks repeat their work", around.name())
		default:
			tx.adoptProgress(seal)
			return false, false, nil
		}
	}
	if !committed || record.Kept {
		return committed, false, nil
	}
	f.node.Reinstate()
	if err := tx.complete(seal); err != nil || f.node.HoldsReplays() || assignsSecret(seal) {
		return true, false, err
	}
	f.sets, f.parts = f.runner.Journal.Sets(seal.Assigned), seal.Parts
	return true, true, nil
}

// attempt returns a seal once it has stored one, after which the commit may have landed.
func (tx *transaction) attempt(ctx context.Context, g *guard) (*journal.Seal, error) {
	f := tx.frame
	isolation := ""
	if f.options.Isolation != nil {
		isolation = *f.options.Isolation
	}
	if err := tx.session.Begin(ctx, isolation); err != nil {
		return nil, err
	}
	joined, enclosing := f.joined, f.enclosing
	f.joined, f.enclosing = append(slices.Clip(joined), tx), append(slices.Clip(enclosing), tx)
	err := f.body(ctx)
	f.joined, f.enclosing = joined, enclosing
	if err = cmp.Or(err, tx.lost, context.Cause(ctx)); err != nil {
		return nil, err
	}
	effects := journal.Effects{Parts: f.parts, Assigned: journal.Assignments(f.sets)}
	seal := &journal.Seal{Attempt: f.attempt, Effects: effects, Progress: maps.Clone(tx.progress)}
	f.node.Change(func(r *journal.Record) { r.Seal = seal })
	if err := f.runner.stored(f.runner.Journal.Sync()); err != nil {
		return seal, err
	}
	crash.Point("transaction-sealed")
	defer crash.Point("transaction-committed")
	return seal, g.commit(ctx, ledger.Entry{Sealed: f.attempt})
}

func (tx *transaction) complete(seal *journal.Seal) error {
	tx.adoptProgress(seal)
	committed := *seal
	committed.Committed, committed.Progress = true, nil
	tx.frame.node.Change(func(r *journal.Record) { r.Seal = &committed })
	return tx.frame.publishFiles()
}

func (tx *transaction) adoptProgress(seal *journal.Seal) {
	if seal == nil {
		return
	}
	for key, progress := range seal.Progress {
		copyProgress(tx.frame.runner.Journal.Find(key), progress)
	}
}

func (tx *transaction) rollBack(ctx context.Context, sealed bool) (err error) {
	// Closing the session rolls back too, and the failure that led here says more.
	_ = tx.session.Rollback(context.WithoutCancel(ctx))
	node := tx.frame.node
	if !sealed {
		tx.undoLoads()
	}
	if node.Record().Unit {
		node.RollBack()
	}
	for _, file := range node.Files().List() {
		if !sealed {
			err = errors.Join(err, publish.Discard(node.Files(), file))
		}
	}
	return err
}
