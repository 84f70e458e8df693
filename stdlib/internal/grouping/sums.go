package grouping

import (
	"fmt"
	"math"
	"math/bits"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

func (m measure) overflow(group int32, t types.Type) error {
	remedy := "divide the values first, or convert them with float(x)"
	if t.Kind == types.Int {
		remedy = "convert the values with decimal(x, 38, 0)"
	}
	return &groupError{group, m.column, vec.CodeOverflow, fmt.Sprintf("the %s does not fit %s; %s", m.function, t.NotNull(), remedy)}
}

// exactSum is sum or avg of ints or decimals.
type exactSum struct {
	measure
	totals []exactTotal
}

type exactTotal struct {
	sum   decimal.Int128
	count int64
}

func (s *exactSum) grow(n int) { s.totals = grown(s.totals, n) }
func (s *exactSum) bytes() int { return 24 * cap(s.totals) }

func (s *exactSum) add(columns []*vec.Vector, rows, numbers []int32) error {
	v, totals := columns[s.place], s.totals
	if !v.Wide && !v.HasNulls {
		// No number of 64-bit values takes 38 digits past 128 bits; write checks the digits.
		for k, g := range numbers {
			t, x := &totals[g], v.Ints[rows[k]]
			low, carry := bits.Add64(t.sum.Lo, uint64(x), 0)
			t.sum = decimal.Int128{Hi: t.sum.Hi + x>>63 + int64(carry), Lo: low}
			t.count++
		}
		return nil
	}
	for k, g := range numbers {
		if v.IsNull(rows[k]) {
			continue
		}
		t := &totals[g]
		high, low := v.Words(rows[k])
		sumLow, carry := bits.Add64(t.sum.Lo, uint64(low), 0)
		sumHigh := t.sum.Hi + high + int64(carry)
		if (t.sum.Hi^sumHigh)&(high^sumHigh) < 0 {
			return s.overflow(g, sumType(s.argument))
		}
		t.sum = decimal.Int128{Hi: sumHigh, Lo: sumLow}
		t.count++
	}
	return nil
}

func (s *exactSum) write(out []*vec.Vector, numbers []int32) error {
	for k, g := range numbers {
		t := s.totals[g]
		if t.count == 0 {
			out[0].SetNull(int32(k))
			continue
		}
		result, fits := t.sum, t.sum.FitsPrecision(types.MaxDigits)
		switch {
		case !fits:
		case s.function == "avg":
			mean, err := decimal.Div(t.sum, s.argument.Scale, decimal.FromInt64(t.count), 0, s.result.Scale)
			result, fits = mean, err == nil
		case s.result.Kind == types.Int:
			_, fits = result.Int64()
		}
		if !fits {
			return s.overflow(g, s.result)
		}
		out[0].SetWords(int32(k), result.Hi, int64(result.Lo))
	}
	return nil
}

// floatSum is sum or avg of floats.
type floatSum struct {
	measure
	totals []floatTotal
}

type floatTotal struct {
	sum   float64
	count int64
}

func (s *floatSum) grow(n int) { s.totals = grown(s.totals, n) }
func (s *floatSum) bytes() int { return 16 * cap(s.totals) }

func (s *floatSum) add(columns []*vec.Vector, rows, numbers []int32) error {
	v := columns[s.place]
	for k, g := range numbers {
		if i := rows[k]; !v.IsNull(i) {
			s.totals[g].sum += v.Floats[i]
			s.totals[g].count++
		}
	}
	return nil
}

func (s *floatSum) write(out []*vec.Vector, numbers []int32) error {
	for k, g := range numbers {
		switch t := s.totals[g]; {
		case t.count == 0:
			out[0].SetNull(int32(k))
		case math.IsInf(t.sum, 0):
			return &groupError{g, s.column, vec.CodeOverflow, "the total is too large for a float; divide the values first"}
		case s.function == "avg":
			out[0].Floats[k] = t.sum / float64(t.count)
		default:
			out[0].Floats[k] = t.sum
		}
	}
	return nil
}
