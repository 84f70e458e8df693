package sorting

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

type modelRow struct {
	values []vec.Value
	file   string
	line   int64
}

// fakeFlow is a dataflow of one component, and its output.
type fakeFlow struct {
	plugin.Flow
	plugin.Output
	inputs    [][]types.Column
	batchRows int
	memory    *spill.Account
	got       []modelRow
}

func (f *fakeFlow) Inputs() [][]types.Column  { return f.inputs }
func (f *fakeFlow) Outputs() [][]types.Column { return f.inputs[:1] }
func (f *fakeFlow) BatchRows() int            { return f.batchRows }
func (f *fakeFlow) Memory() *spill.Account    { return f.memory }
func (f *fakeFlow) NeedsRecords() bool        { return f.batchRows%2 == 0 }
func (*fakeFlow) Err() error                  { return nil }

func (f *fakeFlow) Emit(_ int, b *vec.Batch) error {
	for _, i := range b.Rows {
		r := modelRow{file: b.Origin.File, line: b.Origin.Lines[i]}
		for _, column := range b.Cols {
			r.values = append(r.values, column.Value(i))
		}
		f.got = append(f.got, r)
	}
	return nil
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomValue(r *rand.Rand, t types.Type) vec.Value {
	n := pick(r, r.Int64N(5)-2, int64(r.Uint64())>>r.IntN(64), pick[int64](r, math.MinInt64, math.MaxInt64, 255, 256, -256, -257))
	switch {
	case t.Nullable && r.IntN(5) == 0:
		return vec.Value{Null: true}
	case t.Kind == types.Bool:
		return vec.Value{Int: n & 1}
	case t.Kind == types.Float:
		return vec.Value{Float: float64(n) * pick(r, 0, 0.5, 1e-300, 1e200)}
	case t.Kind == types.String:
		tail := func() string { return pick(r, "", "\x00", "\x01", "\x02", "\x03", "a", "B", "é", "\uffff", "😀") }
		return vec.Value{Str: strings.Repeat("x", pick(r, 0, 0, 6, 7, 15, 130)) + tail() + tail()}
	case t.Kind == types.Int:
		return vec.Value{Int: n}
	}
	return vec.Value{Int: n, High: pick(r, n>>63, r.Int64N(5)-2)}
}

func compareValues(kind types.Kind, a, b vec.Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return -1
	case b.Null:
		return 1
	case kind == types.Decimal:
		return cmp.Or(cmp.Compare(a.High, b.High), cmp.Compare(uint64(a.Int), uint64(b.Int)))
	case kind == types.UUID:
		return cmp.Or(cmp.Compare(uint64(a.High), uint64(b.High)), cmp.Compare(uint64(a.Int), uint64(b.Int)))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float), slices.Compare([]rune(a.Str), []rune(b.Str)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// feed gives rows to an input, in batches of random sizes that go to either of two workers.
func (f *fakeFlow) feed(t *testing.T, r *rand.Rand, transform plugin.Transform, input int, rows []modelRow) {
	var workers [2]plugin.Worker
	for i := range workers {
		var err error
		workers[i], err = transform.NewWorker(input, f)
		must(t, err)
	}
	b := vec.NewBatch(f.inputs[input])
	for len(rows) > 0 {
		b.Reset(min(len(rows), 1+r.IntN(f.batchRows)))
		b.Origin = &vec.Origin{File: rows[0].file}
		for i, given := range rows[:b.Len] {
			b.Origin.Lines = append(b.Origin.Lines, given.line)
			for c, value := range given.values {
				b.Cols[c].Set(int32(i), value)
			}
		}
		w := pick(r, workers[:]...)
		must(t, w.Process(b))
		must(t, w.(plugin.Flusher).Flush())
		rows = rows[b.Len:]
	}
	must(t, transform.(plugin.InputEnder).EndInput(input))
}

func TestAgainstModel(t *testing.T) {
	var spilled int64
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { spilled += checkAgainstModel(t, rand.New(rand.NewPCG(seed, 1))) })
	}
	if spilled == 0 {
		t.Error("nothing spilled")
	}
}

func checkAgainstModel(t *testing.T, r *rand.Rand) (spilled int64) {
	columns := make([]types.Column, 4)
	var by spec.Keys
	for c := range columns {
		kind := pick(r, types.Bool, types.Int, types.Float, types.Decimal, types.String, types.String, types.UUID, types.DateTimeOffset)
		columns[c] = types.Column{Name: fmt.Sprint("c", c), Type: types.Type{Kind: kind, Nullable: r.IntN(2) == 0}}
		if kind == types.Decimal {
			columns[c].Type.Precision = 38
		}
		if c == len(by) && (c == 0 || r.IntN(2) == 0) {
			by = append(by, ir.Key{Name: columns[c].Name, Descending: r.IntN(2) == 0})
		}
	}
	compare := func(a, b modelRow) (order int) {
		for c := 0; c < len(by) && order == 0; c++ {
			if order = compareValues(columns[c].Type.Kind, a.values[c], b.values[c]); by[c].Descending {
				order = -order
			}
		}
		return order
	}
	inputs, distinct := pick(r, 1, 1, 2+r.IntN(20)), r.IntN(3) == 0
	f := &fakeFlow{
		inputs: slices.Repeat([][]types.Column{columns}, inputs), batchRows: pick(r, 1, 2+r.IntN(50), 1024),
		memory: spill.NewBudget(pick[int64](r, 1, 16<<10, 64<<10, 1<<30), t.TempDir()).Open(),
	}
	defer f.memory.Close()
	transform, err := openSort(f, &sortProperties{by, distinct})
	if inputs > 1 {
		transform, err = openMerge(f, &mergeProperties{by})
	}
	must(t, err)
	var want []modelRow
	for input := range inputs {
		rows := make([]modelRow, r.IntN(pick(r, 3, 2000, 2000))/inputs)
		for i := range rows {
			rows[i] = modelRow{file: fmt.Sprint("file", input), line: int64(i + 1)}
			for _, column := range columns {
				rows[i].values = append(rows[i].values, randomValue(r, column.Type))
			}
		}
		if inputs > 1 {
			slices.SortStableFunc(rows, compare)
		}
		f.feed(t, r, transform, input, rows)
		want = append(want, rows...)
	}
	if slices.SortStableFunc(want, compare); distinct && inputs == 1 {
		want = slices.CompactFunc(want, func(a, b modelRow) bool { return compare(a, b) == 0 })
	}
	reader, err := transform.(plugin.Source).NewReader(f)
	for more := true; more; {
		must(t, err)
		if more, err = reader.Claim(); more {
			err = reader.Read()
		}
	}
	must(t, err)
	if !reflect.DeepEqual(f.got, want) {
		t.Errorf("got %d rows that differ from the model's %d; by %v of %v", len(f.got), len(want), by, columns)
	}
	return f.memory.Spilled()
}
