// Package rowsql holds the kinds that run SQL for each row: the transform `command` and the
// destination `dispatch`. To the code that runs them (runner.go), a command is one case that
// takes every row and has outputs.
package rowsql

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// The codes of failures, as event.code and error_code give them.
const (
	codeSQL          = "sql"
	codeResult       = "sql-result"
	codeTransaction  = "sql-transaction"
	codeInputChanged = "input-changed"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewTransform(commandDef, openCommand),
		plugin.NewDestination(dispatchDef, openDispatch),
	}
}

// writing holds the properties of both kinds.
type writing struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	CommitRows *int64          `min:"1" doc:"Commits after every so many input rows; by default once, at the end."`
}
