package control

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/ledger"
	"pkgflow/runtime/plugin"
)

// target is the transaction in which a dataflow or a task writes to one connection. Inside a
// transaction of the control flow it has no guard, and commits nothing itself.
type target struct {
	attempt *attempt
	lease   *lease
	guard   *guard
	members []*member
	// partial is set if an earlier attempt may have stopped between two commits.
	partial bool
	// progress is that of every destination, as last committed or settled.
	committed, progress map[string][]byte
	afterRollback       []func()
}

// member is one destination's plugin.Target.
type member struct {
	*target
	name        string
	participant plugin.Participant
}

func (a *attempt) Target(ref spec.Connection, p plugin.Participant) (plugin.Target, error) {
	return a.join(ref, nil, p)
}

// join takes a nil component for a task itself.
func (a *attempt) join(ref spec.Connection, c *ir.Component, p plugin.Participant) (plugin.Target, error) {
	l, err := a.lease(a.useOf(ref, c))
	if err != nil {
		return nil, err
	}
	if c == nil {
		c = &ir.Component{Instance: *a.frame.step.Task}
	}
	// The compiler finds these two, but not in a called package.
	switch {
	case l.joined != nil && commitsEarly(c):
		return nil, fmt.Errorf("commit_rows cannot be used inside the transaction of %s; remove it, or add `transaction = null`", l.joined.name())
	case l.joined == nil && !c.Outside && a.frame.fileKeeper() != nil:
		return nil, fmt.Errorf("it writes to %s, which is not part of the transaction of %s; add `transaction = null` if that is meant",
			l.connection.name, a.frame.fileKeeper().name())
	}
	if l.target == nil {
		if l.target, err = a.newTarget(l); err != nil {
			return nil, err
		}
	}
	m := &member{target: l.target, name: c.Name, participant: p}
	l.target.members = append(l.target.members, m)
	return m, nil
}

func commitsEarly(c *ir.Component) bool { return ir.Find(c.Properties, "commit_rows") != nil }

func (a *attempt) newTarget(l *lease) (t *target, err error) {
	record := a.frame.node.Record()
	t = &target{attempt: a, lease: l, partial: record.Committed == journal.Partly}
	noted := t.own(record.Progress)
	if t.committed = noted; l.joined != nil {
		return t, nil
	}
	if t.guard, err = a.frame.guard(a, l.connection, l.session, dataflowRow, a.warn); err != nil {
		return nil, err
	}
	t.committed = t.own(t.guard.entry.Destinations)
	if err := t.checkCommitted(noted); err != nil {
		return nil, err
	}
	// The database is the judge, so the copy follows it.
	a.frame.node.Change(func(r *journal.Record) {
		r.Progress = maps.Clone(r.Progress)
		maps.DeleteFunc(r.Progress, func(name string, _ []byte) bool { return noted[name] != nil })
	})
	copyProgress(a.frame.node, t.committed)
	return t, l.session.Begin(a, "")
}

// own leaves out the progress of the destinations that write through another session.
func (t *target) own(progress map[string][]byte) map[string][]byte {
	f, own := t.attempt.frame, maps.Clone(progress)
	for _, u := range t.attempt.uses {
		c, err := f.database(u.ref)
		if err == nil && u.writes && u.component != nil && (!t.isOn(c) || f.transactionOn(c, u) != t.lease.joined) {
			delete(own, u.component.Name)
		}
	}
	return own
}

func (t *target) isOn(c *connection) bool {
	return c.database.Identity() == t.lease.connection.database.Identity()
}

// checkCommitted refuses to go on where rows that were committed would not be passed over.
func (t *target) checkCommitted(noted map[string][]byte) error {
	f := t.attempt.frame
	if f.runner.Force {
		return nil
	}
	isThere := func(name string) bool { return f.step.Task != nil || hasComponent(f.step, name) }
	for _, name := range slices.Sorted(maps.Keys(t.committed)) {
		if !isThere(name) {
			return plugin.Errorf(codeCheckpoint, "the destination %s has committed rows, and is no longer in the dataflow; "+
				"if it was renamed, give it its name back, and if it was removed, resume with --force", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(noted)) {
		if t.guard.known && t.committed[name] == nil && isThere(name) {
			return plugin.Errorf(codeCheckpoint, "the destination %s has committed rows, but the progress table %s no longer says so; "+
				"if those rows are gone too, --force loads them again", name, t.lease.connection.database.Options().ProgressTable)
		}
	}
	return nil
}

func (m *member) Database() dialect.Database { return m.lease.connection.database }
func (m *member) Session() dialect.Session   { return m.lease.session }
func (m *member) Folder() string             { return m.attempt.frame.runner.Identity.Folder }
func (m *member) Committed() []byte          { return m.committed[m.name] }

func (m *member) Nested() bool           { return m.guard == nil }
func (m *member) AfterRollback(f func()) { m.afterRollback = append(m.afterRollback, f) }

func (m *member) FeedsBack() bool {
	return m.partial && slices.ContainsFunc(m.attempt.uses, func(u use) bool {
		c, err := m.attempt.frame.database(u.ref)
		return err == nil && !u.writes && m.isOn(c)
	})
}

func (m *member) Commit() error {
	if m.guard == nil {
		return errors.New("rows cannot be committed early inside a transaction")
	}
	if err := m.settle(); err != nil {
		return err
	}
	if err := m.attempt.aboutToCommitPart(); err != nil {
		return err
	}
	if err := m.guard.commit(m.attempt, ledger.Entry{Destinations: m.progress}); err != nil {
		return err
	}
	crash.Point("batch")
	return m.lease.session.Begin(m.attempt, "")
}

func (t *target) settle() (err error) {
	// A destination that has not been opened yet keeps what it had.
	t.progress = map[string][]byte{}
	maps.Copy(t.progress, t.committed)
	for _, m := range t.members {
		if t.progress[m.name], err = m.participant.Settle(); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}

// finish makes the last commit of a target that has been settled.
func (t *target) finish() error {
	if t.guard == nil {
		return nil
	}
	return t.guard.commit(t.attempt, ledger.Entry{Destinations: t.progress, Sealed: t.attempt.frame.attempt})
}
