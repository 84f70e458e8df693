package eval

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

func decimalAt(v *vec.Vector, i int32) decimal.Int128 {
	high, low := v.Words(i)
	return decimal.Int128{Hi: high, Lo: uint64(low)}
}

func setDecimal(v *vec.Vector, i int32, x decimal.Int128) { v.SetWords(i, x.Hi, int64(x.Lo)) }

func decimalOf(v *types.Value) decimal.Int128 { return decimal.Int128{Hi: v.High, Lo: uint64(v.Int)} }

// decimalArithmetic computes each row in 64 bits if it can, and otherwise in 128.
type decimalArithmetic struct {
	op                               ir.Op
	aScale, bScale, scale, precision int
	// In 64 bits the operands are first multiplied by these. They are zero if that cannot work.
	aFactor, bFactor int64
}

func newDecimalArithmetic(e *ir.Expr) *decimalArithmetic {
	d := &decimalArithmetic{
		op: e.Op, aScale: e.Args[0].Type.Scale, bScale: e.Args[1].Type.Scale,
		scale: e.Type.Scale, precision: e.Type.Precision,
	}
	aShift, bShift := d.scale-d.aScale, d.scale-d.bScale
	switch e.Op {
	case ir.Multiply:
		aShift, bShift = aShift-d.bScale, 0
	case ir.Divide:
		aShift, bShift = aShift+d.bScale, 0
	}
	if isNarrowShift(aShift) && isNarrowShift(bShift) {
		d.aFactor, d.bFactor = decimal.Pow10[aShift], decimal.Pow10[bShift]
	}
	return d
}

func (d *decimalArithmetic) compute(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	a, b := args[0], args[1]
	narrow := !a.Wide && !b.Wide && d.aFactor != 0
	for _, i := range rows {
		if narrow {
			if result, ok := d.narrow(a.Ints[i], b.Ints[i]); ok && decimal.FitsPrecision64(result, d.precision) {
				out.SetWords(i, result>>63, result)
				continue
			}
		}
		x, y := decimalAt(a, i), decimalAt(b, i)
		result, err := d.wide(x, y)
		if err == nil && result.FitsPrecision(d.precision) {
			setDecimal(out, i, result)
			continue
		}
		operation := fmt.Sprintf("%s %s %s", x.Text(d.aScale), d.op, y.Text(d.bScale))
		if errors.Is(err, decimal.ErrDivisionByZero) {
			divisionByZero(faults, i, operation)
		} else {
			faults.Add(i, vec.CodeOverflow, fmt.Sprintf("%s overflows decimal(%d,%d); round the operands to fewer decimals, or convert with float(x) first", operation, d.precision, d.scale))
		}
	}
}

func (d *decimalArithmetic) narrow(a, b int64) (int64, bool) {
	a, aFits := decimal.Mul64(a, d.aFactor)
	b, bFits := decimal.Mul64(b, d.bFactor)
	if !aFits || !bFits {
		return 0, false
	}
	switch d.op {
	case ir.Add:
		return decimal.Add64(a, b)
	case ir.Subtract:
		return decimal.Sub64(a, b)
	case ir.Multiply:
		return decimal.Mul64(a, b)
	}
	switch {
	case b == 0 || a == math.MinInt64 || b == math.MinInt64:
		return 0, false
	case d.op == ir.Modulo:
		return a % b, true
	case b < 0:
		return decimal.RoundDiv64(-a, -b), true
	}
	return decimal.RoundDiv64(a, b), true
}

func (d *decimalArithmetic) wide(a, b decimal.Int128) (result decimal.Int128, err error) {
	var ok bool
	switch d.op {
	case ir.Add:
		result, ok = d.sum(a, b)
	case ir.Subtract:
		result, ok = d.sum(a, b.Neg())
	case ir.Multiply:
		result, ok = decimal.MulRound(a, d.aScale, b, d.bScale, d.scale)
	case ir.Divide:
		return decimal.Div(a, d.aScale, b, d.bScale, d.scale)
	default:
		if result, err = decimal.Mod(a, d.aScale, b, d.bScale); err != nil {
			return result, err
		}
		result, ok = result.Round(max(d.aScale, d.bScale), d.scale)
	}
	if !ok {
		return result, decimal.ErrOverflow
	}
	return result, nil
}

func (d *decimalArithmetic) sum(a, b decimal.Int128) (decimal.Int128, bool) {
	common := max(d.aScale, d.bScale, d.scale)
	x, xFits := a.Round(d.aScale, common)
	y, yFits := b.Round(d.bScale, common)
	if sum, ok := x.Add(y); ok && xFits && yFits {
		return sum.Round(common, d.scale)
	}
	// The result may fit though the aligned operands do not.
	sum := new(big.Int).Mul(a.Big(), bigPow10(common-d.aScale))
	sum.Add(sum, new(big.Int).Mul(b.Big(), bigPow10(common-d.bScale)))
	unit := bigPow10(common - d.scale)
	half := new(big.Int).Rsh(unit, 1)
	if sum.Sign() < 0 {
		half.Neg(half)
	}
	return decimal.FromBig(sum.Quo(sum.Add(sum, half), unit))
}

func bigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
