package sqlserver

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	mssql "github.com/microsoft/go-mssqldb"

	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

type session struct {
	database *database
	conn     *mssql.Conn
	sockets  sockets
	stages   map[string][]column

	// reading is the response that is open, and copying the bulk. Any other request would break either.
	reading *response
	copying *bulkCopy
	// spoiled says why rows that were sent are not all in the transaction, which may then only roll back.
	spoiled error

	inTransaction      atomic.Bool
	enclosed, isolated bool
	savepoints         []savepoint
	savepointsMade     int
}

// savepoint has a name of our own on the server, which cannot release one and keeps only 32
// characters of a name.
type savepoint struct{ name, onServer string }

var _ interface {
	dialect.Session
	dialect.Caller
	dialect.Switcher
} = (*session)(nil)

// ready finishes the bulk in flight, and says why no request may be sent.
func (s *session) ready(ctx context.Context) error {
	switch {
	case s.Broken():
		return errBroken
	case s.reading != nil:
		return errors.New("the connection is still reading a result")
	case s.copying != nil:
		if _, err := s.finishCopy(ctx); err != nil {
			return err
		}
	}
	if s.spoiled == nil && s.enclosed && !s.InTransaction() {
		return errTransactionLost // or else each later statement would commit by itself
	}
	return s.spoiled
}

// command runs a statement of our own.
func (s *session) command(ctx context.Context, statement string) error {
	if err := s.ready(ctx); err != nil {
		return err
	}
	return s.send(ctx, statement)
}

// send is command without its checks, for putting the session back in order.
func (s *session) send(ctx context.Context, statement string) error {
	r, err := s.request(ctx, statement, nil, nil)
	if err != nil {
		return err
	}
	return r.finish()
}

func (s *session) Begin(ctx context.Context, isolation string) error {
	if s.InTransaction() {
		return dbshared.ErrLeftOpen
	}
	s.leaveTransaction(ctx)
	statement := "begin transaction"
	if isolation != "" {
		s.isolated = true
		statement = "set transaction isolation level " + strings.ReplaceAll(isolation, "_", " ") + "; " + statement
	}
	if err := s.command(ctx, statement); err != nil {
		return errors.Join(err, s.Rollback(ctx))
	}
	s.enclosed = true
	return nil
}

func (s *session) Commit(ctx context.Context) error {
	if err := s.command(ctx, "commit transaction"); err != nil {
		return err
	}
	// Transactions nest by a count, and only the outermost COMMIT keeps anything.
	if s.InTransaction() {
		s.spoiled = errors.New("a script or a procedure began a transaction inside this one and did not commit it; give each BEGIN TRANSACTION its COMMIT")
		return s.spoiled
	}
	s.leaveTransaction(ctx)
	return nil
}

func (s *session) Rollback(ctx context.Context) (err error) {
	s.abandon()
	if s.InTransaction() {
		if err = s.send(context.WithoutCancel(ctx), "if @@trancount > 0 rollback transaction"); err != nil {
			s.sockets.cut()
		}
	}
	s.leaveTransaction(ctx)
	return err
}

// leaveTransaction also takes back the isolation level, which would outlast the transaction.
func (s *session) leaveTransaction(ctx context.Context) {
	if s.isolated && s.send(context.WithoutCancel(ctx), "set transaction isolation level read committed") != nil {
		s.sockets.cut()
	}
	s.enclosed, s.isolated, s.spoiled, s.savepoints = false, false, nil, nil
}

// abandon ends what is in flight.
func (s *session) abandon() {
	if s.reading != nil {
		s.reading.abandon()
	}
	if s.copying != nil {
		s.abandonCopy()
	}
}

const transactionCount = "select @@trancount"

// confirmTransaction asks whether a transaction is open, after what may have begun or ended one.
// Every guarantee of a load rests on that, so it is not left to the server's announcements alone.
func (s *session) confirmTransaction() {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	count := make([]driver.Value, 1)
	r, err := s.request(ctx, transactionCount, nil, nil)
	if err != nil {
		s.sockets.cut()
		return
	}
	if answered := len(r.nextResult()) > 0 && r.nextRow(count); r.finish() != nil || !answered {
		s.sockets.cut()
	}
	s.inTransaction.Store(count[0] != int64(0))
}

func (s *session) InTransaction() bool { return s.inTransaction.Load() && !s.Broken() }
func (s *session) Enclosed() bool      { return s.enclosed }
func (s *session) Broken() bool        { return s.sockets.wasCut() }

func (s *session) Savepoint(ctx context.Context, name string) error {
	s.savepointsMade++
	point := savepoint{name, fmt.Sprintf("pkg_%d", s.savepointsMade)}
	err := s.command(ctx, "save transaction "+point.onServer)
	if err == nil {
		s.savepoints = append(s.savepoints, point)
	}
	return err
}

// forget removes the latest savepoint of a name, and those after it.
func (s *session) forget(name string) (savepoint, error) {
	for i, point := range slices.Backward(s.savepoints) {
		if point.name == name {
			s.savepoints = s.savepoints[:i]
			return point, nil
		}
	}
	return savepoint{}, fmt.Errorf("there is no savepoint %s", name)
}

// RollbackTo meets no doomed transaction: the server rolls one back when its batch ends.
func (s *session) RollbackTo(ctx context.Context, name string) error {
	s.abandon()
	point, err := s.forget(name)
	switch {
	case s.Broken():
		return errBroken
	case !s.InTransaction():
		return errTransactionLost
	case err != nil:
		return err
	}
	s.spoiled = s.send(context.WithoutCancel(ctx), "rollback transaction "+point.onServer)
	return s.spoiled
}

func (s *session) Release(ctx context.Context, name string) error {
	err := s.ready(ctx)
	if err == nil {
		_, err = s.forget(name)
	}
	return err
}

func (s *session) LimitLockWait(ctx context.Context, limit time.Duration) error {
	return s.command(ctx, fmt.Sprintf("set lock_timeout %d", min(limit.Milliseconds(), math.MaxInt32)))
}

func (s *session) Close() error {
	s.sockets.cut()
	s.abandon()
	return nil
}
