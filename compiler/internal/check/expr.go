package check

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// value is a typed expression and the text that stands for it.
type value struct {
	*ir.Expr
	at diag.Span
}

func (v value) invalid() bool { return v.Type.Kind == types.Invalid }

// env is what an expression can see.
type env struct {
	scope *step
	// reader is the step at whose start the expression is evaluated, or for a `when`, once
	// after has ended. It is nil in a let or a func, whose uses are judged where it is read.
	reader, after  *step
	uses           *uses
	parametersOnly bool

	row         *row
	unreachable []types.Column // of the input, in a property that is evaluated before any row
	aggregates  bool
	inAggregate bool
	ungrouped   bool // aggregates see the whole input, which may be empty

	function *symbol     // whose parameters are in scope
	element  *types.Type // of #
	present  []place     // what is known not to be null
	visits   *int
}

// row is the columns that an expression of a dataflow sees.
type row struct {
	owner  *body
	inputs []spec.Port
	// ownReference is set if a property names an input that comes from the same component as the first.
	ownReference bool
	above        []types.Column
	blind        bool
}

// uses is what an expression depends on, where that limits the places that it may stand in.
type uses struct {
	steps    []*step
	variable *symbol // one that is not a parameter
	random   diag.Span
}

// extent is the size of an expression once all that it shares is written out.
type extent struct{ size, depth int }

func (c *checker) measure(e *ir.Expr) extent {
	if known, ok := c.shared[e]; ok {
		return known
	}
	total := extent{1, 1}
	for _, arg := range e.Args {
		part := c.measure(arg)
		total = extent{min(total.size+part.size, maxExpressionSize+1), max(total.depth, part.depth+1)}
	}
	return total
}

// expression checks a whole expression.
func (c *checker) expression(e env, x syntax.Expr) value {
	if x == nil {
		return c.muted(diag.Span{})
	}
	if c.expanded > maxPackageSize {
		return c.muted(x.Span())
	}
	e.visits = new(int)
	v := c.expr(e, x)
	size := c.measure(v.Expr)
	size.size = max(size.size, *e.visits)
	c.expanded += min(size.size, maxExpressionSize)
	const remedy = "keep a part of it in a var or a column, which is computed once"
	switch {
	case size.size > maxExpressionSize:
		return c.fail(limitExceeded, x.Span(), remedy, "with its lets and funcs written out, this expression has more than %d parts", maxExpressionSize)
	case size.depth > maxExpressionDepth:
		return c.fail(limitExceeded, x.Span(), remedy, "with its lets and funcs written out, this expression is more than %d deep", maxExpressionDepth)
	case c.expanded > maxPackageSize:
		return c.fail(limitExceeded, x.Span(), remedy, "with lets and funcs written out, the package's expressions have more than %d parts", maxPackageSize)
	}
	return v
}

// condition checks a whole expression of type bool or bool?.
func (c *checker) condition(e env, x syntax.Expr) value { return c.asBool(c.expression(e, x)) }

func (c *checker) asBool(v value) value {
	switch v.Type.Kind {
	case types.Invalid, types.Bool:
		return v
	case types.Null:
		return c.convert(v, types.Of(types.Bool))
	}
	return c.fail(typeMismatch, v.at, "compare it with something, as in `x != 0` or `x != null`", "a condition is a bool, and this is %s", v.Type)
}

func (c *checker) expr(e env, x syntax.Expr) value {
	if *e.visits++; *e.visits > maxExpressionSize {
		return c.muted(x.Span())
	}
	switch x := x.(type) {
	case *syntax.Null, *syntax.Bool, *syntax.Number, *syntax.String, *syntax.Bytes:
		return c.writtenLiteral(x)
	case *syntax.Name, *syntax.Member:
		return c.chain(e, x)
	case *syntax.Index:
		if _, named := x.Index.(*syntax.String); named {
			return c.chain(e, x)
		}
		return c.index(e, x)
	case *syntax.Slice:
		return c.slice(e, x)
	case *syntax.Element:
		return c.element(e, x)
	case *syntax.Call:
		return c.call(e, x)
	case *syntax.Predicate:
		return c.expr(e, x.Body)
	case *syntax.Unary:
		return c.unary(e, x)
	case *syntax.Binary:
		return c.binary(e, x)
	case *syntax.Conditional:
		return c.conditional(e, x)
	case *syntax.List:
		return c.list(e, x)
	case *syntax.Map:
		return c.record(e, x)
	}
	return c.muted(x.Span())
}

func (c *checker) conditional(e env, x *syntax.Conditional) value {
	test := c.asBool(c.expr(e, x.Cond))
	branches := []value{c.expr(e.assuming(test, true), x.Then), c.expr(e.assuming(test, false), x.Else)}
	t := c.unify(branches, "the branches")
	return c.node(x.At, ir.If, t, test, branches[0], branches[1])
}

// node builds an expression. It is secret if an operand is, and Invalid if one is.
func (c *checker) node(at diag.Span, op ir.Op, t types.Type, operands ...value) value {
	e := &ir.Expr{Op: op, Type: t, Pos: c.pos(at)}
	for _, operand := range operands {
		if operand.invalid() {
			return c.muted(at)
		}
		e.Type.Secret = e.Type.Secret || operand.Type.Secret
		e.Args = append(e.Args, operand.Expr)
	}
	if t.Kind == types.Invalid {
		return c.muted(at)
	}
	return value{e, at}
}

// strict builds an expression through which null passes.
func (c *checker) strict(at diag.Span, op ir.Op, t types.Type, operands ...value) value {
	for _, operand := range operands {
		t.Nullable = t.Nullable || operand.Type.Nullable
	}
	return c.node(at, op, t, operands...)
}

// muted stands for an expression whose mistake is reported elsewhere.
func (c *checker) muted(at diag.Span) value {
	c.faults++
	return value{&ir.Expr{}, at}
}

func (c *checker) fail(code diag.Code, at diag.Span, remedy, format string, args ...any) value {
	c.errorf(code, at, remedy, format, args...)
	return c.muted(at)
}
