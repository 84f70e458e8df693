package decimal

import (
	"math"
	"strconv"
)

// Float64 is the float nearest to a at the given scale.
func (a Int128) Float64(scale int) float64 {
	if m := a.magnitude(); m.hi == 0 && m.lo <= 1<<53 && scale <= 22 {
		// Both operands are exact, so the quotient is rounded once.
		return float64(int64(a.Lo)) / math.Pow10(scale)
	}
	var buf [maxTextLen]byte
	f, _ := strconv.ParseFloat(string(a.Append(buf[:0], scale)), 64) // our own digits always parse
	return f
}

// FromFloat64 takes the shortest decimal that reads back as f, at the given
// scale. It fails with ErrLostDigits, or ErrOverflow (also for NaN and infinities).
func FromFloat64(f float64, scale int) (Int128, error) {
	digits, own, ok := Shortest(f)
	if !ok {
		return Int128{}, ErrOverflow
	}
	return FromInt64(digits).Rescale(own, scale)
}

// Shortest is the shortest decimal that reads back as f: digits * 10^-scale,
// where the scale may be negative or above 38. It is false for NaN and infinities.
func Shortest(f float64) (digits int64, scale int, ok bool) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, 0, false
	}
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], math.Abs(f), 'e', -1, 64)
	i, count := 0, 0
	for ; text[i] != 'e'; i++ {
		if text[i] != '.' {
			digits = digits*10 + int64(text[i]-'0')
			count++
		}
	}
	exponent := 0
	for _, c := range text[i+2:] {
		exponent = exponent*10 + int(c-'0')
	}
	if text[i+1] == '-' {
		exponent = -exponent
	}
	if f < 0 {
		digits = -digits
	}
	return digits, count - 1 - exponent, true
}
