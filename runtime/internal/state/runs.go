package state

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// The statuses that a run has beside the results of a step.
const (
	Running = "running"
	// Interrupted is not stored: it is Running with no process to hold it.
	Interrupted = "interrupted"
	Succeeded   = "succeeded"
)

// Run is one run of a package, however many processes it took.
type Run struct {
	ID            string
	Lineage       int64
	Package, File string
	// Parameters is the JSON of those that were given, without secrets. Equal ones are equal text.
	Parameters     string
	Status         string
	Started, Ended time.Time
	Machine, User  string
}

// Recent returns the latest runs, newest first.
func (s *Store) Recent(ctx context.Context, limit int) ([]Run, error) {
	return s.runs(ctx, "ORDER BY lineage DESC LIMIT ?", limit)
}

// Unfinished returns a package's runs that no later one has taken the place of, newest first.
func (s *Store) Unfinished(ctx context.Context, name, file string) ([]Run, error) {
	runs, err := s.runs(ctx, "WHERE file = ? AND status <> 'succeeded' AND superseded = 0 AND package = ?", file, name)
	if err != nil {
		return nil, err
	}
	ending, err := s.endingRuns(ctx, name, file)
	runs = append(runs, ending...)
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(b.Lineage, a.Lineage) })
	return runs, err
}

// Find returns the run with an id or a lineage number, or nil.
func (s *Store) Find(ctx context.Context, id string) (*Run, error) {
	runs, err := s.runs(ctx, "WHERE id = lower(?1) OR lineage = ?1", id)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], err
}

func (s *Store) runs(ctx context.Context, clause string, args ...any) (runs []Run, err error) {
	const columns = "SELECT id, lineage, package, file, parameters, status, started, ended, machine, login FROM run "
	rows, err := s.db.QueryContext(ctx, columns+clause, args...) //nolint:gosec // the clauses are constants
	if err != nil {
		return nil, s.explain(err)
	}
	defer func() { err = s.explain(errors.Join(err, rows.Err(), rows.Close())) }()
	for rows.Next() {
		var r Run
		var started int64
		var ended sql.NullInt64
		if err := rows.Scan(&r.ID, &r.Lineage, &r.Package, &r.File, &r.Parameters, &r.Status, &started, &ended, &r.Machine, &r.User); err != nil {
			return nil, err
		}
		if r.Started = time.UnixMicro(started).UTC(); ended.Valid {
			r.Ended = time.UnixMicro(ended.Int64).UTC()
		}
		if r.Status == Succeeded && s.isEnding(r.ID) {
			r.Status = Running
		}
		if r.Status == Running && !s.isHeld(r.ID) {
			r.Status = Interrupted
		}
		runs = append(runs, r)
	}
	return runs, nil
}

// The system frees a file lock when its process dies, so a dead run can be resumed at once.
func (s *Store) lockOf(id string) *flock.Flock {
	return flock.New(filepath.Join(s.folder, "locks", id))
}

func (s *Store) isHeld(id string) bool {
	lock := s.lockOf(id)
	free, err := lock.TryRLock()
	_ = lock.Close() // it was only a question
	return !free && err == nil
}

// ErrHeld says that another process has a run.
var ErrHeld = errors.New("another process is running it")

// Begin stores a new run, gives it its Lineage, and holds it.
func (s *Store) Begin(ctx context.Context, r Run) (*Held, error) {
	h, err := s.hold(ctx, r)
	if err != nil {
		return nil, err
	}
	err = h.conn.QueryRowContext(ctx,
		`INSERT INTO run (id, package, file, parameters, status, started, machine, login)
		 VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING lineage`,
		r.ID, r.Package, r.File, r.Parameters, Running, r.Started.UnixMicro(), r.Machine, r.User).Scan(&h.Lineage)
	if err != nil {
		h.Release()
		return nil, s.explain(err)
	}
	return h, nil
}

// Hold takes a stored run, which then has the status that it has now.
func (s *Store) Hold(ctx context.Context, r Run) (*Held, error) {
	h, err := s.hold(ctx, r)
	if err != nil {
		return nil, err
	}
	if err = h.conn.QueryRowContext(ctx, "SELECT status FROM run WHERE id = ?", r.ID).Scan(&h.Status); err != nil {
		h.Release()
		return nil, s.explain(err)
	}
	return h, nil
}

func (s *Store) hold(ctx context.Context, r Run) (*Held, error) {
	// The wait is for isHeld in another process, and for one that is dying.
	const patience, pause = time.Second, 10 * time.Millisecond
	wait, stop := context.WithTimeout(ctx, patience)
	defer stop()
	h := &Held{Run: r, store: s, lock: s.lockOf(r.ID)}
	_, err := h.lock.TryLockContext(wait, pause)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("cannot take run %s: %w; wait for that process to end, or stop it", r.ID, ErrHeld)
	}
	if err == nil {
		h.conn, err = s.db.Conn(ctx)
	}
	if err == nil {
		err = h.setDurable(ctx, false)
	}
	if err != nil {
		h.Release()
		return nil, s.explain(err)
	}
	return h, nil
}
