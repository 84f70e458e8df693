package scalar

import (
	"math"
	"math/bits"
	"strconv"

	"pkgflow/runtime/decimal"
)

// ParseIntMark reads a whole number. Decimals after the mark, '.' or ',', are allowed when they are zeros.
func ParseIntMark(s string, mark byte) (int64, error) {
	if v, ok := QuickInt(s); ok {
		return v, nil
	}
	n, err := scanNumber(s, mark)
	if err != nil {
		return 0, err
	}
	if n.scientific {
		return 0, errExponent
	}
	return n.int()
}

// ParseDecimal reads the unscaled value of a decimal(precision, scale). The
// mark is '.' or ','. Decimals past the scale are allowed when they are zeros.
func ParseDecimal(s string, precision, scale int, mark byte) (decimal.Int128, error) {
	if v, ok := QuickDecimal(s, scale, mark); ok && decimal.FitsPrecision64(v, precision) {
		return decimal.FromInt64(v), nil
	}
	n, err := scanNumber(s, mark)
	if err != nil {
		return decimal.Int128{}, err
	}
	return n.decimal(precision, scale)
}

// ParseFloat reads a finite float. The mark is '.' or ','.
func ParseFloat(s string, mark byte) (float64, error) {
	if digits, decimals, ok := quickNumber(s, mark); ok && digits != 0 && max(digits, -digits) <= 1<<53 {
		return float64(digits) / float64(decimal.Pow10[decimals]), nil
	}
	n, err := scanNumber(s, mark)
	if err != nil {
		return 0, err
	}
	return n.float()
}

// QuickInt reads the plainest form of an int: an optional minus and up to 18
// digits. When it reports false, ParseIntMark has the last word.
func QuickInt(s string) (int64, bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if s == "" || len(s) > decimal.MaxPrecision64 {
		return 0, false
	}
	lead := (len(s)-1)&7 + 1
	word := padDigits(loadShort(s[:lead]), lead)
	v, bad := eightDigits(word), notDigits(word)
	for s = s[lead:]; len(s) >= 8; s = s[8:] {
		word = load8(s) ^ zeros
		v, bad = v*1e8+eightDigits(word), bad|notDigits(word)
	}
	if bad != 0 {
		return 0, false
	}
	if negative {
		v = -v
	}
	return v, true
}

// QuickDecimal reads the plainest form of a decimal whose unscaled value fits
// an int64. It checks no precision. When it reports false, ParseDecimal has the last word.
func QuickDecimal(s string, scale int, mark byte) (int64, bool) {
	digits, decimals, ok := quickNumber(s, mark)
	if missing := scale - decimals; ok && missing != 0 {
		if uint(missing) > decimal.MaxPrecision64 {
			return 0, false
		}
		return decimal.Mul64(digits, decimal.Pow10[missing])
	}
	return digits, ok
}

func quickNumber(s string, mark byte) (digits int64, decimals int, ok bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if uint(len(s)-1) >= 8 {
		digits, decimals, ok = longNumber(s, mark)
	} else {
		word := padDigits(loadShort(s), len(s))
		if bad := notDigits(word); bad != 0 {
			// Close the gap that the mark leaves, by moving up the digits before it.
			at := uint(bits.TrailingZeros64(bad)) & 56
			if decimals = int(56-at) / 8; byte(word>>at) != mark^'0' || decimals == 0 {
				return 0, 0, false
			}
			word = word&(1<<at-1)<<8 | word&^(0x100<<at-1)
		}
		digits, ok = eightDigits(word), allDigits(word)
	}
	if negative {
		digits = -digits
	}
	return digits, decimals, ok
}

func longNumber(s string, mark byte) (digits int64, decimals int, ok bool) {
	if s == "" || len(s) > decimal.MaxPrecision64 {
		return 0, 0, false
	}
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			digits = digits*10 + int64(digit)
		case s[i] == mark && decimals == 0 && i < len(s)-1:
			decimals = len(s) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return digits, decimals, true
}

// AppendInt appends v. Like AppendDecimal, it may scribble on dst's spare capacity.
func AppendInt(dst []byte, v int64) []byte { return decimal.Append64(dst, v, 0) }

// AppendDecimal appends v with all the decimals of its scale.
func AppendDecimal(dst []byte, v decimal.Int128, scale int, mark byte) []byte {
	dst = v.Append(dst, scale)
	if scale > 0 {
		dst[len(dst)-scale-1] = mark
	}
	return dst
}

// AppendFloat appends the shortest text that reads back as v, with an exponent
// only for very large and very small values.
func AppendFloat(dst []byte, v float64, mark byte) []byte {
	style, start := byte('f'), len(dst)
	if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
		style = 'e'
	}
	dst = strconv.AppendFloat(dst, v, style, -1, 64)
	for i := start; mark != '.' && i < len(dst); i++ {
		if dst[i] == '.' {
			dst[i] = mark
		}
	}
	return dst
}
