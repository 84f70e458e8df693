package dataflow

import (
	"cmp"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/plugin"
)

// errorLimit is the max_error_rows of a component, or of a use of a subflow, whose components
// share it. It is touched only in a chunk's turn.
type errorLimit struct {
	owner      string
	most, left int64
}

// limitErrors evaluates the limits that a node is under.
func (f *Flow) limitErrors(n *node, c plugin.Context) error {
	for _, written := range append([]ir.SharedLimit{{Use: n.Name, MaxErrorRows: n.MaxErrorRows}}, n.SharedLimits...) {
		if written.MaxErrorRows == nil {
			continue
		}
		if f.limits[written.Use] == nil {
			most, err := c.Eval(written.MaxErrorRows)
			switch {
			case err != nil:
				return fmt.Errorf("max_error_rows: %w", err)
			case most.Null:
				continue
			case most.Int < 0:
				return fmt.Errorf("max_error_rows is %d; give 0 or more", most.Int)
			}
			f.limits[written.Use] = &errorLimit{written.Use, most.Int, most.Int}
		}
		n.limits = append(n.limits, f.limits[written.Use])
	}
	return nil
}

// admitErrors counts as many bad rows as every limit has room for.
func (n *node) admitErrors(rows int) (admitted int, tightest *errorLimit) {
	tightest = slices.MinFunc(n.limits, func(a, b *errorLimit) int { return cmp.Compare(a.left, b.left) })
	room := min(tightest.left, int64(rows))
	for _, limit := range n.limits {
		limit.left -= room
	}
	return int(room), tightest
}

func (l *errorLimit) exceeded(at *node) string {
	if l.owner != at.Name {
		return fmt.Sprintf("more bad rows in %s than its max_error_rows = %d; the next is ", l.owner, l.most)
	}
	return fmt.Sprintf("more bad rows than max_error_rows = %d; the next is ", l.most)
}
