package run

import (
	"context"
	"errors"
	"fmt"

	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/publish"
	"pkgflow/runtime/internal/state"
)

// Abandon gives up the unfinished run with an id or a lineage number: its checkpoints and its
// half-written files go, so nothing can resume it, and retention may remove it.
func Abandon(ctx context.Context, stateAddress, name string) (err error) {
	store, err := openStore(ctx, stateAddress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	r, err := store.Find(ctx, name)
	if err != nil {
		return err
	}
	if r == nil {
		return noSuchRun(name)
	}
	held, err := store.Hold(ctx, *r)
	if err != nil {
		return err
	}
	defer held.Release()
	if held.Status == state.Succeeded {
		held.Status = "" // releasing it must not report it
		return usagef("run %s has succeeded, so there is nothing to abandon", r.ID)
	}
	if err := discardUnsealed(ctx, held); err != nil && !errors.Is(err, state.ErrDamaged) {
		return fmt.Errorf("cannot remove the half-written files of run %s: %w", r.ID, err)
	}
	return held.Abandon(withoutPasswords(r.Parameters))
}

// discardUnsealed removes the half-written files of a run.
func discardUnsealed(ctx context.Context, held *state.Held) error {
	old, err := journal.Load(ctx, held)
	if err != nil {
		return err
	}
	for _, n := range old.Root().Select(func(r *journal.Record) bool { return r.Seal == nil && len(r.Files) > 0 }) {
		for _, file := range n.Files().List() {
			err = errors.Join(err, publish.Discard(n.Files(), file))
		}
	}
	return err
}
