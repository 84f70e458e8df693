package replay

import (
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// Hasher hashes rows by their values alone, so that a load can be mended before it resumes: the
// order of the columns does not count, nor a number's precision, scale or storage. Digests
// outlive the program, so nothing here may change without the version.
type Hasher struct{ order []int }

// NewHasher prepares for batches of these columns.
func NewHasher(columns []types.Column) *Hasher {
	order := make([]int, len(columns))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return strings.Compare(strings.ToLower(columns[a].Name), strings.ToLower(columns[b].Name))
	})
	return &Hasher{order}
}

// Hash returns a hash for each cell of b, in dst's memory. That of a row that is not live is 0.
func (h *Hasher) Hash(dst []uint64, b *vec.Batch) []uint64 {
	const null = 0x6e756c6c6e756c6c
	dst = slices.Grow(dst[:0], b.Len)[:b.Len]
	clear(dst)
	for _, c := range h.order {
		v := b.Cols[c]
		storage := vec.StorageOf(v.Type.Kind)
		for _, i := range b.Rows {
			var word uint64
			switch {
			case v.IsNull(i):
				word = null
			case storage == vec.InStrs:
				word = xxhash.Sum64String(v.Strs[i])
			case storage == vec.InFloats:
				word = math.Float64bits(v.Floats[i])
			case v.Type.Kind == types.Decimal:
				word = hashDecimal(v, i)
			case v.Wide:
				word = mix(mix(0, uint64(v.High[i])), uint64(v.Ints[i]))
			default:
				word = uint64(v.Ints[i])
			}
			dst[i] = mix(dst[i], word)
		}
	}
	return dst
}

// hashDecimal drops the zeros that end the decimals. A whole number hashes as an int does.
func hashDecimal(v *vec.Vector, i int32) uint64 {
	high, low := v.Words(i)
	scale := v.Type.Scale
	for ; high != low>>63; scale-- {
		shorter, err := decimal.Int128{Hi: high, Lo: uint64(low)}.Rescale(1, 0)
		if scale == 0 || err != nil {
			return mix(mix(mix(0, uint64(scale)), uint64(high)), uint64(low))
		}
		high, low = shorter.Hi, int64(shorter.Lo)
	}
	for ; scale > 0 && low%10 == 0; scale-- {
		low /= 10
	}
	if scale == 0 {
		return uint64(low)
	}
	return mix(mix(0, uint64(scale)), uint64(low))
}

// mix folds a word into a hash with SplitMix64's finaliser, which loses no bit of either.
func mix(hash, word uint64) uint64 {
	x := (hash ^ word) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
