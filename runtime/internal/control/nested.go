package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/publish"
	"pkgflow/runtime/internal/turns"
)

// nest runs the body of a step that asks for a transaction which is already open around it.
// It commits with that one, but under a savepoint of its own it is still all or nothing when
// its failure is tolerated or retried. So it keeps the session from start to end.
func (f *frame) nest(ctx context.Context, outer *transaction) error {
	release, err := f.runner.turns.Take(ctx, f.owner, []turns.Need{outer.need()})
	if err != nil {
		return err
	}
	defer release()
	savepoint := fmt.Sprintf("pkg_nested_%d", len(f.joined))
	if err := outer.mark(ctx, savepoint); err != nil {
		return err
	}
	// One that has finished is entered again only for the steps that must run again.
	f.node.Change(func(r *journal.Record) { r.Unit = r.Result == "" })

	inner := &transaction{frame: f, database: outer.database, session: outer.session, within: outer}
	joined := f.joined
	f.joined = append(slices.Clip(joined), inner)
	err = cmp.Or(f.body(ctx), inner.lost)
	f.joined = joined
	if endErr := outer.unmark(context.WithoutCancel(ctx), savepoint, err == nil); err == nil {
		err = endErr
	}
	if err != nil {
		inner.undoLoads()
		return errors.Join(err, f.takeBackNested())
	}
	outer.noteLoads(inner.loads...)
	outer.addProgress(inner.progress)
	f.node.MoveFiles(f.fileKeeper().frame.node)
	return nil
}

func (f *frame) takeBackNested() (err error) {
	if f.node.Record().Unit {
		f.node.RollBack()
	}
	for _, file := range f.node.Files().List() {
		err = errors.Join(err, publish.Discard(f.node.Files(), file))
	}
	return err
}
