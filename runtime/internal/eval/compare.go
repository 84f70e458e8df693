package eval

import (
	"cmp"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// comparison is "equal" or "less", with the operands swapped or the result flipped for the rest.
type comparison struct {
	a, b       types.Type // after the swap
	less, swap bool
	flip       int64
	present    []int32
}

func (p *planner) planComparison(e *ir.Expr) node {
	left, right := p.plan(e.Args[0]), p.plan(e.Args[1])
	c := &comparison{a: e.Args[0].Type, b: e.Args[1].Type}
	left, c.a = alignConstant(left, c.a, c.b.Scale)
	right, c.b = alignConstant(right, c.b, c.a.Scale)
	c.less = e.Op != ir.Equal && e.Op != ir.NotEqual && e.Op != ir.Same
	c.flip = bit(e.Op == ir.NotEqual || e.Op == ir.LessEqual || e.Op == ir.GreaterEqual)
	if c.swap = e.Op == ir.Greater || e.Op == ir.LessEqual; c.swap {
		c.a, c.b = c.b, c.a
	}
	if e.Op == ir.Same {
		return p.apply(e, operator{kernel: c.same, seesNulls: true}, left, right)
	}
	return p.apply(e, operator{kernel: c.compute, dense: c.dense}, left, right)
}

// alignConstant gives a constant decimal the other operand's scale if that keeps its value.
func alignConstant(n node, t types.Type, scale int) (node, types.Type) {
	value := known(n)
	if value == nil || value.Null || t.Kind != types.Decimal || t.Scale == scale {
		return n, t
	}
	aligned, err := decimalOf(value).Rescale(t.Scale, scale)
	if err != nil {
		return n, t
	}
	t = types.DecimalOf(types.MaxDigits, scale)
	return newConstant(t, types.Value{High: aligned.Hi, Int: int64(aligned.Lo)}), t
}

// byInts reports whether Ints alone orders the cells, as it does instants.
func (c *comparison) byInts(a, b *vec.Vector) bool {
	if c.a.Kind == types.Decimal {
		return !a.Wide && !b.Wide && c.a.Scale == c.b.Scale
	}
	return c.a.Kind != types.UUID && vec.StorageOf(c.a.Kind) == vec.InInts
}

func (c *comparison) dense(out, a, b *vec.Vector) bool {
	if c.swap {
		a, b = b, a
	}
	switch {
	case c.byInts(a, b):
		compareAll(out.Ints, a.Ints, b.Ints, c.less, c.flip)
	case c.a.Kind == types.Float:
		compareAll(out.Ints, a.Floats, b.Floats, c.less, c.flip)
	default:
		return false
	}
	return true
}

func (c *comparison) compute(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	a, b := args[0], args[1]
	if c.swap {
		a, b = b, a
	}
	switch kind := c.a.Kind; {
	case c.byInts(a, b):
		compareRows(out.Ints, a.Ints, b.Ints, rows, c.less, c.flip)
	case kind == types.Float:
		compareRows(out.Ints, a.Floats, b.Floats, rows, c.less, c.flip)
	case vec.StorageOf(kind) == vec.InStrs: // the order of UTF-8 bytes is that of code points
		compareRows(out.Ints, a.Strs, b.Strs, rows, c.less, c.flip)
	case kind == types.Decimal:
		for _, i := range rows {
			out.Ints[i] = c.verdict(decimal.CmpScaled(decimalAt(a, i), c.a.Scale, decimalAt(b, i), c.b.Scale))
		}
	case kind == types.UUID:
		for _, i := range rows {
			out.Ints[i] = c.verdict(orderUUIDs(a.High[i], a.Ints[i], b.High[i], b.Ints[i]))
		}
	default:
		for _, i := range rows {
			out.Ints[i] = c.verdict(orderItems(a.Items[i], &c.a, b.Items[i], &c.b))
		}
	}
}

func (c *comparison) verdict(order int) int64 {
	if c.less {
		return bit(order < 0) ^ c.flip
	}
	return bit(order == 0) ^ c.flip
}

func (c *comparison) same(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	if a, b := args[0], args[1]; a.HasNulls || b.HasNulls {
		c.present = c.present[:0]
		for _, i := range rows {
			if aNull, bNull := a.IsNull(i), b.IsNull(i); aNull || bNull {
				out.Ints[i] = bit(aNull == bNull)
			} else {
				c.present = append(c.present, i)
			}
		}
		rows = c.present
	}
	c.compute(out, args, rows, faults)
}

func compareAll[T int64 | float64](result []int64, a, b []T, less bool, flip int64) {
	a, b = a[:len(result)], b[:len(result)]
	if less {
		for i := range result {
			result[i] = bit(a[i] < b[i]) ^ flip
		}
		return
	}
	for i := range result {
		result[i] = bit(a[i] == b[i]) ^ flip
	}
}

func compareRows[T int64 | float64 | string](result []int64, a, b []T, rows []int32, less bool, flip int64) {
	if less {
		for _, i := range rows {
			result[i] = bit(a[i] < b[i]) ^ flip
		}
		return
	}
	for _, i := range rows {
		result[i] = bit(a[i] == b[i]) ^ flip
	}
}

func orderUUIDs(aHigh, aLow, bHigh, bLow int64) int {
	if aHigh != bHigh {
		return cmp.Compare(uint64(aHigh), uint64(bHigh))
	}
	return cmp.Compare(uint64(aLow), uint64(bLow))
}

// order compares two values of one kind. Inside a list or a record, as in a sort, null is
// equal to null and smaller than any value.
func order(a *types.Value, aType *types.Type, b *types.Value, bType *types.Type) int {
	if a.Null || b.Null {
		return int(bit(b.Null) - bit(a.Null))
	}
	switch aType.Kind {
	case types.Float:
		return cmp.Compare(a.Float, b.Float)
	case types.String, types.Path, types.Bytes:
		return cmp.Compare(a.Str, b.Str)
	case types.Decimal:
		return decimal.CmpScaled(decimalOf(a), aType.Scale, decimalOf(b), bType.Scale)
	case types.UUID:
		return orderUUIDs(a.High, a.Int, b.High, b.Int)
	case types.List, types.Record:
		return orderItems(a.Items, aType, b.Items, bType)
	}
	return cmp.Compare(a.Int, b.Int)
}

func orderItems(a []types.Value, aType *types.Type, b []types.Value, bType *types.Type) int {
	for i := range min(len(a), len(b)) {
		j, aItem, bItem := i, aType.Elem, bType.Elem
		if aType.Kind == types.Record {
			j = types.Index(bType.Fields, aType.Fields[i].Name)
			aItem, bItem = &aType.Fields[i].Type, &bType.Fields[j].Type
		}
		if o := order(&a[i], aItem, &b[j], bItem); o != 0 {
			return o
		}
	}
	return cmp.Compare(len(a), len(b))
}
