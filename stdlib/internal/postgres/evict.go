package postgres

import (
	"context"
	"fmt"

	"pkgflow/runtime/dialect"
)

var _ dialect.Evicter = (*session)(nil)

// Label takes an advisory lock, which every login can see.
func (s *session) Label(ctx context.Context, label int64) error {
	_, err := s.Exec(ctx, fmt.Sprintf("select pg_advisory_lock_shared(%d)", label))
	return err
}

// Evict needs the same login as the other session, or the role pg_signal_backend.
func (s *session) Evict(ctx context.Context, label int64) error {
	_, err := s.Exec(ctx, fmt.Sprintf(`select pg_terminate_backend(pid) from pg_locks
		where locktype = 'advisory' and objsubid = 1 and (classid::bigint << 32 | objid::bigint) = %d and pid <> pg_backend_pid()`, label))
	return err
}
