package sorting

import (
	"bytes"
	"sort"
)

// cutter cuts runs into pieces by key range. A stable sort of each piece in turn gives all the
// rows in order, and equal ones in the order of their runs.
type cutter struct {
	*store
	runs []*run
}

// cut copies the next piece over the last, so that blocks can be used again at once. At the end it is empty.
func (c *cutter) cut(piece []byte) ([]byte, error) {
	for piece = piece[:0]; len(piece) < c.pieceBytes/2; {
		if err := c.advance(); err != nil || len(c.runs) == 0 {
			return piece, err
		}
		bound, owner := c.bound()
		for i, r := range c.runs {
			// Rows that equal the bound wait for the rest of its run's. With distinct that has no more.
			limit := 0
			if i <= owner || c.distinct {
				limit = 1
			}
			past := func(k int) bool { return bytes.Compare(r.current.key(r.next+k), bound) >= limit }
			if past(0) {
				continue
			}
			end := r.next + sort.Search(c.window(r), past)
			part := r.current[r.current.offset(r.next):r.current.offset(end)]
			piece, r.next = append(piece, part...), end
		}
	}
	return piece, nil
}

func (c *cutter) advance() error {
	left := c.runs[:0]
	for _, r := range c.runs {
		more, err := r.advance(c.store)
		if err != nil {
			return err
		}
		if more {
			left = append(left, r)
		}
	}
	c.runs = left
	return nil
}

// window returns how many rows a run may give at a time.
func (c *cutter) window(r *run) int {
	n := r.current.count()
	return min(n-r.next, 1+c.pieceBytes/len(c.runs)*n/len(r.current))
}

// bound returns the least key that ends a window, and the first run whose window it ends.
// No row that must come before that one lies outside the windows.
func (c *cutter) bound() (least []byte, owner int) {
	for i, r := range c.runs {
		if key := r.current.key(r.next + c.window(r) - 1); i == 0 || bytes.Compare(key, least) < 0 {
			least, owner = key, i
		}
	}
	return least, owner
}
