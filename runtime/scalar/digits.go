package scalar

import "encoding/binary"

// Eight characters in a word, the first one lowest.
const (
	zeros       = 0x3030303030303030 // "00000000"
	dateLayout  = 0x2d30302d30303030 // "0000-00-"
	clockLayout = 0x30303a30303a3030 // "00:00:00"
)

// load8 compiles to one load.
func load8(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

func load4(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// loadShort loads one to eight bytes with overlapping reads.
func loadShort(s string) uint64 {
	n := uint(len(s))
	if n >= 4 {
		return load4(s) | load4(s[n-4:])<<(8*(n-4)&63)
	}
	return uint64(s[0]) | uint64(s[n/2])<<(8*(n/2)&63) | uint64(s[n-1])<<(8*(n-1)&63)
}

// padDigits turns the n characters of word into digits, and puts zeros before them.
func padDigits(word uint64, n int) uint64 { return (word ^ zeros) << (uint(64-8*n) & 63) }

// notDigits sets the top bit of each byte of word that is above 9.
func notDigits(word uint64) uint64 { return (word | (word + 0x7676767676767676)) & 0x8080808080808080 }

func allDigits(word uint64) bool { return notDigits(word) == 0 }

// digitPairs leaves in each byte of word the number that it forms with the next.
func digitPairs(word uint64) uint64 { return word*10 + word>>8 }

// eightDigits is the number whose digits are the bytes of word, the first one lowest.
func eightDigits(word uint64) int64 {
	twos := digitPairs(word) & 0x00ff00ff00ff00ff
	fours := (twos*100 + twos>>16) & 0x0000ffff0000ffff
	return int64(uint32(fours*10000 + fours>>32))
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

func cutSign(s string) (negative bool, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

// cutNumber reads from least to most digits.
func cutNumber(s string, least, most int) (v int, rest string, ok bool) {
	i := 0
	for ; i < most && i < len(s) && isDigit(s[i]); i++ {
		v = v*10 + int(s[i]-'0')
	}
	return v, s[i:], i >= least
}

// twoDigits spells the numbers below 100 that stand in the bytes of word that
// mask keeps. Each takes the next byte too, so those must be free.
func twoDigits(word, mask uint64) uint64 {
	tens := word * 103 >> 10 & mask & 0x0f0f0f0f0f0f0f0f
	return tens | (word-10*tens)<<8
}

// appendTwo appends the two digits of v < 100.
func appendTwo(dst []byte, v int) []byte {
	return binary.LittleEndian.AppendUint16(dst, uint16(twoDigits(uint64(v), 0xff)|0x3030))
}

// appendPadded appends v, which is not negative, with at least width digits.
func appendPadded(dst []byte, v, width int) []byte {
	if width == 2 && v < 100 {
		return appendTwo(dst, v)
	}
	for rest := v / 10; width > 1; width, rest = width-1, rest/10 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return AppendInt(dst, int64(v))
}
