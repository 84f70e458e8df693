// Package grouping holds the kinds that sum rows up: aggregate, pivot and profile.
//
// Workers compute keys and arguments, and look the keys up, side by side. Rows are then folded
// into their groups in row order, so that even a sum of floats is the same in every run.
package grouping

import "pkgflow/runtime/plugin"

// Extensions returns the kinds and the aggregate functions.
func Extensions() []plugin.Extension {
	extensions := []plugin.Extension{aggregateKind, pivotKind, profileKind}
	for _, f := range functions {
		f.Aggregate = true
		extensions = append(extensions, plugin.NewFunction(f, nil))
	}
	return extensions
}
