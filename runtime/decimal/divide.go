package decimal

import (
	"encoding/binary"
	"math/big"
)

// Div is a / b at the given scale, with a tie taken away from zero.
// It fails with ErrDivisionByZero or ErrOverflow.
func Div(a Int128, aScale int, b Int128, bScale, scale int) (Int128, error) {
	return quotient(a, b, scale+bScale-aScale, halfOrMore)
}

// Quo is the whole part of a / b, at scale 0. It fails as Div does.
func Quo(a Int128, aScale int, b Int128, bScale int) (Int128, error) {
	return quotient(a, b, bScale-aScale, never)
}

// Mod is the remainder of a / b, with the sign of a and the larger of the two
// scales. It fails only with ErrDivisionByZero.
func Mod(a Int128, aScale int, b Int128, bScale int) (Int128, error) {
	if b.IsZero() {
		return Int128{}, ErrDivisionByZero
	}
	var r uint128
	if n, d, ok := align(a, b, bScale-aScale); ok {
		_, r = n.quoRem(d)
	} else {
		n, d := alignBig(a, b, bScale-aScale)
		r, _ = fromBig(n.Rem(n, d))
	}
	return r.signed(a.Hi < 0), nil
}

// MulRound is a * b at the given scale, with a tie taken away from zero. The
// exact product may pass 38 digits; false means that the result does.
func MulRound(a Int128, aScale int, b Int128, bScale, scale int) (Int128, bool) {
	if product, ok := a.Mul(b); ok {
		return product.Round(aScale+bScale, scale)
	}
	if scale >= aScale+bScale {
		return Int128{}, false
	}
	n := a.magnitude().big()
	return divideBig(n.Mul(n, b.magnitude().big()), bigPow10(aScale+bScale-scale), halfOrMore, a.Hi^b.Hi < 0)
}

// quotient is a * 10^shift / b.
func quotient(a, b Int128, shift int, threshold remainder) (Int128, error) {
	if b.IsZero() {
		return Int128{}, ErrDivisionByZero
	}
	negative := a.Hi^b.Hi < 0
	n, d, ok := align(a, b, shift)
	if !ok {
		n, d := alignBig(a, b, shift)
		return orOverflow(divideBig(n, d, threshold, negative))
	}
	q, rest := n.divide(d)
	if rest >= threshold {
		q = q.next()
	}
	return orOverflow(q.checked(negative))
}

// align returns the magnitudes, with a scaled up by a positive shift and b by a negative one.
func align(a, b Int128, shift int) (n, d uint128, ok bool) {
	n, d = a.magnitude(), b.magnitude()
	if shift >= 0 {
		n, ok = n.scaleUp(shift)
	} else {
		d, ok = d.scaleUp(-shift)
	}
	return n, d, ok
}

func alignBig(a, b Int128, shift int) (n, d *big.Int) {
	n, d = a.magnitude().big(), b.magnitude().big()
	if shift >= 0 {
		return n.Mul(n, bigPow10(shift)), d
	}
	return n, d.Mul(d, bigPow10(-shift))
}

func divideBig(n, d *big.Int, threshold remainder, negative bool) (Int128, bool) {
	q, r := n.QuoRem(n, d, new(big.Int))
	if threshold == halfOrMore && r.Lsh(r, 1).Cmp(d) >= 0 {
		q.Add(q, big.NewInt(1))
	}
	m, ok := fromBig(q)
	if !ok {
		return Int128{}, false
	}
	return m.checked(negative)
}

func bigPow10(n int) *big.Int {
	if n <= MaxPrecision {
		return widePow10[n].big()
	}
	power := bigPow10(n - MaxPrecision)
	return power.Mul(power, bigPow10(MaxPrecision))
}

func (u uint128) big() *big.Int {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], u.hi)
	binary.BigEndian.PutUint64(b[8:], u.lo)
	return new(big.Int).SetBytes(b[:])
}

func fromBig(magnitude *big.Int) (uint128, bool) {
	if magnitude.BitLen() > 128 {
		return uint128{}, false
	}
	var b [16]byte
	magnitude.FillBytes(b[:])
	return uint128{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}, true
}

// Big is a as a big integer, for drivers that take one.
func (a Int128) Big() *big.Int {
	v := a.magnitude().big()
	if a.Hi < 0 {
		v.Neg(v)
	}
	return v
}

// FromBig narrows v, and reports whether it is within 38 digits.
func FromBig(v *big.Int) (Int128, bool) {
	m, ok := fromBig(v)
	if !ok {
		return Int128{}, false
	}
	return m.checked(v.Sign() < 0)
}
