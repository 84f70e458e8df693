package scalar

import (
	"errors"
	"strconv"
	"strings"

	"pkgflow/runtime/decimal"
)

// number is a numeral taken apart: whole.fraction * 10^exponent.
type number struct {
	whole, fraction      string
	exponent             int
	negative, scientific bool
}

// maxExponent is beyond the reach of any numeral that fits in memory, yet cannot wrap.
const maxExponent = 1 << 40

func scanNumber(s string, mark byte) (number, error) {
	s = strings.TrimSpace(s)
	n, ok := splitNumber(s, mark)
	if !ok {
		return n, diagnoseNumber(s, mark)
	}
	return n, nil
}

func splitNumber(s string, mark byte) (n number, ok bool) {
	n.negative, s = cutSign(s)
	n.whole, s = cutDigits(s)
	if s != "" && s[0] == mark {
		n.fraction, s = cutDigits(s[1:])
	}
	if n.scientific = s != "" && s[0]|0x20 == 'e'; n.scientific {
		negative, digits := cutSign(s[1:])
		if digits, s = cutDigits(digits); digits == "" {
			return n, false
		}
		for i := range len(digits) {
			n.exponent = min(n.exponent*10+int(digits[i]-'0'), maxExponent)
		}
		if negative {
			n.exponent = -n.exponent
		}
	}
	return n, s == "" && len(n.whole)+len(n.fraction) > 0
}

func (n number) int() (int64, error) {
	wide, err := n.decimal(decimal.MaxPrecision, 0)
	v, fits := wide.Int64()
	switch {
	case errors.Is(err, ErrDecimals):
		return 0, ErrFraction
	case err != nil || !fits:
		return 0, ErrIntRange
	}
	return v, nil
}

func (n number) decimal(precision, scale int) (decimal.Int128, error) {
	// Strip the zeros of both ends, which leaves digits * 10^shift.
	whole, fraction := strings.TrimLeft(n.whole, "0"), strings.TrimRight(n.fraction, "0")
	shift := scale + n.exponent - len(fraction)
	if whole == "" {
		fraction = strings.TrimLeft(fraction, "0")
	} else if fraction == "" {
		trimmed := strings.TrimRight(whole, "0")
		whole, shift = trimmed, shift+len(whole)-len(trimmed)
	}
	var v decimal.Int128
	switch count := len(whole) + len(fraction); {
	case count == 0:
		return v, nil
	case count+shift > precision:
		return v, ErrDecimalRange
	case shift < 0:
		return v, ErrDecimals
	}
	// The digits were counted, so nothing below overflows.
	for _, digits := range [2]string{whole, fraction} {
		for digits != "" {
			size := min(len(digits), 16)
			group, _ := QuickInt(digits[:size])
			v, _ = v.Mul(decimal.FromInt64(decimal.Pow10[size]))
			v, _ = v.Add(decimal.FromInt64(group))
			digits = digits[size:]
		}
	}
	if n.negative {
		v = v.Neg()
	}
	return v.Rescale(0, shift)
}

func (n number) float() (float64, error) {
	var buf [32]byte
	text := append(append(append(buf[:0], n.whole...), '.'), n.fraction...)
	if n.exponent != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(n.exponent), 10)
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil || f == 0 && (strings.Trim(n.whole, "0") != "" || strings.Trim(n.fraction, "0") != "") {
		return 0, errFloatRange
	}
	if n.negative {
		f = -f
	}
	return f, nil
}

// diagnoseNumber names the likely reason why s is no plain numeral.
func diagnoseNumber(s string, mark byte) *Error {
	if s == "" {
		return errEmpty
	}
	other := otherMark(mark)
	_, unsigned := cutSign(s)
	_, plain := splitNumber(s, other)
	var buf [32]byte
	_, grouped := splitGrouped(buf[:0], unsigned, mark)
	switch {
	case plain && grouped:
		return errMarkOrGroups
	case grouped:
		return errGroups
	case plain && other == ',':
		return errDecimalComma
	case plain:
		return errDecimalPoint
	}
	if _, ok := splitGrouped(buf[:0], unsigned, other); ok {
		return errOtherGroups
	}
	if before, trailing := strings.CutSuffix(s, "-"); trailing {
		if _, ok := splitGrouped(buf[:0], before, mark); ok {
			return errMinusLast
		}
	}
	if _, ok := splitGrouped(buf[:0], strings.Trim(s, "$€£¥%()- "), mark); ok && strings.ContainsAny(s, "$€£¥%(") {
		return errAdorned
	}
	return errNumber
}

// splitGrouped appends an unsigned numeral to buf without its thousands
// separators, which must be all alike and stand before exactly three digits.
func splitGrouped(buf []byte, s string, mark byte) ([]byte, bool) {
	lead, rest := cutDigits(s)
	buf = append(buf, lead...)
	for _, separator := range [...]string{",", ".", " ", "'", "\u00a0", "\u202f", "’"} {
		if separator[0] == mark || !strings.HasPrefix(rest, separator) {
			continue
		}
		if lead == "" || len(lead) > 3 || lead[0] == '0' {
			return buf, false
		}
		for strings.HasPrefix(rest, separator) {
			var group string
			if group, rest = cutDigits(rest[len(separator):]); len(group) != 3 {
				return buf, false
			}
			buf = append(buf, group...)
		}
		break
	}
	if rest == "" {
		return buf, lead != ""
	}
	fraction, tail := cutDigits(rest[1:])
	return append(buf, rest...), rest[0] == mark && tail == "" && len(lead)+len(fraction) > 0
}

func otherMark(mark byte) byte {
	if mark == ',' {
		return '.'
	}
	return ','
}
