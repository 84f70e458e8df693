// Package fixedwidth reads and writes text whose fields have fixed places.
package fixedwidth

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
