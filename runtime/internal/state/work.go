package state

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
)

// Work is a part of a run that has been sent to a queue. While its row is there, the checkpoints
// from its Step down are the worker's to write; deleting the row fences that worker off.
type Work struct {
	ID, Step string
	// Basis is equal as long as a resumed run may leave the work where it is.
	Basis string
	// Brief is what a worker needs beside the checkpoints.
	Brief string
}

// Note is something that a worker has told or asked.
type Note struct {
	ID   int64
	Body []byte
}

// Shared reports whether other machines can use the store.
func (s *Store) Shared() bool {
	_, shared := s.engine.(*postgres)
	return shared
}

// Send stores work.
func (h *Held) Send(w Work) error {
	return h.Write(func(tx *Tx) {
		tx.Exec("INSERT INTO work (id, lineage, step, basis, brief) VALUES (?1, ?2, ?3, ?4, ?5)", w.ID, h.Lineage, w.Step, w.Basis, w.Brief)
	})
}

// Sent returns the run's work, without the briefs.
func (h *Held) Sent(ctx context.Context) ([]Work, error) {
	return Select(ctx, h.store, func(w *Work) []any { return []any{&w.ID, &w.Step, &w.Basis} },
		"SELECT id, step, basis FROM work WHERE lineage = ?1", h.Lineage)
}

// Recall takes work back. No worker stores anything for it afterwards.
func (h *Held) Recall(id string) error {
	return h.Write(func(tx *Tx) { tx.Exec("DELETE FROM work WHERE id = ?1", id) })
}

// Stop asks the worker to cancel, for a reason. Work that no worker has taken is recalled instead.
func (h *Held) Stop(id, reason string) (recalled bool, err error) {
	err = h.Write(func(tx *Tx) {
		if recalled = tx.Exec("DELETE FROM work WHERE id = ?1 AND takers = 0", id) > 0; !recalled {
			tx.Exec("UPDATE work SET stop = ?1 WHERE id = ?2", reason, id)
		}
	})
	return recalled, err
}

// Notes returns the first unanswered notes after one.
func (h *Held) Notes(ctx context.Context, id string, after int64, limit int) ([]Note, error) {
	return Select(ctx, h.store, func(n *Note) []any { return []any{&n.ID, &n.Body} },
		"SELECT id, body FROM work_note WHERE work = ?1 AND id > ?2 AND answer = '' ORDER BY id LIMIT ?3", id, after, limit)
}

// DropNotes deletes notes that have been heard.
func (h *Held) DropNotes(ids []int64) error {
	return h.Write(func(tx *Tx) { tx.Exec("DELETE FROM work_note WHERE id = ANY (?1)", ids) })
}

// Answer answers a note, and replaces the brief for the worker that may take over, unless that is empty.
func (h *Held) Answer(id string, note int64, answer, brief string) error {
	return h.Write(func(tx *Tx) {
		if brief != "" {
			tx.Exec("UPDATE work SET brief = ?1 WHERE id = ?2", brief, id)
		}
		tx.Exec("UPDATE work_note SET answer = ?1 WHERE id = ?2", answer, note)
	})
}

func channelOf(runID string) string { return "pkg_" + runID }

// Listen calls wake with the id of each work that has new notes, until ctx ends. It may miss some.
func (h *Held) Listen(ctx context.Context, wake func(id string)) {
	for ; ctx.Err() == nil; time.Sleep(pollAtMost) {
		conn, err := h.store.db.Conn(ctx)
		if err != nil {
			continue
		}
		// The error has the connection dropped, with what it listens to.
		_ = conn.Raw(func(raw any) error {
			session := raw.(*stdlib.Conn).Conn()
			_, err := session.Exec(ctx, `LISTEN "`+channelOf(h.ID)+`"`)
			for err == nil {
				notice, failure := session.WaitForNotification(ctx)
				if err = failure; err == nil {
					wake(notice.Payload)
				}
			}
			return errors.Join(err, session.Close(context.WithoutCancel(ctx)))
		})
		_ = conn.Close()
	}
}
