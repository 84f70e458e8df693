package grouping

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

const averageScale = 10

var (
	intType   = types.Of(types.Int)
	anyValue  = []spec.Param{{Name: "x"}}
	anyNumber = []spec.Param{{Name: "x", Accepts: []types.Kind{types.Int, types.Decimal, types.Float}}}
)

var functions = []spec.Function{
	{Name: "count", Example: "count(amount)", Doc: "The number of rows in the group, or of those where x is not null.",
		Params: []spec.Param{{Name: "x", Optional: true}}, Result: intType, SeesNulls: true},
	{Name: "countDistinct", Example: "countDistinct(amount)", Doc: "The number of different values in the group, apart from null.",
		Params: anyValue, Infer: inferring(func(types.Type) types.Type { return intType }), SeesNulls: true},
	{Name: "sum", Example: "sum(amount)", Doc: "The total of the group's values, apart from nulls.", Params: anyNumber, Infer: inferring(sumType), NullForNoRows: true},
	{Name: "avg", Example: "avg(amount)", Doc: "The mean of the group's values, apart from nulls.", Params: anyNumber, Infer: inferring(averageType), NullForNoRows: true},
	{Name: "min", Example: "min(amount)", Doc: "The least of the group's values, apart from nulls.", Params: anyValue, Infer: inferring(types.Type.NotNull), NullForNoRows: true},
	{Name: "max", Example: "max(amount)", Doc: "The greatest of the group's values, apart from nulls.", Params: anyValue, Infer: inferring(types.Type.NotNull), NullForNoRows: true},
}

func inferring(result func(types.Type) types.Type) func([]spec.Arg) (types.Type, error) {
	return func(args []spec.Arg) (types.Type, error) {
		t := args[0].Type
		if !isScalar(t) || t.Kind == types.Null {
			return types.Type{}, fmt.Errorf("it takes a single value from each row, and this is %s", t)
		}
		return result(t), nil
	}
}

func isScalar(t types.Type) bool { return t.Kind != types.List && t.Kind != types.Record }

func sumType(t types.Type) types.Type {
	if t.Kind == types.Decimal {
		return types.DecimalOf(types.MaxDigits, t.Scale)
	}
	return t.NotNull()
}

func averageType(t types.Type) types.Type {
	if t.Kind == types.Float {
		return t.NotNull()
	}
	t = types.AsDecimal(t)
	scale := max(t.Scale, averageScale)
	return types.DecimalOf(t.Precision-t.Scale+scale, scale)
}

// isAggregate tells an aggregate from the namesakes that a func may call, which take a list or
// several values.
func isAggregate(e *ir.Expr) bool {
	if e.Op != ir.Call || !slices.ContainsFunc(functions, func(f spec.Function) bool { return f.Name == e.Name }) {
		return false
	}
	return e.Name == "count" || len(e.Args) == 1 && isScalar(e.Args[0].Type)
}

// measure is one call of an aggregate function.
type measure struct {
	function string
	// column is the output that it is part of.
	column string
	// place is that of the argument among the folded columns; count() has none.
	place            int
	argument, result types.Type
}

const noArgument = -1

func (m measure) start(g *groups) accumulator {
	switch {
	case m.function == "count":
		return &counter{place: m.place}
	case m.function == "countDistinct":
		return newDistinctCounter(m, g)
	case m.function == "min" || m.function == "max":
		return newExtreme(m)
	case m.argument.Kind == types.Float:
		return &floatSum{measure: m}
	}
	return &exactSum{measure: m}
}
