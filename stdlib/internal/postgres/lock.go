package postgres

import (
	"context"

	"pkgflow/runtime/dialect"
)

var _ dialect.Locker = (*session)(nil)

// TakeTurn takes an advisory lock, which unlike a table's needs no right and waits for no vacuum.
func (s *session) TakeTurn(ctx context.Context, table string) error {
	_, err := s.Exec(ctx, "select pg_advisory_xact_lock('pg_class'::regclass::oid::int, $1::text::regclass::oid::int)",
		text(table))
	return err
}
