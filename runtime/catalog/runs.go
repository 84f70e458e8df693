package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
)

// Filter picks runs. Its zero value picks all.
type Filter struct {
	Package string
	// Version picks the runs that ran it, as their own package or as a child.
	Version string
	Results []Result
	// A run must have started at Since or later, and before Until.
	Since, Until time.Time
	// Latest picks only the latest run of each package.
	Latest bool
	// Before is a lineage number that the runs must be below, for the next page of a list.
	Before int64
	Limit  int
}

// Runs returns runs, the newest first.
func (c *Catalog) Runs(ctx context.Context, f Filter) (found []Run, err error) {
	stored := slices.Clone(f.Results)
	if slices.Contains(stored, Interrupted) {
		stored = append(stored, Running)
	}
	for {
		var q query
		q.need(f.Package != "", "package =", f.Package)
		q.need(!f.Since.IsZero(), "started >=", f.Since)
		q.need(!f.Until.IsZero(), "started <", f.Until)
		q.need(f.Before > 0, "lineage <", f.Before)
		needOneOf(&q, "status", stored)
		if f.Latest {
			q.conditions = append(q.conditions, isLatest)
		}
		if f.Version != "" {
			q.conditions = append(q.conditions, "lineage IN (SELECT lineage FROM version_use WHERE hash = "+q.mark(f.Version)+")")
		}
		page, err := c.runs(ctx, q.where()+" ORDER BY lineage DESC"+limited(f.Limit), q.args...)
		if err != nil {
			return nil, err
		}
		// Only its lock tells a running run from an interrupted one, so a page may come short.
		for _, r := range page {
			if f.Before = r.Lineage; len(f.Results) == 0 || slices.Contains(f.Results, r.Result) {
				found = append(found, r)
			}
		}
		if f.Limit > 0 && len(found) >= f.Limit {
			return found[:f.Limit], nil
		}
		if f.Limit <= 0 || len(page) < f.Limit {
			return found, nil
		}
	}
}

// isLatest skips along the index from name to name, where GROUP BY would read every run.
const isLatest = `lineage IN (
	WITH RECURSIVE p(name) AS (
		SELECT min(package) FROM run
		UNION ALL SELECT (SELECT min(package) FROM run WHERE package > p.name) FROM p WHERE name IS NOT NULL)
	SELECT (SELECT lineage FROM run WHERE package >= p.name AND package <= p.name ORDER BY package DESC, lineage DESC LIMIT 1) FROM p)`

// Latest returns the latest run of each package, by name.
func (c *Catalog) Latest(ctx context.Context) ([]Run, error) {
	return c.runs(ctx, " WHERE "+isLatest+" ORDER BY package")
}

// Run returns the run with an id or a lineage number.
func (c *Catalog) Run(ctx context.Context, name string) (Run, error) {
	condition, argument := state.Named(name)
	runs, err := c.runs(ctx, " WHERE "+condition, argument)
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, fmt.Errorf("%w run %s", ErrNotFound, name)
	}
	return runs[0], nil
}

func (c *Catalog) runs(ctx context.Context, clause string, args ...any) ([]Run, error) {
	runs, err := state.Select(ctx, c.store, func(r *Run) []any {
		return []any{
			&r.ID, &r.Lineage, &r.Package, &r.File, &r.Version, &r.Result, &r.Started, &r.Ended, &r.Duration, &r.Machine, &r.User, &r.Resumable,
			&r.RowsRead, &r.RowsWritten, &r.RowsRejected, &r.Errors, &r.Warnings, &r.Error, &r.CPU, &r.PeakMemory, &r.Spilled,
		}
	}, `SELECT id, lineage, package, file, version, status, started, ended, duration, machine, login, 1 - abandoned,
		rows_read, rows_written, rows_rejected, errors, warnings, error, cpu, peak_memory, spilled FROM run`+clause, args...)
	if err != nil {
		return nil, err
	}
	statusOf := c.store.Statuses(ctx)
	for i := range runs {
		r := &runs[i]
		status, err := statusOf(r.ID, string(r.Result))
		if err != nil {
			return nil, err
		}
		r.Result = Result(status)
		r.Resumable = r.Resumable && r.Result != event.Succeeded && r.Result != Running
	}
	return runs, nil
}

// Processes returns those of a run, in order. A run from before the catalog has none.
func (c *Catalog) Processes(ctx context.Context, r Run) ([]Process, error) {
	processes, err := state.Select(ctx, c.store, func(p *Process) []any {
		return []any{
			&p.Number, &p.Version, &p.Result, &p.Started, &p.Duration, &p.Machine, &p.User,
			(*state.JSON[event.Parameter])(&p.Parameters), (*state.JSON[string])(&p.Command),
		}
	}, "SELECT number, version, status, started, duration, machine, login, parameters, command FROM process WHERE lineage = ?1 ORDER BY number", r.Lineage)
	if last := len(processes) - 1; last >= 0 && processes[last].Result == Running && r.Result != Running {
		processes[last].Result = Interrupted
	}
	return processes, err
}
