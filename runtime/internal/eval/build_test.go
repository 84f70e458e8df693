package eval

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

var (
	boolType   = types.Of(types.Bool).OrNull()
	intType    = types.Of(types.Int).OrNull()
	floatType  = types.Of(types.Float).OrNull()
	stringType = types.Of(types.String).OrNull()
	pathType   = types.Of(types.Path).OrNull()
	secretType = types.Type{Kind: types.String, Secret: true}
	intsType   = types.ListOf(intType).OrNull()
)

func decimalType(precision, scale int) types.Type { return types.DecimalOf(precision, scale).OrNull() }

func op(o ir.Op, t types.Type, args ...*ir.Expr) *ir.Expr {
	return &ir.Expr{Op: o, Type: t, Args: args}
}

func named(o ir.Op, name string, t types.Type, args ...*ir.Expr) *ir.Expr {
	return &ir.Expr{Op: o, Name: name, Type: t, Args: args}
}

func literal(t types.Type, v types.Value) *ir.Expr {
	return &ir.Expr{Op: ir.Literal, Type: t, Value: v}
}
func null(t types.Type) *ir.Expr { return literal(t, types.Value{Null: true}) }
func num(n int64) *ir.Expr       { return literal(intType, types.Value{Int: n}) }
func float(f float64) *ir.Expr   { return literal(floatType, types.Value{Float: f}) }
func str(s string) *ir.Expr      { return literal(stringType, types.Value{Str: s}) }

func parsed(text string, t types.Type) *ir.Expr {
	v, err := convert.Parse(text, t)
	if err != nil {
		panic(err)
	}
	return literal(t, v)
}

// testEnv has a few functions, and counts the rows that they are called for.
type testEnv struct {
	registry *plugin.Registry
	folder   string
	shared   map[*ir.Expr]types.Value
	calls    int64
}

var errUnset = errors.New("the variable is not set")

func newEnv(t testing.TB) *testEnv {
	t.Helper()
	folder, err := filepath.Abs("/base")
	if err != nil {
		t.Fatal(err)
	}
	env := &testEnv{folder: folder, shared: map[*ir.Expr]types.Value{}}
	count := func(plugin.Call) (plugin.Kernel, error) {
		return func(out *vec.Vector, _ []*vec.Vector, rows []int32, _ *vec.Faults) {
			for _, i := range rows {
				env.calls++
				out.Ints[i] = env.calls
			}
		}, nil
	}
	env.registry, err = plugin.NewRegistry(
		plugin.NewFunction(spec.Function{Name: "pure"}, count),
		plugin.NewFunction(spec.Function{Name: "nullable", SeesNulls: true}, count),
		plugin.NewFunction(spec.Function{Name: "perStep", Varies: spec.PerStep}, count),
		plugin.NewFunction(spec.Function{Name: "random", Varies: spec.Random}, count),
		plugin.NewFunction(spec.Function{Name: "round"}, bindRound),
		plugin.NewFunction(spec.Function{Name: "unbindable", Varies: spec.PerStep}, func(c plugin.Call) (plugin.Kernel, error) {
			return nil, plugin.Errorf(vec.CodeMalformed, "bad pattern %s", c.Args[0].Constant.Str)
		}),
	)
	if err != nil {
		t.Fatal(err)
	}
	return env
}

// bindRound rounds narrow decimals from four places to two.
func bindRound(plugin.Call) (plugin.Kernel, error) {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		for _, i := range rows {
			out.Ints[i] = decimal.RoundDiv64(args[0].Ints[i], 100)
		}
	}, nil
}

func (e *testEnv) Connection(ir.Ref) (plugin.Connection, error) { return nil, errUnset }
func (e *testEnv) Registry() *plugin.Registry                   { return e.registry }
func (e *testEnv) Folder(ir.Pos) string                         { return e.folder }
func (e *testEnv) Now() time.Time                               { return time.Time{} }

func (e *testEnv) Value(read *ir.Expr) (types.Value, error) {
	if read.Name == "unset" {
		return types.Value{}, errUnset
	}
	return types.Value{Int: 7}, nil
}

func (e *testEnv) Once(call *ir.Expr, compute func() (types.Value, error)) (v types.Value, err error) {
	v, ok := e.shared[call]
	if !ok {
		v, err = compute()
		e.shared[call] = v
	}
	return v, err
}

func compile(t testing.TB, env Env, e *ir.Expr, columns []types.Column) plugin.Expression {
	t.Helper()
	x, err := Compile(env, e, plugin.SideBySide([][]types.Column{columns}))
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// spell writes an expression for a failure's report.
func spell(e *ir.Expr) string {
	if e.Op == ir.Literal {
		return string(convert.EncodeJSON(e.Value, e.Type)) + ":" + e.Type.String()
	}
	parts := []string{string(e.Op) + " " + e.Name + ":" + e.Type.String()}
	for _, arg := range e.Args {
		parts = append(parts, spell(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}
