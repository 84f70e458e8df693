package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// part is `.name` or `["name"]`; whole runs from the start of its chain to its own end.
type part struct {
	syntax.Ident
	whole diag.Span
}

func identOf(name *syntax.Name) syntax.Ident { return syntax.Ident{Text: name.Text, Span: name.At} }

// splitChain takes a.b["c"] apart.
func splitChain(x syntax.Expr) (base syntax.Expr, parts []part) {
	for {
		switch link := x.(type) {
		case *syntax.Member:
			x, parts = link.X, append(parts, part{link.Name, link.At})
			continue
		case *syntax.Index:
			if name, ok := link.Index.(*syntax.String); ok {
				x, parts = link.X, append(parts, part{syntax.Ident{Text: name.Value, Span: name.At}, link.At})
				continue
			}
		}
		slices.Reverse(parts)
		return x, parts
	}
}

func (c *checker) chain(e env, x syntax.Expr) value {
	base, parts := splitChain(x)
	var v value
	if name, ok := base.(*syntax.Name); ok {
		v, parts = c.qualified(e, identOf(name), parts)
	} else {
		v = c.expr(e, base)
	}
	for _, p := range parts {
		v = c.field(e, v, p)
	}
	return v
}

// qualified reads a name with as many parts as belong to it, and returns the rest.
func (c *checker) qualified(e env, name syntax.Ident, parts []part) (value, []part) {
	if e.function != nil {
		if i := types.Index(e.function.columns, name.Text); i >= 0 {
			c.files.notes.noteParameter(e.function, i, name.Span)
			return c.leaf(e, name.Span, ir.Expr{Op: ir.Local, Name: localName(e.function, name.Text), Type: e.function.columns[i].Type}), parts
		}
	}
	if slices.Contains([]string{"row", "vars", "system", "event"}, name.Text) {
		if len(parts) == 0 {
			return c.fail(wrongName, name.Span, fmt.Sprintf(`write %s.NAME; a column of this name is row["%[1]s"]`, name.Text), "%s is not a value by itself", name.Text), nil
		}
		return c.prefixed(e, name, parts[0]), parts[1:]
	}
	if len(parts) == 0 {
		return c.bare(e, name), nil
	}
	switch inputs := e.row.inputsCalled(name.Text); {
	case len(inputs) == 1:
		c.files.notes.noteInput(e.row, name)
		return c.column(e, inputs[0], parts[0].Ident, parts[0].whole), parts[1:]
	case len(inputs) > 1:
		return c.fail(ambiguousName, name.Span, "pass one of them through a select, which gives it a name of its own", "two inputs come from %q", name.Text), nil
	}
	if sym := e.scope.lookup(name.Text); sym != nil && sym.sort == stepSort && !sym.ambiguous {
		c.files.notes.noteOutcome(c, sym.step, name.Span, parts)
		return c.outcome(e, sym.step, name.Span, parts)
	}
	return c.bare(e, name), parts
}

func (c *checker) prefixed(e env, prefix syntax.Ident, p part) value {
	switch prefix.Text {
	case "row":
		return c.column(e, 0, p.Ident, p.whole)
	case "vars":
		return c.variable(e, p.Ident, p.whole)
	case "system":
		return c.builtIn(e, ir.System, ir.SystemValues, p)
	}
	handler := e.scope
	for handler != nil && handler.Form != ir.Handler {
		handler = handler.outer
	}
	switch {
	case handler == nil:
		return c.fail(misplaced, prefix.Span, "move the step into a handler, such as `on error { … }`", "only the steps of a handler can read event")
	case p.Text == "succeeded" && handler.Event != ir.OnFinish && slices.Contains(events, handler.Event):
		return c.fail(unknownMember, p.Span, "read it in `on finish`", "only a finish handler has event.succeeded")
	}
	return c.builtIn(e, ir.Event, ir.EventValues, p)
}

func (c *checker) builtIn(e env, op ir.Op, values []types.Column, p part) value {
	i := types.Index(values, p.Text)
	if i < 0 {
		return c.fail(unknownMember, p.Span, c.choose(p.Text, types.Names(values)), "%s has no part %q", op, p.Text)
	}
	return c.leaf(e, p.whole, ir.Expr{Op: op, Name: p.Text, Type: values[i].Type})
}

func (c *checker) leaf(e env, at diag.Span, leaf ir.Expr) value {
	if leaf.Type.Kind == types.Invalid {
		return c.muted(at)
	}
	if leaf.Pos = c.pos(at); holdsSecret(leaf.Type) {
		c.nameSpans[leaf.Pos] = at
	}
	return c.narrowed(e, value{&leaf, at})
}

func (r *row) inputsCalled(name string) []int {
	if r == nil {
		return nil
	}
	var numbers []int
	for i, input := range r.inputs {
		if input.Name == name && (i > 0 || !r.ownReference) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// find looks for a column of an input. The lines above hide those of the first input.
func (r *row) find(input int, name string) (ir.Expr, bool) {
	if r == nil || input >= len(r.inputs) {
		return ir.Expr{}, false
	}
	if i := types.Index(r.above, name); i >= 0 && input == 0 {
		return ir.Expr{Op: ir.Column, Input: ir.Above, Name: name, Type: r.above[i].Type}, true
	}
	if i := types.Index(r.inputs[input].Columns, name); i >= 0 && !ir.IsUndeclared(name) {
		return ir.Expr{Op: ir.Column, Input: input, Name: name, Type: r.inputs[input].Columns[i].Type}, true
	}
	return ir.Expr{}, false
}

func (c *checker) column(e env, input int, name syntax.Ident, at diag.Span) value {
	if column, ok := e.row.find(input, name.Text); ok {
		c.files.notes.noteColumn(e.row, column, name)
		return c.leaf(e, at, column)
	}
	switch {
	case e.row == nil:
		return c.noRow(at)
	case e.row.blind:
		return c.muted(at)
	}
	port := e.row.inputs[input]
	return c.fail(unknownColumn, name.Span, c.columnRemedy(e.row, port, name.Text, nil), "the rows of %s have no column %q", port.Name, name.Text)
}

func (c *checker) noRow(at diag.Span) value {
	return c.fail(misplaced, at, "use a variable; only column lines, cases and conditions of a component see columns",
		"this is evaluated once, not for each row, so it cannot read a column")
}

func (c *checker) columnRemedy(r *row, port spec.Port, name string, others []string) string {
	for _, other := range r.inputs[1:] {
		if types.Index(other.Columns, name) >= 0 {
			return fmt.Sprintf("a bare name means the first input; write %s.%s, as in `column %[2]s = %[1]s.%[2]s`", other.Name, name)
		}
	}
	names := readable(port.Columns)
	if len(names) < len(port.Columns) && diag.Nearest(name, names) == "" {
		return "declare it in its source: an expression cannot read the undeclared columns of a dynamic one"
	}
	return c.choose(name, slices.Concat(names, types.Names(r.above), others))
}

func (c *checker) bare(e env, name syntax.Ident) value {
	sym := e.scope.lookup(name.Text)
	isVariable := sym != nil && sym.sort.isVariable()
	column, isColumn := e.row.find(0, name.Text)
	if isVariable && e.scope.subflow != nil && e.scope.subflow.proven {
		isColumn = false // it only passes through, or the subflow alone would be ambiguous
	}
	switch {
	case isColumn && isVariable:
		c.report(diag.Errorf(ambiguousName, name.Span, "%q is both a column and a variable", name.Text).
			WithRemedy("write row.%s or vars.%[1]s", name.Text).WithNote(sym.name.Span, "the variable is declared here").
			WithFix("Read the column", name.Span, "row."+name.Text).WithFix("Read the variable", name.Span, "vars."+name.Text))
		return c.muted(name.Span)
	case isColumn:
		c.files.notes.noteColumn(e.row, column, name)
		return c.leaf(e, name.Span, column)
	case e.row != nil && e.row.blind && !isVariable:
		return c.muted(name.Span)
	case e.row != nil && sym == nil && !c.incomplete:
		port := e.row.inputs[0]
		var variables []string
		if len(c.mistakes) < maxSuggestions {
			variables = e.scope.visible(sort.isVariable)
		}
		return c.fail(unknownColumn, name.Span, c.columnRemedy(e.row, port, name.Text, variables), "%q is neither a column of %s nor a variable", name.Text, port.Name)
	case sym == nil && types.Index(e.unreachable, name.Text) >= 0:
		return c.noRow(name.Span)
	}
	return c.variable(e, name, name.Span)
}

func (c *checker) variable(e env, name syntax.Ident, at diag.Span) value {
	sym := c.find(e.scope, name, "variable", sort.isVariable)
	if sym == nil || !c.resolve(sym, at) {
		return c.muted(at)
	}
	if sym.sort == letSort {
		if !c.inherit(e, sym.uses, at) {
			return c.muted(at)
		}
		return c.narrowed(e, value{sym.value, at})
	}
	if sym.sort != paramSort && !c.inherit(e, uses{variable: sym}, at) {
		return c.muted(at)
	}
	return c.leaf(e, at, ir.Expr{Op: ir.Read, Ref: sym.ref(), Type: sym.typ})
}

// inherit makes the uses of a part those of the whole, and reports whether they are allowed.
func (c *checker) inherit(e env, used uses, at diag.Span) bool {
	if used.variable != nil {
		if e.parametersOnly {
			c.errorf(misplaced, at, "use a parameter", "this is evaluated before the %s %q has a value", used.variable.sort, used.variable.name.Text)
			return false
		}
		e.uses.variable = used.variable
	}
	if !used.random.IsZero() {
		e.uses.random = at
	}
	return !slices.ContainsFunc(used.steps, func(s *step) bool { return !c.requireEnded(e, s, at) })
}

func (c *checker) outcome(e env, s *step, at diag.Span, parts []part) (value, []part) {
	if !c.requireEnded(e, s, at) {
		return c.muted(at), nil
	}
	offered := []types.Column{{Name: "succeeded", Type: types.Of(types.Bool)}, {Name: "failed", Type: types.Of(types.Bool)}}
	first := parts[0]
	switch {
	case s.isContainer():
		offered = append(offered, types.Column{Name: "failures", Type: types.Of(types.Int)})
	case types.Index(offered, first.Text) >= 0:
	case !c.checkWork(s):
		return c.fail(cycle, at, "read it in a later step", "%q depends on its own outcome", s.Name), nil
	case s.components[first.Text] != nil:
		return c.rowCount(e, s, parts)
	}
	offered = append(offered, s.outputs...)
	if i := types.Index(offered, first.Text); i >= 0 {
		return c.leaf(e, first.whole, ir.Expr{Op: ir.Outcome, Ref: ir.Ref{Scope: s.Path}, Name: first.Text, Type: offered[i].Type}), parts[1:]
	}
	if s.unsure {
		return c.muted(at), nil
	}
	names := append(types.Names(offered), slices.Sorted(maps.Keys(s.components))...)
	return c.fail(unknownMember, first.Span, c.choose(first.Text, names), "the %s %q offers no %q", s.Form, s.Name, first.Text), nil
}

// rowCount reads COMPONENT.rows or COMPONENT.OUTPUT.rows.
func (c *checker) rowCount(e env, s *step, parts []part) (value, []part) {
	comp := s.components[parts[0].Text]
	names := []string{comp.Name}
	if len(parts) > 1 && parts[1].Text != "rows" {
		output := parts[1]
		if !comp.known {
			return c.muted(output.whole), nil
		}
		if output.Text == "" || comp.port(output.Text) == nil && (comp.ends == nil || output.Text != ir.Errors) {
			return c.fail(unknownMember, output.Span, c.choose(output.Text, append(comp.outputNames(""), "rows")), "%q offers no %q", comp.Name, output.Text), nil
		}
		names = append(names, output.Text)
	}
	n := len(names)
	name := strings.Join(append(names, "rows"), ".")
	if len(parts) <= n || parts[n].Text != "rows" {
		return c.fail(unknownMember, parts[min(n, len(parts)-1)].whole, "write "+s.Name+"."+name, "all that a component offers is its count of rows"), nil
	}
	if comp.ends != nil {
		return c.subflowCount(e, s, comp, strings.Join(names[1:], ""), parts[n].whole), parts[n+1:]
	}
	return c.leaf(e, parts[n].whole, ir.Expr{Op: ir.Outcome, Ref: ir.Ref{Scope: s.Path}, Name: name, Type: types.Of(types.Int)}), parts[n+1:]
}

func (c *checker) field(e env, record value, p part) value {
	switch i := types.Index(record.Type.Fields, p.Text); {
	case record.invalid():
		return c.muted(p.whole)
	case record.Type.Kind != types.Record:
		return c.fail(unknownMember, p.Span, "only a record has fields; for other values, call a function", "%s has no field %q", record.Type, p.Text)
	case i < 0:
		return c.fail(unknownMember, p.Span, c.choose(p.Text, types.Names(record.Type.Fields)), "the record has no field %q", p.Text)
	default:
		v := c.strict(p.whole, ir.Field, record.Type.Fields[i].Type, record)
		v.Name = p.Text
		return c.narrowed(e, v)
	}
}
