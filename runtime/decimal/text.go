package decimal

import (
	"encoding/binary"
	"math/bits"
)

// maxTextLen holds a sign, a leading zero, a mark and 38 digits.
const maxTextLen = 48

// Text is a with a decimal point and all the decimals of its scale.
func (a Int128) Text(scale int) string {
	var buf [maxTextLen]byte
	return string(a.Append(buf[:0], scale))
}

// Append appends Text.
func (a Int128) Append(dst []byte, scale int) []byte {
	if v, ok := a.Int64(); ok {
		return Append64(dst, v, scale)
	}
	return a.appendWide(dst, scale)
}

func (a Int128) appendWide(dst []byte, scale int) []byte {
	if a.Hi < 0 {
		dst = append(dst, '-')
	}
	var digits [40]byte
	high, low := a.magnitude().quoRem64(1e16)
	top, middle := high.quoRem64(1e16)
	for i, group := range [5]uint64{top.lo, middle / 1e8, middle % 1e8, low / 1e8, low % 1e8} {
		binary.LittleEndian.PutUint64(digits[8*i:], spread(group)|zeros)
	}
	point := len(digits) - scale
	dst = append(dst, digits[min(len(digits)-a.Digits(), point-1):point]...)
	if scale == 0 {
		return dst
	}
	return append(append(dst, '.'), digits[point:]...)
}

// Append64 is Append for a value held in an int64; at scale 0 it writes an
// integer. It may scribble on up to seven bytes of dst's spare capacity.
func Append64(dst []byte, v int64, scale int) []byte {
	if scale > MaxPrecision64 {
		return FromInt64(v).appendWide(dst, scale)
	}
	u := uint64(v)
	if v < 0 {
		dst, u = append(dst, '-'), -u
	}
	if u < 1e8 && scale < 8 {
		digits := spread(u)
		point := 8 - scale
		dst = appendTail(dst, digits, min(bits.TrailingZeros64(digits)/8, point-1))
		if scale == 0 {
			return dst
		}
		return appendTail(append(dst[:len(dst)-scale], '.'), digits, point)
	}
	if scale == 0 {
		return appendPadded(dst, u, digitCount(u))
	}
	whole, fraction := u/uint64(Pow10[scale]), u%uint64(Pow10[scale])
	dst = appendPadded(dst, whole, max(digitCount(whole), 1))
	return appendPadded(append(dst, '.'), fraction, scale)
}

const zeros = 0x3030303030303030 // eight '0' characters

// spread puts the eight digits of v < 1e8 into a byte each, the first one lowest.
// It divides all the lanes of a word at once, by 100 and then by 10.
func spread(v uint64) uint64 {
	fours := v/10000 | v%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

// appendTail appends spread digits but for the first skip.
func appendTail(dst []byte, digits uint64, skip int) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(8*uint(skip)&63))
	return dst[:len(dst)-skip]
}

func appendPadded(dst []byte, u uint64, width int) []byte {
	if width > 16 {
		dst, u, width = appendTail(dst, spread(u/1e16), 24-width), u%1e16, 16
	}
	if width > 8 {
		dst, u, width = appendTail(dst, spread(u/1e8), 16-width), u%1e8, 8
	}
	return appendTail(dst, spread(u), 8-width)
}

func digitCount(u uint64) int {
	n := bits.Len64(u) * 1233 >> 12
	if u < widePow10[n].lo {
		return n
	}
	return n + 1
}
