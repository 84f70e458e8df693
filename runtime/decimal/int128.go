// Package decimal is exact decimal arithmetic to 38 digits.
//
// A number is its unscaled value, an int64 or an Int128. Its scale, 0 to 38,
// lives in the static type and is passed to the operations that need it.
// Nothing wraps: an operation whose result passes 38 digits says so.
package decimal

import (
	"cmp"
	"errors"
	"math/bits"
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// The ways in which an operation fails.
var (
	ErrOverflow       = errors.New("the result has more than 38 digits")
	ErrLostDigits     = errors.New("decimals would be lost")
	ErrDivisionByZero = errors.New("division by zero")
)

// Int128 is an unscaled value in two's complement, of at most 38 digits.
type Int128 struct {
	Hi int64
	Lo uint64
}

// FromInt64 widens v.
func FromInt64(v int64) Int128 { return Int128{v >> 63, uint64(v)} }

// Int64 narrows a, and reports whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// IsZero reports whether a is zero.
func (a Int128) IsZero() bool { return a == Int128{} }

// Sign is -1, 0 or 1.
func (a Int128) Sign() int {
	switch {
	case a.Hi < 0:
		return -1
	case a.IsZero():
		return 0
	}
	return 1
}

// Neg is -a.
func (a Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int128{-a.Hi - int64(borrow), lo}
}

// Abs is a without its sign.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Cmp orders two values of one scale: -1, 0 or 1.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// FitsPrecision reports whether a has at most that many digits.
func (a Int128) FitsPrecision(precision int) bool {
	return a.magnitude().less(widePow10[precision])
}

// Digits counts the digits of a; zero has none.
func (a Int128) Digits() int {
	m := a.magnitude()
	n := m.bitLen() * 1233 >> 12 // 1233/4096 is just under log10(2)
	if m.less(widePow10[n]) {
		return n
	}
	return n + 1
}

// Add is a + b for values of one scale; false means overflow.
func (a Int128) Add(b Int128) (Int128, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	sum := Int128{a.Hi + b.Hi + int64(carry), lo}
	// Twice 10^38 wraps to a magnitude that is still above 10^38, so one test does.
	return sum, sum.FitsPrecision(MaxPrecision)
}

// Mul is a * b, whose scale is the sum of theirs; false means overflow.
func (a Int128) Mul(b Int128) (Int128, bool) {
	product, ok := a.magnitude().mul(b.magnitude())
	if !ok {
		return Int128{}, false
	}
	return product.checked(a.Hi^b.Hi < 0)
}

func (a Int128) magnitude() uint128 {
	a = a.Abs()
	return uint128{uint64(a.Hi), a.Lo}
}
