package functions

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

func TestRangesTileTheKeysEvenly(t *testing.T) {
	bound := rapid.OneOf(rapid.Int64(), rapid.Int64Range(-20, 20), rapid.SampledFrom([]int64{math.MinInt64, math.MinInt64 + 1, math.MaxInt64 - 1, math.MaxInt64}))
	count := func(first, last int64) *big.Int {
		n := new(big.Int).Sub(big.NewInt(last), big.NewInt(first))
		return n.Add(n, big.NewInt(1))
	}
	rapid.Check(t, func(t *rapid.T) {
		first, last, parts := bound.Draw(t, "first"), bound.Draw(t, "last"), rapid.Int64Range(1, 50).Draw(t, "parts")
		r := &row{out: &vec.Vector{Items: make([][]types.Value, 1)}, args: []*vec.Vector{{Ints: []int64{first}}, {Ints: []int64{last}}, {Ints: []int64{parts}}}}
		if err := cutRange(r); err != nil {
			t.Fatal(err)
		}
		ranges, keys := r.out.Items[0], count(first, last)
		if keys.Cmp(big.NewInt(parts)) < 0 {
			parts = 0
			if first <= last {
				parts = keys.Int64()
			}
		}
		if int64(len(ranges)) != parts {
			t.Fatalf("%d ranges, want %d", len(ranges), parts)
		}
		for k, item := range ranges {
			number, from, to := item.Items[0].Int, item.Items[1].Int, item.Items[2].Int
			over := new(big.Int).Sub(count(from, to), new(big.Int).Div(keys, big.NewInt(parts)))
			if number != int64(k+1) || from != first || to < from || over.Sign() < 0 || over.BitLen() > 1 || number == parts && to != last {
				t.Fatalf("range %d is %d to %d", number, from, to)
			}
			first = to + 1
		}
	})
}
