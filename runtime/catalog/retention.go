package catalog

import (
	"context"
	"math"
	"time"

	"pkgflow/runtime/internal/state"
)

// Retention says which runs to remove: those that ended more than Age ago, and those that have
// Count later runs of their package. Zero is no limit. A run that can be resumed always stays.
type Retention struct {
	Age   time.Duration
	Count int
}

// Retention returns the rule that every run applies to its own package as it ends.
func (c *Catalog) Retention(ctx context.Context) (Retention, error) {
	rule, err := c.store.Retention(ctx)
	return Retention(rule), err
}

// SetRetention stores that rule.
func (c *Catalog) SetRetention(ctx context.Context, rule Retention) error {
	return c.store.SetRetention(ctx, state.Retention(rule))
}

// Prune removes the runs that a rule names, and returns how many. With dryRun it only counts them.
func (c *Catalog) Prune(ctx context.Context, rule Retention, dryRun bool) (removed int, err error) {
	packages, err := c.Latest(ctx)
	for i := 0; i < len(packages) && err == nil; i++ {
		var expired []int64
		if expired, err = c.store.Expired(ctx, state.Retention(rule), packages[i].Package, math.MaxInt32); err == nil && !dryRun {
			err = c.store.Remove(ctx, expired)
		}
		removed += len(expired)
	}
	return removed, err
}
