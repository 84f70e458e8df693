package rowkinds

import (
	"cmp"
	"math"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

type operation uint8

const (
	counting operation = iota
	summing
	averaging
	least
	greatest
	previous
	latest
)

var operations = map[string]operation{
	"count": counting, "sum": summing, "avg": averaging, "min": least, "max": greatest, "previous": previous, "latest": latest,
}

// total is the part of a cell that is a number. Its value is null while count is 0.
type total struct {
	count int64
	words decimal.Int128
	float float64
}

// cell is what one running function remembers of one group.
type cell struct {
	total
	text []byte
}

// tally computes one running function.
type tally struct {
	operation        operation
	column           string
	argument, result *vec.Vector
	next             total // what prepare has found
}

// prepare works out a sum or an average with one more row, and reports whether it fits.
func (t *tally) prepare(c *cell, row int32) (fits bool) {
	if t.operation != summing && t.operation != averaging {
		return true
	}
	t.next, fits = c.total, true
	isFloat := t.argument.Type.Kind == types.Float
	if !t.argument.IsNull(row) {
		if t.next.count++; isFloat {
			t.next.float += t.argument.Floats[row]
			fits = !math.IsInf(t.next.float, 0)
		} else {
			t.next.words, fits = t.next.words.Add(wordsOf(t.argument, row))
		}
	}
	shown := cell{total: t.next}
	switch {
	case !fits || shown.count == 0:
	case t.operation == averaging && isFloat:
		shown.float /= float64(shown.count)
	case t.operation == averaging:
		var err error
		shown.words, err = decimal.Div(shown.words, t.argument.Type.Scale, decimal.FromInt64(shown.count), 0, t.result.Type.Scale)
		fits = err == nil
	case t.result.Type.Kind == types.Int:
		_, fits = shown.words.Int64()
	}
	if fits {
		shown.show(t.result, row)
	}
	return fits
}

// commit adds a row, for which every tally is prepared, and leaves its result.
func (t *tally) commit(c *cell, row int32) {
	present := !t.argument.IsNull(row)
	switch t.operation {
	case summing, averaging:
		c.total = t.next
	case counting:
		if present {
			c.count++
		}
		t.result.Ints[row] = c.count
	case previous:
		c.show(t.result, row)
		if c.count = 0; present {
			c.keep(t.argument, row)
		}
	default:
		if present && (c.count == 0 || t.replaces(c, row)) {
			c.keep(t.argument, row)
		}
		c.show(t.result, row)
	}
}

func (t *tally) replaces(c *cell, row int32) bool {
	switch t.operation {
	case least:
		return c.compare(t.argument, row) > 0
	case greatest:
		return c.compare(t.argument, row) < 0
	default:
		return true
	}
}

func wordsOf(v *vec.Vector, row int32) decimal.Int128 {
	high, low := v.Words(row)
	return decimal.Int128{Hi: high, Lo: uint64(low)}
}

func (c *cell) keep(v *vec.Vector, row int32) {
	c.count = 1
	switch vec.StorageOf(v.Type.Kind) {
	case vec.InStrs:
		c.text = append(c.text[:0], v.Strs[row]...)
	case vec.InFloats:
		c.float = v.Floats[row]
	default:
		c.words = wordsOf(v, row)
	}
}

func (c *cell) show(v *vec.Vector, row int32) {
	switch storage := vec.StorageOf(v.Type.Kind); {
	case c.count == 0:
		v.SetNull(row)
	case storage == vec.InStrs:
		v.SetCopy(row, vec.View(c.text))
	case storage == vec.InFloats:
		v.Floats[row] = c.float
	default:
		v.SetWords(row, c.words.Hi, int64(c.words.Lo))
	}
}

func (c *cell) compare(v *vec.Vector, row int32) int {
	switch kind := v.Type.Kind; {
	case vec.StorageOf(kind) == vec.InStrs:
		return cmp.Compare(vec.View(c.text), v.Strs[row])
	case kind == types.Float:
		return cmp.Compare(c.float, v.Floats[row])
	case kind == types.DateTimeOffset:
		return cmp.Compare(int64(c.words.Lo), v.Ints[row])
	case kind == types.UUID:
		other := wordsOf(v, row)
		return cmp.Or(cmp.Compare(uint64(c.words.Hi), uint64(other.Hi)), cmp.Compare(c.words.Lo, other.Lo))
	default:
		return c.words.Cmp(wordsOf(v, row))
	}
}
