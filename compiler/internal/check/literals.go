package check

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

func (c *checker) literal(at diag.Span, t types.Type, v types.Value) value {
	return value{&ir.Expr{Op: ir.Literal, Type: t, Value: v, Pos: c.pos(at)}, at}
}

func (c *checker) intLiteral(at diag.Span, n int64) value {
	return c.literal(at, types.Of(types.Int), types.Value{Int: n})
}

func (c *checker) writtenLiteral(x syntax.Expr) value {
	switch x := x.(type) {
	case *syntax.Bool:
		return c.literal(x.At, types.Of(types.Bool), types.BoolValue(x.Value))
	case *syntax.Number:
		return c.number(x)
	case *syntax.String:
		if !utf8.ValidString(x.Value) {
			return c.fail(badLiteral, x.At, `write a character as \u00e9, or raw bytes as b"\xe9"`, "this string is not valid UTF-8")
		}
		return c.literal(x.At, types.Of(types.String), types.Value{Str: x.Value})
	case *syntax.Bytes:
		return c.literal(x.At, types.Of(types.Bytes), types.Value{Str: string(x.Value)})
	}
	return c.literal(x.Span(), types.Of(types.Null).OrNull(), types.Value{Null: true})
}

func (c *checker) number(x *syntax.Number) value {
	if x.Kind == syntax.Float {
		f, err := strconv.ParseFloat(x.Text, 64)
		mantissa, _, _ := strings.Cut(strings.ToLower(x.Text), "e")
		if err != nil || f == 0 && strings.ContainsAny(mantissa, "123456789") {
			return c.fail(badLiteral, x.At, "write a number between about 1e-323 and 1e308", "this number is outside the range of a float")
		}
		return c.literal(x.At, types.Of(types.Float), types.Value{Float: f})
	}
	if n, err := strconv.ParseInt(x.Text, 10, 64); err == nil {
		return c.intLiteral(x.At, n)
	}
	whole, fraction, _ := strings.Cut(x.Text, ".")
	if precision := len(strings.TrimLeft(whole, "-0")) + len(fraction); precision <= types.MaxDigits {
		if unscaled, ok := new(big.Int).SetString(whole+fraction, 10); ok {
			return c.literal(x.At, types.DecimalOf(precision, len(fraction)), decimalValue(unscaled))
		}
	}
	return c.fail(badLiteral, x.At, "shorten it, or write a float such as 1.5e40", "an exact number has at most %d digits", types.MaxDigits)
}

func decimalValue(unscaled *big.Int) types.Value {
	low := new(big.Int).And(unscaled, new(big.Int).SetUint64(math.MaxUint64))
	return types.Value{High: new(big.Int).Rsh(unscaled, 64).Int64(), Int: int64(low.Uint64())}
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// exactNumber returns the value of an int or a decimal literal.
func exactNumber(e *ir.Expr) *big.Rat {
	if e.Type.Kind == types.Int {
		return new(big.Rat).SetInt64(e.Value.Int)
	}
	unscaled := new(big.Int).Lsh(big.NewInt(e.Value.High), 64)
	unscaled.Add(unscaled, new(big.Int).SetUint64(uint64(e.Value.Int)))
	return new(big.Rat).SetFrac(unscaled, powerOfTen(e.Type.Scale))
}

// retypeNumber writes an int or a decimal literal as a number of another type.
func (c *checker) retypeNumber(v value, t types.Type) value {
	number := exactNumber(v.Expr)
	if t.Kind == types.Float {
		f, _ := number.Float64()
		return c.literal(v.at, t, types.Value{Float: f})
	}
	number.Mul(number, new(big.Rat).SetInt(powerOfTen(t.Scale)))
	switch unscaled := number.Num(); {
	case !number.IsInt():
	case t.Kind == types.Int && unscaled.IsInt64():
		return c.literal(v.at, t, types.Value{Int: unscaled.Int64()})
	case t.Kind == types.Decimal && unscaled.CmpAbs(powerOfTen(t.Precision)) < 0:
		return c.literal(v.at, t, decimalValue(unscaled))
	}
	return c.fail(badLiteral, v.at, "change the number, or widen the type", "%s does not fit %s", v.at.Text(), t.NotNull())
}

// decimalTypeOf is the decimal that holds an exact number. A literal needs only its own digits.
func decimalTypeOf(e *ir.Expr) types.Type {
	t := types.AsDecimal(e.Type)
	if e.Op == ir.Literal && e.Type.Kind == types.Int {
		t.Precision = len(strings.TrimPrefix(strconv.FormatInt(e.Value.Int, 10), "-"))
	}
	return t
}

// constant returns the value of a literal, or of a list, a map or a path made of literals.
func (c *checker) constant(e *ir.Expr) (types.Value, bool) {
	switch e.Op {
	case ir.Literal:
		return e.Value, true
	case ir.List, ir.Record:
		var whole types.Value
		for _, arg := range e.Args {
			item, ok := c.constant(arg)
			if !ok {
				return types.Value{}, false
			}
			whole.Items = append(whole.Items, item)
		}
		return whole, true
	case ir.Convert:
		from, to := e.Args[0].Type.Kind, e.Type.Kind
		if from != types.String && from != types.Path || to != types.Path {
			break
		}
		v, ok := c.constant(e.Args[0])
		if ok && from == types.String && v.Str != "" {
			v.Str = Beside(Beside(c.path, e.Pos.File), v.Str)
		}
		return v, ok
	default:
	}
	return types.Value{}, false
}
