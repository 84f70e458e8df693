package state

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// schemaName is no likely login, for a schema of its own name would take a login's new tables.
	schemaName     = "pkg_state"
	connectTimeout = 15 * time.Second
	writeTimeout   = 2 * time.Minute
	// mostConnections keeps a busy web page from using up the server's.
	mostConnections = 8
)

type postgres struct {
	place string
	db    *sql.DB
}

func openPostgres(address string) (*Store, error) {
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return nil, fmt.Errorf("%w; name one with --state or PKG_STATE", ErrAddress)
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, fmt.Errorf("%w, and this URL cannot be read; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, "+
			"with %%XX for odd characters, and check the files and options that it names", ErrAddress)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["search_path"] = schemaName
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "pkgflow state")
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	// So the server frees the runs of a machine that has vanished, in under a minute.
	for name, seconds := range map[string]string{"tcp_keepalives_idle": "20", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "6"} {
		config.RuntimeParams[name] = cmp.Or(config.RuntimeParams[name], seconds)
	}
	e := &postgres{place: net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database, db: stdlib.OpenDB(*config)}
	e.db.SetMaxOpenConns(mostConnections)
	e.db.SetMaxIdleConns(mostConnections)
	folder, ok := userFolder()
	if !ok {
		folder = filepath.Join(os.TempDir(), "pkgflow-"+strconv.Itoa(os.Getuid()))
	}
	return &Store{folder: folder, db: e.db, engine: e}, nil
}

func (*postgres) spell(statement string) string { return strings.ReplaceAll(statement, "?", "$") }

func (*postgres) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, writeTimeout)
}

type querier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func (*postgres) version(ctx context.Context, db querier) (version int, err error) {
	var exists bool
	err = db.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'format')", schemaName).Scan(&exists)
	if err == nil && exists {
		err = db.QueryRowContext(ctx, "SELECT version FROM "+schemaName+".format").Scan(&version)
	}
	return version, cmp.Or(err, checkFormat(version))
}

func (e *postgres) migrate(ctx context.Context) error {
	ctx, stop := e.bound(ctx)
	defer stop()
	if version, err := e.version(ctx, e.db); err != nil || version == len(migrations) {
		return err
	}
	return inTransaction(ctx, e.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", lockKey("migration")); err != nil {
			return err
		}
		version, err := e.version(ctx, tx)
		if err != nil {
			return err
		}
		script := postgresSchema.script(version) + fmt.Sprintf("UPDATE format SET version = %d", len(migrations))
		if version == 0 {
			// IF NOT EXISTS would ask for the right to create one even where there is one.
			script = `DO $$ BEGIN IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '` + schemaName + `') THEN CREATE SCHEMA ` + schemaName + `; END IF; END $$;
				CREATE TABLE format (version INTEGER NOT NULL); INSERT INTO format VALUES (0);
				CREATE TABLE ending (id TEXT PRIMARY KEY);` + script
		}
		_, err = tx.ExecContext(ctx, script)
		return err
	})
}

func (*postgres) keepStatements(*sql.Conn) *keptStatements { return nil }

func (*postgres) setDurable(ctx context.Context, conn *sql.Conn, durable bool) error {
	setting := "SET synchronous_commit = off"
	if durable {
		setting = "SET synchronous_commit = on"
	}
	_, err := conn.ExecContext(ctx, setting)
	return err
}

// lockKey names an advisory lock.
func lockKey(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte("pkgflow " + name))
	return int64(hash.Sum64() >> 1)
}

// A run's writes go through the session that has its lock, so none lands once that is lost.
func (*postgres) claim(ctx context.Context, conn *sql.Conn, id string) (claimed bool, err error) {
	err = conn.QueryRowContext(ctx, "SELECT pg_try_advisory_lock($1)", lockKey(id)).Scan(&claimed)
	return claimed, err
}

func (e *postgres) giveUp(conn *sql.Conn, id string) {
	ctx, stop := e.bound(context.Background())
	defer stop()
	// If this fails the session is lost, and its lock with it.
	_, _ = conn.ExecContext(ctx, "SELECT pg_advisory_unlock($1)", lockKey(id))
	_, _ = conn.ExecContext(ctx, "RESET synchronous_commit")
}

func (e *postgres) isHeld(ctx context.Context, id string) (held bool, err error) {
	err = e.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = $1
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`, lockKey(id)).Scan(&held)
	return held, err
}

func (e *postgres) markEnding(ctx context.Context, id string) error {
	_, err := e.db.ExecContext(ctx, "INSERT INTO ending VALUES ($1) ON CONFLICT DO NOTHING", id)
	return err
}

func (e *postgres) clearEnding(ctx context.Context, id string) error {
	_, err := e.db.ExecContext(ctx, "DELETE FROM ending WHERE id = $1", id)
	return err
}

func (e *postgres) endings(ctx context.Context) ([]string, error) {
	var ids string
	err := e.db.QueryRowContext(ctx, "SELECT coalesce(string_agg(id, ' '), '') FROM ending").Scan(&ids)
	return strings.Fields(ids), err
}

func (e *postgres) explain(err error) error {
	const insufficientPrivilege = "42501"
	remedy := "check the URL and that the server is up, then run again, with --resume if a run had begun"
	switch refusal, _ := errors.AsType[*pgconn.PgError](err); {
	case errors.Is(err, errNewer):
		remedy = "upgrade, or name another database with --state"
	case errors.Is(err, ErrDamaged):
		remedy = "restore the schema " + schemaName + " from a backup"
	case refusal != nil && refusal.Code == insufficientPrivilege:
		remedy = "let this login create the schema " + schemaName + ", or grant it that schema and its tables"
	}
	return fmt.Errorf("cannot use the state store in PostgreSQL at %s: %w; %s", e.place, err, remedy)
}
