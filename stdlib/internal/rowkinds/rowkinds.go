// Package rowkinds holds the kinds that make, number, sample and reshape rows.
package rowkinds

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		rowsKind, rangeKind, recordsetKind, unpivotKind, expandKind, sampleKind, numberKind,
		runningKind, previousFunction, latestFunction, assertKind, importKind, exportKind,
	}
}
