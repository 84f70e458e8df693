package functions

import (
	"cmp"
	"fmt"
	"math"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

func arithmetic() []function {
	x := param("x", types.Float)
	ofFloat := func(name, doc, example string, compute func(*row) error) function {
		return function{spec.Function{Name: name, Params: params(x), Result: floatType, Doc: doc, Example: example}, perRow(compute)}
	}
	return []function{
		{spec.Function{
			Name: "abs", Params: params(number("x")), Infer: likeFirst,
			Doc: "Drops the sign, and keeps the type.", Example: `abs(-1.23) == 1.23`,
		}, perRow(abs)},
		{spec.Function{
			Name: "sign", Params: params(number("x")), Result: intType,
			Doc: "Gives -1, 0 or 1.", Example: `sign(-1.23) == -1`,
		}, perRow(func(r *row) error {
			if r.kind(0) == types.Float {
				return r.setInt(int64(cmp.Compare(r.float(0), 0)))
			}
			return r.setInt(int64(r.decimal(0).Sign()))
		})},
		{spec.Function{
			Name: "div", Params: params(number("a"), number("b")), Infer: inferDiv,
			Doc: "Divides and drops the fraction, towards zero. Two ints give an int.", Example: `div(7, 2) == 3 and div(-7, 2) == -3`,
		}, perRow(div)},
		{spec.Function{
			Name: "pow", Params: params(x, param("exponent", types.Float)), Result: floatType,
			Doc: "Raises x to a power, as `**` does.", Example: `pow(4, 3) == 64`,
		}, perRow(pow)},
		ofFloat("square", "Gives x times x as a float. `x * x` keeps a decimal exact.", `square(12) == 144`,
			func(r *row) error { return r.setFloat(r.float(0) * r.float(0)) }),
		ofFloat("sqrt", "Gives the square root.", `sqrt(144) == 12`, func(r *row) error {
			if r.float(0) < 0 {
				return fmt.Errorf("%s has no square root, being negative; use try(x) to get null", r.show(0))
			}
			return r.setFloat(math.Sqrt(r.float(0)))
		}),
		ofFloat("exp", "Raises e to the power x.", `exp(0) == 1`, func(r *row) error { return r.setFloat(math.Exp(r.float(0))) }),
		ofFloat("ln", "Gives the natural logarithm of a positive number.", `ln(1) == 0`, logarithm(math.Log)),
		ofFloat("log10", "Gives the logarithm to base 10.", `log10(1000) == 3`, logarithm(log10)),
		ofFloat("log2", "Gives the logarithm to base 2.", `log2(8) == 3`, logarithm(math.Log2)),
	}
}

func abs(r *row) error {
	switch {
	case r.kind(0) == types.Float:
		return r.setFloat(math.Abs(r.float(0)))
	case r.kind(0) == types.Int && r.int(0) == math.MinInt64:
		return fail(vec.CodeOverflow, "%s without its sign does not fit an int; convert it with decimal(x, 19, 0) first", r.show(0))
	}
	return r.setDecimal(r.decimal(0).Abs())
}

func inferDiv(args []spec.Arg) (types.Type, error) {
	a, b := args[0].Type, args[1].Type
	if a.Kind == types.Float || b.Kind == types.Float || a.Kind == types.Int && b.Kind == types.Int {
		return unifyArgs(args)
	}
	a = types.AsDecimal(a)
	return types.DecimalOf(a.Precision-a.Scale+b.Scale, 0), nil
}

func div(r *row) error {
	kind := r.out.Type.Kind
	switch {
	case kind == types.Float && r.float(1) == 0, kind != types.Float && r.decimal(1).IsZero():
		return fail(vec.CodeDivideByZero, "cannot divide %s by zero; test the divisor first, or use try(x) to get null", r.show(0))
	case kind == types.Float:
		return r.setFloat(math.Trunc(r.float(0) / r.float(1)))
	case kind == types.Int && (r.int(0) != math.MinInt64 || r.int(1) != -1):
		return r.setInt(r.int(0) / r.int(1))
	case kind == types.Decimal:
		if quotient, err := decimal.Quo(r.decimal(0), r.args[0].Type.Scale, r.decimal(1), r.args[1].Type.Scale); err == nil {
			return r.setDecimal(quotient)
		}
	}
	return fail(vec.CodeOverflow, "%s divided by %s does not fit %s; use a wider type", r.show(0), r.show(1), r.out.Type.NotNull())
}

func pow(r *row) error {
	result := math.Pow(r.float(0), r.float(1))
	if math.IsNaN(result) || r.float(0) == 0 && r.float(1) < 0 {
		return fmt.Errorf("%s to the power %s is not defined; use try(x) to get null", r.show(0), r.show(1))
	}
	return r.setFloat(result)
}

func logarithm(log func(float64) float64) func(*row) error {
	return func(r *row) error {
		if r.float(0) <= 0 {
			return fmt.Errorf("%s has no logarithm, not being positive; use try(x) to get null", r.show(0))
		}
		return r.setFloat(log(r.float(0)))
	}
}

// log10 is exact for powers of ten, where math.Log10(1000) is just below 3.
func log10(x float64) float64 {
	result := math.Log10(x)
	if nearest := math.Round(result); math.Pow10(int(nearest)) == x {
		return nearest
	}
	return result
}
