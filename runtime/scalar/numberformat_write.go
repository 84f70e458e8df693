package scalar

import (
	"bytes"
	"strconv"

	"pkgflow/runtime/decimal"
)

// AppendInt appends an integer.
func (f *NumberFormat) AppendInt(dst []byte, v int64) []byte {
	if !f.hex() {
		return f.AppendDecimal(dst, decimal.FromInt64(v), 0)
	}
	var buf [16]byte
	digits := strconv.AppendUint(buf[:0], uint64(v), 16)
	for range f.sections[0].minWhole - len(digits) {
		dst = append(dst, '0')
	}
	for _, c := range digits {
		if f.standard == 'X' && !isDigit(c) {
			c -= 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

// AppendFloat appends the shortest decimal that reads back as v, as AppendDecimal does.
func (f *NumberFormat) AppendFloat(dst []byte, v float64) []byte {
	digits, scale, ok := decimal.Shortest(v)
	if !ok {
		return AppendFloat(dst, v, f.mark)
	}
	return f.AppendDecimal(dst, decimal.FromInt64(digits), scale)
}

// AppendDecimal appends v, rounded to the decimals of the format with a tie away from zero.
func (f *NumberFormat) AppendDecimal(dst []byte, v decimal.Int128, scale int) []byte {
	section, minus := &f.sections[0], v.Sign() < 0
	if minus && len(f.sections) > 1 {
		section, minus = &f.sections[1], false
	}
	v, scale, exponent := section.round(v.Abs(), scale-section.shift)
	if v.IsZero() {
		if section, minus, scale = &f.sections[0], false, 0; len(f.sections) == 3 {
			section = &f.sections[2]
		}
	}
	if minus {
		dst = append(dst, '-')
	}
	dst = append(dst, section.prefix...)
	if section.hasDigits() {
		var buf [48]byte
		digits := bytes.TrimLeft(v.Append(buf[:0], 0), "0")
		dst = section.appendDigits(dst, digits, len(digits)-scale, f.mark)
		dst = section.appendExponent(dst, exponent)
	}
	return append(dst, section.suffix...)
}

// round leaves only the digits that the section shows, as v * 10^(exponent-scale).
func (s *numberSection) round(v decimal.Int128, scale int) (_ decimal.Int128, _, exponent int) {
	if v.IsZero() || !s.hasDigits() {
		return v, scale, 0
	}
	if s.exponent != 0 {
		exponent = v.Digits() - scale - s.places
		scale += exponent
	}
	if scale > s.maxFraction {
		v, _ = v.Round(scale, s.maxFraction) // dropping a digit leaves room for the carry
		scale = s.maxFraction
	}
	if s.exponent != 0 && v.Digits()-scale > s.places {
		scale, exponent = scale+1, exponent+1
	}
	return v, scale, exponent
}

// appendDigits writes digits, of which `point` stand before the mark; zeros fill both sides.
func (s *numberSection) appendDigits(dst, digits []byte, point int, mark byte) []byte {
	digit := func(i int) byte {
		if i < 0 || i >= len(digits) {
			return '0'
		}
		return digits[i]
	}
	shown, inner := max(point, s.minWhole), s.inner
	for place := max(shown, s.places); place > 0; place-- {
		if len(inner) > 0 && s.places-inner[0].placesBefore == place {
			dst, inner = append(dst, inner[0].text...), inner[1:]
		}
		if place <= shown {
			dst = append(dst, digit(point-place))
			if s.grouped && place > 1 && place%3 == 1 {
				dst = append(dst, otherMark(mark))
			}
		}
	}
	decimals := s.maxFraction
	for decimals > s.minFraction && digit(point+decimals-1) == '0' {
		decimals--
	}
	if decimals > 0 {
		dst = append(dst, mark)
	}
	for i := range decimals {
		dst = append(dst, digit(point+i))
	}
	return dst
}

func (s *numberSection) appendExponent(dst []byte, exponent int) []byte {
	if s.exponent == 0 {
		return dst
	}
	dst = append(dst, s.exponent)
	if exponent < 0 {
		dst, exponent = append(dst, '-'), -exponent
	} else if s.exponentPlus {
		dst = append(dst, '+')
	}
	return appendPadded(dst, exponent, s.exponentDigits)
}
