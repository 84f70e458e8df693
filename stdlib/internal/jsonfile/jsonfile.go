// Package jsonfile reads and writes JSON and JSON lines.
package jsonfile

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
