package grouping

import (
	"cmp"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// cells holds one value for each group, which is null until it is set.
type cells struct {
	values *vec.Vector
	// texts backs the strings, so that a group's next one takes the place of its last.
	texts     [][]byte
	textBytes int
}

func (c *cells) grow(n int) {
	before := c.values.Len()
	c.values.Resize(n)
	for g := before; g < n; g++ {
		c.values.SetNull(int32(g))
	}
	if vec.StorageOf(c.values.Type.Kind) == vec.InStrs {
		c.texts = grown(c.texts, n)
	}
}

func (c *cells) bytes() int { return vectorBytes(c.values) + 24*cap(c.texts) + c.textBytes }

// vectorBytes leaves out the text of strings.
func vectorBytes(v *vec.Vector) int {
	return 8*(cap(v.Ints)+cap(v.High)+cap(v.Floats)) + 16*cap(v.Strs)
}

// set takes a cell that is not null.
func (c *cells) set(g int32, v *vec.Vector, i int32) {
	c.values.ClearNull(g)
	switch vec.StorageOf(v.Type.Kind) {
	case vec.InFloats:
		c.values.Floats[g] = v.Floats[i]
	case vec.InStrs:
		c.textBytes -= cap(c.texts[g])
		c.texts[g] = append(c.texts[g][:0], v.Strs[i]...)
		c.textBytes += cap(c.texts[g])
		c.values.Strs[g] = vec.View(c.texts[g])
	default:
		high, low := v.Words(i)
		c.values.SetWords(g, high, low)
	}
}

func (c *cells) write(out []*vec.Vector, numbers []int32) error {
	out[0].Gather(vec.AllRows(len(numbers)), c.values, numbers)
	return nil
}

// extreme is min or max. Of equal values it keeps the first.
type extreme struct {
	cells
	place int
	// better is how a value compares with the one that it replaces.
	better int
}

func newExtreme(m measure) *extreme {
	e := &extreme{cells: cells{values: vec.New(m.argument)}, place: m.place, better: 1}
	if m.function == "min" {
		e.better = -1
	}
	return e
}

func (e *extreme) add(columns []*vec.Vector, rows, numbers []int32) error {
	v, best := columns[e.place], e.values
	if vec.StorageOf(v.Type.Kind) == vec.InInts && !v.Wide && !best.Wide && !v.HasNulls {
		e.addInts(v.Ints, rows, numbers)
		return nil
	}
	for k, g := range numbers {
		if i := rows[k]; !v.IsNull(i) && (best.IsNull(g) || compare(v, i, best, g) == e.better) {
			e.set(g, v, i)
		}
	}
	return nil
}

func (e *extreme) addInts(values []int64, rows, numbers []int32) {
	// Flipping every bit reverses the order, so one loop serves both.
	best, flip := e.values, int64(e.better>>1)
	for k, g := range numbers {
		x := values[rows[k]]
		if best.IsNull(g) {
			best.ClearNull(g)
			best.Ints[g] = x
		}
		best.Ints[g] = max(best.Ints[g]^flip, x^flip) ^ flip
	}
}

func compare(a *vec.Vector, i int32, b *vec.Vector, j int32) int {
	switch vec.StorageOf(a.Type.Kind) {
	case vec.InFloats:
		return cmp.Compare(a.Floats[i], b.Floats[j])
	case vec.InStrs:
		return cmp.Compare(a.Strs[i], b.Strs[j])
	}
	aHigh, aLow := a.Words(i)
	bHigh, bLow := b.Words(j)
	switch {
	case a.Type.Kind == types.DateTimeOffset:
		return cmp.Compare(aLow, bLow)
	case aHigh == bHigh:
		return cmp.Compare(uint64(aLow), uint64(bLow))
	case a.Type.Kind == types.UUID:
		return cmp.Compare(uint64(aHigh), uint64(bHigh))
	}
	return cmp.Compare(aHigh, bHigh)
}
