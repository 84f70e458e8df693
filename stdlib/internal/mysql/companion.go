package mysql

import (
	"context"
	"time"

	"pkgflow/compiler/types"
)

// outside returns a session in the same database that has no transaction: this one, or its
// companion. Inside a transaction, creating a table would commit, and MySQL 8 would describe
// tables as they were at its snapshot and keep them locked against a change of index.
func (s *session) outside(ctx context.Context) (*session, error) {
	if !s.InTransaction() {
		return s, nil
	}
	current, err := s.Values(ctx, "select database() limit 1", []types.Type{textType.OrNull()})
	if err != nil {
		return nil, err
	}
	if s.companion != nil && !s.companion.conn.IsValid() {
		s.dismissCompanion()
	}
	if s.companion == nil {
		other, err := s.database.Open(ctx, s.readOnly)
		if err != nil {
			return nil, err
		}
		s.companion = other.(*session)
		// The lock that it waits for could be this session's own.
		if err := other.LimitLockWait(ctx, time.Minute); err != nil {
			return nil, err
		}
	}
	if name := current[0][0]; !name.Null {
		err = s.companion.command(ctx, "use "+quote(name.Str))
	}
	return s.companion, err
}

func (s *session) dismissCompanion() {
	if s.companion != nil {
		_ = s.companion.Close() // it cannot fail
		s.companion = nil
	}
}
