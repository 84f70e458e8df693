package state

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pkgflow/runtime/internal/crash"
)

// Whoever started a run learns of its success only from the exit code, and resumes it if the
// process is killed first. That must not start the load afresh. So a file in endingFolder keeps
// the run unfinished while the store is written and closed, and goes as the last act.
const endingFolder = "ending"

func (s *Store) endingFile(id string) string { return filepath.Join(s.folder, endingFolder, id) }

func (s *Store) isEnding(id string) bool {
	_, err := os.Stat(s.endingFile(id))
	return err == nil
}

// endingRuns returns the runs that have such a file.
func (s *Store) endingRuns(ctx context.Context, name, file string) (runs []Run, err error) {
	entries, err := os.ReadDir(filepath.Join(s.folder, endingFolder))
	if err != nil {
		return nil, s.explain(err)
	}
	for _, entry := range entries {
		found, err := s.runs(ctx, "WHERE id = ? AND file = ? AND package = ? AND status = 'succeeded'", entry.Name(), file, name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	return slices.DeleteFunc(runs, func(r Run) bool { return r.Status == Succeeded }), nil
}

// Unreported reports whether the run has succeeded, but its process did not live to say so.
func (h *Held) Unreported() bool { return h.Status == Succeeded && h.store.isEnding(h.ID) }

// End records how the run ended. One that succeeded needs its checkpoints no more.
func (h *Held) End(status string) error {
	if status == Succeeded {
		if err := os.WriteFile(h.store.endingFile(h.ID), nil, 0o600); err != nil {
			return h.Explain(err)
		}
		crash.Point("run-ending")
	}
	err := h.write(true, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE run SET status = ?, ended = ? WHERE lineage = ?", status, time.Now().UnixMicro(), h.Lineage)
		if err == nil && status == Succeeded {
			_, err = tx.ExecContext(ctx, "DELETE FROM checkpoint WHERE lineage = ?", h.Lineage)
		}
		return err
	})
	if err == nil {
		h.Status = status
	}
	return err
}

// Close closes the store, and then releases the run.
func (h *Held) Close() {
	_ = h.conn.Close() // all that matters has been committed
	_ = h.store.Close()
	crash.Point("run-ended")
	h.Release()
}

// Release lets another process take the run, and removes the files that none will need.
func (h *Held) Release() {
	// Whatever fails here is litter at worst: the records are already stored.
	if h.conn != nil {
		_ = h.conn.Close()
		_ = os.RemoveAll(h.SpillFolder())
	}
	if h.Status == Succeeded {
		_ = os.RemoveAll(h.Folder())
		_ = os.Remove(h.store.endingFile(h.ID))
		// If a loss of power brought the file back, the next night's --resume would load nothing.
		if folder, err := os.Open(filepath.Join(h.store.folder, endingFolder)); err == nil {
			_ = folder.Sync()
			_ = folder.Close()
		}
	}
	_ = h.lock.Close()
	if h.Status == Succeeded {
		_ = os.Remove(h.lock.Path())
	}
}
