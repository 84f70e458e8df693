package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

const (
	fileName     = "state.db"
	endingFolder = "ending"
)

type sqlite struct {
	folder string
	db     *sql.DB
}

func openSQLite(folder string) (*Store, error) {
	folder, err := filepath.Abs(folder)
	e := &sqlite{folder: folder}
	for _, name := range []string{"locks", endingFolder} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(folder, name), 0o700)
		}
	}
	if err != nil {
		return nil, e.explain(err)
	}
	// The driver opens the decoded path as it stands, so file:///C:/state.db would name no file on Windows.
	name := url.URL{
		Scheme: "file", Opaque: url.PathEscape(filepath.Join(folder, fileName)),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(full)&_pragma=secure_delete(on)",
	}
	if e.db, err = driver.Open(name.String()); err != nil {
		return nil, e.explain(err)
	}
	return &Store{folder: folder, db: e.db, engine: e}, nil
}

func (*sqlite) spell(statement string) string { return statement }

func (*sqlite) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return ctx, func() {} // busy_timeout does it
}

func (e *sqlite) migrate(ctx context.Context) error {
	version, err := e.version(ctx)
	if err != nil || version == len(migrations) {
		return err
	}
	// SQLite does not wait for a lock while it turns to a write-ahead log.
	lock := lockIn(e.folder, "migration")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if version, err = e.version(ctx); err != nil {
		return err
	}
	if _, err := e.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return inTransaction(ctx, e.db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, sqliteSchema.script(version)+fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

func (e *sqlite) version(ctx context.Context) (version int, err error) {
	if err = e.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	return version, checkFormat(version)
}

func (*sqlite) setDurable(ctx context.Context, conn *sql.Conn, durable bool) error {
	pragma := "PRAGMA synchronous = NORMAL"
	if durable {
		pragma = "PRAGMA synchronous = FULL"
	}
	_, err := conn.ExecContext(ctx, pragma)
	return err
}

func (*sqlite) keepStatements(conn *sql.Conn) *keptStatements {
	return &keptStatements{conn, map[string]*sql.Stmt{}}
}

// The run's file lock is all the claim that one machine needs.
func (*sqlite) claim(context.Context, *sql.Conn, string) (bool, error) { return true, nil }
func (*sqlite) giveUp(*sql.Conn, string)                               {}

func (e *sqlite) isHeld(_ context.Context, id string) (bool, error) {
	lock := lockIn(e.folder, id)
	if _, err := os.Stat(lock.Path()); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	free, err := lock.TryRLock()
	_ = lock.Close() // it was only a question
	return !free, err
}

func (e *sqlite) markEnding(_ context.Context, id string) error {
	return os.WriteFile(filepath.Join(e.folder, endingFolder, id), nil, 0o600)
}

func (e *sqlite) clearEnding(_ context.Context, id string) error {
	if err := os.Remove(filepath.Join(e.folder, endingFolder, id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// If a loss of power brought the file back, the next night's --resume would load nothing.
	if folder, err := os.Open(filepath.Join(e.folder, endingFolder)); err == nil {
		_ = folder.Sync() // not every system can
		_ = folder.Close()
	}
	return nil
}

func (e *sqlite) endings(context.Context) (ids []string, err error) {
	entries, err := os.ReadDir(filepath.Join(e.folder, endingFolder))
	for _, entry := range entries {
		ids = append(ids, entry.Name())
	}
	return ids, err
}

func (e *sqlite) explain(err error) error {
	remedy := "make sure that the folder can be written and has room, or name another with --state"
	switch {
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
	return fmt.Errorf("cannot use the state store in %s: %w; %s", e.folder, err, remedy)
}
