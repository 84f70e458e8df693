package sqlkinds

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/stdlib/internal/loading"
)

// checkScanned is match, against the connection's scan.
func (p *destinationProperties) checkScanned(c spec.Checker, written []types.Column) {
	table := loading.FindScanned(c, p.Connection, "table", p.Table, p.Create || !c.Known("create"))
	if table == nil {
		return
	}
	for _, column := range written {
		isKey := slices.ContainsFunc(p.Key, func(key ir.Key) bool { return key.Name == column.Name })
		if isKey {
			table.CheckWritten("key", column, c.Known("mode") && p.inserts())
		} else if c.Known("mode") && p.Mode != modeDelete || len(p.Key) == 0 {
			table.CheckWritten("column "+column.Name, column, true)
		}
	}
	if c.Known("mode") && p.inserts() {
		table.CheckFilled(types.Names(written))
	}
}
