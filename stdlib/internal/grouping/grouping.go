// Package grouping holds the kinds that sum rows up.
package grouping

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
