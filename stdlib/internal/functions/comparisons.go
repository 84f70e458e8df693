package functions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

func comparisons() []function {
	values := params(param("x"), optional(variadic(param("more"))))
	return []function{
		{spec.Function{
			Name: "min", Params: values, Infer: inferExtreme,
			Doc:     "Gives the smallest argument. Of one list, it gives the smallest item that is not null, or null.",
			Example: `min(3, 1.5, 2) == 1.5 and min(["b", "a"]) == "a"`,
		}, extreme(-1)},
		{spec.Function{
			Name: "max", Params: values, Infer: inferExtreme,
			Doc: "Like `min`, but the largest.", Example: `max(3, 1.5, 2) == 3`,
		}, extreme(1)},
		{spec.Function{
			Name: "nullIf", Params: params(param("x"), param("y")), SeesNulls: true,
			Doc: "Gives null if x equals y, and otherwise x.", Example: `nullIf("n/a", "n/a") == null`,
			Infer: func(args []spec.Arg) (types.Type, error) {
				shared, err := unifyArgs(args)
				return shared.OrNull(), err
			},
		}, func(call plugin.Call) (plugin.Kernel, error) {
			compare := ordering(call.Result)
			return rowKernel(func(r *row) error {
				if compare(r.value(0), r.value(1)) == 0 {
					return r.setNull()
				}
				return r.setValue(r.value(0))
			}), nil
		}},
	}
}

type comparison = func(a, b types.Value) int

// ordering compares values of one type, with null as the smallest.
func ordering(t types.Type) comparison {
	compare := orderingOfPresent(t)
	return func(a, b types.Value) int {
		if a.Null || b.Null {
			return cmp.Compare(types.BoolValue(b.Null).Int, types.BoolValue(a.Null).Int)
		}
		return compare(a, b)
	}
}

func orderingOfPresent(t types.Type) comparison {
	switch t.Kind {
	case types.Float:
		return func(a, b types.Value) int { return cmp.Compare(a.Float, b.Float) }
	case types.String, types.Bytes, types.Path:
		return func(a, b types.Value) int { return strings.Compare(a.Str, b.Str) }
	case types.Decimal:
		return func(a, b types.Value) int { return unscaled(a, t).Cmp(unscaled(b, t)) }
	case types.UUID:
		return func(a, b types.Value) int {
			return cmp.Or(cmp.Compare(uint64(a.High), uint64(b.High)), cmp.Compare(uint64(a.Int), uint64(b.Int)))
		}
	case types.List:
		item := ordering(*t.Elem)
		return func(a, b types.Value) int { return slices.CompareFunc(a.Items, b.Items, item) }
	case types.Record:
		return orderingOfRecords(t.Fields)
	default:
		return func(a, b types.Value) int { return cmp.Compare(a.Int, b.Int) }
	}
}

func orderingOfRecords(columns []types.Column) comparison {
	fields := make([]comparison, len(columns))
	for k, column := range columns {
		fields[k] = ordering(column.Type)
	}
	return func(a, b types.Value) int {
		for k, compare := range fields {
			if order := compare(a.Items[k], b.Items[k]); order != 0 {
				return order
			}
		}
		return 0
	}
}

func checkOrdered(t types.Type) error {
	if t.Kind == types.List || t.Kind == types.Record {
		return fmt.Errorf("values of type %s have no order; pick what to compare with map", t.NotNull())
	}
	return nil
}

func inferExtreme(args []spec.Arg) (types.Type, error) {
	if len(args) == 1 && args[0].Type.Kind == types.List {
		item := itemType(args[0].Type)
		return item.OrNull(), checkOrdered(item)
	}
	if len(args) == 1 {
		return types.Type{}, fmt.Errorf("one %s has nothing to be compared with; give a list or several values, or use an aggregate transform for a whole column", args[0].Type.NotNull())
	}
	shared, err := unifyArgs(args)
	return shared, cmp.Or(err, checkOrdered(shared))
}

// extreme finds the smallest value for the direction -1, and the largest for 1.
func extreme(direction int) plugin.Binder {
	return func(call plugin.Call) (plugin.Kernel, error) {
		compare := orderingOfPresent(call.Result)
		better := func(best, next types.Value) types.Value {
			if !next.Null && (best.Null || compare(next, best)*direction > 0) {
				return next
			}
			return best
		}
		return rowKernel(func(r *row) error {
			best := types.Value{Null: true}
			if r.kind(0) == types.List {
				for _, item := range r.items(0) {
					best = better(best, item)
				}
				return r.setValue(best)
			}
			for k := range r.args {
				best = better(best, r.value(k))
			}
			return r.setValue(best)
		}), nil
	}
}
