package grouping

import "pkgflow/runtime/vec"

// accumulator holds something for each group.
type accumulator interface {
	// grow makes room for n groups.
	grow(n int)
	// add folds row rows[k] into group numbers[k].
	add(columns []*vec.Vector, rows, numbers []int32) error
	// write sets cell k of its results, which out starts with, from group numbers[k].
	write(out []*vec.Vector, numbers []int32) error
	bytes() int
}

// groupError is a failure that the caller completes with the group's key.
type groupError struct {
	group                 int32
	column, code, message string
}

func (e *groupError) Error() string { return e.message }

func grown[T any](s []T, n int) []T { return append(s, make([]T, n-len(s))...) }

// counter is count.
type counter struct {
	place  int
	counts []int64
}

func (c *counter) grow(n int) { c.counts = grown(c.counts, n) }
func (c *counter) bytes() int { return 8 * cap(c.counts) }

func (c *counter) add(columns []*vec.Vector, rows, numbers []int32) error {
	counts := c.counts
	if c.place == noArgument || !columns[c.place].HasNulls {
		for _, g := range numbers {
			counts[g]++
		}
		return nil
	}
	for k, g := range numbers {
		if !columns[c.place].IsNull(rows[k]) {
			counts[g]++
		}
	}
	return nil
}

func (c *counter) write(out []*vec.Vector, numbers []int32) error {
	for k, g := range numbers {
		out[0].Ints[k] = c.counts[g]
	}
	return nil
}
