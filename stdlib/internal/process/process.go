// Package process streams rows through another program.
package process

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
