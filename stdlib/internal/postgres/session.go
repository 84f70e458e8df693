package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pkgflow/stdlib/internal/dbshared"
)

type session struct {
	database *database
	conn     *pgconn.PgConn
	enclosed bool
	hear     func(text string, warning bool)
	// copying is the COPY in flight, whose goroutine has the connection.
	copying  *stream
	prepared int
}

// ready makes the connection free for another statement.
func (s *session) ready(ctx context.Context, statement string) error {
	if strings.ContainsRune(statement, 0) {
		return errors.New("the SQL holds a zero byte, which PostgreSQL does not take; take it out")
	}
	if c := s.copying; c != nil {
		if err := c.finish(ctx); err != nil {
			// The caller is not the loader that Row would count for.
			return fmt.Errorf("loading %s: %s", c.loader.table, err.Error())
		}
	}
	// Otherwise each later statement would commit by itself.
	if s.enclosed && !s.InTransaction() && !s.Broken() {
		return errors.New("the transaction has been ended from within, so nothing more can be done in it")
	}
	return context.Cause(ctx)
}

func (s *session) command(ctx context.Context, statements string) error {
	if err := s.ready(ctx, statements); err != nil {
		return err
	}
	return explain(ctx, s.conn.Exec(ctx, statements).Close(), "")
}

func (s *session) Begin(ctx context.Context, isolation string) error {
	if s.InTransaction() {
		return dbshared.ErrLeftOpen
	}
	statement := "begin"
	switch isolation {
	case "":
	case "snapshot":
		statement += " isolation level repeatable read"
	default:
		statement += " isolation level " + strings.ReplaceAll(isolation, "_", " ")
	}
	s.enclosed = false
	err := s.command(ctx, statement)
	s.enclosed = err == nil
	return err
}

func (s *session) Commit(ctx context.Context) error {
	if err := s.ready(ctx, ""); err != nil {
		return err
	}
	// The server would roll back, and call that success.
	if s.conn.TxStatus() == 'E' {
		return errors.New("the transaction cannot be committed, because a statement in it has failed")
	}
	err := s.command(ctx, "commit")
	s.enclosed = err != nil
	return err
}

func (s *session) Rollback(ctx context.Context) error {
	s.abandonCopy()
	if s.enclosed = false; !s.InTransaction() {
		return nil
	}
	return s.command(context.WithoutCancel(ctx), "rollback")
}

func (s *session) InTransaction() bool {
	return s.copying != nil || !s.conn.IsClosed() && s.conn.TxStatus() != 'I'
}

func (s *session) Enclosed() bool { return s.enclosed }
func (s *session) Broken() bool   { return s.copying == nil && s.conn.IsClosed() }

func (s *session) Savepoint(ctx context.Context, name string) error {
	return s.command(ctx, "savepoint "+quote(name))
}

func (s *session) RollbackTo(ctx context.Context, name string) error {
	s.abandonCopy()
	return s.command(context.WithoutCancel(ctx), "rollback to "+quote(name)+"; release "+quote(name))
}

func (s *session) Release(ctx context.Context, name string) error {
	return s.command(ctx, "release "+quote(name))
}

func (s *session) LimitLockWait(ctx context.Context, limit time.Duration) error {
	return s.command(ctx, fmt.Sprint("set lock_timeout = ", max(limit.Milliseconds(), 1)))
}

func (s *session) Close() error {
	s.abandonCopy()
	ctx, stop := context.WithTimeout(context.Background(), cancelPatience)
	defer stop()
	return s.conn.Close(ctx)
}
