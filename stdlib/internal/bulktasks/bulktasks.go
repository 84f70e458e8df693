// Package bulktasks holds the tasks that move or empty whole tables.
package bulktasks

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
