package check

import (
	"slices"

	"pkgflow/compiler/ir"
)

// place identifies a value that can be read twice: a leaf by its name, the value of a let
// by its shared expression, and a field of either.
type place struct {
	op     ir.Op
	input  int
	name   string
	ref    ir.Ref
	shared *ir.Expr
	fields string
}

func placeOf(e *ir.Expr) place {
	switch e.Op {
	case ir.Column, ir.Read, ir.Local, ir.Outcome:
		return place{op: e.Op, input: e.Input, name: e.Name, ref: e.Ref}
	case ir.Field:
		p := placeOf(e.Args[0])
		p.fields += "\x00" + e.Name
		return p
	default:
		return place{shared: e}
	}
}

// narrowed gives a value its non-null type where a test has shown that it is not null.
func (c *checker) narrowed(e env, v value) value {
	if !v.Type.Nullable || !slices.Contains(e.present, placeOf(v.Expr)) {
		return v
	}
	if len(v.Args) > 0 || v.Op == ir.Literal || v.Op == ir.Call {
		return c.node(v.at, ir.Convert, v.Type.NotNull(), v)
	}
	leaf := *v.Expr
	leaf.Type.Nullable = false
	return value{&leaf, v.at}
}

// assuming is the environment in which a test is true, or else is false or null.
func (e env) assuming(test value, holds bool) env {
	return e.knowing(notNullWhen(test.Expr, holds, !holds))
}

func (e env) knowing(present []place) env {
	if len(present) > 0 {
		e.present = slices.Concat(e.present, present)
	}
	return e
}

// notNullWhen returns what cannot be null when a test has this result or, if orNull, is null.
func notNullWhen(test *ir.Expr, result, orNull bool) []place {
	switch test.Op {
	case ir.Not:
		return notNullWhen(test.Args[0], !result, orNull)
	case ir.IsNull:
		if result {
			return nil
		}
		return notNullWith(test.Args[0])
	case ir.And, ir.Or:
		left, right := notNullWhen(test.Args[0], result, orNull), notNullWhen(test.Args[1], result, orNull)
		if result == (test.Op == ir.And) {
			return append(left, right...)
		}
		return slices.DeleteFunc(left, func(p place) bool { return !slices.Contains(right, p) })
	case ir.Coalesce:
		if fallback := test.Args[1]; fallback.Op == ir.Literal && !fallback.Value.Null {
			return notNullWhen(test.Args[0], result, fallback.Value.True() == result)
		}
	default:
	}
	if orNull {
		return nil
	}
	return notNullWith(test)
}

// notNullWith returns what cannot be null when e is not.
func notNullWith(e *ir.Expr) []place {
	if !e.Type.Nullable {
		return nil
	}
	present := []place{placeOf(e)}
	switch e.Op {
	case ir.Add, ir.Subtract, ir.Multiply, ir.Divide, ir.Modulo, ir.Power, ir.Negate, ir.Not, ir.Convert, ir.Field,
		ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual,
		ir.In, ir.Contains, ir.StartsWith, ir.EndsWith, ir.Matches:
		for _, arg := range e.Args {
			present = append(present, notNullWith(arg)...)
		}
	default:
	}
	return present
}
