package functions

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"pgregory.net/rapid"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func str(s string) types.Typed { return types.Typed{Type: stringType, Value: types.Value{Str: s}} }
func num(n int) types.Typed    { return types.Typed{Type: intType, Value: types.Value{Int: int64(n)}} }

func at(t time.Time) types.Typed {
	ticks, _ := calendar.FromTime(t)
	return types.Typed{Type: dateTimeType, Value: types.Value{Int: ticks}}
}

func exact(d decimal.Int128, precision, scale int) types.Typed {
	return types.Typed{Type: types.DecimalOf(precision, scale), Value: types.Value{High: d.Hi, Int: int64(d.Lo)}}
}

// bound is a kernel with a batch whose rows all have the same arguments.
type bound struct {
	kernel plugin.Kernel
	out    *vec.Vector
	args   []*vec.Vector
	faults vec.Faults
}

var declared = groups()

func find(name string) function {
	for _, g := range declared {
		if k := slices.IndexFunc(g.functions, func(f function) bool { return f.Name == name }); k >= 0 {
			return g.functions[k]
		}
	}
	panic("no function " + name)
}

func bind(t rapid.TB, rows int, name string, values ...types.Typed) *bound {
	f, b := find(name), new(bound)
	call := plugin.Call{Result: f.Result}
	var args []spec.Arg
	for k, v := range values {
		args = append(args, spec.Arg{Type: v.Type, Literal: &v.Value})
		call.Args = append(call.Args, plugin.CallArg{Type: v.Type})
		b.args = append(b.args, vec.New(v.Type))
		b.args[k].Fill(rows, v.Value)
	}
	var err error
	if f.Infer != nil {
		if call.Result, err = f.Infer(args); err != nil {
			t.Fatal(err)
		}
	}
	if b.kernel, err = f.bind(call); err != nil {
		t.Fatal(err)
	}
	b.out = vec.New(call.Result)
	return b
}

func (b *bound) run() {
	rows := b.args[0].Len()
	b.out.Reset(rows)
	b.kernel(b.out, b.args, vec.AllRows(rows), &b.faults)
}

// result computes the last of three rows, so that one row's scratch space meets the next's.
func result(t rapid.TB, name string, values ...types.Typed) types.Value {
	b := bind(t, 3, name, values...)
	b.run()
	if len(b.faults) > 0 {
		t.Fatalf("%s: %s", name, b.faults[0].Message)
	}
	if first, last := b.out.Value(0), b.out.Value(2); first.Str != last.Str || first.Int != last.Int {
		t.Fatalf("%s: equal rows gave %v and %v", name, first, last)
	}
	return b.out.Value(2)
}

func TestStringsAgreeWithSlicesOfRunes(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune("azAZ@[`{ ,\t\u00a0éÉıȺ語😀")))
	rapid.Check(t, func(t *rapid.T) {
		s, set := texts.Draw(t, "s"), texts.Draw(t, "set")
		n, m := rapid.IntRange(0, 12).Draw(t, "n"), rapid.IntRange(0, 12).Draw(t, "m")
		runes := []rune(s)
		size := len(runes)
		check := func(want, name string, args ...types.Typed) {
			if got := result(t, name, append([]types.Typed{str(s)}, args...)...).Str; got != want {
				t.Fatalf("%s gave %q, want %q", name, got, want)
			}
		}
		check(strings.ToUpper(s), "upper")
		check(strings.ToLower(s), "lower")
		check(strings.TrimSpace(s), "trim")
		check(string(runes[:min(n, size)]), "left", num(n))
		check(string(runes[size-min(n, size):]), "right", num(n))
		check(string(runes[min(n, size):min(n+m, size)]), "substring", num(n), num(m))
		check(strings.Repeat("é", max(n-size, 0))+s, "padLeft", num(n), str("é"))
		old := set[:skipChars(set, 1)]
		check(strings.Replace(s, old, "<>", n-1), "replace", str(old), str("<>"), num(n-1))
		tokens := strings.FieldsFunc(s, func(c rune) bool { return strings.ContainsRune(set, c) })
		check(append(tokens, "")[min(n, len(tokens))], "token", str(set), num(n+1))
		slices.Reverse(runes)
		check(string(runes), "reverse")
	})
}

func TestRoundingAgreesWithApd(t *testing.T) {
	modes := map[string]apd.Rounder{"round": apd.RoundHalfUp, "ceil": apd.RoundCeiling, "floor": apd.RoundFloor, "trunc": apd.RoundDown}
	rapid.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`-?[1459][0459]{0,36}`).Draw(t, "digits")
		precision := len(strings.TrimPrefix(digits, "-"))
		scale := rapid.IntRange(0, precision).Draw(t, "scale")
		// apd gives zero in every mode once more digits are dropped than there are.
		n := rapid.IntRange(max(scale-precision, -5), min(scale+1, 37)).Draw(t, "n")
		whole, _ := new(big.Int).SetString(digits, 10)
		x, _ := decimal.FromBig(whole)
		for name, mode := range modes {
			want, _, _ := apd.NewFromString(x.Text(scale))
			context := apd.BaseContext.WithPrecision(80)
			context.Rounding = mode
			if _, err := context.Quantize(want, want, int32(-n)); err != nil {
				t.Fatal(err)
			}
			b := bind(t, 1, name, exact(x, precision, scale), num(n))
			b.run()
			value := unscaled(b.out.Value(0), b.out.Type)
			got, _, _ := apd.NewFromString(value.Text(b.out.Type.Scale))
			if len(b.faults) > 0 || got.Cmp(want) != 0 || !value.FitsPrecision(b.out.Type.Precision) {
				t.Fatalf("%s gave %s as %s with faults %v, want %s", name, got, b.out.Type, b.faults, want)
			}
			if precision <= 15 {
				nearest, _ := want.Float64()
				f := types.Typed{Type: floatType, Value: types.Value{Float: x.Float64(scale)}}
				if got := result(t, name, f, num(n)).Float; got != nearest || got == 0 && math.Signbit(got) {
					t.Fatalf("%s of a float gave %v, want %v", name, got, nearest)
				}
			}
		}
	})
}

func TestDatePartsAgreeWithEachOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := calendar.Time(rapid.Int64Range(calendar.MinTicks*9/10, calendar.MaxTicks*9/10).Draw(t, "ticks"))
		n := rapid.IntRange(-150, 150).Draw(t, "n")
		newYear := time.Date(x.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
		for part, want := range map[string]int{
			"yy": x.Year(), "Month": int(x.Month()), "d": x.Day(), "dy": x.YearDay(), "dw": int(x.Weekday()) + 1,
			"wk": (x.YearDay()-1+int(newYear.Weekday()))/7 + 1,
			"hh": x.Hour(), "n": x.Minute(), "s": x.Second(), "ms": x.Nanosecond() / 1e6,
		} {
			if got := result(t, "datePart", str(part), at(x)).Int; got != int64(want) {
				t.Fatalf("the %s of %s is %d, want %d", part, x, got, want)
			}
		}
		for _, part := range dateParts {
			name := str(part.names[0])
			moved := at(calendar.Time(result(t, "dateAdd", name, num(n), at(x)).Int))
			start := calendar.Time(result(t, "dateTrunc", name, at(x)).Int)
			diff := func(a, b types.Typed) int { return int(result(t, "dateDiff", name, a, b).Int) }
			if diff(at(x), moved) != n || diff(at(start), at(x)) != 0 || diff(at(start.Add(-100)), at(x)) != 1 {
				t.Fatalf("dateAdd, dateTrunc and dateDiff disagree on the %s of %s", part.names[0], x)
			}
		}
	})
}

type sample struct {
	name string
	args []types.Typed
}

func commonCalls() []sample {
	s, x := str("  Retail store "), at(time.Date(2025, 3, 4, 10, 30, 0, 0, time.UTC))
	call := func(name string, args ...types.Typed) sample { return sample{name, args} }
	return []sample{
		call("trim", s), call("upper", s), call("lower", str("CAFÉ")), call("len", s), call("left", s, num(4)),
		call("substring", s, num(2), num(6)), call("indexOf", s, str("store")), call("replace", s, str(" "), str("_")),
		call("padLeft", s, num(20)), call("token", s, str(" "), num(2)), call("nullIf", s, str("")), call("max", num(1), num(2)),
		call("round", exact(decimal.FromInt64(1234567), 18, 4), num(2)), call("abs", num(-1)), call("div", num(7), num(2)),
		call("year", x), call("dateAdd", str("Month"), num(1), x), call("dateDiff", str("day"), x, x),
		call("string", x, str("yyyyMMdd")), call("date", str("04/03/2025"), str("dd/MM/yyyy")), call("sha256", s),
	}
}

func TestCommonFunctionsAllocateNothingPerRow(t *testing.T) {
	for _, c := range commonCalls() {
		b := bind(t, 256, c.name, c.args...)
		b.run()
		if allocations := testing.AllocsPerRun(3, b.run); allocations > 0 || len(b.faults) > 0 {
			t.Errorf("%s: %v allocations and %d faults in a batch", c.name, allocations, len(b.faults))
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	const rows = 1024
	for _, c := range commonCalls() {
		b.Run(c.name, func(b *testing.B) {
			batch := bind(b, rows, c.name, c.args...)
			for b.Loop() {
				batch.run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
