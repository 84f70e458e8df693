// Package dimension holds the destination that keeps a slowly changing dimension.
package dimension

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
