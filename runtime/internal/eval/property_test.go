package eval

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// TestMain gives rapid defaults that the command line may override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "600", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	decimalTypes = []types.Type{decimalType(4, 2), decimalType(9, 2), decimalType(18, 4), decimalType(19, 0), decimalType(38, 0), decimalType(38, 4), decimalType(38, 30)}
	scalarTypes  = append([]types.Type{boolType, boolType, intType, intType, stringType}, decimalTypes...)
	drawnTypes   = append([]types.Type{intsType}, scalarTypes...)
	comparisons  = []ir.Op{ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual}
)

func pick[T any](t *rapid.T, from ...T) T {
	return from[rapid.IntRange(0, len(from)-1).Draw(t, "pick")]
}

// randomValue gives small numbers unless extreme is set, so that the dense loops succeed too.
func randomValue(r *rand.Rand, t types.Type, nulls, extreme bool) (v types.Value) {
	if nulls && r.IntN(5) == 0 {
		return types.Value{Null: true}
	}
	switch extreme = extreme && r.IntN(2) == 0; {
	case t.Kind == types.Bool:
		v.Int = r.Int64N(2)
	case t.Kind == types.String:
		for range r.IntN(4) {
			v.Str += []string{"a", "b", "é", "😀"}[r.IntN(4)]
		}
	case t.Kind == types.List:
		for range r.IntN(5) {
			v.Items = append(v.Items, randomValue(r, *t.Elem, nulls, extreme))
		}
	case !extreme:
		v.Int = r.Int64N(9) - 4
		if t.Kind == types.Decimal {
			v.Int *= []int64{1, 25, 100}[r.IntN(3)]
			v.High = v.Int >> 63
		}
	case t.Kind == types.Int:
		v.Int = []int64{math.MaxInt64, math.MinInt64, int64(r.Uint64()) >> r.IntN(64)}[r.IntN(3)]
	default:
		n := new(big.Int).Sub(bigPow10(t.Precision), big.NewInt(1+r.Int64N(3)))
		if r.IntN(3) > 0 {
			n.Rsh(n, r.UintN(uint(n.BitLen())))
		}
		x, _ := decimal.FromBig(n.Mul(n, big.NewInt(1-2*r.Int64N(2))))
		v.High, v.Int = x.Hi, int64(x.Lo)
	}
	return v
}

// grower draws well-typed expressions.
type grower struct {
	t      *rapid.T
	r      *rand.Rand
	leaves []*ir.Expr // the columns and the locals in scope
	depth  int
}

func (g grower) with(name string, t types.Type) grower {
	g.leaves = slices.DeleteFunc(slices.Clone(g.leaves), func(e *ir.Expr) bool { return e.Name == name })
	g.leaves = append(g.leaves, named(ir.Local, name, t), named(ir.Local, name, t))
	return g
}

func (g grower) grow(t types.Type) *ir.Expr {
	if g.depth--; g.depth < 0 || g.r.IntN(6) == 0 {
		leaves := slices.DeleteFunc(slices.Clone(g.leaves), func(e *ir.Expr) bool { return !e.Type.Equal(t) })
		if len(leaves) == 0 || g.r.IntN(4) == 0 {
			return literal(t, randomValue(g.r, t, true, true))
		}
		return pick(g.t, leaves...)
	}
	switch g.r.IntN(14) {
	case 0:
		return op(ir.If, t, g.grow(boolType), g.grow(t), g.grow(t))
	case 1:
		return op(ir.Coalesce, t, g.grow(t), g.grow(t))
	case 2:
		return op(ir.Try, t, g.grow(t))
	case 3:
		name, local := pick(g.t, "u", "v"), pick(g.t, t, intType)
		return named(ir.Bind, name, t, g.grow(local), g.with(name, local).grow(t))
	case 4:
		return op(ir.Convert, t, op(ir.Convert, t.NotNull(), g.grow(t)))
	}
	switch t.Kind {
	case types.Bool:
		return g.growBool()
	case types.Int:
		return g.growInt()
	case types.Decimal:
		return g.growDecimal(t)
	}
	switch choice := g.r.IntN(5); {
	case choice == 0:
		return op(ir.Slice, t, g.grow(t), g.grow(intType), g.grow(intType))
	case choice == 1 || t.Kind == types.String:
		return op(ir.Add, t, g.grow(t), g.grow(t))
	case choice == 2:
		return g.each("map", t, intType)
	case choice == 3:
		return g.each("filter", t, boolType)
	}
	return op(ir.List, t, g.grow(intType), g.grow(intType))
}

func (g grower) each(form string, result, body types.Type) *ir.Expr {
	return named(ir.Each, form, result, g.grow(intsType), g.with("#", intType).grow(body))
}

func (g grower) growBool() *ir.Expr {
	a := pick(g.t, drawnTypes...)
	b := a
	if a.Kind == types.Decimal {
		b = pick(g.t, decimalTypes...)
	}
	switch g.r.IntN(10) {
	case 0, 1:
		return op(pick(g.t, ir.And, ir.Or), boolType, g.grow(boolType), g.grow(boolType))
	case 2:
		return pick(g.t, op(ir.Not, boolType, g.grow(boolType)), op(ir.IsNull, boolType, g.grow(a)))
	case 3:
		list := types.ListOf(b)
		return op(ir.In, boolType, g.grow(a), pick(g.t, literal(list, randomValue(g.r, list, true, false)), op(ir.List, list, g.grow(b), g.grow(b))))
	case 4:
		return op(pick(g.t, ir.Contains, ir.StartsWith, ir.EndsWith), boolType, g.grow(stringType), g.grow(stringType))
	case 5:
		return g.each(pick(g.t, "any", "all", "none", "one"), boolType, boolType)
	case 6:
		return op(ir.Same, boolType, g.grow(a), g.grow(b))
	}
	return op(pick(g.t, comparisons...), boolType, g.grow(a), g.grow(b))
}

func (g grower) growInt() *ir.Expr {
	switch g.r.IntN(8) {
	case 0:
		return op(ir.Negate, intType, g.grow(intType))
	case 1:
		return op(ir.Index, intType, g.grow(intsType), g.grow(intType))
	case 2:
		return g.each(pick(g.t, "count", "find"), intType, boolType)
	}
	return op(pick(g.t, ir.Add, ir.Subtract, ir.Multiply, ir.Modulo), intType, g.grow(intType), g.grow(intType))
}

func (g grower) growDecimal(t types.Type) *ir.Expr {
	switch choice := g.r.IntN(8); {
	case choice == 0:
		return op(ir.Negate, t, g.grow(t))
	case choice == 1 && t.Precision-t.Scale >= types.IntDigits:
		return op(ir.Convert, t, g.grow(intType))
	}
	o := pick(g.t, ir.Add, ir.Subtract, ir.Multiply, ir.Divide, ir.Modulo)
	return op(o, t, g.grow(pick(g.t, decimalTypes...)), g.grow(pick(g.t, decimalTypes...)))
}

func fillBatch(t *rapid.T, r *rand.Rand, b *vec.Batch) {
	b.Reset(rapid.IntRange(1, 100).Draw(t, "rows"))
	for _, col := range b.Cols {
		nulls, extreme := r.IntN(2) == 0, r.IntN(3) == 0
		for _, i := range b.Rows {
			col.Set(i, randomValue(r, col.Type, nulls, extreme))
		}
	}
	oneIn := pick(t, 1, 2, 8)
	b.Rows = slices.DeleteFunc(slices.Clone(b.Rows), func(int32) bool { return r.IntN(oneIn) > 0 })
}

func TestRandomExpressionsAgreeWithTheModel(t *testing.T) {
	env := newEnv(t)
	var columns []types.Column
	var leaves []*ir.Expr
	for i, of := range drawnTypes {
		columns = append(columns, types.Column{Name: fmt.Sprint("c", i), Type: of})
		leaves = append(leaves, named(ir.Column, columns[i].Name, of))
	}
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")))
		e := grower{t: t, r: r, leaves: leaves, depth: 1 + r.IntN(4)}.grow(drawnTypes[r.IntN(len(drawnTypes))])
		x, err := Compile(env, e, plugin.SideBySide([][]types.Column{columns}))
		if err != nil {
			t.Fatal(err)
		}
		b := vec.NewBatch(columns)
		for range 3 { // nothing of one batch may stay for the next
			fillBatch(t, r, b)
			checkBatch(t, e, x, columns, b)
		}
	})
}

func checkBatch(t *rapid.T, e *ir.Expr, x plugin.Expression, columns []types.Column, b *vec.Batch) {
	var faults vec.Faults
	result, good := x.Eval(b, &faults)
	if result.Len() != b.Len || len(good)+len(faults) != len(b.Rows) {
		t.Fatalf("%s gives %d cells, %d good rows and %d faults for %d of %d rows", spell(e), result.Len(), len(good), len(faults), len(b.Rows), b.Len)
	}
	for _, i := range b.Rows {
		row := model{}
		for k, c := range columns {
			row[c.Name] = cellOf(b.Cols[k].Value(i), c.Type)
		}
		want, code := row.attempt(e)
		if code != "" {
			if len(faults) == 0 || faults[0].Row != i || faults[0].Code != string(code) {
				t.Fatalf("%s: row %d %v should fail with %s; the faults left are %v", spell(e), i, row, code, faults)
			}
			faults = faults[1:]
			continue
		}
		if len(good) == 0 || good[0] != i || cellOf(result.Value(i), e.Type).compare(want) != 0 {
			t.Fatalf("%s: row %d is %v, want %v; the faults left are %v", spell(e), i, result.Value(i), want, faults)
		}
		good = good[1:]
	}
}
