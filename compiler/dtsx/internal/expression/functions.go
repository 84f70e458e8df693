package expression

import (
	"strings"

	"pkgflow/compiler/types"
)

type function struct {
	arity     int
	translate func(t *translator, args []Value) Value
}

// renamed is a function that differs from ours only in name. Without a result, it keeps its first argument's type.
func renamed(name string, arity int, result types.Type, more ...Value) function {
	return function{arity, func(_ *translator, args []Value) Value {
		if result.Kind == types.Invalid {
			return Call(name, kept(args[0]), append(args, more...)...)
		}
		return Call(name, result, append(args, more...)...)
	}}
}

func kept(v Value) types.Type {
	if v.Type.Kind == types.Path {
		return stringType
	}
	return v.Type
}

var asFirst types.Type

var functions = map[string]function{
	"UPPER": renamed("upper", 1, asFirst), "LOWER": renamed("lower", 1, asFirst), "REVERSE": renamed("reverse", 1, asFirst),
	"TRIM": renamed("trim", 1, asFirst, String(" ")), "LTRIM": renamed("trimLeft", 1, asFirst, String(" ")), "RTRIM": renamed("trimRight", 1, asFirst, String(" ")),
	"REPLACE": renamed("replace", 3, stringType), "REPLICATE": renamed("repeat", 2, stringType), "TOKEN": renamed("token", 3, asFirst),
	"LEN": renamed("len", 1, intType), "CODEPOINT": renamed("codePoint", 1, intType.OrNull()), "HEX": renamed("hex", 1, stringType),
	"ABS": renamed("abs", 1, asFirst), "SIGN": renamed("sign", 1, intType),
	"EXP": renamed("exp", 1, floatType), "SQRT": renamed("sqrt", 1, floatType), "SQUARE": renamed("square", 1, floatType), "POWER": renamed("pow", 2, floatType),

	"LEFT":  {2, func(_ *translator, a []Value) Value { return Left(a[0], a[1]) }},
	"RIGHT": {2, func(_ *translator, a []Value) Value { return Call("right", cutTo(a[0], a[1]), a...) }},
	"SUBSTRING": {3, func(_ *translator, a []Value) Value {
		return Call("substring", cutTo(a[0], a[2]), a[0], shifted(a[1], -1), a[2])
	}},
	"FINDSTRING": {3, func(_ *translator, a []Value) Value {
		if n, ok := a[2].intLiteral(); ok && n == 1 {
			return shifted(Call("indexOf", intType, a[:2]...), 1)
		}
		return shifted(Call("nthIndexOf", intType, a...), 1)
	}},
	"TOKENCOUNT": {2, func(_ *translator, a []Value) Value { return Otherwise(Call("tokenCount", intType, a...), Int(0)) }},

	"LN":      {1, func(_ *translator, a []Value) Value { return logarithm("ln", a[0]) }},
	"LOG":     {1, func(_ *translator, a []Value) Value { return logarithm("log10", a[0]) }},
	"CEILING": {1, func(_ *translator, a []Value) Value { return Call("ceil", withScale(a[0].Type, 0), a...) }},
	"FLOOR":   {1, func(_ *translator, a []Value) Value { return Call("floor", withScale(a[0].Type, 0), a...) }},
	"ROUND": {2, func(_ *translator, a []Value) Value {
		scale, _ := a[1].intLiteral() // the compiler insists on one for a decimal
		return Call("round", withScale(a[0].Type, int(scale)), a...)
	}},

	"DAY": datePart("day"), "MONTH": datePart("month"), "YEAR": datePart("year"),
	"DATEPART": {2, func(t *translator, a []Value) Value { return Call("datePart", intType, part(a[0]), t.moment(a[1])) }},
	"DATEDIFF": {3, func(t *translator, a []Value) Value {
		return Call("dateDiff", intType, part(a[0]), t.moment(a[1]), t.moment(a[2]))
	}},
	"DATEADD": {3, func(t *translator, a []Value) Value {
		return Call("dateAdd", timestamp.Ours(), part(a[0]), a[1], t.cast(a[2], timestamp))
	}},
	"GETDATE": {0, func(t *translator, _ []Value) Value {
		return t.keep(Value{Text: LocalNow.Name, Type: timestamp.Ours()}, t.Declare(LocalNow))
	}},
	"GETUTCDATE": {0, func(*translator, []Value) Value {
		return Value{Text: `dateTrunc("millisecond", now())`, Type: timestamp.Ours()}
	}},

	"ISNULL": {1, func(_ *translator, a []Value) Value { return isNull(a[0], "==") }},
	"REPLACENULL": {2, func(t *translator, a []Value) Value {
		if isText(a[0]) && isText(a[1]) {
			return Otherwise(a[0], a[1])
		}
		return Otherwise(a[0], t.cast(a[1], typeOf(a[0])))
	}},
}

func (t *translator) call(n *node) Value {
	f, known := functions[n.text]
	if !known {
		return t.failf("the function %.40s is unknown", n.text)
	}
	if len(n.args) != f.arity {
		return t.failf("%s takes %d arguments", n.text, f.arity)
	}
	args := make([]Value, len(n.args))
	for i, arg := range n.args {
		args[i] = t.value(arg)
	}
	if t.err != nil {
		return Value{}
	}
	return f.translate(t, args)
}

// Left gives the start of a string.
func Left(s, length Value) Value { return Call("left", cutTo(s, length), s, length) }

func cutTo(s, length Value) types.Type {
	result := kept(s)
	if n, ok := length.intLiteral(); ok && n > 0 && n < 1<<30 && (result.Length == 0 || int(n) < result.Length) {
		result.Length = int(n)
	}
	return result
}

func withScale(t types.Type, scale int) types.Type {
	if t.Kind != types.Decimal {
		return t
	}
	return types.DecimalOf(types.MaxDigits, max(scale, 0))
}

func datePart(name string) function {
	return function{1, func(t *translator, a []Value) Value { return Call(name, intType, t.moment(a[0])) }}
}

// moment converts a string, which SSIS takes for a date.
func (t *translator) moment(v Value) Value {
	if isText(v) {
		return t.cast(v, timestamp)
	}
	return v
}

func part(v Value) Value {
	if name, ok := v.Literal(); ok {
		return String(strings.ToLower(name))
	}
	return v
}

// logarithm is null outside its domain, as in SSIS. A try would hide the argument's own faults too.
func logarithm(name string, x Value) Value {
	positive := infix(x, ">", Int(0), rankComparison, boolType)
	return choose(positive, Call(name, floatType, x), Value{Text: "null", Type: floatType.OrNull()})
}
