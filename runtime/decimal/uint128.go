package decimal

import "math/bits"

// uint128 is a magnitude.
type uint128 struct{ hi, lo uint64 }

var widePow10 = func() (table [MaxPrecision + 1]uint128) {
	table[0] = uint128{lo: 1}
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].mul(uint128{lo: 10})
	}
	return table
}()

func (u uint128) isZero() bool { return u.hi|u.lo == 0 }

func (u uint128) less(v uint128) bool { return u.hi < v.hi || u.hi == v.hi && u.lo < v.lo }

func (u uint128) bitLen() int {
	if u.hi != 0 {
		return 64 + bits.Len64(u.hi)
	}
	return bits.Len64(u.lo)
}

func (u uint128) next() uint128 {
	lo, carry := bits.Add64(u.lo, 1, 0)
	return uint128{u.hi + carry, lo}
}

func (u uint128) sub(v uint128) uint128 {
	lo, borrow := bits.Sub64(u.lo, v.lo, 0)
	return uint128{u.hi - v.hi - borrow, lo}
}

// mul reports false when the product passes 128 bits.
func (u uint128) mul(v uint128) (uint128, bool) {
	if v.hi != 0 {
		u, v = v, u
	}
	hi, lo := bits.Mul64(u.lo, v.lo)
	over, cross := bits.Mul64(u.hi, v.lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return uint128{hi, lo}, v.hi|over|carry == 0
}

func (u uint128) quoRem64(v uint64) (q uint128, r uint64) {
	if u.hi >= v {
		q.hi, u.hi = u.hi/v, u.hi%v
	}
	q.lo, r = bits.Div64(u.hi, u.lo, v)
	return q, r
}

func (u uint128) quoRem(v uint128) (q, r uint128) {
	if v.hi == 0 {
		q, r.lo = u.quoRem64(v.lo)
		return q, r
	}
	// Dividing by the divisor's top 64 bits gives the quotient to within one.
	shift := uint(bits.LeadingZeros64(v.hi))
	q.lo, _ = bits.Div64(u.hi>>1, u.hi<<63|u.lo>>1, v.hi<<shift|v.lo>>(64-shift))
	q.lo = max(q.lo>>(63-shift), 1) - 1
	product, _ := v.mul(q)
	if r = u.sub(product); !r.less(v) {
		return q.next(), r.sub(v)
	}
	return q, r
}

// scaleUp multiplies by 10^n, and reports false when that passes 128 bits.
func (u uint128) scaleUp(n int) (uint128, bool) {
	if n > MaxPrecision {
		return u, u.isZero()
	}
	return u.mul(widePow10[n])
}

func (u uint128) signed(negative bool) Int128 {
	v := Int128{int64(u.hi), u.lo}
	if negative {
		return v.Neg()
	}
	return v
}

// checked gives u a sign, and reports whether it is within 38 digits.
func (u uint128) checked(negative bool) (Int128, bool) {
	return u.signed(negative), u.less(widePow10[MaxPrecision])
}
