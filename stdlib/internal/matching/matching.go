// Package matching has the transforms that match the rows of two inputs: lookup, join and delta.
//
// A match is taken apart into equalities and a further condition (condition.go). The second input
// goes into an index by its side of the equalities (index.go), which the workers of the first then
// search: a lookup's (finder.go), a join's (joiner.go) or a delta's (comparer.go). A lookup without
// the full cache fills its index from a database, batch by batch (fetcher.go).
//
// When the index of a lookup or a join does not fit in memory, both inputs are parted into files
// (overflow.go), the parts are matched one at a time (sifter.go), and the first input is read again
// beside its partners (replay.go).
package matching

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return []plugin.Extension{lookupKind, joinKind, deltaKind} }
