// Package stdlib is every built-in kind and function.
package stdlib

import (
	"slices"

	"pkgflow/runtime/plugin"
)

// Extensions returns them, for plugin.NewRegistry.
func Extensions() []plugin.Extension {
	return slices.Concat[[]plugin.Extension]()
}
