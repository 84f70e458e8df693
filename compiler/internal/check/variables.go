package check

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// startOf is where the declarations of a container are evaluated.
func (c *checker) startOf(s *step) env { return env{scope: s, reader: s, uses: &uses{}} }

// around is where the properties of a step are evaluated.
func (c *checker) around(s *step) env { return env{scope: s.outer, reader: s, uses: &uses{}} }

// resolve checks a variable or a func that is used at a place, and reports whether its
// type is known.
func (c *checker) resolve(sym *symbol, at diag.Span) bool {
	switch sym.state {
	case underWay:
		c.report(diag.Errorf(cycle, at, "the %s %q depends on itself", sym.sort, sym.name.Text).
			WithRemedy("compute it from other values; nothing may be defined through itself").WithNote(sym.name.Span, "it is declared here"))
		return false
	case unvisited:
		defer func(trying bool) { c.trying = trying }(c.trying)
		sym.state, c.trying = underWay, false
		if sym.sort == funcSort {
			c.checkFunc(sym)
		} else {
			c.checkVariable(sym)
		}
		sym.state = done
	case done:
	}
	return sym.typ.Kind != types.Invalid
}

func (c *checker) checkVariable(sym *symbol) {
	if sym.stmt.Broken {
		return
	}
	v := &ir.Variable{Role: ir.Role(sym.sort), Name: sym.name.Text, Description: sym.stmt.Description, Pos: c.pos(sym.name.Span)}
	switch sym.sort {
	case itemSort:
		v.Role, v.Description = ir.Item, ""
		sym.typ = c.loopList(sym.home)
	case letSort:
		v.Value = c.letValue(sym)
	default:
		sym.typ = c.typeOf(sym.home, sym.stmt.Type)
		v.Value = c.initialValue(sym)
		for _, line := range sym.stmt.Body {
			c.misplacedStatement(line, "a "+string(sym.sort))
		}
	}
	if sym.sort == outputSort {
		c.refuseReserved(sym.name, []string{"succeeded", "failed", "failures"})
	}
	v.Type = sym.typ
	sym.home.Variables = append(sym.home.Variables, v)
}

func (c *checker) initialValue(sym *symbol) *ir.Expr {
	t, what := sym.typ, fmt.Sprintf("the %s %q", sym.sort, sym.name.Text)
	switch {
	case sym.stmt.Value != nil:
		e := c.startOf(sym.home)
		e.parametersOnly = sym.sort == paramSort
		return c.assign(c.expression(e, sym.stmt.Value), t, target{what: what, readsText: true}).Expr
	case sym.sort == paramSort || t.Kind == types.Invalid:
		return nil
	case t.Nullable:
		return c.literal(sym.name.Span, t, types.Value{Null: true}).Expr
	case t.Kind == types.List:
		return &ir.Expr{Op: ir.List, Type: t, Pos: c.pos(sym.name.Span)}
	}
	c.errorf(missingProperty, sym.name.Span, "add `= VALUE`, or let it start as null with the type "+t.OrNull().String(), "%s has no first value", what)
	return nil
}

func (c *checker) letValue(sym *symbol) *ir.Expr {
	v := c.expression(env{scope: sym.home, uses: &sym.uses}, sym.stmt.Value)
	if sym.stmt.Type != nil {
		t := c.typeOf(sym.home, sym.stmt.Type)
		v = c.exactly(c.assign(v, t, target{what: fmt.Sprintf("the let %q", sym.name.Text)}), t)
	}
	sym.typ, sym.value = v.Type, v.Expr
	c.shared[v.Expr] = c.measure(v.Expr)
	return v.Expr
}

// loopList checks the list of a foreach, and returns the type of its items.
func (c *checker) loopList(loop *step) types.Type {
	list := c.expression(c.around(loop), loop.stmt.Value)
	loop.Loop = list.Expr
	switch {
	case list.invalid():
	case list.Type.Kind != types.List || list.Type.Elem.Kind == types.Null:
		c.errorf(typeMismatch, list.at, `loop over a list, such as ["a", "b"], 1..10 or files(folder, "*.csv")`,
			"a foreach needs a list of values, and this is %s", list.Type)
	case list.Type.Secret:
		c.errorf(secretLeak, list.at, "loop over something that is not secret, such as positions", "a loop's list is stored, so it cannot hold a secret")
	case list.Type.Nullable:
		c.errorf(maybeNull, list.at, "add `?? []`, or wrap it in required()", "the list of a foreach cannot be null, and this may be")
	default:
		return *list.Type.Elem
	}
	return types.Type{}
}

// localName is unique to a func, so that no argument is captured by another's parameter.
func localName(f *symbol, parameter string) string { return f.name.Text + "." + parameter }

func (c *checker) checkFunc(sym *symbol) {
	if sym.stmt.Broken {
		return
	}
	before := c.faults
	c.refuseReserved(sym.name, intrinsics)
	e := env{scope: sym.home, uses: &sym.uses, function: sym}
	for _, p := range sym.stmt.Params {
		if i := types.Index(sym.columns, p.Name.Text); i >= 0 {
			c.duplicate(p.Name, sym.stmt.Params[i].Name.Span, "the parameter", "rename one of them")
		}
		sym.columns = append(sym.columns, types.Column{Name: p.Name.Text, Type: c.typeOf(sym.home, p.Type)})
	}
	result := c.typeOf(sym.home, sym.stmt.Type)
	body := c.assign(c.expression(e, sym.stmt.Value), result, target{what: "the result of " + sym.name.Text})
	if c.faults == before {
		sym.typ, sym.value = result, body.Expr
		c.shared[body.Expr] = c.measure(body.Expr)
	}
}

// assignable returns the variable that a step assigns, or reports why it may not.
func (c *checker) assignable(e env, name syntax.Ident) (ir.Target, bool) {
	sym := c.find(e.scope, name, "variable", sort.isVariable)
	if sym == nil {
		return ir.Target{}, false
	}
	if sym.sort != varSort && sym.sort != outputSort {
		c.report(diag.Errorf(badAssignment, name.Span, "the %s %q cannot be changed", sym.sort, name.Text).
			WithRemedy("assign a var or an output").WithNote(sym.name.Span, "it is declared here"))
		return ir.Target{}, false
	}
	for inner, s := e.scope, e.scope; s != sym.home; inner, s = s, s.outer {
		if s.Form == ir.Foreach && s.runsInParallel() && inner.gateOf == nil {
			c.errorf(parallelWrite, name.Span, "declare the variable inside the loop, or remove the loop's `parallel`",
				"the iterations of %q run at once, so they cannot assign %q, which is outside it", s.Name, name.Text)
			break
		}
	}
	if !c.resolve(sym, name.Span) {
		c.faults++
		return ir.Target{}, false
	}
	return ir.Target{Ref: sym.ref(), Type: sym.typ}, true
}

func (s *step) runsInParallel() bool {
	written := s.property("parallel")
	number, isNumber := written.(*syntax.Number)
	return written != nil && (!isNumber || number.Text != "1")
}

func parametersFirst(variables []*ir.Variable) {
	rank := func(v *ir.Variable) int {
		if v.Role == ir.Param || v.Role == ir.Item {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(variables, func(a, b *ir.Variable) int { return rank(a) - rank(b) })
}
