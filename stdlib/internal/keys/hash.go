package keys

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

var seed = maphash.MakeSeed()

// Hashes returns the hash of each row's key, until p is next used. A Table goes by the upper
// bits, so part rows by the lower. They differ from run to run.
func (p *Probe) Hashes(columns []*vec.Vector, rows []int32) []uint64 {
	p.hash(columns, rows)
	return p.hashes
}

// Scatter returns which of n parts the key of the last search's row number k belongs to.
// Each depth scatters anew, so a part that is too large can be cut again.
func (p *Probe) Scatter(k, depth, n int) int {
	return int(mix(mix(p.hashes[k], uint64(depth)), 0) % uint64(n))
}

func (p *Probe) hash(columns []*vec.Vector, rows []int32) {
	p.hashes = slices.Grow(p.hashes[:0], len(rows))[:len(rows)]
	clear(p.hashes)
	for _, column := range columns {
		hashColumn(p.hashes, column, rows)
	}
}

func hashColumn(hashes []uint64, v *vec.Vector, rows []int32) {
	storage := vec.StorageOf(v.Type.Kind)
	switch {
	case !v.HasNulls && !v.Wide && storage == vec.InInts:
		for k, i := range rows {
			hashes[k] = mix(hashes[k], uint64(v.Ints[i]))
		}
	case !v.HasNulls && storage == vec.InStrs:
		for k, i := range rows {
			hashes[k] = mix(hashes[k], maphash.String(seed, v.Strs[i]))
		}
	default:
		for k, i := range rows {
			hashes[k] = mix(hashes[k], cellBits(v, i))
		}
	}
}

func cellBits(v *vec.Vector, i int32) uint64 {
	const nullBits = 0x6e756c6c
	switch storage := vec.StorageOf(v.Type.Kind); {
	case v.IsNull(i):
		return nullBits
	case storage == vec.InStrs:
		return maphash.String(seed, v.Strs[i])
	case storage == vec.InFloats && v.Floats[i] == 0:
		return 0 // also for -0
	case storage == vec.InFloats:
		return math.Float64bits(v.Floats[i])
	}
	high, low := v.Words(i)
	if high == low>>63 || v.Type.Kind == types.DateTimeOffset {
		return uint64(low)
	}
	return mix(uint64(high), 0) ^ uint64(low)
}

func mix(h, x uint64) uint64 {
	high, low := bits.Mul64(h^x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return high ^ low
}
