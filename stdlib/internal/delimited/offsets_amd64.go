package delimited

import (
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"
)

// bitPlaces lists, for each byte, the places of the bits that it has.
var bitPlaces = func() (places [256][8]uint8) {
	for b := range places {
		for n, m := 0, uint8(b); m != 0; n, m = n+1, m&(m-1) {
			places[b][n] = uint8(bits.TrailingZeros8(m))
		}
	}
	return places
}()

// appendManyOffsets is appendOffsets for marks that come thick.
func appendManyOffsets(dst []int32, marks []uint64) []int32 {
	if !cpu.X86.HasAVX2 {
		return appendOffsets(dst, marks)
	}
	count := 0
	for _, m := range marks {
		count += bits.OnesCount64(m)
	}
	dst = slices.Grow(dst, count+len(bitPlaces[0]))
	writeOffsetsAVX2(dst[len(dst):cap(dst)], marks, &bitPlaces)
	return dst[:len(dst)+count]
}

// writeOffsetsAVX2 writes up to eight entries past the last offset.
//
//go:noescape
func writeOffsetsAVX2(dst []int32, marks []uint64, places *[256][8]uint8)
