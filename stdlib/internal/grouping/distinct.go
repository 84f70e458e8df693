package grouping

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// distinctCounter groups the pairs of a group's number and a value, so it spills as groups do.
type distinctCounter struct {
	counter
	pairs  *groups
	owners *vec.Vector
	rows   []int32
}

func newDistinctCounter(m measure, g *groups) *distinctCounter {
	pair := []types.Column{{Type: intType}, {Type: m.argument}}
	pairs := newGroups(&plan{flow: g.flow, folded: pair, keys: len(pair)}, 0)
	return &distinctCounter{counter: counter{place: m.place}, pairs: pairs, owners: vec.New(intType)}
}

func (d *distinctCounter) add(columns []*vec.Vector, rows, numbers []int32) error {
	v := columns[d.place]
	d.owners.Reset(v.Len())
	d.rows = d.rows[:0]
	for k, i := range rows {
		if !v.IsNull(i) {
			d.owners.Ints[i], d.rows = int64(numbers[k]), append(d.rows, i)
		}
	}
	return d.pairs.add([]*vec.Vector{d.owners, v}, d.rows)
}

func (d *distinctCounter) write(out []*vec.Vector, numbers []int32) error {
	if pairs := d.pairs; pairs != nil {
		d.pairs = nil
		err := pairs.drain(func(b *vec.Batch) error {
			for _, g := range b.Cols[0].Ints {
				d.counts[g]++
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return d.counter.write(out, numbers)
}
