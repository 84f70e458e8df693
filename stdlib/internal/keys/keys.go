// Package keys numbers the distinct values of key columns, for every transform that
// matches or groups rows.
package keys

import (
	"math"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Absent is the number of a key that a Table does not have.
const Absent = -1

// Table gives each distinct key a number, from 0 in order of first appearance. Null equals
// null. The vectors of one column must all have one kind and, for decimals, one scale.
// Find is safe for concurrent use while nothing calls Add.
type Table struct {
	// Keys holds the keys, by their numbers.
	Keys []*vec.Vector
	// A slot has the upper half of a hash, then the key's number plus one; 0 is empty.
	slots []uint64
	shift uint
	count int
	// direct takes the place of the slots, if Reserve has filled it.
	direct direct
}

// NewTable returns an empty table.
func NewTable(columns []types.Type) *Table {
	const firstBits = 6
	t := &Table{slots: make([]uint64, 1<<firstBits), shift: 64 - firstBits}
	for _, column := range columns {
		t.Keys = append(t.Keys, vec.New(column))
	}
	return t
}

// Len returns the number of distinct keys.
func (t *Table) Len() int { return t.count }

// Probe is one worker's scratch space.
type Probe struct {
	// Numbers holds the result for each of the rows, in their order.
	Numbers []int32
	hashes  []uint64
	doubted []int32
	added   []int32 // the rows whose keys an Add has numbered, and not yet copied
}

func (p *Probe) numbersFor(rows []int32) []int32 {
	p.Numbers = slices.Grow(p.Numbers[:0], len(rows))[:len(rows)]
	return p.Numbers
}

const tagMask = ^uint64(math.MaxUint32)

// Find sets p.Numbers to the numbers of the rows' keys.
func (t *Table) Find(p *Probe, columns []*vec.Vector, rows []int32) {
	if t.direct.numbers != nil {
		t.direct.find(p.numbersFor(rows), columns[0], rows)
		return
	}
	p.hash(columns, rows)
	// Short loops whose reads do not depend on each other let the cache misses overlap.
	slots, mask, numbers := t.slots, uint64(len(t.slots)-1), p.numbersFor(rows)
	for k, h := range p.hashes {
		at := h >> (t.shift & 63)
		slot := slots[at]
		for slot != 0 && (slot^h)&tagMask != 0 {
			at = (at + 1) & mask
			slot = slots[at]
		}
		numbers[k] = int32(uint32(slot)) - 1
	}
	p.doubted = p.doubted[:0]
	for c, column := range columns {
		p.doubted = appendUnequal(p.doubted, column, rows, t.Keys[c], numbers)
	}
	for _, k := range p.doubted {
		numbers[k], _ = t.search(p.hashes[k], columns, rows[k], nil)
	}
}

// Add is Find that adds the keys which are absent.
func (t *Table) Add(p *Probe, columns []*vec.Vector, rows []int32) {
	if p.added = p.added[:0]; t.direct.numbers != nil {
		t.addDirectly(p, columns[0], rows)
	} else {
		t.addHashed(p, columns, rows)
	}
	for c := 0; len(p.added) > 0 && c < len(columns); c++ {
		t.Keys[c].Append(columns[c], p.added)
	}
}

func (t *Table) addHashed(p *Probe, columns []*vec.Vector, rows []int32) {
	t.Find(p, columns, rows)
	for k, number := range p.Numbers {
		if number != Absent {
			continue
		}
		number, free := t.search(p.hashes[k], columns, rows[k], p.added)
		if number == Absent {
			number = int32(t.count)
			t.count++
			t.slots[free] = p.hashes[k]&tagMask | uint64(t.count)
			p.added = append(p.added, rows[k])
			if 2*t.count > len(t.slots) {
				t.grow()
			}
		}
		p.Numbers[k] = number
	}
}

func (t *Table) search(h uint64, columns []*vec.Vector, row int32, added []int32) (number int32, free uint64) {
	for at := h >> t.shift; ; at = (at + 1) & uint64(len(t.slots)-1) {
		slot := t.slots[at]
		number := int32(uint32(slot)) - 1
		if slot == 0 || (slot^h)&tagMask == 0 && t.holds(number, columns, row, added) {
			return number, at
		}
	}
}

func (t *Table) holds(number int32, columns []*vec.Vector, row int32, added []int32) bool {
	keys := t.Keys
	if copied := int32(t.count - len(added)); number >= copied {
		keys, number = columns, added[number-copied]
	}
	for c, column := range columns {
		if !Equal(column, row, keys[c], number) {
			return false
		}
	}
	return true
}

// A slot's place comes from the upper bits of its hash, which the slot keeps.
func (t *Table) grow() {
	old := t.slots
	t.slots, t.shift = make([]uint64, 2*len(old)), t.shift-1
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> t.shift
		for t.slots[at] != 0 {
			at = (at + 1) & uint64(len(t.slots)-1)
		}
		t.slots[at] = slot
	}
}

// Equal reports whether two cells are the same key. Lists and records are not keys.
func Equal(a *vec.Vector, i int32, b *vec.Vector, j int32) bool {
	if a.IsNull(i) || b.IsNull(j) {
		return a.IsNull(i) && b.IsNull(j)
	}
	switch vec.StorageOf(a.Type.Kind) {
	case vec.InStrs:
		return a.Strs[i] == b.Strs[j]
	case vec.InFloats:
		return a.Floats[i] == b.Floats[j]
	default:
		aHigh, aLow := a.Words(i)
		bHigh, bLow := b.Words(j)
		return aLow == bLow && (aHigh == bHigh || a.Type.Kind == types.DateTimeOffset)
	}
}

func appendUnequal(doubted []int32, column *vec.Vector, rows []int32, keys *vec.Vector, numbers []int32) []int32 {
	storage := vec.StorageOf(column.Type.Kind)
	plain := !column.HasNulls && !keys.HasNulls && !column.Wide && !keys.Wide
	switch {
	case plain && storage == vec.InInts:
		return appendDifferent(doubted, column.Ints, rows, keys.Ints, numbers)
	case plain && storage == vec.InStrs:
		return appendDifferent(doubted, column.Strs, rows, keys.Strs, numbers)
	}
	for k, number := range numbers {
		if number != Absent && !Equal(column, rows[k], keys, number) {
			doubted = append(doubted, int32(k))
		}
	}
	return doubted
}

func appendDifferent[T comparable](doubted []int32, cells []T, rows []int32, keys []T, numbers []int32) []int32 {
	for k, number := range numbers {
		if number != Absent && cells[rows[k]] != keys[number] {
			doubted = append(doubted, int32(k))
		}
	}
	return doubted
}
