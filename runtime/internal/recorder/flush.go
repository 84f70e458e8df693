package recorder

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
	"time"

	"pkgflow/compiler/scan"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
)

// batch is what has changed since the last flush.
type batch struct {
	units    []*unit
	attempts []*attempt
	messages []message
	datasets []dataset
	undone   []int64
}

// snapshot is a batch that further events do not change, with how the run stands.
type snapshot struct {
	batch
	root   attempt
	totals totals
}

func (r *Recorder) take(result event.Result) (s snapshot) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if result == event.Succeeded {
		r.countUnended()
	}
	s.batch, s.totals, r.pending, r.urgent = r.pending, r.totals, batch{}, false
	for i, a := range s.attempts {
		a.pending, s.attempts[i] = false, new(*a)
	}
	if r.root != nil {
		s.root = *r.root
	}
	return s
}

// touchOpen renews the durations of the steps that are running, which a kill would leave as they were stored.
// It does so when there is news to write anyway, and now and then without.
func (r *Recorder) touchOpen() {
	const heartbeat = 15 * time.Second
	r.lock.Lock()
	defer r.lock.Unlock()
	if len(r.pending.attempts)+len(r.pending.messages) == 0 && time.Since(r.renewed) < heartbeat {
		return
	}
	r.renewed = time.Now()
	for _, a := range r.open {
		r.touch(a)
	}
}

// flush writes what has changed. The result is empty until the run has ended.
func (r *Recorder) flush(result event.Result) {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	s := r.take(result)
	if len(s.attempts)+len(s.messages)+len(s.datasets)+len(s.undone) == 0 && result == "" {
		return
	}
	for _, u := range s.units {
		r.failure = cmp.Or(r.failure, r.describe(u))
	}
	err := r.Held.Write(func(tx *state.Tx) {
		writeVersions(tx, r.Held.Lineage, s.units)
		r.writeAttempts(tx, s.attempts)
		for _, id := range s.undone {
			tx.Exec("UPDATE attempt SET status = ?1 WHERE lineage = ?2 AND id = ?3", string(event.Undone), r.Held.Lineage, id)
		}
		r.writeMessages(tx, s.messages)
		r.writeDatasets(tx, s.datasets)
		r.writeRun(tx, s, result)
	})
	r.failure = cmp.Or(r.failure, err)
}

func (r *Recorder) process() int { return r.processes + 1 }

func (r *Recorder) writeRun(tx *state.Tx, s snapshot, result event.Result) {
	duration, version, t := time.Since(r.began), s.root.called.version(), s.totals
	cpu, peak := usage()
	tx.Exec(`INSERT INTO process (lineage, number, version, status, started, duration, machine, login, parameters, command)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (lineage, number) DO UPDATE
		SET version = excluded.version, status = excluded.status, duration = excluded.duration, parameters = excluded.parameters`,
		r.Held.Lineage, r.process(), version, cmp.Or(string(result), state.Running), r.began, duration, r.Machine, r.User,
		state.JSON[event.Parameter](s.root.parameters).Text(), state.JSON[string](r.Command).Text())
	tx.Exec(`UPDATE run SET version = ?1, duration = ?2, rows_read = ?3, rows_written = ?4, rows_rejected = ?5, errors = ?6, warnings = ?7,
		error = ?8, cpu = ?9, peak_memory = ?10, spilled = ?11 WHERE lineage = ?12`,
		version, r.duration+duration, t.read, t.written, t.rejected, r.errors+t.errors, r.warnings+t.warnings,
		t.firstError, r.cpu+cpu-r.cpuBefore, max(r.peak, peak), r.spilled+t.spilled, r.Held.Lineage)
}

func (r *Recorder) writeAttempts(tx *state.Tx, attempts []*attempt) {
	rows := make([][]any, len(attempts))
	for i, a := range attempts {
		if a.Result == state.Running {
			a.duration = time.Since(a.started)
		}
		rows[i] = []any{
			r.Held.Lineage, a.ID, r.process(), a.Step, a.form, state.JSON[int](a.Iterations).Text(), a.number, string(a.Result), a.started, a.duration,
			a.worker, a.called.version(), state.JSON[event.Parameter](a.parameters).Text(), state.JSON[event.Component](a.Components).Text(),
		}
	}
	tx.Insert(`INSERT INTO attempt (lineage, id, process, step, form, iterations, attempt, status, started, duration, worker, called, parameters, components) %s
		ON CONFLICT (lineage, id) DO UPDATE SET status = excluded.status, duration = excluded.duration, worker = excluded.worker, called = excluded.called,
		parameters = excluded.parameters, components = excluded.components`, rows)
}

func (r *Recorder) writeMessages(tx *state.Tx, messages []message) {
	rows := make([][]any, len(messages))
	for i, m := range messages {
		version, file, line, column := r.locate(m)
		rows[i] = []any{
			r.Held.Lineage, m.id, r.process(), m.Time, string(m.Level), m.Step, state.JSON[int](m.Iterations).Text(), m.Code, m.Message,
			version, file, line, column,
		}
	}
	tx.Insert("INSERT INTO message (lineage, id, process, logged, level, step, iterations, code, message, version, file, line, line_column) %s", rows)
}

func (r *Recorder) writeDatasets(tx *state.Tx, datasets []dataset) {
	rows := make([][]any, len(datasets))
	for i, d := range datasets {
		r.datasetID++
		rows[i] = []any{
			r.Held.Lineage, r.datasetID, d.step, d.Component, d.Written, string(d.Kind), d.Name, shortName(d.Dataset),
			d.Connection, d.Dialect, d.Database, d.Size, d.Modified,
		}
	}
	tx.Insert("INSERT INTO dataset (lineage, id, step, component, written, kind, name, short_name, connection, dialect, address, size, modified) %s", rows)
}

func shortName(d event.Dataset) string {
	const mostParts, longest = 4, 500 // PostgreSQL bounds what an index holds
	name := d.Name
	if d.Kind != event.Table && name != "" {
		name = path.Base(filepath.ToSlash(name))
	} else if parts, err := scan.SplitName(name, mostParts); err == nil {
		name = parts[len(parts)-1]
	}
	return strings.ToLower(name[:min(len(name), longest)])
}
