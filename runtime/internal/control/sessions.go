package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/internal/turns"
)

// lockPatience is how long a step waits for a lock while a transaction around it is open on
// the same database. That transaction may be the holder, and cannot end before the step does.
const lockPatience = 3 * time.Second

const stepSavepoint = "pkg_step"

// lease is a session that one attempt has.
type lease struct {
	connection *connection
	session    dialect.Session
	// joined is the transaction that the session belongs to, and else giveBack frees it.
	joined   *transaction
	giveBack func() error
	target   *target
}

// transactionOn returns the transaction that a use of a connection takes part in, or nil.
func (f *frame) transactionOn(c *connection, u use) *transaction {
	if u.outside() {
		return nil
	}
	return onDatabase(f.joined, c)
}

// onDatabase returns the innermost open transaction on a connection's database, or nil.
func onDatabase(transactions []*transaction, c *connection) *transaction {
	for _, tx := range slices.Backward(transactions) {
		if tx.database.Identity() == c.database.Identity() && tx.isOpen() {
			return tx
		}
	}
	return nil
}

// needsOf returns the turns that some uses of connections take.
func (f *frame) needsOf(uses []use) ([]turns.Need, error) {
	var needs []turns.Need
	for _, u := range uses {
		c, err := f.connection(u.ref)
		if err != nil {
			return nil, err
		}
		if c.database == nil {
			continue
		}
		if tx := f.transactionOn(c, u); tx != nil {
			needs = append(needs, tx.need())
			continue
		}
		// What a task's SQL does is not known, so it queues as a writer.
		isTask := u.component == nil
		own := c.needs(u.writes || isTask)
		if onDatabase(f.enclosing, c) != nil && c.database.SingleWriter() && (isTask || !u.writes) {
			// It may only read, which the database allows; if it writes, lockPatience ends the wait.
			own = own[:len(own)-1]
		}
		needs = append(needs, own...)
	}
	return needs, nil
}

// sessionKey is equal for two uses that share a session within one step.
func (f *frame) sessionKey(c *connection, u use) string {
	switch tx := f.transactionOn(c, u); {
	case tx != nil:
		return tx.need().Key
	case c.database.SingleWriter() && (u.writes || f.writesTo(c)):
		return "writer " + c.database.Identity()
	case c.database.Options().Retain:
		return fmt.Sprintf("retained %p", c)
	case u.writes:
		return "writer " + c.database.Identity()
	}
	return fmt.Sprintf("reader %p %p", c, u.component)
}

// writesTo reports whether the frame's step writes to a connection's database.
func (f *frame) writesTo(c *connection) bool {
	return slices.ContainsFunc(f.usesOf(f.step), func(u use) bool {
		other, err := f.connection(u.ref)
		return err == nil && u.writes && other.database != nil && other.database.Identity() == c.database.Identity()
	})
}

func (a *attempt) lease(u use) (*lease, error) {
	f := a.frame
	c, err := f.database(u.ref)
	if err != nil {
		return nil, err
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	key := f.sessionKey(c, u)
	if l := a.leased[key]; l != nil {
		return l, nil
	}
	l := &lease{connection: c, joined: f.transactionOn(c, u)}
	if l.joined != nil {
		l.session = l.joined.session
		err = l.joined.mark(a, stepSavepoint)
	} else {
		l.session, l.giveBack, err = c.borrow(a)
	}
	if err != nil {
		return nil, err
	}
	if a.leased == nil {
		a.leased = map[string]*lease{}
	}
	a.leased[key], a.leases = l, append(a.leases, l)
	if l.joined == nil && onDatabase(f.enclosing, c) != nil {
		a.impatient = true
		err = l.session.LimitLockWait(a, lockPatience)
	}
	return l, err
}

// endLeases keeps or undoes the attempt's part in transactions, and frees its own sessions.
func (a *attempt) endLeases(succeeded bool) (err error) {
	ctx := context.WithoutCancel(a)
	for _, l := range a.leases {
		if l.joined != nil {
			err = errors.Join(err, l.joined.unmark(ctx, stepSavepoint, succeeded))
			continue
		}
		if l.session.Enclosed() {
			// Closing the session rolls back too, and the failure that led here says more.
			_ = l.session.Rollback(ctx)
		}
		// What was committed stays so, whatever closing says.
		_ = l.giveBack()
		if l.target != nil && !succeeded {
			for _, mend := range l.target.afterRollback {
				mend()
			}
		}
	}
	a.leases, a.leased = nil, nil
	return err
}
