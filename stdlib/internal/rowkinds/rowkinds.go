// Package rowkinds holds the kinds that make, number, sample and reshape rows.
package rowkinds

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
