package loading

import (
	"context"
	"errors"

	"pkgflow/runtime/dialect"
)

// Sift calls try, which changes a table by a span. Where the database rejects that, it undoes
// the change and tries each half, down to single numbers, which it gives to rejected.
func Sift(ctx context.Context, session dialect.Session, span Span, try func(Span) error, rejected func(int64, *dialect.Error) error) error {
	const savepoint = "pkg_apply"
	if err := session.Savepoint(ctx, savepoint); err != nil {
		return err
	}
	err := try(span)
	if err == nil {
		return session.Release(ctx, savepoint)
	}
	refusal, ok := errors.AsType[*dialect.Error](err)
	if !ok || !refusal.Rejected || !session.InTransaction() {
		return err
	}
	if undoErr := session.RollbackTo(ctx, savepoint); undoErr != nil {
		return errors.Join(err, undoErr)
	}
	if span.First == span.Last {
		return rejected(span.First, refusal)
	}
	middle := (span.First + span.Last) / 2
	if err := Sift(ctx, session, Span{span.First, middle}, try, rejected); err != nil {
		return err
	}
	return Sift(ctx, session, Span{middle + 1, span.Last}, try, rejected)
}
