package state

import (
	"context"
	"os"
	"slices"
	"time"

	"pkgflow/runtime/internal/crash"
)

// Whoever started a run learns of its success only from the exit code, and resumes it if the
// process is killed first. That must not start the load afresh. So a mark keeps the run
// unfinished while the store is written and closed, and goes as the last act.

func (s *Store) isEnding(ctx context.Context, id string) (bool, error) {
	ids, err := s.endings(ctx)
	return slices.Contains(ids, id), s.Explain(err)
}

// endingRuns returns the runs that have such a mark.
func (s *Store) endingRuns(ctx context.Context, name, file string) (runs []Run, err error) {
	ids, err := s.endings(ctx)
	if err != nil {
		return nil, s.Explain(err)
	}
	for _, id := range ids {
		found, err := s.runs(ctx, "WHERE id = ?1 AND file = ?2 AND package = ?3 AND status = 'succeeded'", id, file, name)
		if err != nil {
			return nil, err
		}
		for _, r := range found {
			r.Ending = true
			runs = append(runs, r)
		}
	}
	return slices.DeleteFunc(runs, func(r Run) bool { return r.Status == Succeeded }), nil
}

// Unreported reports whether the run has succeeded, but its process did not live to say so.
func (h *Held) Unreported(ctx context.Context) (bool, error) {
	if h.Status != Succeeded {
		return false, nil
	}
	return h.store.isEnding(ctx, h.ID)
}

// End records how the run ended. One that succeeded needs its checkpoints no more, nor its whole parameters.
func (h *Held) End(status, keptParameters string) error {
	if status == Succeeded {
		ctx, stop := h.store.bound(context.Background())
		defer stop()
		if err := h.store.markEnding(ctx, h.ID); err != nil {
			return h.Explain(err)
		}
		crash.Point("run-ending")
	}
	err := h.write(true, func(tx *Tx) {
		tx.Exec("UPDATE run SET status = ?1, ended = ?2 WHERE lineage = ?3", status, time.Now(), h.Lineage)
		tx.Exec("DELETE FROM work WHERE lineage = ?1", h.Lineage) // what an earlier process sent, and this one did not come to
		if status == Succeeded {
			tx.Exec("UPDATE run SET parameters = ?1 WHERE lineage = ?2 AND parameters <> ?1", keptParameters, h.Lineage)
			tx.Exec("DELETE FROM checkpoint WHERE lineage = ?1", h.Lineage)
		}
	})
	if err == nil {
		h.Status = status
	}
	return err
}

// Close closes the store and releases the run. After an error, a run that has succeeded is still unreported.
func (h *Held) Close() error {
	if _, local := h.store.engine.(*sqlite); local {
		// Closing the file takes time, so it comes before the last act.
		h.closeConn()
		_ = h.store.Close()
	}
	crash.Point("run-ended")
	err := h.release()
	_ = h.store.Close()
	return err
}

// Release lets another process take the run, and removes the files that none will need.
func (h *Held) Release() { _ = h.release() } // a mark that stays is cleared by the next resume

func (h *Held) release() (err error) {
	// Whatever else fails here is litter at worst: the records are already stored.
	_ = os.RemoveAll(h.SpillFolder())
	over := h.Status == Succeeded || h.Abandoned
	if over {
		_ = os.RemoveAll(h.Folder())
		ctx, stop := h.store.bound(context.Background())
		defer stop()
		err = h.Explain(h.store.clearEnding(ctx, h.ID))
	}
	if h.letGo(); over {
		_ = os.Remove(h.lock.Path())
	}
	return err
}

func (h *Held) letGo() {
	h.store.giveUp(h.conn, h.ID)
	h.closeConn()
	_ = h.lock.Close()
}

// SQLite does not close a file while a statement of it is open.
func (h *Held) closeConn() {
	h.kept.close()
	_ = h.conn.Close() // all that matters has been committed
}
