// Package sqlkinds holds the kinds that work on any database: the task `sql`, the sources
// `query` and `table`, and the destination `table`.
package sqlkinds

import (
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// The codes of failures, as event.code gives them.
const (
	codeSQL         = loading.CodeSQL
	codeResult      = "sql-result"
	codeTransaction = "sql-transaction"
	codeTable       = loading.CodeTable
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewTask(taskDef, runTask),
		plugin.NewSource(querySourceDef, openQuerySource),
		plugin.NewSource(tableSourceDef, openTableSource),
		plugin.NewDestination(destinationDef, openDestination),
	}
}
