package keys

import (
	"math"
	"math/bits"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Reserve readies an empty table for the keys of some batches, and for no others. It then never
// grows, and needs no hashes if the keys are close together, as surrogate keys and dates are.
func (t *Table) Reserve(batches []*vec.Batch) {
	rows := 0
	for _, b := range batches {
		rows += len(b.Rows)
	}
	for _, column := range t.Keys {
		column.Resize(rows)
		column.Resize(0)
	}
	const mostPlacesARow = 4 // so the array is no larger than the slots would be
	if least, span, ok := spanOf(batches); ok && span < mostPlacesARow*uint64(rows) {
		t.direct = direct{least, make([]int32, span+1)}
	} else if size := uint(bits.Len(uint(2 * rows))); 1<<size > len(t.slots) {
		t.slots, t.shift = make([]uint64, 1<<size), 64-size
	}
}

// spanOf fails unless each key is one whole number.
func spanOf(batches []*vec.Batch) (least int64, span uint64, ok bool) {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, b := range batches {
		v := b.Cols[0]
		if kind := v.Type.Kind; len(b.Cols) > 1 || v.HasNulls || kind != types.Int && kind != types.Date {
			return 0, 0, false
		}
		for _, i := range b.Rows {
			least, most = min(least, v.Ints[i]), max(most, v.Ints[i])
		}
	}
	return least, uint64(most - least), least <= most
}

// direct has each key's number plus one, at the key's distance from the least.
type direct struct {
	least   int64
	numbers []int32
}

func (d direct) find(found []int32, v *vec.Vector, rows []int32) {
	for k, i := range rows {
		found[k] = Absent
		if at := uint64(v.Ints[i] - d.least); at < uint64(len(d.numbers)) && !v.IsNull(i) {
			found[k] = d.numbers[at] - 1
		}
	}
}

func (t *Table) addDirectly(p *Probe, v *vec.Vector, rows []int32) {
	numbers := p.numbersFor(rows)
	for k, i := range rows {
		place := &t.direct.numbers[v.Ints[i]-t.direct.least]
		if *place == 0 {
			t.count++
			*place, p.added = int32(t.count), append(p.added, i)
		}
		numbers[k] = *place - 1
	}
}
