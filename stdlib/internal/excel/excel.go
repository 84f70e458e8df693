// Package excel reads and writes .xlsx workbooks.
package excel

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
