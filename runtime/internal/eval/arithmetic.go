package eval

import (
	"fmt"
	"math"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

func arithmetic(e *ir.Expr) (operator, bool) {
	switch e.Type.Kind {
	case types.Null:
		return operator{kernel: nothing}, true
	case types.Int:
		return operator{kernel: intArithmetic(e.Op), dense: denseExact(e)}, e.Op != ir.Divide && e.Op != ir.Power
	case types.Decimal:
		return operator{kernel: newDecimalArithmetic(e).compute, dense: denseExact(e)}, e.Op != ir.Power
	case types.Float:
		return operator{kernel: floatArithmetic(e.Op)}, true
	case types.String, types.Path, types.Bytes:
		return operator{kernel: joinText}, e.Op == ir.Add
	case types.List:
		return operator{kernel: joinLists}, e.Op == ir.Add
	}
	return operator{}, false
}

// nothing is the kernel for operands that are always null.
func nothing(*vec.Vector, []*vec.Vector, []int32, *vec.Faults) {}

func intArithmetic(op ir.Op) plugin.Kernel {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
		result, a, b := out.Ints, args[0].Ints, args[1].Ints
		var ok bool
		switch op {
		case ir.Add:
			for _, i := range rows {
				if result[i], ok = decimal.Add64(a[i], b[i]); !ok {
					intOverflow(faults, i, a[i], op, b[i])
				}
			}
		case ir.Subtract:
			for _, i := range rows {
				if result[i], ok = decimal.Sub64(a[i], b[i]); !ok {
					intOverflow(faults, i, a[i], op, b[i])
				}
			}
		case ir.Multiply:
			for _, i := range rows {
				if result[i], ok = decimal.Mul64(a[i], b[i]); !ok {
					intOverflow(faults, i, a[i], op, b[i])
				}
			}
		default:
			for _, i := range rows {
				if b[i] == 0 {
					divisionByZero(faults, i, fmt.Sprintf("%d %% 0", a[i]))
					continue
				}
				result[i] = a[i] % b[i]
			}
		}
	}
}

const widenRemedy = "convert with decimal(x, 38, 0) first"

func intOverflow(faults *vec.Faults, row int32, a int64, op ir.Op, b int64) {
	faults.Add(row, vec.CodeOverflow, fmt.Sprintf("%d %s %d overflows an int; %s", a, op, b, widenRemedy))
}

func divisionByZero(faults *vec.Faults, row int32, operation string) {
	faults.Add(row, vec.CodeDivideByZero, operation+" divides by zero; test for zero first, or use try(…) to get null")
}

func floatArithmetic(op ir.Op) plugin.Kernel {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
		result, a, b := out.Floats, args[0].Floats, args[1].Floats
		computeFloats(op, result, a, b, rows)
		for _, i := range rows {
			if !(math.Abs(result[i]) <= math.MaxFloat64) {
				floatFault(faults, i, a[i], op, b[i], result[i])
			}
		}
	}
}

func computeFloats(op ir.Op, result, a, b []float64, rows []int32) {
	switch op {
	case ir.Add:
		for _, i := range rows {
			result[i] = a[i] + b[i]
		}
	case ir.Subtract:
		for _, i := range rows {
			result[i] = a[i] - b[i]
		}
	case ir.Multiply:
		for _, i := range rows {
			result[i] = a[i] * b[i]
		}
	case ir.Divide:
		for _, i := range rows {
			result[i] = a[i] / b[i]
		}
	case ir.Modulo:
		for _, i := range rows {
			result[i] = math.Mod(a[i], b[i])
		}
	default:
		for _, i := range rows {
			result[i] = math.Pow(a[i], b[i])
		}
	}
}

func floatFault(faults *vec.Faults, row int32, a float64, op ir.Op, b, result float64) {
	operation := fmt.Sprintf("%s %s %s", scalar.AppendFloat(nil, a, '.'), op, scalar.AppendFloat(nil, b, '.'))
	switch {
	case b == 0 && (op == ir.Divide || op == ir.Modulo), a == 0 && op == ir.Power:
		divisionByZero(faults, row, operation)
	case math.IsNaN(result):
		faults.Add(row, vec.CodeArgument, operation+" is not a real number; a negative number needs a whole exponent")
	default:
		faults.Add(row, vec.CodeOverflow, operation+" overflows a float, which ends near 1.8e308; scale the values down, or use try(…) to get null")
	}
}

func negate(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	a := args[0]
	switch out.Type.Kind {
	case types.Float:
		for _, i := range rows {
			out.Floats[i] = 0 - a.Floats[i] // never a negative zero
		}
	case types.Decimal:
		for _, i := range rows {
			setDecimal(out, i, decimalAt(a, i).Neg())
		}
	default:
		for _, i := range rows {
			if a.Ints[i] == math.MinInt64 {
				faults.Add(i, vec.CodeOverflow, fmt.Sprintf("-(%d) overflows an int; %s", a.Ints[i], widenRemedy))
			}
			out.Ints[i] = -a.Ints[i]
		}
	}
}
