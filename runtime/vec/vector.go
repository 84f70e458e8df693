// Package vec holds rows as typed columns.
//
// A batch and its strings belong to whoever emitted it, and are overwritten by the next
// one: a reader never changes them, and copies what it keeps with Append or Value.
package vec

import (
	"slices"
	"strings"
	"unsafe"

	"pkgflow/compiler/types"
)

// Value is one cell, or one value of the control flow.
type Value = types.Value

// Vector is one column of a batch. The kind decides which slices are in use, as it does
// for the fields of a Value. Cells that are null or not selected hold anything.
type Vector struct {
	Type   types.Type
	Ints   []int64
	High   []int64 // in use only when Wide
	Floats []float64
	Strs   []string
	Items  [][]Value

	// Wide is always set for uuid and datetimeoffset. For decimals it is set only once a
	// value has needed more than 64 bits; until then Ints alone holds the numbers.
	Wide bool
	// HasNulls is false when no cell is null, so that a loop can skip the test.
	HasNulls bool
	// Text backs computed strings: append to it, then call SetTail.
	Text []byte

	nulls []uint64
	size  int
}

// Storage names the slice that holds a kind.
type Storage uint8

// The storage classes.
const (
	InInts Storage = iota
	InFloats
	InStrs
	InItems
)

// StorageOf tells which slice holds a kind.
func StorageOf(k types.Kind) Storage {
	switch k {
	case types.Float:
		return InFloats
	case types.String, types.Bytes, types.Path:
		return InStrs
	case types.List, types.Record:
		return InItems
	default:
		return InInts
	}
}

// New returns an empty vector.
func New(t types.Type) *Vector {
	v := &Vector{Type: t}
	v.Reset(0)
	return v
}

// Len returns the number of cells, selected or not.
func (v *Vector) Len() int { return v.size }

// Reset readies n cells for writing, none of them null, and reuses the memory.
func (v *Vector) Reset(n int) {
	if v.HasNulls {
		clear(v.nulls)
		v.HasNulls = false
	}
	v.Wide = v.Type.Kind == types.UUID || v.Type.Kind == types.DateTimeOffset
	v.Text = v.Text[:0]
	v.Resize(n)
}

// Resize changes the number of cells and keeps those that stay. New ones are not null.
func (v *Vector) Resize(n int) {
	for i := n; v.HasNulls && i < v.size; i++ {
		v.ClearNull(int32(i))
	}
	v.size = n
	words := len(v.nulls)
	if v.nulls = resized(v.nulls, (n+63)/64); len(v.nulls) > words {
		clear(v.nulls[words:])
	}
	switch StorageOf(v.Type.Kind) {
	case InInts:
		v.Ints = resized(v.Ints, n)
		if v.Wide {
			v.High = resized(v.High, n)
		}
	case InFloats:
		v.Floats = resized(v.Floats, n)
	case InStrs:
		v.Strs = resized(v.Strs, n)
	case InItems:
		v.Items = resized(v.Items, n)
	}
}

func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, n-len(s))
	}
	return s[:n]
}

// IsNull reports whether a cell is null.
func (v *Vector) IsNull(i int32) bool { return v.HasNulls && v.nulls[i>>6]>>(uint(i)&63)&1 != 0 }

// SetNull makes a cell null.
func (v *Vector) SetNull(i int32) {
	v.nulls[i>>6] |= 1 << (uint(i) & 63)
	v.HasNulls = true
}

// ClearNull takes back SetNull.
func (v *Vector) ClearNull(i int32) { v.nulls[i>>6] &^= 1 << (uint(i) & 63) }

// NullWords exposes the null bitmap: bit i%64 of word i/64 is cell i. Whoever sets a bit
// sets HasNulls too, and no bit past Len.
func (v *Vector) NullWords() []uint64 { return v.nulls }

// Widen makes room for decimals of 128 bits.
func (v *Vector) Widen() {
	if v.Wide {
		return
	}
	v.Wide = true
	v.High = resized(v.High, v.size)
	for i, low := range v.Ints {
		v.High[i] = low >> 63
	}
}

// Words returns both halves of a cell that is stored in Ints.
func (v *Vector) Words(i int32) (high, low int64) {
	if v.Wide {
		return v.High[i], v.Ints[i]
	}
	return v.Ints[i] >> 63, v.Ints[i]
}

// SetWords stores a decimal, a uuid or a datetimeoffset, and widens if it has to.
func (v *Vector) SetWords(i int32, high, low int64) {
	if !v.Wide && high != low>>63 {
		v.Widen()
	}
	v.Ints[i] = low
	if v.Wide {
		v.High[i] = high
	}
}

// SetTail makes cell i the bytes that Text has gained since its length was start.
func (v *Vector) SetTail(i int32, start int) { v.Strs[i] = View(v.Text[start:]) }

// SetCopy makes cell i a copy of s that the vector owns.
func (v *Vector) SetCopy(i int32, s string) {
	const firstBlock, largestBlock = 256, 1 << 20
	if len(s) > cap(v.Text)-len(v.Text) {
		// Earlier cells keep the full block alive, so there is nothing to move.
		v.Text = make([]byte, 0, max(len(s), min(2*cap(v.Text), largestBlock), firstBlock))
	}
	start := len(v.Text)
	v.Text = append(v.Text, s...)
	v.SetTail(i, start)
}

// View returns b as a string without copying. The string changes when b does.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns s as bytes without copying. They must not be written to.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Value returns a copy of a cell that outlives the batch. Lists and records are shared,
// for their items are never changed and own their strings.
func (v *Vector) Value(i int32) Value {
	if v.IsNull(i) {
		return Value{Null: true}
	}
	switch StorageOf(v.Type.Kind) {
	case InFloats:
		return Value{Float: v.Floats[i]}
	case InStrs:
		return Value{Str: strings.Clone(v.Strs[i])}
	case InItems:
		return Value{Items: v.Items[i]}
	}
	if v.Wide || v.Type.Kind == types.Decimal {
		high, low := v.Words(i)
		return Value{High: high, Int: low}
	}
	return Value{Int: v.Ints[i]}
}

// Set stores a value in a cell.
func (v *Vector) Set(i int32, x Value) {
	if x.Null {
		v.SetNull(i)
		return
	}
	v.ClearNull(i)
	switch StorageOf(v.Type.Kind) {
	case InFloats:
		v.Floats[i] = x.Float
	case InStrs:
		v.Strs[i] = x.Str
	case InItems:
		v.Items[i] = x.Items
	case InInts:
		if v.Wide || v.Type.Kind == types.Decimal {
			v.SetWords(i, x.High, x.Int)
		} else {
			v.Ints[i] = x.Int
		}
	}
}

// Fill resets the vector to n cells of one value.
func (v *Vector) Fill(n int, x Value) {
	v.Reset(n)
	for i := range int32(n) {
		v.Set(i, x)
	}
}
