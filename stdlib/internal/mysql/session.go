package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

// connection is what the driver's connections can do. database/sql would open a lost one again.
type connection interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.Validator
}

type session struct {
	database *database
	conn     connection
	// life is the context that the driver is given, for it answers any that ends by hanging up.
	life   context.Context
	hangUp context.CancelFunc
	// id and server say what to kill, and where.
	id     int64
	server string

	sqlMode          string
	packetBytes      int
	readOnly         bool
	loadsFiles       bool
	enclosed, broken bool
	companion        *session
	tunedStages      []string
}

// strictModes turn what MySQL would store changed into errors.
const strictModes = "STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO"

// grammarModes are kept where the server or the dsn sets them, since users' SQL is written to them.
var grammarModes = []string{"ANSI_QUOTES", "PIPES_AS_CONCAT", "ONLY_FULL_GROUP_BY", "IGNORE_SPACE", "NO_UNSIGNED_SUBTRACTION", "SIMULTANEOUS_ASSIGNMENT"}

const onlyRead = "set session transaction read only"

const serverName = "concat(@@hostname, ':', @@port)"

func (d *database) Open(ctx context.Context, readOnly bool) (dialect.Session, error) {
	conn, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{database: d, conn: conn, sqlMode: strictModes, readOnly: readOnly}
	s.life, s.hangUp = context.WithCancel(context.Background())
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *session) start(ctx context.Context) error {
	found, err := s.Values(ctx, "select connection_id(), "+serverName+", @@sql_mode, @@max_allowed_packet, @@local_infile, "+
		"@@log_bin and @@binlog_format = 'STATEMENT'",
		[]types.Type{intType, textType, textType, intType, boolType, boolType})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return errors.New("sql_select_limit is 0, so no query gives a row; take that setting out")
	}
	row := found[0]
	s.id, s.server, s.packetBytes, s.loadsFiles = row[0].Int, row[1].Str, int(row[3].Int), row[4].True()
	for mode := range strings.SplitSeq(row[2].Str, ",") {
		if slices.Contains(grammarModes, mode) {
			s.sqlMode += "," + mode
		}
	}
	// A reader may be held up for long by what it feeds.
	err = s.command(ctx, s.exactSettings()+", autocommit = 1, completion_type = 0, default_storage_engine = InnoDB, "+
		"sql_select_limit = 18446744073709551615, net_write_timeout = 86400")
	// Under REPEATABLE READ, two steps that each miss a row and then insert it deadlock on the gap.
	if logsStatements := row[5].True(); err == nil && !logsStatements {
		err = s.command(ctx, "set session transaction isolation level read committed")
	}
	if err == nil && s.readOnly {
		err = s.command(ctx, onlyRead)
	}
	return err
}

// exactSettings are those on which the meaning of a value depends.
func (s *session) exactSettings() string {
	return "set character_set_client = utf8mb4, character_set_results = utf8mb4, time_zone = '+00:00', sql_mode = '" + s.sqlMode + "'"
}

func (s *session) command(ctx context.Context, statement string) error {
	_, err := s.Exec(ctx, statement)
	return err
}

// ready refuses work that would otherwise commit by itself.
func (s *session) ready(ctx context.Context, statement string) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.enclosed && !s.broken && !s.InTransaction():
		return errors.New("the transaction has been ended from within, so nothing more can be done in it")
	case s.enclosed && commitsImplicitly(statement):
		return errors.New("MySQL would commit the transaction around this step before it ran the statement; move the statement out of the transaction, or empty a table with DELETE")
	}
	return nil
}

func (s *session) Begin(ctx context.Context, isolation string) error {
	if s.InTransaction() {
		return dbshared.ErrLeftOpen
	}
	if s.enclosed = false; isolation != "" {
		level := strings.NewReplacer("snapshot", "repeatable read", "_", " ").Replace(isolation)
		if err := s.command(ctx, "set transaction isolation level "+level); err != nil {
			return err
		}
	}
	err := s.command(ctx, "start transaction")
	s.enclosed = err == nil
	return err
}

func (s *session) Commit(ctx context.Context) error {
	s.dismissCompanion()
	err := s.command(ctx, "commit")
	s.enclosed = s.enclosed && err != nil
	return err
}

func (s *session) Rollback(ctx context.Context) error {
	s.dismissCompanion()
	if s.enclosed = false; !s.InTransaction() {
		return nil
	}
	return s.command(context.WithoutCancel(ctx), "rollback")
}

// InTransaction reads the flags that came with the server's last answer. The driver does not
// export them, and MySQL has no variable that tells the same.
func (s *session) InTransaction() bool {
	const inTransaction = 1
	return !s.broken && reflect.ValueOf(s.conn).Elem().FieldByName("status").Uint()&inTransaction != 0
}

func (s *session) Enclosed() bool { return s.enclosed }
func (s *session) Broken() bool   { return s.broken }

func (s *session) Savepoint(ctx context.Context, name string) error {
	return s.command(ctx, "savepoint "+quote(name))
}

func (s *session) RollbackTo(ctx context.Context, name string) error {
	ctx = context.WithoutCancel(ctx)
	if err := s.command(ctx, "rollback to savepoint "+quote(name)); err != nil {
		return err
	}
	return s.Release(ctx, name)
}

func (s *session) Release(ctx context.Context, name string) error {
	return s.command(ctx, "release savepoint "+quote(name))
}

func (s *session) LimitLockWait(ctx context.Context, limit time.Duration) error {
	return s.command(ctx, fmt.Sprintf("set lock_wait_timeout = %[1]d, innodb_lock_wait_timeout = %[1]d", max(limit/time.Second, 1)))
}

func (s *session) Close() error {
	defer s.hangUp()
	s.dismissCompanion()
	s.broken = true
	_ = s.conn.Close() // it fails only to say goodbye to a server that has gone
	return nil
}
