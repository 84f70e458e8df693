package sqlserver

import (
	"context"
	"fmt"

	"pkgflow/runtime/dialect"
)

var _ dialect.Evicter = (*session)(nil)

// Label takes an application lock. Unlike CONTEXT_INFO, that is not the user's to set.
func (s *session) Label(ctx context.Context, label int64) error {
	_, err := s.Exec(ctx, fmt.Sprintf("exec sp_getapplock @Resource = 'pkgflow %d', @LockMode = 'Shared', @LockOwner = 'Session'", label))
	return err
}

// Evict needs VIEW SERVER STATE and ALTER ANY CONNECTION, but only if there is such a session.
func (s *session) Evict(ctx context.Context, label int64) error {
	_, err := s.Exec(ctx, fmt.Sprintf(`if applock_test('public', 'pkgflow %d', 'Exclusive', 'Session') = 0 begin
	declare @kill nvarchar(40) = (select top 1 concat('kill ', request_session_id) from sys.dm_tran_locks
		where resource_type = 'APPLICATION' and charindex('[pkgflow %[1]d]', resource_description) > 0 and request_session_id <> @@spid);
	if @kill is not null exec (@kill);
end`, label))
	return err
}
