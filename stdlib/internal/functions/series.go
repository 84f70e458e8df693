package functions

import (
	"errors"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// meanScale is the least number of decimals in an exact mean, as in an exact quotient.
const meanScale = 10

func series() []function {
	return []function{
		{spec.Function{
			Name: "sum", Params: params(list("numbers")), Infer: inferSum,
			Doc: "Adds the items that are not null; with none it gives 0.", Example: `sum([0.10, 0.20]) == 0.30`,
		}, perRow(sum)},
		{spec.Function{
			Name: "mean", Params: params(list("numbers")), Infer: inferMean,
			Doc: "Averages the items that are not null; with none it gives null. Exact numbers keep at least 10 decimals.", Example: `mean([1, null, 2]) == 1.5`,
		}, perRow(mean)},
		{spec.Function{
			Name: "range", Params: params(integer("from"), integer("to"), optional(integer("step"))), Result: types.ListOf(intType),
			Doc: "Lists ints, with both ends included as in `from..to`. A negative step counts down.", Example: `sum(range(0, 10, 5)) == 15`,
		}, perRow(intRange)},
		{spec.Function{
			Name: "dates", Params: params(param("from", types.Date), param("to", types.Date), optional(text("part"))),
			Infer:   checking(2, findDateStep, types.ListOf(dateType)),
			Doc:     "Lists the dates a day, or a part, apart, with both ends included. Each is `dateAdd(part, n, from)`.",
			Example: `dates(date("2025-01-31"), date("2025-03-31"), "month")[2] == date("2025-03-31")`,
		}, compiling(2, findDateStep, dateRange)},
	}
}

// unscaled returns an int or a decimal of type t.
func unscaled(v types.Value, t types.Type) decimal.Int128 {
	if t.Kind == types.Decimal {
		return decimal.Int128{Hi: v.High, Lo: uint64(v.Int)}
	}
	return decimal.FromInt64(v.Int)
}

func inferSum(args []spec.Arg) (types.Type, error) {
	switch item := itemType(args[0].Type); item.Kind {
	case types.Int, types.Null:
		return intType, nil
	case types.Float:
		return floatType, nil
	case types.Decimal:
		return types.DecimalOf(types.MaxDigits, item.Scale), nil
	default:
		return item, fmt.Errorf("the items are %s, not numbers; pick or convert them with map", item)
	}
}

func inferMean(args []spec.Arg) (types.Type, error) {
	total, err := inferSum(args)
	if total.Kind != types.Float {
		total = types.DecimalOf(types.MaxDigits, max(total.Scale, meanScale))
	}
	return total.OrNull(), err
}

var errSumOverflow = fail(vec.CodeOverflow, "the items add up to more than their type holds; convert them to a wider one with map")

// total is the sum of the items that are not null, in the field that suits their kind.
type total struct {
	exact decimal.Int128
	float float64
	count int64
}

func (r *row) total() (t total, err error) {
	item := itemType(r.args[0].Type)
	for _, v := range r.items(0) {
		if v.Null {
			continue
		}
		var fits bool
		if t.exact, fits = t.exact.Add(unscaled(v, item)); !fits {
			return t, errSumOverflow
		}
		t.float += v.Float
		t.count++
	}
	return t, nil
}

func sum(r *row) error {
	t, err := r.total()
	_, narrow := t.exact.Int64()
	switch kind := r.out.Type.Kind; {
	case err != nil, kind == types.Int && !narrow:
		return errSumOverflow
	case kind == types.Float:
		return r.setFloat(t.float)
	}
	return r.setDecimal(t.exact)
}

func mean(r *row) error {
	t, err := r.total()
	switch {
	case err != nil:
		return err
	case t.count == 0:
		return r.setNull()
	case r.out.Type.Kind == types.Float:
		return r.setFloat(t.float / float64(t.count))
	}
	quotient, err := decimal.Div(t.exact, itemType(r.args[0].Type).Scale, decimal.FromInt64(t.count), 0, r.out.Type.Scale)
	if err != nil {
		return fail(vec.CodeOverflow, "the mean does not fit %s; convert the items to float with map", r.out.Type.NotNull())
	}
	return r.setDecimal(quotient)
}

func intRange(r *row) error {
	from, to, step := r.int(0), r.int(1), r.intOr(2, 1)
	// Unsigned, the distance between any two ints fits.
	distance, stride := uint64(to-from), uint64(step)
	switch {
	case step == 0:
		return errors.New("the step is 0, so the range would never end; use a positive or a negative one")
	case step > 0 && from > to, step < 0 && from < to:
		return r.setItems(nil)
	case step < 0:
		distance, stride = -distance, -stride
	}
	if distance/stride >= maxItems {
		return fmt.Errorf("cannot list the ints from %d to %d: %w", from, to, errTooManyItems)
	}
	items := make([]types.Value, distance/stride+1)
	for k := range items {
		items[k].Int = from + int64(k)*step
	}
	return r.setItems(items)
}

func findDateStep(name string) (*datePart, error) {
	if name == "" {
		name = "day"
	}
	part, err := findPart(name)
	if err == nil && part.withinDay() {
		return nil, fmt.Errorf("dates cannot lie one %s apart; use day or a larger part", part.names[0])
	}
	return part, err
}

func dateRange(r *row, part *datePart) error {
	from, to := r.clock(0), r.clock(1)
	if part.index(to)-part.index(from) >= maxItems {
		return fmt.Errorf("cannot list the dates from %s to %s: %w", r.show(0), r.show(1), errTooManyItems)
	}
	var items []types.Value
	for {
		next, ok := part.add(from, int64(len(items)))
		if !ok || next > to {
			return r.setItems(items)
		}
		items = append(items, types.Value{Int: daysOf(next)})
	}
}
