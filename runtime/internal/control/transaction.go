package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/ledger"
	"pkgflow/runtime/internal/publish"
	"pkgflow/runtime/internal/turns"
)

// transaction is one attempt of a step that has `transaction = connection`.
type transaction struct {
	frame    *frame
	database dialect.Database
	session  dialect.Session

	lock       sync.Mutex
	ended      bool
	lost       error
	afterwards []func()
	committing []func()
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

func (tx *transaction) onCommit(do func()) {
	tx.lock.Lock()
	defer tx.lock.Unlock()
	tx.committing = append(tx.committing, do)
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
	g, err := f.guard(ctx, c, tx.session, warn)
	if err != nil {
		return err
	}
	// One that has finished is entered again only for the steps that must run again.
	record := f.node.Record()
	again := record.Result != "" || record.Kept
	if seal := record.Seal; !again && seal != nil && (seal.Committed || g.entry.Sealed == seal.Attempt) {
		f.sets, f.parts = f.runner.Journal.Sets(seal.Assigned), seal.Parts
		return tx.complete(seal)
	}
	f.node.Change(func(r *journal.Record) {
		if r.Unit, r.Kept, r.Seal = !again, again, nil; again {
			r.Files = nil
		}
	})
	if err := errors.Join(f.runner.stored(f.runner.Journal.Sync()), f.withdrawFiles(warn)); err != nil {
		return err
	}
	seal, err := tx.attempt(ctx, g)
	if err != nil {
		return errors.Join(err, tx.rollBack(ctx, seal != nil))
	}
	for _, do := range tx.committing {
		do()
	}
	return tx.complete(seal)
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
	seal := &journal.Seal{Attempt: f.attempt, Effects: journal.Effects{Parts: f.parts, Assigned: f.node.AssignedBelow()}}
	for _, s := range f.sets {
		seal.Assigned = append(seal.Assigned, s.Assignment())
	}
	f.node.Change(func(r *journal.Record) { r.Seal = seal })
	if err := f.runner.stored(f.runner.Journal.Sync()); err != nil {
		return seal, err
	}
	crash.Point("transaction-sealed")
	defer crash.Point("transaction-committed")
	return seal, g.commit(ctx, ledger.Entry{Sealed: f.attempt})
}

func (tx *transaction) complete(seal *journal.Seal) error {
	committed := *seal
	committed.Committed = true
	tx.frame.node.Change(func(r *journal.Record) { r.Seal = &committed })
	return tx.frame.publishFiles()
}

func (tx *transaction) rollBack(ctx context.Context, sealed bool) (err error) {
	// Closing the session rolls back too, and the failure that led here says more.
	_ = tx.session.Rollback(context.WithoutCancel(ctx))
	node := tx.frame.node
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
