package eval

import (
	"math"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// denseExact adds, subtracts or multiplies ints and narrow decimals with no test for each
// cell: it gathers the bits of the operands' magnitudes, and shows from those afterwards that
// nothing overflowed. It returns nil for what may have to be rounded.
func denseExact(e *ir.Expr) func(out, a, b *vec.Vector) bool {
	limit := float64(1 << 62)
	if e.Type.Kind == types.Decimal {
		limit = min(limit, math.Pow10(e.Type.Precision))
	}
	limit *= 0.999 // the bounds below are rounded
	aShift, bShift := e.Type.Scale-e.Args[0].Type.Scale, e.Type.Scale-e.Args[1].Type.Scale
	switch {
	case e.Op == ir.Multiply && aShift == e.Args[1].Type.Scale:
		return func(out, a, b *vec.Vector) bool {
			return !a.Wide && !b.Wide && multiplyAll(out.Ints, a.Ints, b.Ints) < limit
		}
	case (e.Op == ir.Add || e.Op == ir.Subtract) && isNarrowShift(aShift) && isNarrowShift(bShift):
		aFactor, bFactor := decimal.Pow10[aShift], decimal.Pow10[bShift]
		if e.Op == ir.Subtract {
			bFactor = -bFactor
		}
		return func(out, a, b *vec.Vector) bool {
			return !a.Wide && !b.Wide && addAll(out.Ints, a.Ints, aFactor, b.Ints, bFactor) < limit
		}
	}
	return nil
}

func isNarrowShift(digits int) bool { return digits >= 0 && digits <= decimal.MaxPrecision64 }

// multiplyAll returns a bound on the magnitude of the true products.
func multiplyAll(result, a, b []int64) float64 {
	a, b = a[:len(result)], b[:len(result)]
	var aBits, bBits int64
	for i := range result {
		x, y := a[i], b[i]
		aBits |= x ^ x>>63
		bBits |= y ^ y>>63
		result[i] = x * y
	}
	return (float64(aBits) + 1) * (float64(bBits) + 1)
}

// addAll returns a bound on the magnitude of the true sums.
func addAll(result, a []int64, aFactor int64, b []int64, bFactor int64) float64 {
	a, b = a[:len(result)], b[:len(result)]
	var aBits, bBits int64
	for i := range result {
		x, y := a[i], b[i]
		aBits |= x ^ x>>63
		bBits |= y ^ y>>63
		result[i] = x*aFactor + y*bFactor
	}
	return (float64(aBits)+1)*float64(aFactor) + (float64(bBits)+1)*math.Abs(float64(bFactor))
}
