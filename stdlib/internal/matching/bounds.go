package matching

import (
	"encoding/binary"
	"math"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// The ends of a range that the second input gives, as in `day >= rates.from and day < rates.to`.
const (
	lowEnd = iota
	highEnd
)

// bound is a comparison with one end of a range: its side for each of the two inputs.
type bound [2]*ir.Expr

// noteBound records e if it compares the first input with an end of the second's range.
// Bounds only pass over rows that cannot match; the whole condition still judges the others.
func (c *condition) noteBound(e *ir.Expr) {
	var mayBeOpen *ir.Expr
	if e.Op == ir.Or { // `rates.to == null or day < rates.to`
		test, comparison := e.Args[0], e.Args[1]
		if test.Op != ir.IsNull {
			test, comparison = comparison, test
		}
		if test.Op != ir.IsNull {
			return
		}
		mayBeOpen, e = test.Args[0], comparison
	}
	end := lowEnd
	switch e.Op {
	case ir.Greater, ir.GreaterEqual:
	case ir.Less, ir.LessEqual:
		end = highEnd
	default:
		return
	}
	if inputsRead(e.Args[0]) == secondInput {
		end = highEnd - end
	}
	sides, ok := sidesOf(e)
	if ok && c.bounds[end] == nil && (mayBeOpen == nil || sameColumn(mayBeOpen, sides[1])) {
		c.bounds[end] = (*bound)(&sides)
	}
}

func sameColumn(a, b *ir.Expr) bool {
	for b.Op == ir.Convert {
		b = b.Args[0]
	}
	return a.Op == ir.Column && b.Op == ir.Column && a.Input == b.Input && a.Name == b.Name
}

func (c *condition) hasRange() bool { return c.bounds[lowEnd] != nil || c.bounds[highEnd] != nil }

// span is a row's two ends, as ranks. A row of the first input may match one of the second
// only if its span lies within that one's.
type span struct{ low, high int64 }

var (
	widest    = span{math.MinInt64, math.MaxInt64}
	narrowest = span{math.MaxInt64, math.MinInt64}
)

func (s span) holds(inner span) bool { return s.low <= inner.low && inner.high <= s.high }

// ruler computes the spans of one input's rows, for one worker.
type ruler struct {
	ends [2]plugin.Expression
	// unknown rules nothing out, so that the condition itself meets a value that fails.
	unknown span
	spans   []span // by cell
	view    vec.Batch
	faults  vec.Faults
}

func newRuler(flow plugin.Flow, c *condition, input int, columns []types.Column) (r *ruler, err error) {
	r = &ruler{unknown: [2]span{narrowest, widest}[input]}
	for end, b := range c.bounds {
		if b != nil && err == nil {
			r.ends[end], err = flow.Compile(b[input], func(_ int, name string) int { return types.Index(columns, name) })
		}
	}
	return r, err
}

// measure fills r.spans at rows. A null counts as an open end, which only an open end holds.
func (r *ruler) measure(b *vec.Batch, rows []int32) {
	r.spans = sized(r.spans, b.Len)
	for _, i := range rows {
		r.spans[i] = r.unknown
	}
	r.view, r.faults = *b, r.faults[:0]
	r.view.Rows = rows
	for end, e := range r.ends {
		if e == nil {
			continue
		}
		values, good := e.Eval(&r.view, &r.faults)
		for _, i := range good {
			if end == lowEnd {
				r.spans[i].low = rank(values, i, widest.low)
			} else {
				r.spans[i].high = rank(values, i, widest.high)
			}
		}
	}
}

// rank maps values to numbers so that a smaller one never gets a larger number.
func rank(v *vec.Vector, i int32, ofNull int64) int64 {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return ofNull
	case kind == types.Float:
		size := int64(math.Float64bits(math.Abs(v.Floats[i])))
		if v.Floats[i] < 0 {
			return -size
		}
		return size
	case vec.StorageOf(kind) == vec.InStrs:
		var start [8]byte
		copy(start[:], v.Strs[i])
		return int64(binary.BigEndian.Uint64(start[:]) >> 1)
	case kind == types.UUID:
		return 0
	}
	switch high, low := v.Words(i); {
	case high == low>>63 || v.Type.Kind == types.DateTimeOffset:
		return low
	case high < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}
