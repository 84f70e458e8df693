package state

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The statuses that a run has beside the results of a step.
const (
	Running = "running"
	// Interrupted is not stored for a run: it is Running with no process to hold it.
	Interrupted = "interrupted"
	Succeeded   = "succeeded"
)

// Run is one run of a package, however many processes it took.
type Run struct {
	ID            string
	Lineage       int64
	Package, File string
	// Parameters is the JSON of those that were given, without secrets. Equal ones are equal text.
	Parameters    string
	Status        string
	Started       time.Time
	Machine, User string
	// Abandoned is set once its checkpoints have been given up.
	Abandoned bool
	// Ending is set, by Unfinished, for a run that has succeeded but has not said so.
	Ending bool
}

// Unfinished returns a package's runs that no later one has taken the place of, newest first.
func (s *Store) Unfinished(ctx context.Context, name, file string) ([]Run, error) {
	runs, err := s.runs(ctx, "WHERE file = ?1 AND status <> 'succeeded' AND superseded = 0 AND package || '' = ?2", file, name)
	if err != nil {
		return nil, err
	}
	ending, err := s.endingRuns(ctx, name, file)
	runs = append(runs, ending...)
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(b.Lineage, a.Lineage) })
	return runs, err
}

// Named returns the condition, and its argument ?1, that picks the run with an id or a lineage number.
func Named(name string) (condition string, argument any) {
	name = strings.TrimSpace(name)
	if lineage, err := strconv.ParseInt(name, 10, 64); err == nil {
		return "lineage = ?1", lineage
	}
	return "id = ?1", strings.ToLower(strings.Trim(name, "{}")) // as SQL Server's tools may show it
}

// Find returns the run with an id or a lineage number, or nil.
func (s *Store) Find(ctx context.Context, name string) (*Run, error) {
	condition, argument := Named(name)
	runs, err := s.runs(ctx, "WHERE "+condition, argument)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], err
}

func (s *Store) runs(ctx context.Context, clause string, args ...any) ([]Run, error) {
	runs, err := Select(ctx, s, func(r *Run) []any {
		return []any{&r.ID, &r.Lineage, &r.Package, &r.File, &r.Parameters, &r.Status, &r.Started, &r.Machine, &r.User, &r.Abandoned}
	}, "SELECT id, lineage, package, file, parameters, status, started, machine, login, abandoned FROM run "+clause, args...)
	if err != nil {
		return nil, err
	}
	statusOf := s.Statuses(ctx)
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i].Status, err = statusOf(runs[i].ID, runs[i].Status)
	}
	return runs, err
}

// Statuses returns a function that tells how a run stands, from the status that was just read for it.
func (s *Store) Statuses(ctx context.Context) func(id, stored string) (string, error) {
	ending, err := s.endings(ctx)
	return func(id, stored string) (string, error) {
		if err != nil || stored != Running && (stored != Succeeded || !slices.Contains(ending, id)) {
			return stored, s.Explain(err)
		}
		if held, err := s.isHeld(ctx, id); held || err != nil {
			return Running, s.Explain(err)
		}
		// It may have ended since it was read.
		now, err := Select(ctx, s, One[string], "SELECT status FROM run WHERE id = ?1", id)
		if err != nil || len(now) == 0 || now[0] == Running {
			return Interrupted, err
		}
		if unreported, err := s.isEnding(ctx, id); unreported && now[0] == Succeeded || err != nil {
			return Interrupted, err
		}
		return now[0], nil
	}
}
