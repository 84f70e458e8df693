// Package fuzzy holds the transforms that match text that is nearly alike.
package fuzzy

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
