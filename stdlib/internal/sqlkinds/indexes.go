package sqlkinds

import (
	"context"
	"errors"
	"fmt"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// indexes takes a table's indexes out of use for a load, and brings them back. No commit leaves
// one out of use unless the register in the same database says how to restore it.
//
// Where DDL is transactional, it is part of the load's transaction. Elsewhere it would commit,
// so it runs aside, on a session of its own, while that transaction does not hold the table.
type indexes struct {
	flow     plugin.Flow
	target   plugin.Target
	register register
	rebuild  bool
	aside    bool
	// out holds those that are out of use, and the first `listed` of them are in the register.
	out    []suspended
	listed int
	// mends is set once the register may have a committed entry.
	mends bool
}

// openIndexes also takes over what a killed run left out of use, whether or not this one rebuilds.
func openIndexes(flow plugin.Flow, target plugin.Target, table string, rebuild bool) (x *indexes, err error) {
	db := target.Database()
	x = &indexes{flow: flow, target: target, rebuild: rebuild, aside: !db.TransactionalDDL()}
	if x.aside && target.Nested() {
		if rebuild {
			return nil, errors.New("this database commits when an index changes, so rebuild_indexes cannot be used inside a transaction; take it out, or add `transaction = null`")
		}
		return x, nil
	}
	if x.register, err = newRegister(db, table); err != nil {
		return nil, err
	}
	if x.out, err = x.register.read(flow, target.Session()); err != nil {
		return nil, err
	}
	x.listed, x.mends = len(x.out), len(x.out) > 0
	target.AfterRollback(x.mend)
	switch {
	case !rebuild && len(x.out) > 0:
		err = x.onRightSession(x.restore)
	case rebuild && x.aside:
		err = x.onRightSession(x.suspend)
	}
	return x, err
}

func (x *indexes) onRightSession(work func(context.Context, dialect.Session) error) error {
	if x.aside {
		return x.onOwnSession(x.flow, work)
	}
	return work(x.flow, x.target.Session())
}

func (x *indexes) onOwnSession(ctx context.Context, work func(context.Context, dialect.Session) error) error {
	session, err := x.target.Database().Open(ctx, false)
	if err != nil {
		return err
	}
	if err = session.LimitLockWait(ctx, exclusivePatience); err == nil {
		err = work(ctx, session)
	}
	return errors.Join(err, session.Close())
}

// begin is called before the first rows are sent.
func (x *indexes) begin() error {
	if !x.rebuild || x.aside {
		return nil
	}
	if err := x.target.Session().LimitLockWait(x.flow, exclusivePatience); err != nil {
		return err
	}
	return x.suspend(x.flow, x.target.Session())
}

func (x *indexes) suspend(ctx context.Context, session dialect.Session) error {
	found, err := session.Indexes(ctx, x.register.table)
	if err != nil {
		return err
	}
	for _, index := range found {
		x.out = append(x.out, newSuspended(index))
	}
	if x.aside {
		if err := x.list(ctx, session); err != nil {
			return err
		}
	}
	for _, index := range found {
		if _, err := session.Exec(ctx, index.Suspend); err != nil {
			return fmt.Errorf("cannot take the index %s out of use: %w", index.Name, err)
		}
	}
	return nil
}

// settle is called before each commit. A load that commits once never needs the register.
func (x *indexes) settle() error {
	return x.list(x.flow, x.target.Session())
}

func (x *indexes) list(ctx context.Context, session dialect.Session) error {
	if x.listed == len(x.out) {
		return nil
	}
	x.mends = true
	if err := x.ensureRegister(ctx, session); err != nil {
		return err
	}
	for ; x.listed < len(x.out); x.listed++ {
		if err := x.register.add(ctx, session, x.out[x.listed]); err != nil {
			return err
		}
	}
	return nil
}

// ensureRegister commits the new table at once where it can, so that a load beside this one sees it.
func (x *indexes) ensureRegister(ctx context.Context, session dialect.Session) error {
	if x.aside || x.target.Database().SingleWriter() {
		return x.register.ensure(ctx, session)
	}
	return x.onOwnSession(ctx, x.register.ensure)
}

// end restores the indexes before the step's last commit, after which no resume would come back.
func (x *indexes) end() error {
	if len(x.out) == 0 {
		return nil
	}
	if x.aside {
		if err := x.target.Commit(); err != nil {
			return err
		}
	}
	return x.onRightSession(x.restore)
}

// restore goes on after a failure, so that one index does not keep the others out of use.
func (x *indexes) restore(ctx context.Context, session dialect.Session) (failures error) {
	for i, index := range x.out {
		_, err := session.Exec(ctx, index.Restore)
		if err == nil && i < x.listed {
			err = x.register.remove(ctx, session, index)
		}
		if err == nil {
			x.flow.Note("indexes rebuilt", 1)
			continue
		}
		failures = errors.Join(failures, fmt.Errorf("cannot restore the index %s: %w", index.Name, err))
		if i < x.listed {
			failures = fmt.Errorf("%w; the next load tries again, unless you delete its row from %s", failures, x.register.name)
		}
		if session.InTransaction() {
			break
		}
	}
	x.out, x.listed = nil, 0
	return failures
}

// mend restores what the commits of a failed load left out of use, even if it was cancelled.
func (x *indexes) mend() {
	if !x.mends {
		return
	}
	err := x.onOwnSession(context.WithoutCancel(x.flow), func(ctx context.Context, session dialect.Session) (err error) {
		if x.out, err = x.register.read(ctx, session); err != nil {
			return err
		}
		x.listed = len(x.out)
		return x.restore(ctx, session)
	})
	if err != nil {
		x.flow.Log(event.Warn, fmt.Sprintf("table %s lacks indexes, which %s lists: %v", x.register.table, x.register.name, err))
	}
}
