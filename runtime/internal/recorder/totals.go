package recorder

import (
	"context"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/tally"
)

// totals are those of this process, but for the rows, which are the whole run's.
type totals struct {
	read, written, rejected  int64
	spilled                  int64
	errors, warnings, others int64
	firstError               string
}

// replace counts an attempt's rows in place of those of the attempt before.
func (t *totals) replace(before, now tally.Attempt) {
	t.addRows(before, -1)
	t.addRows(now, 1)
}

func (t *totals) addRows(a tally.Attempt, sign int64) {
	if a.Result != event.Succeeded && a.Result != event.Restored {
		return
	}
	for _, c := range a.Components {
		switch ir.Class(c.Class) {
		case ir.ClassSource:
			t.read += sign * c.Rows
		case ir.ClassDestination:
			t.written += sign * c.Rows
		}
		t.rejected += sign * countOf(c.Outputs, ir.Errors)
	}
}

func (t *totals) addSpills(components []event.Component) {
	for _, c := range components {
		t.spilled += countOf(c.Notes, "bytes spilled")
	}
}

func countOf(counts []event.Count, name string) int64 {
	for _, c := range counts {
		if c.Name == name {
			return c.Value
		}
	}
	return 0
}

// countUnended takes in the dataflows of a run that has succeeded whose processes died between
// their checkpoints and the records of their ends.
func (r *Recorder) countUnended() {
	for _, a := range r.last.All() {
		if a.Result == state.Interrupted {
			a.Result = event.Restored
			r.totals.replace(r.last.Note(a))
		}
	}
}

// earlier is where the run's earlier processes left off.
type earlier struct {
	processes                       int
	attemptID, messageID, datasetID int64
	duration, cpu                   time.Duration
	peak, spilled, errors, warnings int64
}

func (r *Recorder) resume(ctx context.Context) error {
	err := r.Held.Write(func(tx *state.Tx) {
		for _, table := range []string{"process", "attempt"} {
			tx.Exec("UPDATE "+table+" SET status = ?1 WHERE lineage = ?2 AND status = ?3", state.Interrupted, r.Held.Lineage, state.Running)
		}
	})
	if err != nil {
		return err
	}
	store := r.Held.Store()
	err = state.Each(ctx, store, func(e *earlier) []any {
		return []any{&e.processes, &e.attemptID, &e.messageID, &e.datasetID, &e.duration, &e.cpu, &e.peak, &e.spilled, &e.errors, &e.warnings}
	}, func(e *earlier) { r.earlier = *e }, `SELECT
		(SELECT coalesce(max(number), 0) FROM process WHERE lineage = ?1), (SELECT coalesce(max(id), 0) FROM attempt WHERE lineage = ?1),
		(SELECT coalesce(max(id), 0) FROM message WHERE lineage = ?1), (SELECT coalesce(max(id), 0) FROM dataset WHERE lineage = ?1),
		duration, cpu, peak_memory, spilled, errors, warnings FROM run WHERE lineage = ?1`, r.Held.Lineage)
	if err != nil {
		return err
	}
	return state.Each(ctx, store, func(a *tally.Attempt) []any {
		return []any{&a.ID, &a.Step, (*state.JSON[int])(&a.Iterations), &a.Result, (*state.JSON[event.Component])(&a.Components)}
	}, func(a *tally.Attempt) { r.totals.replace(r.last.Note(*a)) },
		"SELECT id, step, iterations, status, components FROM attempt WHERE lineage = ?1 ORDER BY id", r.Held.Lineage)
}
