package sqlite

import (
	"context"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/stdlib/internal/dbshared"
)

type session struct {
	database *database
	conn     *sqlite3.Conn
	enclosed bool
}

// do runs some work on a statement so that the context interrupts it, and explains its failure.
func (s *session) do(ctx context.Context, statement string, work func() error) (err error) {
	// Otherwise each later statement would commit by itself.
	if s.enclosed && !s.InTransaction() {
		return errTransactionLost
	}
	outer := s.conn.SetInterrupt(ctx)
	defer func() {
		s.conn.SetInterrupt(outer)
		if recovered := recover(); recovered != nil {
			err = outOfMemory(recovered)
		}
	}()
	return s.database.explain(ctx, work(), statement)
}

func (s *session) command(ctx context.Context, statement string) error {
	return s.do(ctx, statement, func() error { return s.conn.Exec(statement) })
}

// Begin takes the write lock at once: a transaction that asks for it later fails without
// waiting. SQLite is serializable, which satisfies every isolation level.
func (s *session) Begin(ctx context.Context, _ string) error {
	if s.InTransaction() {
		return dbshared.ErrLeftOpen
	}
	s.enclosed = false
	err := s.command(ctx, "begin immediate")
	s.enclosed = err == nil
	return err
}

func (s *session) Commit(ctx context.Context) error {
	err := s.command(ctx, "commit")
	if err == nil {
		s.enclosed = false
	}
	return err
}

func (s *session) Rollback(ctx context.Context) error {
	s.enclosed = false
	if !s.InTransaction() {
		return nil
	}
	return s.command(context.WithoutCancel(ctx), "rollback")
}

func (s *session) InTransaction() bool { return !s.conn.GetAutocommit() }
func (s *session) Broken() bool        { return false }
func (s *session) Enclosed() bool      { return s.enclosed }

func (s *session) Savepoint(ctx context.Context, name string) error {
	return s.command(ctx, "savepoint "+quote(name))
}

func (s *session) RollbackTo(ctx context.Context, name string) error {
	return s.command(context.WithoutCancel(ctx), "rollback to "+quote(name)+"; release "+quote(name))
}

func (s *session) Release(ctx context.Context, name string) error {
	return s.command(ctx, "release "+quote(name))
}

func (s *session) LimitLockWait(_ context.Context, limit time.Duration) error {
	return s.conn.BusyTimeout(min(limit, s.database.BusyTimeout))
}

func (s *session) Close() error {
	for _, stmt := range slices.Collect(s.conn.Stmts()) {
		_ = stmt.Close() // it repeats the statement's last error
	}
	return s.conn.Close()
}
