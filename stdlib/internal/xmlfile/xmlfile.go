// Package xmlfile reads and writes XML with a repeating element.
package xmlfile

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
