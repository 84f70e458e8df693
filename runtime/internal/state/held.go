package state

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Held is a run that this process alone may change. One goroutine uses it at a time. Its
// writes take no context, for a cancelled run must still record how far it came.
type Held struct {
	Run
	store   *Store
	lock    *flock.Flock
	conn    *sql.Conn
	durable bool
}

// Folder is where the run keeps files that a resumed run needs.
func (h *Held) Folder() string { return filepath.Join(h.store.folder, "runs", h.ID) }

// SpillFolder is where this process puts rows aside.
func (h *Held) SpillFolder() string { return filepath.Join(h.store.folder, "spill", h.ID) }

// Explain adds the store's place and a remedy to an error in what it holds.
func (h *Held) Explain(err error) error { return h.store.explain(err) }

// Load returns the run's checkpoint records by their steps.
func (h *Held) Load(ctx context.Context) (records map[string][]byte, err error) {
	rows, err := h.conn.QueryContext(ctx, "SELECT step, record FROM checkpoint WHERE lineage = ?", h.Lineage)
	if err != nil {
		return nil, h.Explain(err)
	}
	defer func() { err = h.Explain(errors.Join(err, rows.Err(), rows.Close())) }()
	records = map[string][]byte{}
	for rows.Next() {
		var step string
		var record []byte
		if err := rows.Scan(&step, &record); err != nil {
			return nil, err
		}
		records[step] = record
	}
	return records, nil
}

// Save stores records, all or none. They outlive the process at once; if durable, they and
// all before them also outlive a loss of power.
func (h *Held) Save(records map[string][]byte, durable bool) error {
	return h.write(durable, func(ctx context.Context, tx *sql.Tx) error {
		for step, record := range records {
			_, err := tx.ExecContext(ctx,
				`INSERT INTO checkpoint (lineage, step, record) VALUES (?, ?, ?)
				 ON CONFLICT (lineage, step) DO UPDATE SET record = excluded.record`, h.Lineage, step, string(record))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Continue marks a stored run as running again, with these parameters.
func (h *Held) Continue(parameters string) error {
	h.Parameters = parameters
	return h.exec("UPDATE run SET status = ?, ended = NULL, superseded = 0, parameters = ? WHERE lineage = ?", Running, parameters, h.Lineage)
}

// Supersede takes the run out of the reach of --resume, though not of --resume-run.
func (h *Held) Supersede() error {
	return h.exec("UPDATE run SET superseded = 1 WHERE lineage = ?", h.Lineage)
}

// ClearSpills removes the rows that dead processes had put aside.
func (s *Store) ClearSpills() {
	folder := filepath.Join(s.folder, "spill")
	entries, _ := os.ReadDir(folder) // there is none until something spills
	for _, entry := range entries {
		lock := s.lockOf(entry.Name())
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // the next run tries again
		}
		_ = lock.Close()
	}
}

func (h *Held) exec(statement string, args ...any) error {
	return h.write(false, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

func (h *Held) write(durable bool, work func(context.Context, *sql.Tx) error) error {
	ctx := context.Background()
	if durable != h.durable {
		if err := h.setDurable(ctx, durable); err != nil {
			return h.Explain(err)
		}
	}
	return h.Explain(inTransaction(ctx, h.conn, func(tx *sql.Tx) error { return work(ctx, tx) }))
}

func (h *Held) setDurable(ctx context.Context, durable bool) error {
	pragma := "PRAGMA synchronous = NORMAL"
	if durable {
		pragma = "PRAGMA synchronous = FULL"
	}
	_, err := h.conn.ExecContext(ctx, pragma)
	if err == nil {
		h.durable = durable
	}
	return err
}
