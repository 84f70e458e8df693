package bulktasks

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

type truncateProperties struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	Table      string          `is:"table" doc:"The table, with its schema before a dot if it needs one."`
}

var truncateDef = spec.Def[truncateProperties]{
	About: spec.About{Name: "truncate", Doc: "Empties a table by the fastest means that a rollback undoes."},
	Check: func(p *truncateProperties, c spec.Checker) {
		loading.FindScanned(c, p.Connection, "table", p.Table, false)
	},
}

// runTruncate records no progress: nothing that waits for it starts before it is marked done, and
// until then it does no harm twice.
func runTruncate(c plugin.TaskContext, p *truncateProperties) error {
	_, session, err := c.Session(p.Connection)
	if err != nil {
		return err
	}
	if _, err := describe(c, session, p.Table); err != nil {
		return err
	}
	plugin.WritesTable(c, p.Connection, p.Table)
	if err := session.Truncate(c, p.Table); err != nil {
		return plugin.Errorf(loading.CodeSQL, "table %s: %w", p.Table, err)
	}
	return nil
}

// Validate finds the table.
func (p *truncateProperties) Validate(v plugin.Validation) error {
	_, _, err := findTable(v, p.Connection, p.Table)
	return err
}
