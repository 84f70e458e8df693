package check

import (
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// body checks the lines of one use of a kind, and is that kind's spec.Checker.
type body struct {
	demands  []demand
	c        *checker
	env      env
	stmt     *syntax.Statement
	kind     *spec.Kind
	instance *ir.Instance

	step      *step    // of a task
	alsoTakes []string // the properties that are not the kind's
	inputs    []spec.Port
	// inputNumbers holds the inputs that properties name.
	inputNumbers map[string]int
	// blind says that the columns of an input are not known.
	blind bool
	// whole is the property that keeps a destination from being committed in parts.
	whole string
	// dynamic says that a source needs no declared column.
	dynamic bool

	written     map[string]*syntax.Statement // by the names that spec.Checker uses
	meant       []string                     // properties that are probably misspelt
	valueSpans  map[ir.Pos]diag.Span
	connections map[ir.Ref]*spec.Kind
	caseValues  map[string]*ir.Expr     // of the properties of cases
	sources     map[string]*diag.Source // what ReadFile gave
	// alone and records are the properties given to KeepsReadersOut and RecordsLoad.
	alone, records string
}

func (c *checker) newBody(e env, s *syntax.Statement, kind *spec.Kind) *body {
	b := &body{
		c: c, env: e, stmt: s, kind: kind, instance: &ir.Instance{},
		written: map[string]*syntax.Statement{}, valueSpans: map[ir.Pos]diag.Span{}, connections: map[ir.Ref]*spec.Kind{},
	}
	if s != nil {
		*b.instance = ir.Instance{Name: s.Name.Text, Kind: s.Kind.Text, Description: s.Description, Pos: c.pos(s.Span)}
	}
	c.files.notes.noteBody(b)
	return b
}

func (b *body) title() string { return fmt.Sprintf("the %s kind %s", b.kind.Class, b.kind.Name) }

// lineProperty returns the kind's property that takes lines of one of these forms.
func (b *body) lineProperty(forms ...spec.Form) *spec.Property {
	for i, p := range b.kind.Properties {
		if slices.Contains(forms, p.Form) {
			return &b.kind.Properties[i]
		}
	}
	return nil
}

var lineForms = map[syntax.Keyword][]spec.Form{
	syntax.Column: {spec.FormDeclared, spec.FormComputed},
	syntax.Case:   {spec.FormCases},
	syntax.Set:    {spec.FormAssignments, spec.FormArguments},
}

// check fills the instance, and returns the kind's outputs if they can be known.
func (b *body) check(lines []*syntax.Statement) ([]spec.Output, bool) {
	if b.kind == nil {
		return nil, false
	}
	if b.kind.Unfinished {
		b.c.report(diag.Warningf(leftToDo, b.spanOf(""), "the %s %q is left to do", b.kind.Class, b.instance.Name).
			WithRemedy("write what stands in its place; pkgrun refuses a package in which it is enabled"))
	}
	before := b.c.faults
	defer func() {
		if (b.c.faults > before || b.blind) && b.mayMakeTables() {
			b.c.madeUnknown = true
		}
	}()
	grouped := map[syntax.Keyword][]*syntax.Statement{}
	for _, line := range lines {
		switch {
		case line.Keyword == syntax.Property:
			b.kindProperty(line)
		case b.lineProperty(lineForms[line.Keyword]...) != nil:
			grouped[line.Keyword] = append(grouped[line.Keyword], line)
		default:
			b.c.misplacedStatement(line, b.title())
		}
	}
	b.checkLines(grouped, b.c.faults == before && !b.blind)
	if !slices.ContainsFunc(lines, func(line *syntax.Statement) bool { return line.Keyword == syntax.Unknown || line.Broken }) {
		b.checkRequired(grouped)
	}
	if b.c.faults > before || b.blind {
		return nil, false
	}
	outputs, err := b.kind.Shape(b.instance, b.c.literals, b)
	if b.reportFill(err); b.c.faults == before {
		b.checkBorrowed()
	}
	// A source's columns are declared, so a mistake in its other properties leaves them known.
	return outputs, b.c.faults == before || b.kind.Class == ir.ClassSource && len(outputs) > 0
}

// checkBorrowed applies the checks of the kinds that a task runs, where it gives what they require.
// Only the run finds the columns, so those that properties name are taken to be there.
func (b *body) checkBorrowed() {
	for _, borrowed := range b.kind.Borrows {
		kind, instance := b.c.catalog.Kind(borrowed.Class, borrowed.Kind), *b.instance
		if slices.ContainsFunc(kind.Properties, func(p spec.Property) bool { return p.Required && p.Form < spec.FormDeclared && !b.Given(p.Name) }) {
			continue
		}
		columns := []types.Column{ir.Undeclared(instance.Name)}
		for _, given := range instance.Properties {
			for _, key := range given.Keys {
				columns = append(columns, types.Column{Name: key.Name, Type: types.Of(types.String)})
			}
		}
		if kind.Class != ir.ClassSource {
			b.inputs, instance.Columns = []spec.Port{{Columns: columns}}, nil
		}
		_, err := kind.Shape(&instance, b.c.literals, b)
		b.reportFill(err)
		b.inputs = nil
	}
}

func (b *body) kindProperty(line *syntax.Statement) {
	if !b.first(line) {
		return
	}
	declares := b.lineProperty(spec.FormDeclared) != nil
	if p := spec.Find(b.kind.Properties, line.Name.Text); p != nil {
		b.property(p, line)
	} else if line.Name.Text != "schema" || !declares {
		names := propertyNames(b.kind.Properties)
		if declares {
			names = append(names, "schema")
		}
		b.unknownProperty(line, b.title(), append(names, b.alsoTakes...))
	}
}

func propertyNames(properties []spec.Property) []string {
	var names []string
	for _, p := range properties {
		if p.Form < spec.FormDeclared {
			names = append(names, p.Name)
		}
	}
	return names
}

// first records a property, and reports one that is given twice.
func (b *body) first(line *syntax.Statement) bool {
	if first := b.written[line.Name.Text]; first != nil {
		b.c.duplicate(line.Name, first.Name.Span, "the property", "remove one of them")
		return false
	}
	b.written[line.Name.Text] = line
	return true
}

func (b *body) unknownProperty(line *syntax.Statement, owner string, known []string) {
	name := line.Name.Text
	remedy := b.c.choose(name, known)
	if name == "after" || name == "from" {
		remedy = "write the line without =, as in `" + name + " NAME`"
	} else if near := diag.Nearest(name, known); near != "" {
		b.meant = append(b.meant, near)
	} else if sym := b.env.scope.lookup(name); sym != nil && sym.sort.isVariable() {
		remedy = "to change the variable, write `set " + name + " = …` in an assign task"
	} else if b.kind != nil && len(b.kind.Properties) == 1 && b.lineProperty(spec.FormComputed) != nil {
		remedy = "to compute a column, write `column " + name + " = …`"
	} else if b.kind != nil && b.lineProperty(spec.FormCases) != nil {
		remedy = "to add an output, write `case " + name + " = …`"
	}
	b.c.errorf(unknownProperty, line.Name.Span, remedy, "%s has no property %q", owner, name)
}

func (b *body) checkRequired(grouped map[syntax.Keyword][]*syntax.Statement) {
	given := func(name string) bool { return b.Given(name) || slices.Contains(b.meant, name) }
	for _, p := range b.kind.Properties {
		if !p.Required {
			continue
		}
		if p.Form < spec.FormDeclared && !given(p.Name) {
			b.reportMissing(p)
		}
		for keyword, forms := range lineForms {
			if !slices.Contains(forms, p.Form) || len(grouped[keyword]) > 0 {
				continue
			}
			remedy := fmt.Sprintf("add `%s NAME = …`", keyword)
			if p.Form == spec.FormDeclared {
				remedy = "add `column NAME: TYPE`, or `schema = NAME`"
			}
			if p.Form != spec.FormDeclared || !given("schema") && !b.dynamic {
				b.c.errorf(missingProperty, b.stmt.Name.Span, remedy, "%s needs at least one %s line", b.title(), keyword)
			}
		}
	}
}

// reportFill reports each of the errors that spec.Fill has joined.
func (b *body) reportFill(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			b.reportFill(one)
		}
		return
	}
	if bad, ok := errors.AsType[*spec.PropertyError](err); ok {
		remedy := "give " + bad.Name + " a value that it takes"
		if len(bad.Choices) > 0 {
			remedy = b.c.choose(bad.Value, bad.Choices)
		}
		b.c.errorf(badProperty, b.valueSpans[bad.Pos], remedy, "%v", bad)
	} else if err != nil {
		b.Errorf("", "the kind's declaration is at fault; tell its author", "%v", err)
	}
}

// literals is the spec.Evaluator of the compiler.
func (c *checker) literals(e *ir.Expr) (types.Value, error) {
	if v, ok := c.constant(e); ok {
		return v, nil
	}
	return types.Value{}, spec.ErrUnknown
}
