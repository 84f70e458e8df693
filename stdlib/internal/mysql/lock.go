package mysql

import (
	"context"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

var _ dialect.Locker = (*session)(nil)

// TakeTurn locks every row, since a named lock would outlast the transaction. Two sessions can both
// lock an empty table; if both then insert, one fails with a deadlock.
func (s *session) TakeTurn(ctx context.Context, table string) error {
	_, err := s.Values(ctx, "select count(*) from "+table+" for update", []types.Type{types.Of(types.Int)})
	return err
}
