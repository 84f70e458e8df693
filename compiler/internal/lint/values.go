package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// literal is a spec.Evaluator. It leaves a path as it is written.
func literal(e *ir.Expr) (types.Value, error) {
	switch e.Op {
	case ir.Literal:
		return e.Value, nil
	case ir.Convert:
		if isText(e) && isText(e.Args[0]) {
			return literal(e.Args[0])
		}
	case ir.List, ir.Record:
		var whole types.Value
		for _, arg := range e.Args {
			item, err := literal(arg)
			if err != nil {
				return types.Value{}, err
			}
			whole.Items = append(whole.Items, item)
		}
		return whole, nil
	default:
	}
	return types.Value{}, spec.ErrUnknown
}

func isText(e *ir.Expr) bool { return e.Type.Kind == types.String || e.Type.Kind == types.Path }

func unconverted(e *ir.Expr) *ir.Expr {
	for e.Op == ir.Convert {
		e = e.Args[0]
	}
	return e
}

// always reports whether a condition has this result in every run.
func always(e *ir.Expr, result bool) bool {
	if e == nil {
		return false
	}
	switch e = unconverted(e); e.Op {
	case ir.Literal:
		return !e.Value.Null && e.Value.True() == result
	case ir.Not:
		return always(e.Args[0], !result)
	case ir.And, ir.Or:
		if a, b := always(e.Args[0], result), always(e.Args[1], result); result == (e.Op == ir.Or) {
			return a || b
		} else if a && b {
			return true
		}
	case ir.Equal, ir.NotEqual:
		a, b := e.Args[0], e.Args[1]
		if a.Op == ir.Literal && b.Op == ir.Literal && a.Type.Kind == types.Int && !a.Value.Null && !b.Value.Null {
			return (a.Value.Int == b.Value.Int) == (result == (e.Op == ir.Equal))
		}
	default:
	}
	return false
}

// option returns the value of one of a step's options, or nil.
func option(s *ir.Step, name string) *ir.Expr {
	if given := ir.Find(s.Options, name); given != nil {
		return given.Value
	}
	return nil
}

func contains(e *ir.Expr, wanted func(*ir.Expr) bool) bool {
	return e != nil && (wanted(e) || slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return contains(arg, wanted) }))
}

// joined returns the operands of a + b + c.
func joined(e *ir.Expr, pieces []*ir.Expr) []*ir.Expr {
	switch {
	case e.Op == ir.Add && isText(e):
		return joined(e.Args[1], joined(e.Args[0], pieces))
	case e.Op == ir.Convert && isText(e.Args[0]):
		return joined(e.Args[0], pieces)
	}
	return append(pieces, e)
}

// origins visits the expressions that a value may be: the branches of a condition, and whatever
// the text gives a variable.
func (l *linter) origins(e *ir.Expr, seen map[ir.Ref]bool, visit func(*ir.Expr)) {
	var next []*ir.Expr
	switch e = unconverted(e); e.Op {
	case ir.If, ir.Bind:
		next = e.Args[1:]
	case ir.Coalesce:
		next = e.Args
	case ir.Read:
		if v := l.variables[e.Ref]; v != nil && !seen[e.Ref] {
			seen[e.Ref], next = true, slices.Clip(l.sets[e.Ref])
			if v.Value != nil {
				next = append(next, v.Value)
			}
		}
	default:
		visit(e)
	}
	for _, origin := range next {
		l.origins(origin, seen, visit)
	}
}

// spelling is equal for two expressions that give two steps the same value, and "" if that is in doubt.
func (l *linter) spelling(e *ir.Expr) string {
	if value, err := literal(e); err == nil && e.Type.Kind == types.Path && !value.Null {
		return path.Clean(value.Str)
	}
	varies := contains(e, func(part *ir.Expr) bool {
		f := l.function(part)
		return part.Op == ir.Literal && part.Value.Null && part == unconverted(e) ||
			part.Op == ir.System && part.Name == "step" || f != nil && f.Varies != spec.Pure
	})
	if varies {
		return ""
	}
	var text strings.Builder
	e.Walk(func(part *ir.Expr) { fmt.Fprintln(&text, part.Op, part.Name, part.Ref, part.Value, len(part.Args)) })
	return text.String()
}

// function returns the ordinary function that an expression calls, or nil.
func (l *linter) function(e *ir.Expr) *spec.Function {
	if e.Op != ir.Call {
		return nil
	}
	return l.Catalog.Function(e.Name, false)
}
