package functions

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// rounding is a way to drop decimals, for exact numbers and for floats.
type rounding struct {
	exact func(x decimal.Int128, from, to int) (decimal.Int128, bool)
	whole func(float64) float64
}

func roundings() []function {
	declare := func(name, doc, example string, bind plugin.Binder) function {
		return function{spec.Function{
			Name: name, Params: params(number("x"), optional(integer("n"))), Infer: inferRounding, Doc: doc, Example: example,
		}, bind}
	}
	return []function{
		declare("round", "Rounds to n decimals, or none, with a tie away from zero. A negative n rounds to tens, hundreds and so on. "+
			"A decimal gets the scale n, which must be a literal; an int or a float keeps its type.",
			`round(2.345, 2) == 2.35 and round(-2.5) == -3`, bindRound),
		declare("ceil", "Like `round`, but goes up.", `ceil(-1.5) == -1`, perRow(rounding{decimal.Int128.Ceil, math.Ceil}.apply)),
		declare("floor", "Like `round`, but goes down.", `floor(-1.5) == -2`, perRow(rounding{decimal.Int128.Floor, math.Floor}.apply)),
		declare("trunc", "Like `round`, but goes towards zero.", `trunc(-1.59, 1) == -1.5`, perRow(rounding{decimal.Int128.Truncate, math.Trunc}.apply)),
	}
}

func checkPlaces(n int64) error {
	if n < -types.MaxDigits || n > types.MaxDigits {
		return fmt.Errorf("cannot round to %d decimals; use -%d to %[2]d", n, types.MaxDigits)
	}
	return nil
}

func inferRounding(args []spec.Arg) (types.Type, error) {
	t := args[0].Type.NotNull()
	places, isLiteral := known(args, 1)
	if err := checkPlaces(places.Int); err != nil || t.Kind != types.Decimal {
		return t, err
	}
	if len(args) == 2 && !isLiteral {
		return t, errors.New("the number of decimals becomes the scale of the result, so it must be a literal; write it out, or round float(x)")
	}
	n := int(places.Int)
	whole := max(t.Precision-t.Scale, -n)
	if n < t.Scale {
		whole++ // 9.99 may become 10.0
	}
	return types.DecimalOf(whole+max(n, 0), max(n, 0)), nil
}

func (how rounding) apply(r *row) error {
	n := r.intOr(1, 0)
	if err := checkPlaces(n); err != nil {
		return err
	}
	if r.kind(0) == types.Float {
		return r.setFloat(how.float(r.float(0), int(n)))
	}
	if r.kind(0) == types.Int {
		n = min(n, 0)
	}
	result, ok := how.exact(r.decimal(0), r.args[0].Type.Scale, int(n))
	if _, narrow := result.Int64(); !ok || r.kind(0) == types.Int && !narrow {
		return fail(vec.CodeOverflow, "%s rounded to %d decimals does not fit %s; round to fewer, or use a wider type", r.show(0), n, r.out.Type.NotNull())
	}
	return r.setDecimal(result)
}

// float rounds the digits that x is written with, so that 2.675 gives 2.68 although the
// nearest float lies just below the tie.
func (how rounding) float(x float64, n int) float64 {
	if n == 0 {
		return how.whole(x)
	}
	digits, scale, _ := decimal.Shortest(x)
	if scale <= n {
		return x
	}
	// A float has fewer than 20 digits, so dropping more changes nothing.
	kept, _ := how.exact(decimal.FromInt64(digits), min(scale-n, 20), 0)
	var buffer [32]byte
	spelled := strconv.AppendInt(append(kept.Append(buffer[:0], 0), 'e'), int64(-n), 10)
	result, _ := strconv.ParseFloat(string(spelled), 64) // these are digits of a finite float
	return result
}

func bindRound(call plugin.Call) (plugin.Kernel, error) {
	general := rowKernel(rounding{decimal.Int128.Round, math.Round}.apply)
	dropped := call.Args[0].Type.Scale - call.Result.Scale
	if call.Result.Kind != types.Decimal || dropped < 0 || dropped > decimal.MaxPrecision64 {
		return general, nil
	}
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
		// The places are a literal, so one row tells whether they are negative.
		if args[0].Wide || len(args) == 2 && len(rows) > 0 && args[1].Ints[rows[0]] < 0 {
			general(out, args, rows, faults)
			return
		}
		from, to := args[0].Ints, out.Ints
		if dropped == 2 { // money times a rate; a constant divisor compiles to a multiplication
			for _, i := range rows {
				to[i] = decimal.RoundDiv64(from[i], 100)
			}
			return
		}
		divisor := decimal.Pow10[dropped]
		for _, i := range rows {
			to[i] = decimal.RoundDiv64(from[i], divisor)
		}
	}, nil
}
