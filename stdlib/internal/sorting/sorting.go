// Package sorting holds the transforms that order rows.
package sorting

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
