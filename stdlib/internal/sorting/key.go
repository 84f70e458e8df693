package sorting

import (
	"encoding/binary"
	"math"
	"math/bits"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// A key's bytes compare as its values do, and no key is the start of another.
const (
	nullMark   = 0
	endMark    = 1
	escapeMark = 2 // stands before each byte of a string that could be taken for a mark
	zeroMark   = 0x80
)

func appendKey(key []byte, v *vec.Vector, i int32, descending bool) []byte {
	start := len(key)
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		key = append(key, nullMark)
	case vec.StorageOf(kind) == vec.InStrs:
		key = appendStringKey(key, v.Strs[i])
	case kind == types.Float:
		n := int64(math.Float64bits(v.Floats[i]))
		if n < 0 {
			n = -(n & math.MaxInt64) // which also makes -0 equal to 0
		}
		key = appendIntKey(key, n)
	case kind == types.UUID:
		key = appendWords(append(key, zeroMark), v.High[i], v.Ints[i])
	case kind == types.Decimal && v.Wide && v.High[i] != v.Ints[i]>>63:
		mark := byte(zeroMark+16) ^ byte(v.High[i]>>63)
		key = appendWords(append(key, mark), v.High[i], v.Ints[i])
	default:
		key = appendIntKey(key, v.Ints[i])
	}
	if descending {
		for k := start; k < len(key); k++ {
			key[k] = ^key[k]
		}
	}
	return key
}

// appendIntKey writes the sign and the length in one byte, and then only the bytes that matter.
func appendIntKey(key []byte, n int64) []byte {
	sign := n >> 63
	length := (bits.Len64(uint64(n^sign)) + 7) / 8
	key = append(key, byte(zeroMark+length)^byte(sign))
	return binary.BigEndian.AppendUint64(key, uint64(n)<<(64-8*length))[:len(key)+length]
}

func appendWords(key []byte, high, low int64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(key, uint64(high)), uint64(low))
}

func appendStringKey(key []byte, s string) []byte {
	start := 0
	for i := range len(s) {
		if s[i] <= escapeMark {
			key = append(append(key, s[start:i]...), escapeMark)
			start = i
		}
	}
	return append(append(key, s[start:]...), endMark)
}
