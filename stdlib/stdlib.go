// Package stdlib is every built-in kind and function.
package stdlib

import (
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/delimited"
)

// Extensions returns them, for plugin.NewRegistry.
func Extensions() []plugin.Extension {
	return slices.Concat(
		delimited.Extensions(),
	)
}
