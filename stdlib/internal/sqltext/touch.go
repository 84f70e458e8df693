package sqltext

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// Touch tells the catalog of the tables in a text that a step is about to run.
func Touch(c plugin.Context, in spec.Connection, text string, syntax spec.SQLSyntax) {
	touched := Tables(text, syntax)
	for _, table := range touched.Read {
		plugin.ReadsTable(c, in, table)
	}
	for _, table := range touched.Written {
		plugin.WritesTable(c, in, table)
	}
	if touched.More {
		c.Touch(in, event.Dataset{Kind: event.Hidden})
	}
}
