package check

import (
	"fmt"
	"math/big"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

// step is a step while it is checked, and the scope of the names that it declares.
type step struct {
	*ir.Step
	stmt   *syntax.Statement
	parent *step
	// outer holds the names around the step. It is the parent, except for the handlers of
	// a loop: see scopeOfLoopHandler.
	outer *step
	// gateOf is the handler that sees its loop's iteration through this empty scope.
	gateOf *step

	names              map[string]*symbol
	declared           []*symbol
	children, handlers []*step
	handlerNames       map[string]int
	afterLines         []*syntax.Statement
	// lines are the properties, and what else belongs to a task or a dataflow.
	lines []*syntax.Statement

	index        int // among the parent's children
	follows      []link
	ordering     progress
	earlier      *big.Int // the indexes of the siblings that have ended when it starts
	mayBeSkipped bool
	disordered   bool // a constraint of a child is wrong

	// subflow is set for the scope of a subflow's parameters.
	subflow *subflow

	work       progress // of a task's or a dataflow's body
	components map[string]*component
	flow       []*component
	outputs    []types.Column // of a called package
	bound      []*ir.Expr     // what its SQL takes as :name
	// unsure says that the step may offer outcomes which a mistake hides.
	unsure bool
}

func (s *step) isLoop() bool { return s.Form == ir.Foreach || s.Form == ir.While }

func (s *step) isContainer() bool { return s.Form != ir.Task && s.Form != ir.Dataflow }

func (s *step) walk(visit func(*step)) {
	visit(s)
	for _, inner := range slices.Concat(s.children, s.handlers) {
		inner.walk(visit)
	}
}

// property returns the value of a property as it is written, or nil.
func (s *step) property(name string) syntax.Expr {
	for _, line := range s.lines {
		if line.Keyword == syntax.Property && line.Name.Text == name {
			return line.Value
		}
	}
	return nil
}

var events = []string{ir.OnStart, ir.OnFinish, ir.OnError, ir.OnWarning, ir.OnFailure, ir.OnProgress, ir.OnChange}

func (c *checker) declareBody(s *step, body []*syntax.Statement) {
	for _, line := range body {
		c.declareStatement(s, line)
	}
	c.linkConstraints(s)
}

func (c *checker) declareStatement(s *step, line *syntax.Statement) {
	switch {
	case line.Keyword == syntax.Property:
		s.lines = append(s.lines, line)
	case line.Keyword == syntax.On:
		c.declareHandler(s, line)
	case line.Keyword == syntax.After && s.Form != ir.Root && s.Form != ir.Handler:
		s.afterLines = append(s.afterLines, line)
	case !s.isContainer():
		s.lines = append(s.lines, line)
	default:
		c.declareInContainer(s, line)
	}
}

func (c *checker) declareInContainer(s *step, line *syntax.Statement) {
	switch line.Keyword {
	case syntax.Task, syntax.Dataflow, syntax.Group, syntax.Sequence, syntax.Foreach, syntax.While:
		child := c.newStep(s, line, line.Name.Text)
		child.index = len(s.children)
		s.children, s.Steps = append(s.children, child), append(s.Steps, child.Step)
		c.declareName(s, &symbol{sort: stepSort, name: line.Name, stmt: line, step: child})
		if line.Keyword == syntax.Foreach {
			c.declareName(child, &symbol{sort: itemSort, name: line.Item, stmt: line})
		}
		c.declareBody(child, line.Body)
	case syntax.Param, syntax.Output, syntax.Func, syntax.Log:
		if s.Form != ir.Root {
			c.misplacedStatement(line, "a "+describeForm(s.Form))
		}
		fallthrough
	case syntax.Var, syntax.Let, syntax.Connection, syntax.Schema:
		c.declareName(s, &symbol{sort: sort(line.Keyword), name: line.Name, stmt: line})
	case syntax.Subflow:
		if s.Form != ir.Root {
			c.misplacedStatement(line, "a "+describeForm(s.Form))
		}
		c.declareSubflow(line)
	case syntax.Unknown:
		s.disordered = true
		c.declareUnknown(s, line.Name)
	default:
		c.misplacedStatement(line, "a "+describeForm(s.Form))
	}
}

func (c *checker) newStep(parent *step, line *syntax.Statement, name string) *step {
	path := name
	if parent.Path != "" {
		path = parent.Path + "/" + name
	}
	return &step{
		Step: &ir.Step{Form: ir.Form(line.Keyword), Name: name, Path: path, Description: line.Description, Pos: c.pos(line.Span)},
		stmt: line, parent: parent, outer: parent, names: map[string]*symbol{},
	}
}

func (c *checker) declareHandler(s *step, line *syntax.Statement) {
	name := "on " + line.Name.Text
	if line.Item.Text != "" {
		name += "(" + line.Item.Text + ")"
	}
	if s.handlerNames == nil {
		s.handlerNames = map[string]int{}
	}
	s.handlerNames[name]++
	if twins := s.handlerNames[name]; twins > 1 {
		name = fmt.Sprintf("%s %d", name, twins)
	}
	handler := c.newStep(s, line, name)
	handler.Event = line.Name.Text
	s.handlers, s.Handlers = append(s.handlers, handler), append(s.Handlers, handler.Step)
	c.declareBody(handler, line.Body)
	if s.isLoop() {
		handler.outer = scopeOfLoopHandler(s, handler)
	}
}

// scopeOfLoopHandler lets a handler see inside its loop if it hears the steps there.
func scopeOfLoopHandler(loop, handler *step) *step {
	if !handler.hearsBelow() {
		return loop.outer
	}
	return &step{Step: &ir.Step{}, outer: loop, gateOf: handler}
}

func (c *checker) declareName(s *step, sym *symbol) {
	sym.home = s
	s.declared = append(s.declared, sym)
	names := s.names
	if sym.sort == funcSort {
		names = c.funcs
	}
	switch first := names[sym.name.Text]; {
	case sym.name.Text == "":
	case first != nil && first.sort != unknownSort:
		c.duplicate(sym.name, first.name.Span, "the name", "rename one of them")
		first.ambiguous = true
	default:
		names[sym.name.Text] = sym
	}
}

// declareUnknown keeps a name that a line with a mistake may declare from being reported.
func (c *checker) declareUnknown(s *step, name syntax.Ident) {
	if s.names[name.Text] == nil {
		s.names[name.Text] = &symbol{sort: unknownSort, name: name, home: s}
	}
}

func (c *checker) refuseReserved(name syntax.Ident, reserved []string) {
	if slices.Contains(reserved, name.Text) {
		c.errorf(reservedName, name.Span, "choose another name", "%q has a meaning of its own here", name.Text)
	}
}

func describeForm(form ir.Form) string {
	if form == ir.Handler {
		return "handler"
	}
	return string(form)
}

func (c *checker) misplacedStatement(line *syntax.Statement, place string) {
	if line.Keyword == syntax.Unknown || line.Broken {
		c.faults++
		return
	}
	remedy := "move it into a container: the package, a group, a sequence, a loop or a handler"
	switch line.Keyword {
	case syntax.Package, syntax.Import, syntax.Param, syntax.Output, syntax.Func, syntax.Log, syntax.Subflow:
		remedy = "move it to the top level of the file"
	case syntax.Test:
		remedy = "move it to the top level of NAME_test.pkg, beside NAME.pkg; that file has no package line"
	case syntax.Replace, syntax.Keep, syntax.Expect:
		remedy = "move it into a test"
	case syntax.Input:
		remedy = "move it into a subflow"
	case syntax.Source, syntax.Transform, syntax.Destination:
		remedy = "move it into a dataflow"
	case syntax.After:
		remedy = "move it into the step that should wait"
	case syntax.On:
		remedy = "move it into a step, or to the top level of the package"
	case syntax.From:
		remedy = "only a transform or a destination reads other components"
	case syntax.Column, syntax.Case, syntax.Set, syntax.Property:
		remedy = "remove it, or move it to a task or a component whose kind takes such lines"
	}
	c.errorf(misplaced, line.KeywordSpan, remedy, "%s takes no %s line", place, line.Keyword)
}
