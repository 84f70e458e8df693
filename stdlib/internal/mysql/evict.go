package mysql

import (
	"context"
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

var _ dialect.Evicter = (*session)(nil)

// Label takes a named lock, whose holder every login can see.
func (s *session) Label(ctx context.Context, label int64) error {
	_, err := s.Values(ctx, fmt.Sprintf("select get_lock('pkgflow %d', 0)", label), []types.Type{types.Of(types.Int).OrNull()})
	return err
}

// Evict needs the same login as the other session, or the right CONNECTION_ADMIN.
func (s *session) Evict(ctx context.Context, label int64) error {
	holder := func() (int64, error) {
		found, err := s.Values(ctx, fmt.Sprintf("select coalesce(nullif(is_used_lock('pkgflow %d'), connection_id()), 0)", label), []types.Type{types.Of(types.Int)})
		if err != nil {
			return 0, err
		}
		return found[0][0].Int, nil
	}
	id, err := holder()
	if id == 0 {
		return err
	}
	if _, err = s.Exec(ctx, fmt.Sprintf("kill connection %d", id)); err != nil {
		if id, unsure := holder(); id == 0 && unsure == nil {
			return nil // it has ended by itself
		}
	}
	return err
}
