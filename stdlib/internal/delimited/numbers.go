package delimited

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// shortNumbers describes the commonest cells of an int or decimal column: up to eight
// characters after any minus, with just the decimals of the scale. They are read straight from
// the chunk, where a whole word can be loaded whatever their length. The parser gets the rest.
type shortNumbers struct {
	// These apply to a word whose last byte is the cell's last. The mask picks the place of
	// the decimal mark, which mark turns to zero; whole picks the digits before it.
	mark, markMask, whole uint64
	largest               int64
}

// newShortNumbers returns nil for a type that has no such cells.
func newShortNumbers(t types.Type, mark byte) *shortNumbers {
	const wordSize = 8
	if t.Kind != types.Int && (t.Kind != types.Decimal || t.Scale >= wordSize) {
		return nil
	}
	s := &shortNumbers{largest: decimal.Pow10[wordSize] - 1}
	if t.Kind == types.Decimal {
		s.largest = decimal.Pow10[min(t.Precision, wordSize)] - 1
	}
	if t.Scale > 0 {
		place := 8 * (wordSize - 1 - t.Scale)
		s.mark, s.markMask, s.whole = uint64(mark^'0')<<place, 0xff<<place, 1<<place-1
	}
	return s
}

// readShortNumbers returns the rows that it leaves.
func (r *reader) readShortNumbers(form *shortNumbers, dst *vec.Vector, field int, rows []int32) []int32 {
	r.otherRows = resized(r.otherRows, len(rows))
	separators, overhang := r.separatorsOf(field)
	return r.otherRows[:parseShortNumbers(form, dst.Ints, r.otherRows, rows, r.firsts, separators, r.chunk.data, overhang)]
}
