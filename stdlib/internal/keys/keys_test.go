package keys_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

// keyColumn gives a distinct value for each n. Where that has several forms, form picks one.
type keyColumn struct {
	types.Type
	value func(n, form int64) vec.Value
}

var keyColumns = []keyColumn{
	{types.Of(types.Int), func(n, _ int64) vec.Value { return vec.Value{Int: n << 33} }},
	{types.Of(types.String), func(n, _ int64) vec.Value { return vec.Value{Str: strconv.FormatInt(n, 2)} }},
	{types.DecimalOf(38, 0), func(n, _ int64) vec.Value { return vec.Value{Int: n % 20, High: n%20>>63 + n/20} }},
	{types.Of(types.UUID), func(n, _ int64) vec.Value { return vec.Value{Int: n % 2, High: n / 2} }},
	{types.Of(types.DateTimeOffset), func(n, form int64) vec.Value { return vec.Value{Int: n, High: 60 * form} }},
	{types.Of(types.Float), func(n, form int64) vec.Value {
		if n == 0 {
			return vec.Value{Float: math.Copysign(0, float64(form))}
		}
		return vec.Value{Float: float64(n)}
	}},
}

func TestTableAgreesWithAMap(t *testing.T) {
	const null = math.MinInt64
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom(keyColumns), 1, 2).Draw(t, "columns")
		var kinds []types.Type
		var vectors []*vec.Vector
		for _, c := range columns {
			kinds, vectors = append(kinds, c.OrNull()), append(vectors, vec.New(c.OrNull()))
		}
		table, model := keys.NewTable(kinds), map[[2]int64]int32{}
		var probe keys.Probe
		for range 8 {
			cells, most := rapid.IntRange(0, 60).Draw(t, "cells"), rapid.Int64Range(1, 90).Draw(t, "most")
			drawn := make([][2]int64, cells)
			for c, v := range vectors {
				v.Reset(cells)
				for i := range drawn {
					n := rapid.Int64Range(-most, most).Draw(t, "n")
					v.Set(int32(i), columns[c].value(n, int64(i%3-1)))
					if drawn[i][c] = n; n == 7 {
						drawn[i][c] = null
						v.SetNull(int32(i))
					}
				}
			}
			rows, adds := vec.AllRows(cells)[cells/4:], rapid.Bool().Draw(t, "adds")
			if adds {
				table.Add(&probe, vectors, rows)
			} else {
				table.Find(&probe, vectors, rows)
			}
			for k, i := range rows {
				want, known := model[drawn[i]]
				if !known && adds {
					want = int32(len(model))
					model[drawn[i]] = want
				} else if !known {
					want = keys.Absent
				}
				if probe.Numbers[k] != want {
					t.Fatalf("key %v has the number %d, want %d", drawn[i], probe.Numbers[k], want)
				}
			}
			if table.Len() != len(model) {
				t.Fatalf("%d keys, want %d", table.Len(), len(model))
			}
		}
	})
}

func TestReservedTableAgreesWithOneThatGrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := []types.Type{types.Of(types.Int).OrNull()}
		// Keys round either end of the ints lie close together only if a difference wraps.
		middle := rapid.SampledFrom([]int64{0, -1000, math.MaxInt64, math.MinInt64 + 20}).Draw(t, "middle")
		draw := func(reach int64) *vec.Batch {
			b := &vec.Batch{Cols: []*vec.Vector{vec.New(kinds[0])}}
			b.Reset(rapid.IntRange(0, 40).Draw(t, "cells"))
			for _, i := range b.Rows {
				n := rapid.Int64Range(-reach, reach).Draw(t, "n")
				b.Cols[0].Set(i, vec.Value{Int: middle + n, Null: n == 25})
			}
			return b
		}
		reach := rapid.Int64Range(0, 200).Draw(t, "reach")
		added := []*vec.Batch{draw(reach), draw(reach)}
		reserved, growing := keys.NewTable(kinds), keys.NewTable(kinds)
		reserved.Reserve(added)
		agree := func(search func(*keys.Table, *keys.Probe, []*vec.Vector, []int32), b *vec.Batch) {
			var got, want keys.Probe
			search(reserved, &got, b.Cols, b.Rows)
			search(growing, &want, b.Cols, b.Rows)
			if !slices.Equal(got.Numbers, want.Numbers) || !slices.Equal(reserved.Keys[0].Ints, growing.Keys[0].Ints) {
				t.Fatalf("keys %v have the numbers %v, want %v", b.Cols[0].Ints, got.Numbers, want.Numbers)
			}
		}
		for _, b := range added {
			agree((*keys.Table).Add, b)
		}
		agree((*keys.Table).Find, draw(reach+30))
	})
}
