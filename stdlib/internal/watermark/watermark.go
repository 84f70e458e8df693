// Package watermark holds the kinds that remember how far an incremental load has come.
package watermark

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
