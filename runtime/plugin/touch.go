package plugin

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
)

// ReadsFile tells the catalog of a file that a step reads. It hears of those of CreateFile and ChangeFiles unasked.
func ReadsFile(c Context, path spec.Path) {
	c.Touch(spec.Connection{}, event.Dataset{Kind: event.File, Name: string(path)})
}

// ReadsTable tells the catalog of a table that a step reads.
func ReadsTable(c Context, in spec.Connection, table string) {
	c.Touch(in, event.Dataset{Kind: event.Table, Name: table})
}

// WritesTable tells the catalog of a table that a step changes.
func WritesTable(c Context, in spec.Connection, table string) {
	c.Touch(in, event.Dataset{Kind: event.Table, Name: table, Written: true})
}
