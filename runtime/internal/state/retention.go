package state

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Retention says which runs to remove: those that ended more than Age ago, and those that have
// Count later runs of their package. Zero is no limit.
type Retention struct {
	Age   time.Duration
	Count int
}

// Retention returns the rule that every run applies to its own package.
func (s *Store) Retention(ctx context.Context) (rule Retention, err error) {
	err = Each(ctx, s, func(r *Retention) []any { return []any{&r.Age, &r.Count} }, func(r *Retention) { rule = *r }, "SELECT age, count FROM retention")
	return rule, err
}

// SetRetention stores that rule.
func (s *Store) SetRetention(ctx context.Context, rule Retention) error {
	return s.Write(ctx, func(tx *Tx) { tx.Exec("UPDATE retention SET age = ?1, count = ?2", rule.Age, rule.Count) })
}

// Expired returns the lineage numbers of the oldest runs of a package, up to a limit, that a rule
// removes. A run that is running or can be resumed is never among them.
func (s *Store) Expired(ctx context.Context, rule Retention, name string, limit int) ([]int64, error) {
	var endedBefore, lastSurplus int64
	if rule.Age > 0 {
		endedBefore = time.Now().Add(-rule.Age).UnixMicro()
	}
	if rule.Count > 0 {
		err := Each(ctx, s, One[int64], func(lineage *int64) { lastSurplus = *lineage },
			"SELECT lineage FROM run WHERE package = ?1 ORDER BY lineage DESC LIMIT 1 OFFSET ?2", name, rule.Count)
		if err != nil {
			return nil, err
		}
	}
	runs, err := Select(ctx, s, func(r *Run) []any { return []any{&r.Lineage, &r.ID} },
		`SELECT lineage, id FROM run WHERE package = ?1 AND (status = 'succeeded' OR abandoned = 1)
		 AND (lineage <= ?2 OR coalesce(ended, started) < ?3) ORDER BY lineage LIMIT ?4`, name, lastSurplus, endedBefore, limit)
	if err != nil {
		return nil, err
	}
	// A run is marked before it is stored as succeeded, so this comes second.
	ending, err := s.endings(ctx)
	var expired []int64
	for _, r := range runs {
		if !slices.Contains(ending, r.ID) {
			expired = append(expired, r.Lineage)
		}
	}
	return expired, s.Explain(err)
}

// Remove deletes runs, and the versions that only they ran. It takes a few at a time, so that
// others do not wait long for the store.
func (s *Store) Remove(ctx context.Context, lineages []int64) error {
	const runsAtOnce = 100
	for some := range slices.Chunk(lineages, runsAtOnce) {
		numbers := make([]string, len(some))
		for i, lineage := range some {
			numbers[i] = strconv.FormatInt(lineage, 10)
		}
		chosen := " WHERE lineage IN (" + strings.Join(numbers, ",") + ")"
		hashes, err := Select(ctx, s, One[string], "SELECT DISTINCT hash FROM version_use"+chosen+" ORDER BY hash")
		if err != nil {
			return err
		}
		err = s.Write(ctx, func(tx *Tx) {
			for _, hash := range hashes { // a run that is about to use one does the same, and so one of the two waits
				tx.Exec("UPDATE version SET last_run = last_run WHERE hash = ?1", hash)
			}
			for _, table := range []string{"process", "attempt", "message", "dataset", "version_use", "checkpoint", "work", "run"} {
				tx.Exec("DELETE FROM " + table + chosen)
			}
			for _, hash := range hashes {
				for _, table := range []string{"version_file", "version_bundle", "version"} {
					tx.Exec("DELETE FROM "+table+" WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM version_use WHERE hash = ?1)", hash)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
