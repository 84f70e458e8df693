// Package state is the state store: the runs, the checkpoints of those that can be resumed, and
// the tables of the catalog. It is a SQLite file in a folder, or a schema in PostgreSQL.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Store is an open state store. It is safe for concurrent use, also by several processes.
type Store struct {
	// folder has this machine's files: locks, spilled rows and saved references.
	folder string
	db     *sql.DB
	engine
}

// engine is what differs between the two databases.
type engine interface {
	// spell turns a statement with ?1, ?2 … into the database's own.
	spell(statement string) string
	// bound limits how long a write may take.
	bound(context.Context) (context.Context, context.CancelFunc)
	migrate(context.Context) error
	setDurable(ctx context.Context, conn *sql.Conn, durable bool) error
	// keepStatements returns nil if the driver keeps them itself.
	keepStatements(*sql.Conn) *keptStatements

	// claim keeps other machines from a run while conn lives, or until it is given up.
	claim(ctx context.Context, conn *sql.Conn, id string) (claimed bool, err error)
	giveUp(conn *sql.Conn, id string)
	isHeld(ctx context.Context, id string) (bool, error)

	// The marks of runs that are ending; see end.go.
	markEnding(ctx context.Context, id string) error
	clearEnding(ctx context.Context, id string) error
	endings(context.Context) ([]string, error)

	// explain adds the place and the remedy.
	explain(error) error
}

// ErrAddress says that an address names no state store. Its messages leave the address out,
// for that may hold a password.
var ErrAddress = errors.New("the state store must be a folder or a postgres:// URL")

// Open opens the store in a folder or at a URL, or else the default one, and creates or
// migrates it if need be.
func Open(ctx context.Context, address string) (s *Store, err error) {
	if address == "" {
		if address, err = defaultAddress(); err != nil {
			return nil, err
		}
	}
	if !isFolder(address) {
		s, err = openPostgres(address)
	} else {
		s, err = openSQLite(address)
	}
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(s.Explain(err), s.db.Close())
	}
	return s, nil
}

// isFolder keeps a mistyped address, with its password, from becoming the name of a folder.
func isFolder(address string) bool {
	lower := strings.ToLower(address)
	return !strings.Contains(lower, "://") && !strings.HasPrefix(lower, "postgres:") && !strings.HasPrefix(lower, "postgresql:") &&
		!strings.Contains(lower, "password=") && !strings.HasPrefix(lower, "host=")
}

// Close closes the store.
func (s *Store) Close() error { return s.Explain(s.db.Close()) }

// defaultAddress returns PKG_STATE, or else the user's state folder.
func defaultAddress() (string, error) {
	if address := os.Getenv("PKG_STATE"); address != "" {
		return address, nil
	}
	folder, ok := userFolder()
	if !ok {
		return "", errors.New("there is no home folder to keep the state of runs in; name a folder with --state or PKG_STATE")
	}
	return folder, nil
}

func userFolder() (folder string, ok bool) {
	for _, name := range []string{"XDG_STATE_HOME", "LOCALAPPDATA"} {
		if folder := os.Getenv(name); folder != "" {
			return filepath.Join(folder, "pkgflow"), true
		}
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "pkgflow"), err == nil
}

// The system frees a file lock when its process dies, so a dead run can be resumed at once.
func lockIn(folder, name string) *flock.Flock { return flock.New(filepath.Join(folder, "locks", name)) }

var errNewer = errors.New("a newer release of pkgflow wrote it")

// ErrDamaged says that what the store holds makes no sense.
var ErrDamaged = errors.New("it is damaged")

func checkFormat(version int) error {
	if version > len(migrations) || version < 0 {
		return fmt.Errorf("%w: its format is %d, and this one reads up to %d", errNewer, version, len(migrations))
	}
	return nil
}

// Explain adds the store's place and a remedy to an error.
func (s *Store) Explain(err error) error {
	if _, done := errors.AsType[explained](err); done || err == nil {
		return err
	}
	return explained{s.explain(err)}
}

type explained struct{ error }

func (e explained) Unwrap() error { return e.error }
