package matching

import (
	"cmp"
	"math"
	"slices"
)

// ranges finds, among the rows of one key, those whose span holds another. Each key's rows are
// sorted by their low ends and read as a binary tree, whose root is the one in the middle.
type ranges struct {
	entries []rangeEntry
	starts  []int32 // by key, and one past the last
}

type rangeEntry struct {
	span
	row int32
	// earliest and highest are the least row and the greatest high end from here down.
	earliest int32
	highest  int64
}

const noRow = math.MaxInt32

func newRanges(x *index) *ranges {
	r := &ranges{entries: make([]rangeEntry, 0, len(x.next)), starts: []int32{0}}
	for key, row := range x.first {
		for ; row != none; row = x.next[row] {
			r.entries = append(r.entries, rangeEntry{span: x.spans[row], row: row})
		}
		tree := r.entries[r.starts[key]:]
		slices.SortFunc(tree, func(a, b rangeEntry) int { return cmp.Compare(a.low, b.low) })
		summarize(tree)
		r.starts = append(r.starts, int32(len(r.entries)))
	}
	return r
}

func summarize(tree []rangeEntry) (earliest int32, highest int64) {
	if len(tree) == 0 {
		return noRow, math.MinInt64
	}
	middle := len(tree) / 2
	leftEarliest, leftHighest := summarize(tree[:middle])
	rightEarliest, rightHighest := summarize(tree[middle+1:])
	root := &tree[middle]
	root.earliest, root.highest = min(root.row, leftEarliest, rightEarliest), max(root.high, leftHighest, rightHighest)
	return root.earliest, root.highest
}

// firstAfter returns the first row of a key that comes after another and holds a span, or none.
func (r *ranges) firstAfter(key, after int32, inner span) int32 {
	if row := search(r.entries[r.starts[key]:r.starts[key+1]], after, inner, noRow); row != noRow {
		return row
	}
	return none
}

func search(tree []rangeEntry, after int32, inner span, best int32) int32 {
	middle := len(tree) / 2
	if len(tree) == 0 || tree[0].low > inner.low || tree[middle].highest < inner.high || tree[middle].earliest >= best {
		return best
	}
	if root := tree[middle]; root.row > after && root.holds(inner) {
		best = min(best, root.row)
	}
	sooner, later := tree[:middle], tree[middle+1:]
	if len(later) > 0 && later[len(later)/2].earliest < sooner[len(sooner)/2].earliest {
		sooner, later = later, sooner
	}
	return search(later, after, inner, search(sooner, after, inner, best))
}
