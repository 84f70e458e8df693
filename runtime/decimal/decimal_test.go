package decimal

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func pow(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// values favours the borders: powers of ten and of two, halves, and their neighbours.
var values = rapid.Custom(func(t *rapid.T) Int128 {
	var v *big.Int
	switch digits := rapid.IntRange(0, 38).Draw(t, "digits"); rapid.IntRange(0, 4).Draw(t, "shape") {
	case 0:
		v = pow(digits)
		v.Mul(v, big.NewInt(rapid.SampledFrom([]int64{1, 5, 25}).Draw(t, "lead")))
	case 1:
		v = new(big.Int).Lsh(big.NewInt(1), rapid.SampledFrom([]uint{53, 63, 64, 65, 126}).Draw(t, "bit"))
	default:
		v = uint128{rapid.Uint64().Draw(t, "hi") * 0x9e3779b97f4a7c15, rapid.Uint64().Draw(t, "lo")}.big()
		v.Mod(v, pow(digits))
	}
	v.Add(v, big.NewInt(rapid.Int64Range(-1, 1).Draw(t, "nudge"))).Rem(v, pow(38))
	if rapid.Bool().Draw(t, "negative") {
		v.Neg(v)
	}
	a, _ := FromBig(v)
	return a
})

var scales = rapid.IntRange(0, 38)

// shifted is r * 10^n.
func shifted(r *big.Rat, n int) *big.Rat {
	if n < 0 {
		return new(big.Rat).Quo(r, new(big.Rat).SetInt(pow(-n)))
	}
	return new(big.Rat).Mul(r, new(big.Rat).SetInt(pow(n)))
}

func rat(a Int128, scale int) *big.Rat { return shifted(new(big.Rat).SetInt(a.Big()), -scale) }

func truncated(r *big.Rat) *big.Int { return new(big.Int).Quo(r.Num(), r.Denom()) }
func floored(r *big.Rat) *big.Int   { return new(big.Int).Div(r.Num(), r.Denom()) }
func ceiled(r *big.Rat) *big.Int    { return new(big.Int).Neg(floored(new(big.Rat).Neg(r))) }
func rounded(r *big.Rat) *big.Int {
	return truncated(new(big.Rat).Add(r, big.NewRat(int64(r.Sign()), 2)))
}

func expect(t *rapid.T, name string, want *big.Int) func(Int128, bool) {
	return func(got Int128, ok bool) {
		if fits := want.CmpAbs(pow(38)) < 0; ok != fits || ok && got.Big().Cmp(want) != 0 {
			t.Fatalf("%s = %s, %t; want %s", name, got.Big(), ok, want)
		}
	}
}

func succeeded(v Int128, err error) (Int128, bool) { return v, err == nil }

func TestArithmeticAgreesWithBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		as, bs, scale := scales.Draw(t, "aScale"), scales.Draw(t, "bScale"), scales.Draw(t, "scale")
		x, y := rat(a, as), rat(b, bs)
		expect(t, "Add", new(big.Int).Add(a.Big(), b.Big()))(a.Add(b))
		expect(t, "Neg", new(big.Int).Sub(a.Big(), b.Big()))(a.Add(b.Neg()))
		expect(t, "Mul", new(big.Int).Mul(a.Big(), b.Big()))(a.Mul(b))
		expect(t, "MulRound", rounded(shifted(new(big.Rat).Mul(x, y), scale)))(MulRound(a, as, b, bs, scale))
		if got := CmpScaled(a, as, b, bs); got != x.Cmp(y) {
			t.Fatalf("CmpScaled = %d", got)
		}
		if b.IsZero() {
			_, divErr := Div(a, as, b, bs, scale)
			_, modErr := Mod(a, as, b, bs)
			if !errors.Is(divErr, ErrDivisionByZero) || !errors.Is(modErr, ErrDivisionByZero) {
				t.Fatalf("by zero: %v, %v", divErr, modErr)
			}
			return
		}
		q := new(big.Rat).Quo(x, y)
		r := new(big.Rat).Sub(x, new(big.Rat).Mul(y, new(big.Rat).SetInt(truncated(q))))
		expect(t, "Div", rounded(shifted(q, scale)))(succeeded(Div(a, as, b, bs, scale)))
		expect(t, "Quo", truncated(q))(succeeded(Quo(a, as, b, bs)))
		expect(t, "Mod", truncated(shifted(r, max(as, bs))))(succeeded(Mod(a, as, b, bs)))
	})
}

func TestScalingAgreesWithBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, from, to := values.Draw(t, "a"), scales.Draw(t, "from"), rapid.IntRange(-45, 38).Draw(t, "to")
		x := shifted(rat(a, from), to)
		back := func(v *big.Int) *big.Int { return v.Mul(v, pow(max(-to, 0))) }
		expect(t, "Round", back(rounded(x)))(a.Round(from, to))
		expect(t, "Floor", back(floored(x)))(a.Floor(from, to))
		expect(t, "Ceil", back(ceiled(x)))(a.Ceil(from, to))
		expect(t, "Truncate", back(truncated(x)))(a.Truncate(from, to))
		if got, err := a.Rescale(from, to); x.IsInt() {
			expect(t, "Rescale", x.Num())(got, !errors.Is(err, ErrOverflow))
		} else if !errors.Is(err, ErrLostDigits) {
			t.Fatalf("Rescale lost digits: %v", err)
		}
	})
}

func TestTextAndFloatAgreeWithBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, scale := values.Draw(t, "a"), scales.Draw(t, "scale")
		if got, want := string(a.Append([]byte("x"), scale)), "x"+rat(a, scale).FloatString(scale); got != want {
			t.Fatalf("Append = %s, want %s", got, want)
		}
		f, _ := rat(a, scale).Float64()
		if got := a.Float64(scale); got != f {
			t.Fatalf("Float64 = %v, want %v", got, f)
		}
		shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
		digits, own, _ := Shortest(f)
		expect(t, "Shortest", rounded(shifted(shortest, scale)))(FromInt64(digits).Round(own, scale))
	})
}

func TestFromFloat64(t *testing.T) {
	for f, want := range map[float64]error{0.1: nil, 0.30000000000000004: ErrLostDigits, 5e-324: ErrLostDigits, 1e300: ErrOverflow, math.Inf(1): ErrOverflow} {
		if got, err := FromFloat64(f, 2); !errors.Is(err, want) || err == nil && got != FromInt64(10) {
			t.Errorf("FromFloat64(%v) = %v, %v", f, got, err)
		}
	}
}

func TestInt64HelpersAgreeWithBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Draw(t, "b")
		check := func(name string, op func(int64, int64) (int64, bool), want *big.Int) {
			if got, ok := op(a, b); ok != want.IsInt64() || ok && got != want.Int64() {
				t.Fatalf("%s = %d, %t; want %s", name, got, ok, want)
			}
		}
		check("Add64", Add64, new(big.Int).Add(big.NewInt(a), big.NewInt(b)))
		check("Sub64", Sub64, new(big.Int).Sub(big.NewInt(a), big.NewInt(b)))
		check("Mul64", Mul64, new(big.Int).Mul(big.NewInt(a), big.NewInt(b)))
		if b > 0 && RoundDiv64(a, b) != rounded(big.NewRat(a, b)).Int64() {
			t.Fatalf("RoundDiv64 = %d", RoundDiv64(a, b))
		}
		if got := string(Append64(nil, a, 0)); got != strconv.FormatInt(a, 10) {
			t.Fatalf("Append64 = %s", got)
		}
	})
}
