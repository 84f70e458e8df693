// Package sorting holds the transforms that order rows.
//
// A row is packed into bytes, behind a key that compares as bytes do. Rows are kept in sorted
// runs, in memory or in files. The runs are then cut by key range into pieces, and each worker
// orders a piece and takes it through the components below.
package sorting

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return []plugin.Extension{sortKind, mergeKind} }

func checkKeys(by spec.Keys, c spec.Checker) {
	if len(by) == 0 {
		c.Errorf("by", "name at least one, as in `by = [id]`", "by names no column")
	}
	for _, input := range c.Inputs() {
		for _, key := range by {
			switch i := types.Index(input.Columns, key.Name); {
			case i < 0:
				c.Errorf("by", "give every input the key columns, in a derive if need be", "%s has no column %s", input.Name, key.Name)
			case vec.StorageOf(input.Columns[i].Type.Kind) == vec.InItems:
				c.Errorf("by", "compute a single value from it in a derive, and order by that",
					"column %s is %s, which has no order", key.Name, input.Columns[i].Type)
			}
		}
	}
}
