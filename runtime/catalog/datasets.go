package catalog

import (
	"context"
	"strings"

	"pkgflow/runtime/internal/state"
)

// Datasets returns the first files and tables that a run read and wrote, in order; all, for a limit of 0.
func (c *Catalog) Datasets(ctx context.Context, r Run, limit int) ([]Dataset, error) {
	return c.datasets(ctx, "WHERE lineage = ?1 ORDER BY id"+limited(limit), r.Lineage)
}

// DatasetsNamed returns the uses of the files and tables whose names, without folder or schema and
// in any case, are a text or, with prefix, start with it. Those of one name come newest first.
func (c *Catalog) DatasetsNamed(ctx context.Context, text string, prefix bool, limit int) ([]Dataset, error) {
	first := strings.ToLower(text)
	last := first
	if prefix {
		last += "\U0010FFFF"
	}
	return c.datasets(ctx, "WHERE short_name BETWEEN ?1 AND ?2 ORDER BY short_name DESC, lineage DESC"+limited(limit), first, last)
}

func (c *Catalog) datasets(ctx context.Context, clause string, args ...any) ([]Dataset, error) {
	return state.Select(ctx, c.store, func(d *Dataset) []any {
		return []any{&d.Lineage, &d.Step, &d.Component, &d.Written, &d.Kind, &d.Name, &d.Connection, &d.Dialect, &d.Database, &d.Size, &d.Modified}
	}, "SELECT lineage, step, component, written, kind, name, connection, dialect, address, size, modified FROM dataset "+clause, args...)
}
