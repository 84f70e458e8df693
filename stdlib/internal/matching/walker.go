package matching

import (
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

// walker goes through the rows of an index that a batch's rows may match, for one worker.
type walker struct {
	walked *index
	ruler  *ruler // nil without a range
	probe  keys.Probe
	key    []int32 // by cell, if the index has ranges: the number of its key
}

func newWalker(flow plugin.Flow, c *condition, first []types.Column) (w walker, err error) {
	if c.hasRange() {
		w.ruler, err = newRuler(flow, c, 0, first)
	}
	return w, err
}

// narrow moves at, which firstRows has filled with w.probe, on to the first rows whose ranges fit.
func (w *walker) narrow(at []int32, b *vec.Batch, rows []int32) {
	if w.walked.ranges == nil {
		return
	}
	w.ruler.measure(b, rows)
	w.key = sized(w.key, b.Len)
	for k, i := range rows {
		if w.key[i] = w.probe.Numbers[k]; w.key[i] != keys.Absent {
			at[i] = w.walked.ranges.firstAfter(w.key[i], none, w.ruler.spans[i])
		}
	}
}

// following returns the next row that cell i may match. A search of the ranges visits again
// those that it has given, so where many overlap it is cheaper to walk.
func (w *walker) following(i, row int32, round int) int32 {
	const mostSearches = 16
	x := w.walked
	if x.ranges != nil && round < mostSearches {
		return x.ranges.firstAfter(w.key[i], row, w.ruler.spans[i])
	}
	row = x.next[row]
	for x.ranges != nil && row != none && !x.spans[row].holds(w.ruler.spans[i]) {
		row = x.next[row]
	}
	return row
}

// sized returns n elements that hold anything, in the memory of s if they fit.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
