package control

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/publish"
)

// A step that writes ends in this order: it syncs its temporary files, records them with its
// results in a seal, commits, renames, and is marked done. A later attempt that finds the seal
// and all of its commits has only the renames left to do; otherwise it runs the step again.

func (a *attempt) targets() (targets []*target) {
	for _, l := range a.leases {
		if l.target != nil {
			targets = append(targets, l.target)
		}
	}
	return targets
}

func (a *attempt) commit() error {
	if err := a.commitOwn(); err != nil {
		return err
	}
	if tx := a.frame.fileKeeper(); tx != nil && len(a.writers) > 0 {
		tx.noteLoads(a.frame)
	}
	for _, l := range a.leases {
		switch {
		case l.joined == nil:
		case l.target != nil:
			l.joined.noteLoads(a.frame)
			l.joined.noteWork(a.frame, l.target.progress)
		case a.frame.step.Task != nil:
			l.joined.noteWork(a.frame, nil)
		}
	}
	return nil
}

func (a *attempt) commitOwn() error {
	f, targets := a.frame, a.targets()
	if len(targets) == 0 && len(a.writers) == 0 {
		return nil
	}
	// Whatever can still fail does so before the first commit.
	for _, t := range targets {
		if err := t.settle(); err != nil {
			return err
		}
	}
	for _, w := range a.writers {
		if err := w.Finish(f.node.Files()); err != nil {
			return err
		}
	}
	crash.Point("synced")
	if err := context.Cause(a); err != nil {
		return err
	}
	if len(targets) > 1 {
		if err := a.aboutToCommitPart(); err != nil {
			return err
		}
	}
	if err := a.seal(targets); err != nil {
		return err
	}
	for _, t := range targets {
		if err := t.finish(); err != nil {
			return err
		}
		crash.Point("committed")
	}
	if len(targets) > 0 {
		f.node.Change(func(r *journal.Record) { r.Committed = journal.Wholly })
	}
	return nil
}

// aboutToCommitPart tells later attempts that they may find some of the rows committed.
func (a *attempt) aboutToCommitPart() error {
	f := a.frame
	if f.node.Record().Committed == journal.Partly {
		return nil
	}
	f.node.Change(func(r *journal.Record) { r.Committed = journal.Partly })
	return f.runner.stored(f.runner.Journal.Sync())
}

func assignsSecret(seal *journal.Seal) bool {
	return slices.ContainsFunc(seal.Assigned, func(a journal.Assignment) bool { return a.Value.Secret() })
}

// Inside a transaction it is the transaction that is sealed.
func (a *attempt) seal(targets []*target) error {
	f := a.frame
	if f.fileKeeper() != nil || f.node.Passing() {
		return nil
	}
	seal := &journal.Seal{Attempt: f.attempt, Effects: journal.Effects{Parts: a.parts, Assigned: journal.Assignments(a.sets)}}
	for _, t := range targets {
		seal.Commits = append(seal.Commits, t.guard.ledger)
	}
	f.node.Change(func(r *journal.Record) { r.Seal = seal })
	defer crash.Point("sealed")
	return f.runner.stored(f.runner.Journal.Sync())
}

// completeSealed reports whether an earlier attempt got as far as its last commit, and if so
// takes over its results.
func (a *attempt) completeSealed() (bool, error) {
	f := a.frame
	seal := f.node.Record().Seal
	if seal == nil || f.fileKeeper() != nil {
		return false, nil
	}
	done := !assignsSecret(seal)
	for _, commit := range seal.Commits {
		landed, err := a.landed(commit, seal.Attempt)
		if err != nil {
			return false, err
		}
		done = done && landed
	}
	if !done {
		f.node.Change(func(r *journal.Record) { r.Seal = nil })
		return false, f.runner.stored(f.runner.Journal.Sync())
	}
	a.sets, a.parts = f.runner.Journal.Sets(seal.Assigned), seal.Parts
	return true, nil
}

func (a *attempt) landed(commit journal.Ledger, attempt int) (bool, error) {
	i := slices.IndexFunc(a.uses, func(u use) bool { return u.writes && u.ref == ir.Ref{Scope: commit.Scope, Name: commit.Name} })
	if i < 0 {
		return false, nil
	}
	l, err := a.lease(a.uses[i])
	if err != nil {
		return false, err
	}
	g, err := a.frame.guard(a, l.connection, l.session, dataflowRow, a.warn)
	if err != nil {
		return false, err
	}
	if g.row != nil {
		copyProgress(a.frame.node, g.entry.Destinations)
	}
	return g.entry.Sealed == attempt, nil
}

// fileKeeper returns the transaction whose commit publishes the frame's files, or nil.
func (f *frame) fileKeeper() *transaction {
	if len(f.joined) == 0 {
		return nil
	}
	return f.joined[len(f.joined)-1]
}

func (f *frame) withdrawFiles(warn func(code, message string)) error {
	changed, err := publish.Withdraw(f.node.Files(), f.runner.Spread || f.runner.Sender != nil)
	for _, path := range changed {
		warn(codeCheckpoint, fmt.Sprintf("%s has changed since an earlier attempt appended to it, so those rows could not be taken back "+
			"and may be there twice", shown(f.unit.dir, path)))
	}
	return err
}

func (a *attempt) publishFiles() error {
	if tx := a.frame.fileKeeper(); tx != nil {
		if tx.frame != a.frame {
			a.frame.node.MoveFiles(tx.frame.node)
		}
		return nil
	}
	return a.frame.publishFiles()
}

func (f *frame) publishFiles() error {
	book := f.node.Files()
	for _, file := range book.List() {
		if err := publish.Publish(book, file); err != nil {
			return err
		}
		crash.Point("published")
	}
	return nil
}

// dropFiles removes the files of an attempt that failed, but for those fed only by `.errors`.
// Once it is sealed they stay, since its commit may have landed.
func (a *attempt) dropFiles(salvaged bool) (err error) {
	book := a.frame.node.Files()
	sealed := a.frame.node.Record().Seal != nil
	for _, w := range a.writers {
		switch {
		case sealed:
		case salvaged && w.onlyErrors:
			if failure := w.Finish(book); failure != nil {
				err = errors.Join(err, failure, publish.Discard(book, w.File))
			} else {
				err = errors.Join(err, publish.Publish(book, w.File))
			}
		default:
			w.Abandon()
			err = errors.Join(err, publish.Discard(book, w.File))
		}
	}
	return err
}
