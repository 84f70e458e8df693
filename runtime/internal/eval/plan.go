package eval

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// planner turns an expression into nodes.
type planner struct {
	env    Env
	layout plugin.Layout
	locals []local
	loops  []*each // those around the expression in hand, outermost first
	// randomCalls counts the calls so far that must not be folded.
	randomCalls int
	// secretLocals counts the locals in scope that hold a secret, whatever type they are read as.
	secretLocals int
	// err is the first failure of the environment. Unlike a fault, `try` does not hide it.
	err error
}

type local struct {
	name  string
	value node // a constant or a slot
	loops int  // how many loops are around it
}

func (p *planner) plan(e *ir.Expr) node {
	switch e.Op {
	case ir.Literal:
		return newConstant(e.Type, e.Value)
	case ir.Read, ir.Outcome, ir.System, ir.Event:
		value, err := p.env.Value(e)
		if err != nil {
			return p.fail(e, err)
		}
		return newConstant(e.Type, value)
	case ir.Column:
		return p.planColumn(e)
	case ir.Local:
		return p.planLocal(e)
	case ir.If:
		return p.planIf(e)
	case ir.And, ir.Or:
		return p.planLogic(e)
	case ir.Coalesce:
		return p.planCoalesce(e)
	case ir.Try:
		return p.planTry(e)
	case ir.Bind:
		return p.planBind(e)
	case ir.Each:
		return p.planEach(e)
	case ir.Convert:
		return p.planConvert(e)
	case ir.Call:
		return p.planCall(e)
	case ir.In:
		return p.planIn(e)
	case ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual, ir.Same:
		return p.planComparison(e)
	}
	op, ok := operatorFor(e)
	if !ok {
		return p.fail(e, fmt.Errorf("%s: this program cannot compute %q as %s; run the package with the program that compiled it", e.Pos, e.Op, e.Type))
	}
	return p.apply(e, op, p.planAll(e.Args)...)
}

// operatorFor covers the operators whose kernels depend on types alone.
func operatorFor(e *ir.Expr) (operator, bool) {
	switch e.Op {
	case ir.Add, ir.Subtract, ir.Multiply, ir.Divide, ir.Modulo, ir.Power:
		return arithmetic(e)
	case ir.Negate:
		return operator{kernel: negate}, true
	case ir.Not:
		return operator{kernel: not}, true
	case ir.IsNull:
		return operator{kernel: isNull, seesNulls: true}, true
	case ir.Contains, ir.StartsWith, ir.EndsWith:
		return operator{kernel: search(e.Op)}, true
	case ir.Matches:
		return operator{kernel: new(matcher).match}, true
	case ir.Range:
		return operator{kernel: intRange}, true
	case ir.List, ir.Record:
		return operator{kernel: gatherItems, seesNulls: true}, true
	case ir.Field:
		place := types.Index(e.Args[0].Type.Fields, e.Name)
		return operator{kernel: field(place)}, place >= 0
	case ir.Index:
		return operator{kernel: index}, true
	case ir.Slice:
		return operator{kernel: slice}, true
	}
	return operator{}, false
}

func (p *planner) planAll(args []*ir.Expr) []node {
	nodes := make([]node, len(args))
	for i, arg := range args {
		nodes[i] = p.plan(arg)
	}
	return nodes
}

// planAs plans an operand that becomes the result, and gives a bare null the result's type.
func (p *planner) planAs(arg *ir.Expr, t types.Type) node {
	if arg.Type.Kind == types.Null {
		arg = &ir.Expr{Op: ir.Convert, Type: t.OrNull(), Args: []*ir.Expr{arg}, Pos: arg.Pos}
	}
	return p.plan(arg)
}

func (p *planner) fail(e *ir.Expr, err error) node {
	if p.err == nil {
		p.err = err
	}
	return newConstant(e.Type, types.Value{Null: true})
}

func (p *planner) planColumn(e *ir.Expr) node {
	if p.layout != nil {
		if place := p.layout(e.Input, e.Name); place >= 0 {
			return p.carryIn(column(place), e.Type, 0)
		}
	}
	return p.fail(e, fmt.Errorf("%s: there is no column %q here; compile the package again", e.Pos, e.Name))
}

func (p *planner) planLocal(e *ir.Expr) node {
	for _, l := range slices.Backward(p.locals) {
		if l.name != e.Name {
			continue
		}
		if c, ok := l.value.(*constant); ok {
			return newConstant(e.Type, c.value) // a loop needs it in another size
		}
		return p.carryIn(l.value, e.Type, l.loops)
	}
	return p.fail(e, fmt.Errorf("%s: nothing is called %q here; compile the package again", e.Pos, e.Name))
}

// planWith plans body with one more local, which is taken from a value of type source.
func (p *planner) planWith(name string, value node, source types.Type, body *ir.Expr) node {
	secrets := p.secretLocals
	if holdsSecret(source) {
		p.secretLocals++
	}
	p.locals = append(p.locals, local{name: name, value: value, loops: len(p.loops)})
	n := p.plan(body)
	p.locals, p.secretLocals = p.locals[:len(p.locals)-1], secrets
	return n
}
