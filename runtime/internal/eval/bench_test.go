package eval

import (
	"math/rand/v2"
	"testing"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

const benchRows = 1024

var sales = []types.Column{
	{Name: "qty", Type: types.Of(types.Int)},
	{Name: "unit_price", Type: types.DecimalOf(9, 2)},
	{Name: "discount", Type: decimalType(4, 2)},
	{Name: "region", Type: stringType},
}

func salesBatch() *vec.Batch {
	r, b := rand.New(rand.NewPCG(1, 1)), vec.NewBatch(sales)
	b.Reset(benchRows)
	for _, i := range b.Rows {
		b.Cols[0].Set(i, types.Value{Int: r.Int64N(20)})
		b.Cols[1].Set(i, types.Value{Int: r.Int64N(100000)})
		b.Cols[2].Set(i, types.Value{Int: r.Int64N(30), Null: r.IntN(3) == 0})
		b.Cols[3].Set(i, types.Value{Str: "north", Null: r.IntN(10) == 0})
	}
	return b
}

type workload struct {
	name string
	e    *ir.Expr
}

func workloads() []workload {
	column := func(i int) *ir.Expr { return named(ir.Column, sales[i].Name, sales[i].Type) }
	qty, price, discount, region := column(0), column(1), column(2), column(3)
	exact := func(e *ir.Expr) *ir.Expr { return op(ir.Convert, decimalType(19, 0), e) }
	gross := op(ir.Multiply, decimalType(28, 2), exact(qty), price)
	share := op(ir.Subtract, decimalType(22, 2), exact(num(1)), op(ir.Coalesce, discount.Type, discount, parsed("0", discount.Type)))
	positive := op(ir.Greater, boolType, qty, num(0))
	return []workload{
		{"amount", named(ir.Call, "round", decimalType(38, 2), op(ir.Multiply, decimalType(38, 4), gross, share), num(2))},
		{"compare", positive},
		{"coalesce", op(ir.Coalesce, stringType, region, str("unknown"))},
		{"divide", op(ir.If, decimalType(30, 10), positive, op(ir.Divide, decimalType(30, 10), price, exact(qty)), null(decimalType(30, 10)))},
		{"and", op(ir.And, boolType, positive, op(ir.Less, boolType, discount, parsed("0.1", decimalType(2, 1))))},
		{"in", op(ir.In, boolType, region, parsed(`["south", "north"]`, types.ListOf(stringType)))},
		{"path", op(ir.Convert, pathType, op(ir.Add, stringType, region, op(ir.Convert, stringType, qty)))},
		{"any", named(ir.Each, "any", boolType, parsed("[1, 2]", intsType), op(ir.Equal, boolType, named(ir.Local, "#", intType), qty))},
	}
}

func TestNothingIsAllocatedPerBatch(t *testing.T) {
	full, sparse := salesBatch(), salesBatch()
	sparse.Rows = sparse.Rows[:50]
	for _, w := range workloads() {
		x, faults := compile(t, newEnv(t), w.e, sales), new(vec.Faults)
		run := func() {
			x.Eval(full, faults)
			x.Eval(sparse, faults)
		}
		run() // buffers may grow twice
		if n := testing.AllocsPerRun(5, run); n != 0 || len(*faults) > 0 {
			t.Errorf("%s allocates %v times, with %d faults", w.name, n, len(*faults))
		}
	}
}

func BenchmarkEval(b *testing.B) {
	batch := salesBatch()
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			x, faults := compile(b, newEnv(b), w.e, sales), new(vec.Faults)
			for b.Loop() {
				x.Eval(batch, faults)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchRows, "ns/row")
		})
	}
}

func BenchmarkValue(b *testing.B) {
	read := op(ir.Read, intType)
	for _, w := range []workload{
		{"read", read},
		{"add", op(ir.Add, intType, read, num(1))},
		{"message", op(ir.Add, stringType, str("step "), op(ir.Convert, stringType, read))},
	} {
		b.Run(w.name, func(b *testing.B) {
			env := newEnv(b)
			for b.Loop() {
				if _, err := Value(env, w.e); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
