package state

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Held is a run that this process alone may change. Its writes take turns, and take no context,
// for a cancelled run must still record how far it came.
type Held struct {
	Run
	// BeforeSync, if set, is called before each durable Save, which also makes its writes durable.
	BeforeSync func()

	store   *Store
	lock    *flock.Flock
	writing sync.Mutex
	conn    *sql.Conn
	kept    *keptStatements
	durable bool
}

// ErrHeld says that another process has a run.
var ErrHeld = errors.New("another process is running it")

// Begin stores a new run, gives it its Lineage, and holds it.
func (s *Store) Begin(ctx context.Context, r Run) (*Held, error) {
	h, err := s.hold(ctx, r)
	if err != nil {
		return nil, err
	}
	err = h.Write(func(tx *Tx) {
		h.Lineage = tx.Number(`INSERT INTO run (id, package, file, parameters, status, started, machine, login)
			VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) RETURNING lineage`,
			r.ID, r.Package, r.File, r.Parameters, Running, r.Started.UnixMicro(), r.Machine, r.User)
	})
	if err != nil {
		h.Release()
		return nil, err
	}
	return h, nil
}

// Hold takes a stored run, which then has the status that it has now.
func (s *Store) Hold(ctx context.Context, r Run) (*Held, error) {
	h, err := s.hold(ctx, r)
	if err != nil {
		return nil, err
	}
	err = h.conn.QueryRowContext(ctx, s.spell("SELECT status, abandoned FROM run WHERE id = ?1"), r.ID).Scan(&h.Status, &h.Abandoned)
	if err != nil {
		h.Release()
		return nil, s.Explain(err)
	}
	return h, nil
}

func (s *Store) hold(ctx context.Context, r Run) (*Held, error) {
	// The wait is for isHeld in another process, and for one that is dying.
	const patience, pause = time.Second, 10 * time.Millisecond
	h := &Held{Run: r, store: s, lock: lockIn(s.folder, r.ID)}
	err := os.MkdirAll(filepath.Dir(h.lock.Path()), 0o700)
	if err != nil {
		return nil, explainFolder(err)
	}
	if h.conn, err = s.db.Conn(ctx); err != nil {
		return nil, s.Explain(err)
	}
	h.kept = s.keepStatements(h.conn)
	claimed := false
	for deadline := time.Now().Add(patience); err == nil && time.Now().Before(deadline); time.Sleep(pause) {
		if claimed, err = h.lock.TryLock(); claimed {
			claimed, err = s.claim(ctx, h.conn, r.ID)
		}
		if claimed {
			err = s.setDurable(ctx, h.conn, false)
			break
		}
	}
	if err == nil && claimed {
		return h, nil
	}
	h.letGo()
	if err != nil {
		return nil, s.Explain(err)
	}
	return nil, fmt.Errorf("cannot take run %s: %w; wait for that process to end, or stop it", r.ID, ErrHeld)
}

func explainFolder(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot make the folder for this machine's locks and spilled rows: %w; name another with XDG_STATE_HOME", err)
}

// Store returns the store that has the run.
func (h *Held) Store() *Store { return h.store }

// Folder is where the run keeps files that a resumed run needs.
func (h *Held) Folder() string {
	folder, _ := filepath.Abs(cmp.Or(os.Getenv("PKG_RUN_FILES"), filepath.Join(h.store.folder, "runs"))) // only without a working directory
	return filepath.Join(folder, h.ID)
}

// SpillFolder is where this process puts rows aside.
func (h *Held) SpillFolder() string { return filepath.Join(h.store.folder, "spill", h.ID) }

// Explain adds the store's place and a remedy to an error in what it holds.
func (h *Held) Explain(err error) error { return h.store.Explain(err) }

// Load returns the run's checkpoint records by their steps.
func (h *Held) Load(ctx context.Context) (map[string][]byte, error) {
	return h.store.records(ctx, "", h.Lineage)
}

// LoadBelow returns those of a step and of all below it.
func (s *Store) LoadBelow(ctx context.Context, lineage int64, step string) (map[string][]byte, error) {
	// The character after / is 0.
	return s.records(ctx, " AND step >= ?2 AND step < ?3 AND (step = ?2 OR step > ?4)", lineage, step, step+"0", step+"/")
}

func (s *Store) records(ctx context.Context, condition string, args ...any) (map[string][]byte, error) {
	type row struct {
		step   string
		record []byte
	}
	records := map[string][]byte{}
	err := Each(ctx, s, func(r *row) []any { return []any{&r.step, &r.record} }, func(r *row) { records[r.step] = r.record },
		"SELECT step, record FROM checkpoint WHERE lineage = ?1"+condition, args...)
	return records, err
}

// Save stores records, all or none. They outlive the process at once; if durable, they and
// all before them also outlive a loss of power.
func (h *Held) Save(records map[string][]byte, durable bool) error {
	if durable && h.BeforeSync != nil {
		h.BeforeSync()
	}
	return h.write(durable, func(tx *Tx) { saveRecords(tx, h.Lineage, records) })
}

func saveRecords(tx *Tx, lineage int64, records map[string][]byte) {
	rows := make([][]any, 0, len(records))
	for step, record := range records {
		rows = append(rows, []any{lineage, step, string(record)})
	}
	tx.Insert("INSERT INTO checkpoint (lineage, step, record) %s ON CONFLICT (lineage, step) DO UPDATE SET record = excluded.record", rows)
}

// Continue marks a stored run as running again, with these parameters.
func (h *Held) Continue(parameters string) error {
	h.Parameters = parameters
	return h.Write(func(tx *Tx) {
		tx.Exec("UPDATE run SET status = ?1, ended = NULL, superseded = 0, parameters = ?2 WHERE lineage = ?3", Running, parameters, h.Lineage)
	})
}

// Supersede takes the run out of the reach of --resume, though not of --resume-run, and
// takes back its work from the queues.
func (h *Held) Supersede() error {
	return h.Write(func(tx *Tx) {
		tx.Exec("UPDATE run SET superseded = 1 WHERE lineage = ?1", h.Lineage)
		tx.Exec("DELETE FROM work WHERE lineage = ?1", h.Lineage)
	})
}

// Abandon drops the run's checkpoints, so that nothing can resume it.
func (h *Held) Abandon(keptParameters string) error {
	err := h.write(true, func(tx *Tx) {
		tx.Exec("UPDATE run SET superseded = 1, abandoned = 1, parameters = ?1 WHERE lineage = ?2", keptParameters, h.Lineage)
		tx.Exec("DELETE FROM work WHERE lineage = ?1", h.Lineage)
		tx.Exec("DELETE FROM checkpoint WHERE lineage = ?1", h.Lineage)
	})
	h.Abandoned = err == nil
	return err
}

// ClearSpills removes the rows that dead processes had put aside.
func (s *Store) ClearSpills() {
	folder := filepath.Join(s.folder, "spill")
	entries, _ := os.ReadDir(folder) // there is none until something spills
	for _, entry := range entries {
		lock := lockIn(s.folder, entry.Name())
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // the next run tries again
		}
		_ = lock.Close()
	}
}

// Write runs a transaction that outlives the process, though not a loss of power.
func (h *Held) Write(work func(*Tx)) error { return h.write(false, work) }

func (h *Held) write(durable bool, work func(*Tx)) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	ctx, stop := h.store.bound(context.Background())
	defer stop()
	if durable != h.durable {
		if err := h.store.setDurable(ctx, h.conn, durable); err != nil {
			return h.Explain(err)
		}
		h.durable = durable
	}
	return h.store.write(ctx, h.conn, func(tx *Tx) {
		tx.kept = h.kept
		work(tx)
	})
}
