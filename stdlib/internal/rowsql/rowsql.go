// Package rowsql holds the kinds that run a statement for each row.
package rowsql

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
