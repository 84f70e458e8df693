package grouping

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

type testFlow struct {
	plugin.Flow
	memory    *spill.Account
	batchRows int
}

func (f testFlow) Memory() *spill.Account { return f.memory }
func (f testFlow) BatchRows() int         { return f.batchRows }
func (testFlow) Err() error               { return nil }

var null = vec.Value{Null: true}

// agree folds rows whose first value is the key, and compares each group with what model makes of its rows.
func agree(t *testing.T, r *rand.Rand, p *plan, rows [][]vec.Value, model func([][]vec.Value) []vec.Value) {
	t.Helper()
	budget := []int64{1, 20_000, 1 << 30}[r.IntN(3)]
	memory := spill.NewBudget(budget, t.TempDir()).Open()
	defer memory.Close()
	p.flow = testFlow{memory: memory, batchRows: 1 + r.IntN(60)}
	g, b := newGroups(p, 0), vec.NewBatch(p.folded)
	for chunk := range slices.Chunk(rows, p.flow.BatchRows()) {
		b.Reset(len(chunk))
		for i, row := range chunk {
			for c, v := range row {
				b.Cols[c].Set(int32(i), v)
			}
		}
		if err := g.add(b.Cols, b.Rows); err != nil {
			t.Fatal(err)
		}
	}
	var order, got, want []string
	members := map[string][][]vec.Value{}
	for _, row := range rows {
		key := fmt.Sprint(row[0])
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], row)
	}
	for _, key := range order {
		want = append(want, fmt.Sprint(append([]vec.Value{members[key][0][0]}, model(members[key])...)))
	}
	err := g.drain(func(b *vec.Batch) error {
		for _, i := range b.Rows {
			var row []vec.Value
			for _, v := range b.Cols[:len(b.Cols)-1] {
				row = append(row, v.Value(i))
			}
			got = append(got, fmt.Sprint(row))
		}
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("budget %d: %v\ngot  %v\nwant %v", budget, err, got, want)
	}
	if budget == 1 && memory.Spilled() == 0 {
		t.Fatal("nothing was spilled")
	}
}

func orNull(r *rand.Rand, v vec.Value) vec.Value {
	if r.IntN(8) == 0 {
		return null
	}
	return v
}

func TestAggregatesAgreeWithAModel(t *testing.T) {
	text, float := types.Of(types.String), types.Of(types.Float)
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		p := &plan{folded: []types.Column{{Type: text}, {Type: intType}, {Type: float}}, keys: 1}
		for _, function := range []string{"count", "countDistinct", "sum", "min", "max"} {
			p.addMeasure("", measure{function: function, place: 1, argument: intType, result: intType})
		}
		p.addMeasure("", measure{function: "sum", place: 2, argument: float, result: float})
		rows := make([][]vec.Value, 600)
		for i := range rows {
			rows[i] = []vec.Value{orNull(r, vec.Value{Str: fmt.Sprint(r.IntN(150))}), orNull(r, vec.Value{Int: r.Int64N(9) - 4}), {Float: r.NormFloat64()}}
		}
		agree(t, r, p, rows, func(group [][]vec.Value) []vec.Value {
			var ints []int64
			var sum, floats vec.Value
			for _, row := range group {
				if floats.Float += row[2].Float; !row[1].Null {
					ints, sum.Int = append(ints, row[1].Int), sum.Int+row[1].Int
				}
			}
			if len(ints) == 0 {
				return []vec.Value{{}, {}, null, null, null, floats}
			}
			distinct := slices.Compact(slices.Sorted(slices.Values(ints)))
			return []vec.Value{{Int: int64(len(ints))}, {Int: int64(len(distinct))}, sum, {Int: slices.Min(ints)}, {Int: slices.Max(ints)}, floats}
		})
	}
}

func TestPivotAgreesWithAModel(t *testing.T) {
	text := types.Column{Type: types.Of(types.String)}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 2))
		p := &plan{folded: []types.Column{{Type: intType}, {Type: intType}, text}, keys: 1,
			results: []types.Column{text, text, text}, starters: []func(*groups) accumulator{newSpread}}
		var rows [][]vec.Value
		for _, cell := range r.Perm(600)[:400] {
			rows = append(rows, []vec.Value{{Int: int64(cell / 3)}, {Int: int64(cell % 3)}, orNull(r, vec.Value{Str: fmt.Sprint(cell)})})
		}
		agree(t, r, p, rows, func(group [][]vec.Value) []vec.Value {
			result := []vec.Value{null, null, null}
			for _, row := range group {
				result[row[1].Int] = row[2]
			}
			return result
		})
	}
}
