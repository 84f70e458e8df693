package decimal

import "math/bits"

// MaxPrecision64 is the most digits that always fit an int64.
const MaxPrecision64 = 18

// Pow10 holds the powers of ten that fit an int64. It must not be changed.
var Pow10 = [MaxPrecision64 + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// Add64 is a + b; false means overflow.
func Add64(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// Sub64 is a - b; false means overflow.
func Sub64(a, b int64) (int64, bool) {
	difference := a - b
	return difference, (a^b)&(a^difference) >= 0
}

// Mul64 is a * b; false means overflow.
func Mul64(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int64(lo), int64(hi)-a>>63&b-b>>63&a == int64(lo)>>63
}

// RoundDiv64 is a / b for a positive b, with a tie taken away from zero.
func RoundDiv64(a, b int64) int64 {
	// Which way a number rounds is chance, so there is no branch to mispredict.
	q, r, sign := a/b, a%b, a>>63
	r = r ^ sign - sign
	return q + (sign|1)&^((r-(b-r))>>63)
}

// FitsPrecision64 reports whether v has at most that many digits.
func FitsPrecision64(v int64, precision int) bool {
	return precision > MaxPrecision64 || v < Pow10[precision] && v > -Pow10[precision]
}
