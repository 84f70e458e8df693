package eval

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func (p *planner) planIn(e *ir.Expr) node {
	needle, needleType := p.plan(e.Args[0]), e.Args[0].Type
	if list := withoutIdleConversions(e.Args[1]); list.Op == ir.Range {
		return p.apply(e, operator{kernel: between}, needle, p.plan(list.Args[0]), p.plan(list.Args[1]))
	}
	list, itemType := p.plan(e.Args[1]), e.Args[1].Type.Elem
	items := known(list)
	if items == nil || items.Null || allConstant(needle) || vec.StorageOf(needleType.Kind) == vec.InItems {
		return p.apply(e, operator{kernel: scan(&needleType, itemType)}, needle, list)
	}
	return p.apply(e, operator{kernel: lookUp(&needleType, items.Items, itemType)}, needle)
}

func between(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	result, x, low, high := out.Ints, args[0].Ints, args[1].Ints, args[2].Ints
	for _, i := range rows {
		result[i] = bit(low[i] <= x[i]) & bit(x[i] <= high[i])
	}
}

// scan searches a list that differs from row to row.
func scan(needleType, itemType *types.Type) plugin.Kernel {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		for _, i := range rows {
			needle, items := borrow(args[0], i), args[1].Items[i]
			found, unknown := false, false
			for k := 0; k < len(items) && !found; k++ {
				unknown = unknown || items[k].Null
				found = order(&needle, needleType, &items[k], itemType) == 0
			}
			if out.Ints[i] = bit(found); unknown && !found {
				out.SetNull(i)
			}
		}
	}
}

// borrow is Vector.Value without the copy of a string.
func borrow(v *vec.Vector, i int32) types.Value {
	if vec.StorageOf(v.Type.Kind) == vec.InStrs {
		return types.Value{Str: v.Strs[i]}
	}
	return v.Value(i)
}

// itemSet holds the items of a constant list, in the map that suits their kind.
type itemSet struct {
	ints    map[int64]bool
	floats  map[float64]bool
	strs    map[string]bool
	wide    map[decimal.Int128]bool // decimals at the needle's scale, or uuids
	hasNull bool
}

func lookUp(needleType *types.Type, items []types.Value, itemType *types.Type) plugin.Kernel {
	s := &itemSet{ints: map[int64]bool{}, floats: map[float64]bool{}, strs: map[string]bool{}, wide: map[decimal.Int128]bool{}}
	for _, item := range items {
		switch kind := needleType.Kind; {
		case item.Null:
			s.hasNull = true
		case kind == types.Decimal:
			// An item that the needle's scale cannot hold matches nothing.
			if aligned, err := decimalOf(&item).Rescale(itemType.Scale, needleType.Scale); err == nil {
				s.wide[aligned] = true
			}
		case kind == types.UUID:
			s.wide[decimalOf(&item)] = true
		case kind == types.Float:
			s.floats[item.Float] = true
		case vec.StorageOf(kind) == vec.InStrs:
			s.strs[item.Str] = true
		default:
			s.ints[item.Int] = true
		}
	}
	return s.contains
}

func (s *itemSet) contains(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	needles := args[0]
	switch kind := needles.Type.Kind; {
	case kind == types.Decimal || kind == types.UUID:
		for _, i := range rows {
			out.Ints[i] = bit(s.wide[decimalAt(needles, i)])
		}
	case kind == types.Float:
		probe(out.Ints, s.floats, needles.Floats, rows)
	case vec.StorageOf(kind) == vec.InStrs:
		probe(out.Ints, s.strs, needles.Strs, rows)
	default:
		probe(out.Ints, s.ints, needles.Ints, rows)
	}
	for k := 0; s.hasNull && k < len(rows); k++ {
		if out.Ints[rows[k]] == 0 {
			out.SetNull(rows[k])
		}
	}
}

func probe[T comparable](result []int64, set map[T]bool, needles []T, rows []int32) {
	for _, i := range rows {
		result[i] = bit(set[needles[i]])
	}
}
