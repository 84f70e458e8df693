package convert

import (
	"errors"
	"math"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

func decimalAt(v *vec.Vector, i int32) decimal.Int128 {
	high, low := v.Words(i)
	return decimal.Int128{Hi: high, Lo: uint64(low)}
}

func setDecimal(v *vec.Vector, i int32, x decimal.Int128) { v.SetWords(i, x.Hi, int64(x.Lo)) }

// exactToFloat takes the nearest float.
func (c *Converter) exactToFloat(dst, src *vec.Vector, rows []int32, _ *vec.Faults) {
	for _, i := range rows {
		if c.from.Scale == 0 && !src.Wide {
			dst.Floats[i] = float64(src.Ints[i])
		} else if !dst.IsNull(i) {
			dst.Floats[i] = decimalAt(src, i).Float64(c.from.Scale)
		}
	}
}

func (c *Converter) floatToExact(dst, src *vec.Vector, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		f := src.Floats[i]
		switch {
		case dst.IsNull(i):
		case c.to.Kind == types.Int && f == math.Trunc(f) && math.Abs(f) <= 1<<53:
			dst.Ints[i] = int64(f)
		default:
			v, err := decimal.FromFloat64(f, c.to.Scale)
			c.storeExact(dst, src, i, v, err, faults)
		}
	}
}

// exactToExact converts among int and the decimals, in 64 bits where the scale does not fall.
func (c *Converter) exactToExact(dst, src *vec.Vector, rows []int32, faults *vec.Faults) {
	rise, precision := c.to.Scale-c.from.Scale, types.AsDecimal(c.to).Precision
	narrow := !src.Wide && rise >= 0 && rise <= decimal.MaxPrecision64
	for _, i := range rows {
		if narrow && !dst.Wide {
			if v, ok := decimal.Mul64(src.Ints[i], decimal.Pow10[rise]); ok && decimal.FitsPrecision64(v, precision) {
				dst.Ints[i] = v
				continue
			}
		}
		if !dst.IsNull(i) {
			v, err := decimalAt(src, i).Rescale(c.from.Scale, c.to.Scale)
			c.storeExact(dst, src, i, v, err, faults)
		}
	}
}

// storeExact stores the outcome of bringing cell i to the target's scale.
func (c *Converter) storeExact(dst, src *vec.Vector, i int32, v decimal.Int128, err error, faults *vec.Faults) {
	isInt := c.to.Kind == types.Int
	_, fits := v.Int64()
	if !isInt {
		fits = v.FitsPrecision(c.to.Precision)
	}
	switch {
	case err == nil && fits:
		setDecimal(dst, i, v)
	case errors.Is(err, decimal.ErrLostDigits):
		c.reject(dst, src, i, either(isInt, scalar.ErrFraction, scalar.ErrDecimals), faults)
	default:
		c.reject(dst, src, i, either(isInt, scalar.ErrIntRange, scalar.ErrDecimalRange), faults)
	}
}
