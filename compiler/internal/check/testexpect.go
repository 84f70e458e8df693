package check

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

var (
	rowProperties = []string{"values", "columns", "ordered", "count"}
	stepForms     = []string{"package", "task", "dataflow", "group", "sequence", "foreach", "while", "handler"}
	claimKinds    = []string{"rows", "succeeded", "failed", "skipped", "ran", "error", "warning"}
)

func (t *testCase) readsSource(line *syntax.Statement) bool {
	return !slices.Contains(claimKinds, line.Kind.Text) && t.catalog.Kind(ir.ClassSource, line.Kind.Text) != nil
}

func isRowProperty(line *syntax.Statement) bool {
	return line.Keyword == syntax.Property && slices.Contains(rowProperties, line.Name.Text)
}

func expectationName(number int) string { return fmt.Sprint("expectation ", number+1) }

// readingOf returns a dataflow with the source that an expect line describes.
func (t *testCase) readingOf(line *syntax.Statement, number int) *syntax.Statement {
	source := *line
	source.Keyword, source.Name.Text, source.Value = syntax.Source, "read", nil
	source.Body = slices.DeleteFunc(slices.Clone(line.Body), isRowProperty)
	flow := t.synthetic(syntax.Dataflow, expectationName(number))
	flow.Name.Span, flow.Body = line.Name.Span, []*syntax.Statement{&source}
	return flow
}

// expecter checks one expect line, in the scope of the package's parameters.
type expecter struct {
	*testCase
	ir.Expectation
	c     *checker
	env   env
	line  *syntax.Statement
	name  string
	given map[string]syntax.Expr
}

func (t *testCase) expect(line *syntax.Statement, number int) {
	c, at := t.checked[""], line.Span
	x := &expecter{testCase: t, c: c, env: c.startOf(c.root), line: line, name: expectationName(number), given: map[string]syntax.Expr{}}
	x.env.parametersOnly = true
	x.Claim, x.Label, x.Place = ir.Claim(line.Kind.Text), line.Name.Text, fmt.Sprintf("%s:%d:%d", at.File(), at.Start.Line, at.Start.Column)
	switch {
	case (line.Kind.Text == "") == (line.Value == nil):
		t.errorf(missingProperty, line.Name.Span, "write `expect VARIABLE = value`, `expect STEP: succeeded` or `expect DESTINATION: rows { values = … }`",
			"an expect line has either a kind or a value")
	case line.Value != nil:
		x.variable()
	case x.Claim == ir.ClaimRows:
		x.destination()
	case t.readsSource(line):
		x.reading()
	case slices.Contains(claimKinds, line.Kind.Text):
		x.outcome()
	default:
		kinds := slices.Clone(claimKinds)
		for _, kind := range t.catalog.Kinds() {
			if kind.Class == ir.ClassSource && !slices.Contains(kinds, kind.Name) {
				kinds = append(kinds, kind.Name)
			}
		}
		t.errorf(unknownKind, line.Kind.Span, t.choose(line.Kind.Text, kinds), "there is no kind of expectation %q", line.Kind.Text)
	}
	t.Expectations = append(t.Expectations, x.Expectation)
}

func (x *expecter) find(what string, wanted ...string) *named {
	found := x.findParts(x.line.Name, what, wanted...)
	if found == nil {
		return nil
	}
	x.Path = found[0].path
	return found[0]
}

// properties reads the body, and reports whether all its lines are known.
func (x *expecter) properties(lines []*syntax.Statement, known ...string) bool {
	before := x.faults
	for _, line := range x.distinctLines(lines) {
		if line.Keyword != syntax.Property {
			x.misplacedStatement(line, "this expectation")
		} else if !slices.Contains(known, line.Name.Text) {
			x.errorf(unknownProperty, line.Name.Span, x.choose(line.Name.Text, known), "this expectation has no property %q", line.Name.Text)
		}
		x.given[line.Name.Text] = line.Value
	}
	if count, ok := x.constantOf("count", types.Int); ok {
		if x.Count = &count.Int; count.Int < 0 {
			x.errorf(badProperty, x.given["count"].Span(), "write 0 or more", "count cannot be negative")
		}
	}
	return x.faults == before
}

func (x *expecter) constantOf(name string, kind types.Kind) (types.Value, bool) {
	if x.given[name] == nil {
		return types.Value{}, false
	}
	v := x.c.assign(x.c.expression(x.env, x.given[name]), types.Of(kind), target{what: "the property " + name, property: true})
	if v.invalid() {
		return types.Value{}, false
	}
	constant, ok := x.c.constant(v.Expr)
	if !ok {
		x.errorf(notLiteral, v.at, "write the value itself", "%s must be a literal", name)
	}
	return constant, ok
}

func (x *expecter) holds(v value) {
	x.Expected = x.name + " value"
	x.After.Root.Variables = append(x.After.Root.Variables, &ir.Variable{Role: ir.Var, Name: x.Expected, Type: v.Type, Value: v.Expr, Pos: x.c.pos(x.line.Span)})
}

func (x *expecter) variable() {
	x.Claim = ir.ClaimValue
	x.properties(x.line.Body)
	switch p := x.find("var or output", "var", "output"); {
	case p == nil:
	case p.symbol.typ.Secret || p.symbol.typ.Elem != nil && p.symbol.typ.Elem.Secret:
		x.errorf(secretLeak, x.line.Name.Span, "expect something that is not secret", "a failed test would print the secret %q", x.Label)
	default:
		x.holds(x.c.exactly(x.c.assign(x.c.expression(x.env, x.line.Value), p.symbol.typ, target{what: fmt.Sprintf("the %s %q", p.what, x.Label), readsText: true}), p.symbol.typ))
	}
}

func (x *expecter) outcome() {
	x.find("step", stepForms...)
	switch x.Claim {
	case ir.ClaimSkipped:
		x.properties(x.line.Body)
	case ir.ClaimError, ir.ClaimWarning:
		x.properties(x.line.Body, "code", "message", "count")
		code, _ := x.constantOf("code", types.String)
		message, _ := x.constantOf("message", types.String)
		x.Code, x.Message = code.Str, message.Str
	default:
		x.properties(x.line.Body, "count")
	}
}

func (x *expecter) destination() {
	sound, p := x.properties(x.line.Body, rowProperties...), x.find("destination", "destination")
	if p == nil || !sound {
		return
	}
	comp := p.component
	if edited := x.checked[p.call]; edited != nil {
		if comp = edited.root.componentAt(p.step.Path, comp.Name); comp == nil {
			x.errorf(wrongName, x.line.Name.Span, "remove this line, or the replacement", "%q is in a package that this test replaces", x.Label)
			return
		}
	}
	if !comp.known || len(comp.body.inputs) == 0 {
		return
	}
	columns := comp.body.inputs[0].Columns
	if len(comp.Columns) > 0 {
		columns = spec.Computed(comp.Columns).Columns()
	}
	x.rows(columns)
}

func (s *step) componentAt(path, name string) *component {
	if i := slices.IndexFunc(s.flow, func(comp *component) bool { return comp.Name == name }); i >= 0 && s.Path == path {
		return s.flow[i]
	}
	for _, inner := range slices.Concat(s.children, s.handlers) {
		if comp := inner.componentAt(path, name); comp != nil {
			return comp
		}
	}
	return nil
}

func (x *expecter) reading() {
	x.Claim, x.Path = ir.ClaimRead, x.name+"/read"
	own := slices.DeleteFunc(slices.Clone(x.line.Body), func(line *syntax.Statement) bool { return !isRowProperty(line) })
	flow := x.readings[slices.IndexFunc(x.readings, func(s *step) bool { return s.Name == x.name })]
	if source := flow.flow[0]; x.properties(own, rowProperties...) && source.known {
		x.rows(source.Outputs[0].Columns)
	}
}

func (x *expecter) rows(all []types.Column) {
	all = slices.DeleteFunc(slices.Clone(all), func(c types.Column) bool { return ir.IsUndeclared(c.Name) })
	if ordered, ok := x.constantOf("ordered", types.Bool); ok {
		x.Unordered = !ordered.True()
	}
	list, isList := x.given["values"].(*syntax.List)
	switch {
	case isList:
	case x.given["values"] != nil:
		x.wrongForm(x.given["values"], "a list of rows", "write them out, as in [{id: 1}, {id: 2}]")
		return
	case x.given["count"] == nil || len(x.given) > 1:
		x.errorf(missingProperty, x.line.Name.Span, "add `values = […]`, or give `count` alone", "this does not say which rows it expects")
		return
	default:
		return
	}
	before := x.faults
	if x.Columns = x.compared(all, list); x.faults > before {
		return
	}
	if len(x.Columns) == 0 {
		x.errorf(missingProperty, list.At, "name a declared column, or give `count` alone", "there is no column to compare")
		return
	}
	rows := make([]value, len(list.Items))
	for i, item := range list.Items {
		rows[i] = x.c.writtenRow(x.env, item, x.Columns)
	}
	x.holds(x.c.node(list.At, ir.List, types.ListOf(types.RecordOf(x.Columns)), rows...))
}

// compared returns the columns that `columns` or the rows' keys name, or else all.
func (x *expecter) compared(all []types.Column, rows *syntax.List) (columns []types.Column) {
	var names []syntax.Expr
	if written := x.given["columns"]; written != nil {
		names = itemsOf(written)
	} else {
		for _, row := range rows.Items {
			entries, isMap := row.(*syntax.Map)
			if !isMap {
				return all
			}
			for _, entry := range entries.Entries {
				names = append(names, entry.Key)
			}
		}
	}
	for _, item := range names {
		var name string
		switch item := item.(type) {
		case *syntax.Name:
			name = item.Text
		case *syntax.String:
			name = item.Value
		default:
			x.wrongForm(item, "the name of a column", "write the name itself")
			continue
		}
		if i := types.Index(all, name); i < 0 {
			x.errorf(unknownColumn, item.Span(), x.choose(name, types.Names(all)), "%s has no column %q", x.Label, name)
		} else if types.Index(columns, name) < 0 {
			columns = append(columns, all[i])
		}
	}
	if len(rows.Items) == 0 && len(columns) == 0 {
		return all
	}
	return columns
}
