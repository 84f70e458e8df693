package scalar

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
)

// ParseBool reads true, false, yes, no, 1 or 0, in any case.
func ParseBool(s string) (bool, error) {
	switch s {
	case "true", "1":
		return true, nil
	case "false", "0":
		return false, nil
	}
	switch s = strings.TrimSpace(s); {
	case s == "1" || strings.EqualFold(s, "true") || strings.EqualFold(s, "yes"):
		return true, nil
	case s == "0" || strings.EqualFold(s, "false") || strings.EqualFold(s, "no"):
		return false, nil
	}
	return false, errBool
}

// AppendBool appends true or false.
func AppendBool(dst []byte, v bool) []byte { return strconv.AppendBool(dst, v) }

// ParseUUID reads a UUID in any case, with or without its hyphens and braces.
// The halves are its first and last eight bytes, big-endian.
func ParseUUID(s string) (hi, lo int64, err error) {
	s = strings.TrimSpace(s)
	if len(s) > 2 && s[0] == '{' && s[len(s)-1] == '}' {
		s = s[1 : len(s)-1]
	}
	var digits [32]byte
	switch {
	case len(s) == len(digits):
		copy(digits[:], s)
	case len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-':
		copy(digits[:], s[:8])
		copy(digits[8:], s[9:13])
		copy(digits[12:], s[14:18])
		copy(digits[16:], s[19:23])
		copy(digits[20:], s[24:])
	default:
		return 0, 0, errUUID
	}
	var raw [16]byte
	if _, err := hex.Decode(raw[:], digits[:]); err != nil {
		return 0, 0, errUUID
	}
	hi, lo = UUIDHalves(raw)
	return hi, lo, nil
}

// AppendUUID appends a UUID in lower case, with hyphens.
func AppendUUID(dst []byte, hi, lo int64) []byte {
	raw := uuidBytes(hi, lo)
	dst = hex.AppendEncode(dst, raw[:4])
	for i := 4; i < 10; i += 2 {
		dst = hex.AppendEncode(append(dst, '-'), raw[i:i+2])
	}
	return hex.AppendEncode(append(dst, '-'), raw[10:])
}

// UUIDHalves cuts a UUID's bytes into the two integers that a column holds.
func UUIDHalves(raw [16]byte) (hi, lo int64) {
	return int64(binary.BigEndian.Uint64(raw[:])), int64(binary.BigEndian.Uint64(raw[8:]))
}

// uuidBytes is the inverse of UUIDHalves.
func uuidBytes(hi, lo int64) (raw [16]byte) {
	binary.BigEndian.PutUint64(raw[:], uint64(hi))
	binary.BigEndian.PutUint64(raw[8:], uint64(lo))
	return raw
}

// ParseBytes reads hexadecimal digits, after an optional 0x, and appends their bytes to dst.
func ParseBytes(dst []byte, s string) ([]byte, error) {
	s = strings.TrimSpace(s)
	if strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X") {
		s = s[2:]
	}
	out, err := hex.AppendDecode(dst, []byte(s))
	if err != nil {
		return dst, errHex
	}
	return out, nil
}

// AppendBytes appends the bytes of raw as lower-case hexadecimal digits.
func AppendBytes(dst []byte, raw string) []byte { return hex.AppendEncode(dst, []byte(raw)) }
