// Package sqlkinds holds the kinds that work on any database: the task `sql`, the sources
// `query` and `table`, and the destination `table`.
package sqlkinds

import "pkgflow/runtime/plugin"

// The codes of failures, as event.code gives them.
const (
	codeSQL         = "sql"
	codeResult      = "sql-result"
	codeTransaction = "sql-transaction"
	codeTable       = "table-mismatch"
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
