package decimal

// CmpScaled orders two values of any scales: -1, 0 or 1.
func CmpScaled(a Int128, aScale int, b Int128, bScale int) int {
	if aScale > bScale {
		return -CmpScaled(b, bScale, a, aScale)
	}
	aligned, ok := a.scaleUp(bScale - aScale)
	if !ok {
		return a.Sign()
	}
	return aligned.Cmp(b)
}

// Rescale changes the scale and keeps the value. It fails with ErrOverflow or ErrLostDigits.
func (a Int128) Rescale(from, to int) (Int128, error) {
	if to >= from {
		return orOverflow(a.scaleUp(to - from))
	}
	q, rest := a.magnitude().cut(from - to)
	if rest != exact {
		return Int128{}, ErrLostDigits
	}
	return q.signed(a.Hi < 0), nil
}

// Round keeps `to` decimals of a value of scale `from`, with a tie taken away
// from zero. A negative `to` rounds to tens, hundreds and so on. The result has
// scale max(to, 0); false means overflow.
func (a Int128) Round(from, to int) (Int128, bool) { return a.round(from, to, halfOrMore) }

// Truncate is like Round, but goes towards zero.
func (a Int128) Truncate(from, to int) (Int128, bool) { return a.round(from, to, never) }

// Floor is like Round, but goes down.
func (a Int128) Floor(from, to int) (Int128, bool) {
	if a.Hi < 0 {
		return a.round(from, to, belowHalf)
	}
	return a.Truncate(from, to)
}

// Ceil is like Round, but goes up.
func (a Int128) Ceil(from, to int) (Int128, bool) {
	v, ok := a.Neg().Floor(from, to)
	return v.Neg(), ok
}

// remainder is the size of the digits that were cut off.
type remainder uint8

const (
	exact remainder = iota
	belowHalf
	halfOrMore
	never // larger than any remainder
)

// round moves away from zero when the digits cut off reach threshold.
func (a Int128) round(from, to int, threshold remainder) (Int128, bool) {
	if to >= from {
		return a.scaleUp(to - from)
	}
	to = max(to, -2*MaxPrecision) // all further places act alike, and from-to cannot wrap
	q, rest := a.magnitude().cut(from - to)
	if rest >= threshold {
		q = q.next()
	}
	if to < 0 {
		return q.signed(a.Hi < 0).scaleUp(-to)
	}
	return q.checked(a.Hi < 0)
}

func (a Int128) scaleUp(n int) (Int128, bool) {
	m, ok := a.magnitude().scaleUp(n)
	if !ok {
		return Int128{}, false
	}
	return m.checked(a.Hi < 0)
}

// cut drops the last n digits.
func (u uint128) cut(n int) (uint128, remainder) {
	switch {
	case u.isZero():
		return u, exact
	case n > MaxPrecision:
		return uint128{}, belowHalf
	}
	return u.divide(widePow10[n])
}

func (u uint128) divide(v uint128) (uint128, remainder) {
	q, r := u.quoRem(v)
	switch {
	case r.isZero():
		return q, exact
	case r.less(v.sub(r)):
		return q, belowHalf
	}
	return q, halfOrMore
}

func orOverflow(v Int128, ok bool) (Int128, error) {
	if !ok {
		return Int128{}, ErrOverflow
	}
	return v, nil
}
