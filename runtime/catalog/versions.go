package catalog

import (
	"context"
	"fmt"

	"pkgflow/compiler/bundle"
	"pkgflow/runtime/internal/state"
)

// Versions returns those of a package, the newest first.
func (c *Catalog) Versions(ctx context.Context, name string) ([]Version, error) {
	return c.versions(ctx, "WHERE package = ?1 ORDER BY first_run DESC, hash DESC", name)
}

// Current returns, for each package, the version that ran last.
func (c *Catalog) Current(ctx context.Context) ([]Version, error) {
	return c.versions(ctx, `WHERE hash IN (
		SELECT hash FROM (SELECT hash, row_number() OVER (PARTITION BY package ORDER BY last_run DESC, hash) AS place FROM version) ranked
		WHERE place = 1) ORDER BY package`)
}

// VersionsIn returns those that a run entered: its package's first, then its children's.
func (c *Catalog) VersionsIn(ctx context.Context, r Run) ([]Version, error) {
	return c.versions(ctx, "WHERE hash IN (SELECT hash FROM version_use WHERE lineage = ?1) ORDER BY package <> ?2, package, number", r.Lineage, r.Package)
}

// Version returns the version with a hash.
func (c *Catalog) Version(ctx context.Context, hash string) (Version, error) {
	versions, err := c.versions(ctx, "WHERE hash = ?1", hash)
	if err != nil {
		return Version{}, err
	}
	if len(versions) == 0 {
		return Version{}, fmt.Errorf("%w version %s", ErrNotFound, hash)
	}
	return versions[0], nil
}

func (c *Catalog) versions(ctx context.Context, clause string, args ...any) ([]Version, error) {
	return state.Select(ctx, c.store, func(v *Version) []any { return []any{&v.Hash, &v.Package, &v.Number, &v.File, &v.FirstRun, &v.LastRun} },
		"SELECT hash, package, number, file, first_run, last_run FROM version "+clause, args...)
}

// Source returns a version's IR and its source files, with their passwords masked.
func (c *Catalog) Source(ctx context.Context, hash string) (*bundle.Bundle, error) {
	return c.store.Source(ctx, hash)
}
