package check

import (
	"regexp"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

var boolType = types.Of(types.Bool)

func (c *checker) unary(e env, x *syntax.Unary) value {
	v := c.expr(e, x.X)
	switch {
	case x.Op == "not":
		return c.strict(x.At, ir.Not, boolType, c.asBool(v))
	case v.invalid():
		return v
	case !v.Type.Kind.Numeric():
		return c.fail(badOperand, x.At, "convert it with int(), decimal() or float()", "%s applies to a number, and this is %s", x.Op, v.Type)
	case x.Op == "+":
		return value{v.Expr, x.At}
	}
	return c.strict(x.At, ir.Negate, v.Type, v)
}

func (c *checker) binary(e env, x *syntax.Binary) value {
	op, left := ir.Op(x.Op), c.expr(e, x.X)
	if op == ir.Or && left.Type.Kind == types.String {
		return c.fail(typeMismatch, left.at, "compare it with something; join strings with +, and give a fallback with ??", "a condition is a bool, and this is %s", left.Type)
	}
	if op == ir.And || op == ir.Or {
		left = c.asBool(left)
		undecided := e.knowing(notNullWhen(left.Expr, op == ir.And, true))
		return c.strict(x.At, op, boolType, left, c.asBool(c.expr(undecided, x.Y)))
	}
	right := c.expr(e, x.Y)
	if left.invalid() || right.invalid() {
		return c.muted(x.At)
	}
	switch op {
	case ir.Coalesce:
		both := []value{left, right}
		t := c.unify(both, "the sides of ??")
		t.Nullable = left.Type.Nullable && right.Type.Nullable
		return c.node(x.At, op, t, both...)
	case ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual:
		return c.compare(x, left, right)
	case ir.In:
		return c.membership(x, left, right)
	case ir.Contains, ir.StartsWith, ir.EndsWith, ir.Matches:
		return c.textTest(x, left, right)
	case "..":
		return c.strict(x.At, ir.Range, types.ListOf(types.Of(types.Int)), c.asInt(left, "a range"), c.asInt(right, "a range"))
	default:
		return c.arithmetic(x, left, right)
	}
}

func (c *checker) asInt(v value, what string) value {
	return c.assign(v, types.Type{Kind: types.Int, Nullable: true, Secret: true}, target{what: what})
}

func (c *checker) compare(x *syntax.Binary, left, right value) value {
	op := ir.Op(x.Op)
	equality := op == ir.Equal || op == ir.NotEqual
	if left.Type.Kind == types.Null {
		left, right = right, left
	}
	switch {
	case right.Type.Kind == types.Null && equality:
		test := c.node(x.At, ir.IsNull, boolType, left)
		if op == ir.NotEqual {
			return c.node(x.At, ir.Not, boolType, test)
		}
		return test
	case right.Type.Kind == types.Null:
		return c.fail(badOperand, x.OpSpan, "test for null with == or !=", "%s with null is never true", op)
	case !equality && left.Type.Kind >= types.List:
		return c.fail(badOperand, x.OpSpan, "compare their items or fields", "lists and records have no order")
	}
	left, right = c.comparable(left, right)
	return c.strict(x.At, op, boolType, left, right)
}

// comparable brings two values to one kind. Sizes are left alone, so that comparing cannot fail.
func (c *checker) comparable(left, right value) (value, value) {
	if left.invalid() || right.invalid() {
		return left, right
	}
	t, ok := types.Unify(left.Type, right.Type)
	if !ok {
		return c.mismatch(left, right, left.Type, "the compared values"), right
	}
	return c.toKindOf(left, t), c.toKindOf(right, t)
}

func (c *checker) toKindOf(v value, t types.Type) value {
	switch {
	case v.Type.Kind == t.Kind && t.Kind < types.List:
		return v
	case v.Type.Kind == types.Int && t.Kind == types.Decimal:
		return c.convert(v, decimalTypeOf(v.Expr))
	}
	return c.convert(v, t)
}

func (c *checker) membership(x *syntax.Binary, item, list value) value {
	if list.Type.Kind != types.List {
		return c.fail(badOperand, list.at, "write a list such as [1, 2]; to search a string, use contains", "`in` looks in a list, and this is %s", list.Type)
	}
	elem := *list.Type.Elem
	t, ok := types.Unify(item.Type, elem)
	if !ok {
		remedy := conversionRemedy(item, elem)
		if elem.Kind == types.String && writtenAsText(item.Type.Kind) {
			remedy = "write each item as " + item.Type.Kind.String() + `("…")`
		}
		return c.fail(typeMismatch, x.At, remedy, "this looks for %s in %s", item.Type, list.Type)
	}
	item = c.toKindOf(item, t)
	if elem.Kind != t.Kind || t.Kind >= types.List {
		t.Nullable, t.Secret = elem.Nullable, false
		list = c.convert(list, types.ListOf(t))
	}
	return c.strict(x.At, ir.In, types.Type{Kind: types.Bool, Nullable: elem.Nullable}, item, list)
}

func (c *checker) textTest(x *syntax.Binary, left, right value) value {
	if left.Type.Kind == types.List && x.Op == string(ir.Contains) {
		return c.fail(badOperand, x.OpSpan, "write `item in list`", "contains searches a string, and this is %s", left.Type)
	}
	text := types.Type{Kind: types.String, Nullable: true, Secret: true}
	left, right = c.assign(left, text, target{what: x.Op}), c.assign(right, text, target{what: x.Op})
	if x.Op == string(ir.Matches) && right.Op == ir.Literal {
		if _, err := regexp.Compile(right.Value.Str); err != nil {
			return c.fail(badPattern, right.at, "use RE2's syntax, and write the pattern in backticks so that a backslash is itself", "%v", err)
		}
	}
	return c.strict(x.At, ir.Op(x.Op), boolType, left, right)
}

func (c *checker) arithmetic(x *syntax.Binary, left, right value) value {
	op := ir.Op(x.Op)
	if left.Type.Kind == types.Null {
		left = c.convert(left, right.Type)
	} else if right.Type.Kind == types.Null {
		right = c.convert(right, left.Type)
	}
	l, r := left.Type.Kind, right.Type.Kind
	switch {
	case !l.Numeric() || !r.Numeric():
		return c.join(x, left, right)
	case l == types.Float || r == types.Float || op == ir.Power:
		t := types.Of(types.Float)
		return c.strict(x.At, op, t, c.convert(left, t), c.convert(right, t))
	case l == types.Int && r == types.Int && op != ir.Divide:
		return c.strict(x.At, op, types.Of(types.Int), left, right)
	}
	left, right = c.convert(left, decimalTypeOf(left.Expr)), c.convert(right, decimalTypeOf(right.Expr))
	t := decimalResult(op, left.Type, right.Type)
	if t.Scale > types.MaxDigits {
		return c.fail(badOperand, x.OpSpan, "shorten an operand with round()", "this product would have %d decimals, and a decimal holds %d digits", t.Scale, types.MaxDigits)
	}
	return c.strict(x.At, op, t, left, right)
}

const leastQuotientScale = 10

func decimalResult(op ir.Op, a, b types.Type) types.Type {
	wholeA, wholeB, scale := a.Precision-a.Scale, b.Precision-b.Scale, max(a.Scale, b.Scale)
	switch op {
	case ir.Multiply:
		return types.DecimalOf(a.Precision+b.Precision, a.Scale+b.Scale)
	case ir.Divide:
		scale = max(scale, leastQuotientScale)
		return types.DecimalOf(wholeA+b.Scale+scale, scale)
	case ir.Modulo:
		return types.DecimalOf(min(wholeA, wholeB)+scale, scale)
	default:
		return types.DecimalOf(max(wholeA, wholeB)+1+scale, scale)
	}
}

func isText(k types.Kind) bool { return k == types.String || k == types.Path }

// join is + for what is not a number.
func (c *checker) join(x *syntax.Binary, left, right value) value {
	l, r := left.Type.Kind, right.Type.Kind
	switch {
	case x.Op != string(ir.Add):
	case l == types.Path && isText(r) && !c.checkPathPart(right):
		return c.muted(x.At)
	case isText(l) && isText(r), l == types.Bytes && r == types.Bytes:
		return c.strict(x.At, ir.Add, types.Of(l), left, right)
	case l == types.List && r == types.List:
		both := []value{left, right}
		t := c.unify(both, "the lists")
		return c.strict(x.At, ir.Add, t, both...)
	case isText(l):
		return c.notText(right)
	case isText(r):
		return c.notText(left)
	}
	return c.badOperands(x.OpSpan, x.Op, left.Type, right.Type)
}

func (c *checker) notText(v value) value {
	return c.fail(badOperand, v.at, conversionRemedy(v, types.Of(types.String)), "+ joins a string only to another, and this is %s", v.Type)
}

func (c *checker) badOperands(at diag.Span, op string, left, right types.Type) value {
	remedy := "convert the operands with int(), decimal() or float()"
	if left.Kind >= types.Date && left.Kind <= types.DateTimeOffset {
		remedy = "count with dates and times through dateAdd() and dateDiff()"
	}
	return c.fail(badOperand, at, remedy, "%s does not apply to %s and %s", op, left, right)
}
