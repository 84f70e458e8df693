package scalar

const zeros = 0x3030303030303030 // eight '0' characters

// load8 compiles to one load.
func load8(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// allDigits reports whether every byte of word is at most 9.
func allDigits(word uint64) bool {
	return (word|(word+0x7676767676767676))&0x8080808080808080 == 0
}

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

func tens(v int) byte { return '0' + byte(uint32(v)/10) }
func ones(v int) byte { return '0' + byte(uint32(v)%10) }

// appendPadded appends v, which is not negative, with at least width digits.
func appendPadded(dst []byte, v, width int) []byte {
	if width == 2 && v < 100 {
		return append(dst, tens(v), ones(v))
	}
	for rest := v / 10; width > 1; width, rest = width-1, rest/10 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return AppendInt(dst, int64(v))
}
