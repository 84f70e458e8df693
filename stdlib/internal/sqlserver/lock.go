package sqlserver

import (
	"context"

	"pkgflow/runtime/dialect"
)

var _ dialect.Locker = (*session)(nil)

// TakeTurn takes an application lock, which stands in no reader's way.
func (s *session) TakeTurn(ctx context.Context, table string) error {
	_, err := s.Exec(ctx, `declare @status int, @resource nvarchar(255) = concat('pkg_', object_id(@p1));
exec @status = sp_getapplock @Resource = @resource, @LockMode = 'Exclusive', @LockOwner = 'Transaction';
if @status < 0 raiserror('another load has the table, and waiting for it ended with status %d', 16, 1, @status)`,
		text(table))
	return err
}
