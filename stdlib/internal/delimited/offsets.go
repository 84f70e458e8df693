package delimited

import (
	"math/bits"
	"slices"
)

// appendOffsets appends the offset of each mark. It suits marks of which a block has one or two.
func appendOffsets(dst []int32, marks []uint64) []int32 {
	// Writing a fixed number, and keeping those that count, spares a branch for each mark.
	const group = 2
	n := len(dst)
	dst = dst[:cap(dst)]
	for i, m := range marks {
		if len(dst) < n+blockSize+group {
			dst = slices.Grow(dst, n+blockSize+group)
			dst = dst[:cap(dst)]
		}
		base, at := int32(i*blockSize), n
		n += bits.OnesCount64(m)
		for ; at < n; at += group {
			out := (*[group]int32)(dst[at:])
			out[0], m = base+int32(bits.TrailingZeros64(m)), m&(m-1)
			out[1] = base + int32(bits.TrailingZeros64(m))
			m &= m - 1
		}
	}
	return dst[:n]
}
