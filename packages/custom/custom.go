// Package custom is an example of a program's own task, transform, function and log target.
package custom

import (
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// Extensions returns the built-in kinds and functions, and this program's.
func Extensions() []plugin.Extension {
	return append(stdlib.Extensions(), receiptTask, luhnTransform, lastFourFunction, alertsLog)
}
