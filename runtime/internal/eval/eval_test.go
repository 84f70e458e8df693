package eval

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type example struct {
	e *ir.Expr
	// want is the result as JSON, or a code and a part of the message around a tilde.
	want string
}

func examples() []example {
	var (
		offset, uuid = types.Of(types.DateTimeOffset), types.Of(types.UUID)
		money, wide  = decimalType(9, 2), decimalType(38, 0)
		person       = types.RecordOf([]types.Column{{Name: "id", Type: intType}, {Name: "name", Type: stringType}})
		turned       = types.RecordOf([]types.Column{person.Fields[1], person.Fields[0]})
		bad          = op(ir.Modulo, intType, num(1), num(0))
		item         = named(ir.Local, "#", intType)
		nines        = strings.Repeat("9", 38)
		bare         = null(types.Of(types.Null))
	)
	ints := func(text string) *ir.Expr { return parsed(text, intsType) }
	divides := op(ir.Equal, boolType, op(ir.Modulo, intType, num(6), item), num(0))
	return []example{
		{op(ir.Add, intType, num(math.MaxInt64), num(1)), "overflow~9223372036854775807 + 1 overflows an int; convert with decimal(x, 38, 0) first"},
		{op(ir.Negate, intType, num(math.MinInt64)), "overflow~-(-9223372036854775808)"},
		{op(ir.Modulo, intType, num(math.MinInt64), num(-1)), "0"},
		{bad, "division-by-zero~1 % 0 divides by zero"},
		{op(ir.Divide, decimalType(20, 10), parsed("-2", money), parsed("3", money)), "-0.6666666667"},
		{op(ir.Multiply, wide, parsed("9223372036854775807", wide), parsed("-4", wide)), "-36893488147419103228"},
		{op(ir.Add, wide, parsed(nines, wide), parsed("1", wide)), "overflow~overflows decimal(38,0)"},
		{op(ir.Subtract, wide, parsed(nines, wide), parsed("0.50", money)), nines},
		{op(ir.Multiply, floatType, float(1e308), float(10)), "overflow~overflows a float"},
		{op(ir.Divide, floatType, float(0), float(0)), "division-by-zero~0 / 0"},
		{op(ir.Modulo, floatType, float(-7.5), float(2)), "-1.5"},
		{op(ir.Power, floatType, float(-8), float(0.5)), "argument~not a real number"},
		{op(ir.Power, floatType, float(0), float(-1)), "division-by-zero~0 ** -1"},
		{op(ir.Negate, floatType, float(0)), "0"},
		{op(ir.Add, floatType, float(0.5), op(ir.Subtract, floatType, float(1), float(3))), "-1.5"},
		{op(ir.Less, boolType, float(0.5), float(1)), "true"},
		{op(ir.Less, boolType, float(1), bare), "null"},
		{op(ir.Same, boolType, str("a"), bare), "false"},
		{op(ir.Coalesce, stringType, bare, str("a")), `"a"`},
		{op(ir.If, stringType, null(boolType), str("a"), bare), "null"},
		{op(ir.Less, boolType, str("\uffff"), str("😀")), "true"},
		{op(ir.Equal, boolType, parsed("2025-01-01T12:00:00+02:00", offset), parsed("2025-01-01T10:00:00Z", offset)), "true"},
		{op(ir.Less, boolType, parsed("7fffffff-0000-0000-0000-000000000000", uuid), parsed("80000000-0000-0000-0000-000000000000", uuid)), "true"},
		{op(ir.In, boolType, literal(uuid, types.Value{High: 1, Int: 2}), literal(types.ListOf(uuid), types.Value{Items: []types.Value{{Int: 2}}})), "false"},
		{op(ir.In, boolType, float(1.5), parsed("[1, 1.5]", types.ListOf(floatType))), "true"},
		{op(ir.Less, boolType, ints("[1, null]"), ints("[1, 0]")), "true"},
		{op(ir.Equal, boolType, parsed(`{"id": 1, "name": "a"}`, person), parsed(`{"id": 1, "name": "a"}`, turned)), "true"},
		{named(ir.Field, "name", stringType, op(ir.Record, person, num(1), str("a"))), `"a"`},
		{op(ir.In, boolType, num(5), op(ir.Range, intsType, num(0), num(math.MaxInt64))), "true"},
		{op(ir.Range, intsType, num(math.MinInt64), num(math.MaxInt64)), "overflow~10 million items"},
		{op(ir.Range, intsType, num(1), num(maxItems+1)), "overflow~10 million items"},
		{op(ir.Range, intsType, num(-1), num(1)), "[-1,0,1]"},
		{op(ir.Range, intsType, num(1), num(0)), "[]"},
		{op(ir.Index, intType, ints("[1, 2]"), num(math.MinInt64)), "argument~outside a list of length 2"},
		{op(ir.Slice, stringType, str("añ😀b"), num(1), num(-1)), `"ñ😀"`},
		{op(ir.Matches, boolType, str("ab"), str("^a.$")), "true"},
		{op(ir.Matches, boolType, str("ab"), str("(")), "argument~not a regular expression"},
		{named(ir.Each, "any", boolType, ints("[4, 3, 0]"), divides), "true"},
		{named(ir.Each, "all", boolType, ints("[3, 0]"), divides), "division-by-zero~6 % 0"},
		{named(ir.Each, "count", intType, op(ir.Range, intsType, num(1), num(3000)), op(ir.Greater, boolType, item, num(500))), "2500"},
		{op(ir.Convert, types.Of(types.Int), null(intType)), "null~??"},
		{op(ir.Convert, money, str("1.005")), "truncation~1.005"},
		{op(ir.Convert, pathType, str("C:\temp")), "conversion~backticks"},
		{op(ir.Add, pathType, op(ir.Convert, pathType, str("a")), str("\temp")), "conversion~backticks"},
		{op(ir.Convert, pathType, str("")), "conversion~empty"},
		{named(ir.Call, "unbindable", intType, str("x")), "malformed~bad pattern x"},
		{named(ir.Call, "perStep", intType, bad), "division-by-zero~1 % 0"},
		{op(ir.Add, intType, op(ir.Read, intType), num(1)), "8"},
	}
}

func (x example) check(t *testing.T, v types.Value, code, message string) {
	t.Helper()
	if wantCode, part, fails := strings.Cut(x.want, "~"); fails {
		if code != wantCode || !strings.Contains(message, part) {
			t.Errorf("%s fails with %q %q, want %s", spell(x.e), code, message, x.want)
		}
	} else if got := string(convert.EncodeJSON(v, x.e.Type)); code != "" || got != x.want {
		t.Errorf("%s is %s %s, want %s", spell(x.e), got, message, x.want)
	}
}

func TestValues(t *testing.T) {
	for _, x := range examples() {
		v, err := Value(newEnv(t), x.e)
		if failure, ok := errors.AsType[*plugin.Error](err); ok {
			x.check(t, v, failure.Code, failure.Error())
		} else if x.check(t, v, "", ""); err != nil {
			t.Errorf("%s: %v", spell(x.e), err)
		}
	}
}

// The same examples hold when the first operand comes from a column.
func TestRows(t *testing.T) {
	for _, x := range examples() {
		first := x.e.Args[0]
		if first.Op != ir.Literal || x.e.Op == ir.Call {
			continue
		}
		columns := []types.Column{{Name: "c", Type: first.Type}}
		b := vec.NewBatch(columns)
		b.Reset(70)
		b.Cols[0].Fill(70, first.Value)
		b.Rows = []int32{69}
		e := *x.e
		e.Args = append([]*ir.Expr{named(ir.Column, "c", first.Type)}, e.Args[1:]...)
		var faults vec.Faults
		result, good := compile(t, newEnv(t), &e, columns).Eval(b, &faults)
		if len(good) == 0 {
			x.check(t, types.Value{}, faults[0].Code, faults[0].Message)
		} else {
			x.check(t, result.Value(69), "", "")
		}
	}
}

func TestPaths(t *testing.T) {
	env := newEnv(t)
	parent := filepath.Dir(env.folder)
	holder := func(t types.Type) types.Type { return types.RecordOf([]types.Column{{Name: "file", Type: t}}) }
	for text, want := range map[string]string{
		"a/../b.csv": env.folder + "/b.csv", "out//": env.folder + "/out/", ".": env.folder, "../": parent, parent + "x": parent + "x",
	} {
		list := op(ir.Convert, types.ListOf(pathType), op(ir.List, types.ListOf(stringType), str(text)))
		record := op(ir.Convert, holder(pathType), op(ir.Record, holder(stringType), str(text)))
		for _, e := range []*ir.Expr{op(ir.Convert, pathType, str(text)), op(ir.Index, pathType, list, num(0)), named(ir.Field, "file", pathType, record)} {
			if v, err := Value(env, e); err != nil || v.Str != filepath.FromSlash(want) {
				t.Errorf("%s is %q, %v; want %q", spell(e), v.Str, err, want)
			}
		}
	}
}

func TestFaultsShowNoSecret(t *testing.T) {
	const text = "(4242"
	secret := literal(secretType, types.Value{Str: text})
	pin := literal(types.Type{Kind: types.Int, Secret: true}, types.Value{Int: 4242})
	secrets := literal(types.ListOf(secretType), types.Value{Items: []types.Value{secret.Value}})
	for _, e := range []*ir.Expr{
		op(ir.Convert, intType, secret),
		op(ir.Convert, types.ListOf(intType), secrets),
		op(ir.Matches, boolType, str("a"), secret),
		op(ir.Modulo, intType, pin, num(0)),
		op(ir.Index, intType, op(ir.List, intsType), pin),
		named(ir.Call, "unbindable", intType, secret),
		named(ir.Bind, "s", intType, secret, op(ir.Convert, intType, named(ir.Local, "s", stringType))),
		named(ir.Each, "map", intsType, secrets, op(ir.Convert, intType, named(ir.Local, "#", stringType))),
	} {
		if _, err := Value(newEnv(t), e); err == nil || strings.Contains(err.Error(), "4242") || !strings.Contains(err.Error(), "secret") {
			t.Errorf("%s fails with %v", spell(e), err)
		}
	}
}

func TestFailuresOfTheEnvironmentAreNotFaults(t *testing.T) {
	unset := named(ir.Read, "unset", intType)
	for _, e := range []*ir.Expr{unset, named(ir.Call, "pure", intType, op(ir.Connect, types.Of(types.Connection)))} {
		if _, err := Value(newEnv(t), op(ir.Try, intType, e)); !errors.Is(err, errUnset) {
			t.Errorf("try(%s) fails with %v", spell(e), err)
		}
	}
	for _, e := range []*ir.Expr{op("spin", intType), named(ir.Call, "spin", intType), named(ir.Column, "spin", intType), named(ir.Local, "spin", intType)} {
		if _, err := Value(newEnv(t), e); err == nil || !strings.Contains(err.Error(), "spin") {
			t.Errorf("%s fails with %v", spell(e), err)
		}
	}
}

func TestHowOftenFunctionsAreCalled(t *testing.T) {
	columns := []types.Column{{Name: "x", Type: intType}}
	x, v := named(ir.Column, "x", intType), named(ir.Local, "v", intType)
	call := func(name string, args ...*ir.Expr) *ir.Expr { return named(ir.Call, name, intType, args...) }
	body := call("perStep", v)
	b := vec.NewBatch(columns)
	b.Reset(5)
	b.Cols[0].Set(1, types.Value{Null: true})
	for _, c := range []struct {
		e    *ir.Expr
		want int64 // for two workers
	}{
		{call("pure", x), 8},
		{call("nullable", x), 10},
		{call("pure", num(1)), 2},
		{call("perStep", num(1)), 1},
		{call("random"), 10},
		{named(ir.Each, "map", intsType, parsed("[1, 2]", intsType), call("random")), 20},
		{op(ir.Coalesce, intType, x, call("random")), 2},
		{op(ir.If, intType, null(boolType), call("perStep"), num(1)), 0},
		{op(ir.Add, intType, op(ir.Modulo, intType, x, x), call("random")), 2},
		{op(ir.Add, intType, named(ir.Bind, "v", intType, num(1), body), named(ir.Bind, "v", intType, num(2), body)), 3},
	} {
		env := newEnv(t)
		for range 2 {
			compile(t, env, c.e, columns).Eval(b, new(vec.Faults))
		}
		if env.calls != c.want {
			t.Errorf("%s makes %d calls, want %d", spell(c.e), env.calls, c.want)
		}
	}
}

func TestColumnsAreNotCopied(t *testing.T) {
	columns := []types.Column{{Name: "x", Type: types.DecimalOf(9, 2)}}
	b := vec.NewBatch(columns)
	b.Reset(3)
	e := op(ir.Convert, decimalType(12, 2), named(ir.Column, "x", columns[0].Type))
	if result, good := compile(t, newEnv(t), e, columns).Eval(b, new(vec.Faults)); result != b.Cols[0] || !slices.Equal(good, b.Rows) {
		t.Error("a widening conversion gives another vector")
	}
}
