// Package state is the state store: the runs, and the checkpoints of those that can be resumed.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// migrations take a store from each version to the next. A released one never changes.
var migrations = []string{`
	CREATE TABLE run (
		lineage    INTEGER PRIMARY KEY AUTOINCREMENT,
		id         TEXT NOT NULL UNIQUE,
		package    TEXT NOT NULL,
		file       TEXT NOT NULL,
		parameters TEXT NOT NULL,
		status     TEXT NOT NULL,
		superseded INTEGER NOT NULL DEFAULT 0,
		started    INTEGER NOT NULL,
		ended      INTEGER,
		machine    TEXT NOT NULL,
		login      TEXT NOT NULL
	);
	CREATE INDEX run_unfinished ON run (file, lineage) WHERE status <> 'succeeded' AND superseded = 0;
	CREATE TABLE checkpoint (
		lineage INTEGER NOT NULL REFERENCES run,
		step    TEXT NOT NULL,
		record  TEXT NOT NULL,
		PRIMARY KEY (lineage, step)
	);`,
}

const fileName = "state.db"

// Store is an open state store. It is safe for concurrent use, also by several processes.
type Store struct {
	folder string
	db     *sql.DB
}

// Open opens the store in a folder, and creates or migrates it if need be.
func Open(ctx context.Context, folder string) (*Store, error) {
	folder, err := filepath.Abs(folder)
	s := &Store{folder: folder}
	for _, name := range []string{"locks", endingFolder} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(folder, name), 0o700)
		}
	}
	if err != nil {
		return nil, s.explain(err)
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(folder, fileName)), "/")
	name := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(full)"}
	if s.db, err = driver.Open(name.String()); err != nil {
		return nil, s.explain(err)
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(s.explain(err), s.db.Close())
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.explain(s.db.Close()) }

var errNewer = errors.New("a newer release of pkgflow wrote it")

func (s *Store) migrate(ctx context.Context) error {
	version, err := s.version(ctx)
	if err != nil || version == len(migrations) {
		return err
	}
	// SQLite does not wait for a lock while it turns to a write-ahead log.
	lock := flock.New(filepath.Join(s.folder, "locks", "migration"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if version, err = s.version(ctx); err != nil {
		return err
	}
	if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return inTransaction(ctx, s.db, func(tx *sql.Tx) error {
		script := strings.Join(migrations[version:], "\n") + fmt.Sprintf("PRAGMA user_version = %d", len(migrations))
		_, err := tx.ExecContext(ctx, script)
		return err
	})
}

func (s *Store) version(ctx context.Context) (version int, err error) {
	err = s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	if version > len(migrations) || version < 0 {
		return 0, fmt.Errorf("%w: its format is %d, and this one reads up to %d", errNewer, version, len(migrations))
	}
	return version, err
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func inTransaction(ctx context.Context, db beginner, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so already
		return err
	}
	return tx.Commit()
}

// ErrDamaged says that what the store holds makes no sense.
var ErrDamaged = errors.New("it is damaged")

// explain adds the place and the remedy.
func (s *Store) explain(err error) error {
	remedy := "make sure that the folder can be written and has room, or name another with --state"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNewer):
		remedy = "upgrade, or name another folder with --state"
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB), errors.Is(err, ErrDamaged):
		if !errors.Is(err, ErrDamaged) {
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		remedy = "restore " + fileName + " from a backup, or move it away; its unfinished runs can then not be resumed"
	case errors.Is(err, sqlite3.FULL):
		remedy = "free some space on its disk, then run again with --resume"
	}
	return fmt.Errorf("cannot use the state store in %s: %w; %s", s.folder, err, remedy)
}
