package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

var (
	eachFunctions = []string{"map", "filter", "any", "all", "none", "one", "count", "find"}
	// intrinsics decide what is evaluated, so the compiler knows them itself.
	intrinsics = append([]string{"try", "required", "same", "desc"}, eachFunctions...)
	// foreignFunctions are those of SQL and SSIS that are written otherwise here.
	foreignFunctions = map[string]string{
		"isnull": "x == null to test, or x ?? y for a fallback", "replacenull": "x ?? y", "coalesce": "x ?? y ?? z",
		"ifnull": "x ?? y", "nvl": "x ?? y", "iif": "condition ? a : b",
		"getdate": "now(), which is in UTC, or fromUtc(now(), zone)", "getutcdate": "now()", "length": "len(x)",
		"format": "string(x, pattern)", "to_char": "string(x, pattern)", "to_date": "date(text, pattern)",
		"ltrim": "trimLeft(s)", "rtrim": "trimRight(s)", "convert": "a conversion, such as int(x) or string(x)",
	}
)

func (c *checker) call(e env, x *syntax.Call) value {
	name := x.Func.Text
	ordinary, aggregate := c.catalog.Function(name, false), c.catalog.Function(name, true)
	switch {
	case slices.Contains(eachFunctions, name) && len(x.Args) == 2:
		return c.each(e, name, x)
	case c.funcs[name] != nil:
		return c.apply(e, c.funcs[name], x)
	case aggregate != nil && e.aggregates && (ordinary == nil || len(x.Args) <= len(aggregate.Params)):
		e.aggregates, e.inAggregate = false, true
		return c.invoke(e, aggregate, x, c.arguments(e, aggregate, x.Args))
	case name == "sum" && ordinary != nil && len(x.Args) == 2:
		return c.invoke(e, ordinary, x, []value{c.each(e, "map", x)})
	case ordinary != nil:
		args := c.arguments(e, ordinary, x.Args)
		// The ordinary namesake of an aggregate takes a list.
		ofRows := aggregate != nil && len(x.Args) == 1 && args[0].Type.Kind.Numeric()
		switch {
		case ofRows && e.inAggregate:
			return c.nestedAggregate(x)
		case ofRows && e.row != nil && name == "sum":
			return c.strayAggregate(x)
		case name == "concat" && len(args) > 0 && args[0].Type.Kind == types.String:
			return c.fail(badArgument, x.Func.Span, "join strings with +", "concat joins lists, and this is given a string")
		}
		return c.invoke(e, ordinary, x, args)
	case aggregate != nil && e.inAggregate:
		return c.nestedAggregate(x)
	case aggregate != nil:
		return c.strayAggregate(x)
	case slices.Contains(intrinsics, name):
		return c.intrinsic(e, x)
	case c.incomplete || c.root.names[name] != nil && c.root.names[name].sort == unknownSort:
		return c.muted(x.At)
	}
	remedy := c.suggest(name, c.functionNames, "declare it with `func`, or import the library that does")
	if ours, ok := foreignFunctions[strings.ToLower(name)]; ok {
		remedy = "write " + ours
	}
	return c.fail(unknownFunction, x.Func.Span, remedy, "there is no function %q", name)
}

func (c *checker) strayAggregate(x *syntax.Call) value {
	return c.fail(badAggregate, x.Func.Span, "use it in a column line of an aggregate transform", "%s works on a group of rows, and there is none here", x.Func.Text)
}

func (c *checker) nestedAggregate(x *syntax.Call) value {
	return c.fail(badAggregate, x.Func.Span, "aggregate twice, with one transform below the other", "%s cannot stand inside another aggregate function", x.Func.Text)
}

func (c *checker) functionNames() []string {
	names := slices.AppendSeq(slices.Clone(intrinsics), maps.Keys(c.funcs))
	for _, f := range c.catalog.Functions() {
		names = append(names, f.Name)
	}
	return names
}

func (c *checker) wrongCount(x *syntax.Call, parameters ...string) value {
	return c.fail(badArgument, x.At, fmt.Sprintf("call it as %s(%s)", x.Func.Text, strings.Join(parameters, ", ")),
		"%s is given the wrong number of arguments, %d", x.Func.Text, len(x.Args))
}

func (c *checker) intrinsic(e env, x *syntax.Call) value {
	switch name := x.Func.Text; {
	case name == "desc":
		return c.fail(misplaced, x.Func.Span, "use it in a list of keys, as in `by = [desc(amount)]`", "desc gives a sort its direction, and has no value")
	case slices.Contains(eachFunctions, name):
		return c.wrongCount(x, "list", "expression with #")
	case name == "same" && len(x.Args) != 2:
		return c.wrongCount(x, "a", "b")
	case name == "same":
		left, right := c.comparable(c.expr(e, x.Args[0]), c.expr(e, x.Args[1]))
		return c.node(x.At, ir.Same, boolType, left, right)
	case len(x.Args) != 1:
		return c.wrongCount(x, "value")
	}
	trying := c.trying
	c.trying = trying || x.Func.Text == "try"
	v := c.expr(e, x.Args[0])
	c.trying = trying
	switch {
	case x.Func.Text == "try":
		return c.node(x.At, ir.Try, v.Type.OrNull(), v)
	case v.Type.Kind == types.Null:
		return c.fail(badArgument, v.at, "give it something that can have a value", "required(null) would always fail")
	}
	return c.node(x.At, ir.Convert, v.Type.NotNull(), v)
}

// apply writes out a func. A null for a parameter that holds none makes the result null.
func (c *checker) apply(e env, f *symbol, x *syntax.Call) value {
	c.files.notes.noteName(c.root, x.Func, f)
	args := c.exprs(e, x.Args)
	if f.ambiguous || !c.resolve(f, x.Func.Span) || !c.inherit(e, f.uses, x.At) {
		return c.muted(x.At)
	}
	if len(args) != len(f.columns) {
		return c.wrongCount(x, types.Names(f.columns)...)
	}
	result := c.exactly(value{f.value, x.At}, f.typ)
	for i, p := range f.columns {
		args[i] = c.assign(args[i], p.Type.OrNull(), target{what: fmt.Sprintf("the parameter %q of %s", p.Name, f.name.Text)})
		if args[i].Type.Nullable && !p.Type.Nullable {
			local := c.node(x.At, ir.Local, args[i].Type)
			local.Name = localName(f, p.Name)
			t := f.typ.OrNull()
			result = c.node(x.At, ir.If, t, c.node(x.At, ir.IsNull, boolType, local), c.literal(x.At, t, types.Value{Null: true}), result)
		}
	}
	for i, p := range slices.Backward(f.columns) {
		result = c.node(x.At, ir.Bind, result.Type, args[i], result)
		result.Name = localName(f, p.Name)
	}
	return result
}

// paramAt returns the parameter that takes an argument, or nil.
func paramAt(f *spec.Function, i int) *spec.Param {
	if last := len(f.Params) - 1; i > last && last >= 0 && f.Params[last].Variadic {
		i = last
	}
	if i >= len(f.Params) {
		return nil
	}
	return &f.Params[i]
}

func (c *checker) arguments(e env, f *spec.Function, written []syntax.Expr) []value {
	args := make([]value, len(written))
	for i, x := range written {
		if p := paramAt(f, i); p == nil || !slices.Contains(p.Accepts, types.Connection) {
			args[i] = c.expr(e, x)
		} else if sym := c.findBare(e.scope, x, "connection", is(connectionSort)); sym != nil {
			args[i] = c.connect(sym, x)
		} else {
			args[i] = c.muted(x.Span())
		}
	}
	return args
}

func usage(f *spec.Function) (parameters []string, required int) {
	for _, p := range f.Params {
		name := p.Name
		switch {
		case p.Variadic:
			name += "…"
		case p.Optional:
			name = "[" + name + "]"
		default:
			required++
		}
		parameters = append(parameters, name)
	}
	return parameters, required
}

func (c *checker) invoke(e env, f *spec.Function, x *syntax.Call, args []value) value {
	if parameters, required := usage(f); len(args) < required || len(args) > 0 && paramAt(f, len(args)-1) == nil {
		return c.wrongCount(x, parameters...)
	}
	for i := range args {
		args[i] = c.accept(f, paramAt(f, i), args[i])
	}
	if slices.ContainsFunc(args, value.invalid) {
		return c.muted(x.At)
	}
	t := f.Result
	if f.Infer != nil {
		t = c.infer(f, x, args)
	}
	if f.Aggregate && f.NullForNoRows && e.ungrouped && t.Kind != types.Invalid {
		t.Nullable = true
	}
	secret := f.Result.Secret
	for i, arg := range args {
		t.Nullable = t.Nullable || arg.Type.Nullable && !f.SeesNulls
		secret = secret || arg.Type.Secret && !paramAt(f, i).Key
	}
	if secret && t.Kind == types.Path {
		return c.fail(secretLeak, x.At, "leave the secret out", "paths are logged, so a secret cannot be part of one")
	}
	if f.Varies == spec.Random {
		e.uses.random = x.At
	}
	v := c.node(x.At, ir.Call, t, args...)
	v.Name, v.Type.Secret = f.Name, secret
	return v
}

func (c *checker) infer(f *spec.Function, x *syntax.Call, args []value) types.Type {
	seen := make([]spec.Arg, len(args))
	for i, arg := range args {
		seen[i].Type = arg.Type
		if literal, ok := c.constant(arg.Expr); ok {
			seen[i].Literal = &literal
		}
	}
	t, err := f.Infer(seen)
	if bad, ok := errors.AsType[spec.BadLiteral](err); ok {
		if c.refuseLiteral(args[0].at, bad) {
			return types.Type{}
		}
	} else if err != nil {
		remedy := ""
		if f.Example != "" {
			remedy = "for example, " + f.Example
		}
		c.errorf(badArgument, x.At, remedy, "%s: %v", f.Name, err)
		return types.Type{}
	}
	for i := range args {
		args[i] = c.convert(args[i], seen[i].Type)
	}
	return t
}

// accept converts an argument to a kind that its parameter takes.
func (c *checker) accept(f *spec.Function, p *spec.Param, arg value) value {
	if arg.invalid() {
		return arg
	}
	if p.Literal {
		if _, ok := c.constant(arg.Expr); !ok {
			return c.fail(notLiteral, arg.at, "write the value itself", "the %s of %s shapes its result, so it must be a literal", p.Name, f.Name)
		}
	}
	if len(p.Accepts) == 0 || slices.Contains(p.Accepts, arg.Type.Kind) {
		return arg
	}
	names := make([]string, len(p.Accepts))
	for i, kind := range p.Accepts {
		if types.Widens(arg.Type.Kind, kind) {
			return c.convert(arg, widenedType(arg, kind))
		}
		names[i] = kind.String()
	}
	return c.fail(badArgument, arg.at, conversionRemedy(arg, widenedType(arg, p.Accepts[0])),
		"the %s of %s is %s, and this is %s", p.Name, f.Name, strings.Join(names, " or "), plain(arg.Type))
}

func widenedType(v value, kind types.Kind) types.Type {
	switch {
	case kind == types.Decimal && v.Type.Kind == types.Int:
		return decimalTypeOf(v.Expr)
	case kind == types.Decimal:
		return types.DecimalOf(types.IntDigits, 2)
	case kind == types.List:
		return types.ListOf(types.Of(types.String))
	}
	return types.Of(kind)
}
