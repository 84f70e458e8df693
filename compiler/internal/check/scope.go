package check

import (
	"maps"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// sort says what a name stands for, mostly by the keyword that declares it.
type sort string

const (
	paramSort      sort = "param"
	varSort        sort = "var"
	letSort        sort = "let"
	outputSort     sort = "output"
	itemSort       sort = "loop item"
	funcSort       sort = "func"
	connectionSort sort = "connection"
	schemaSort     sort = "schema"
	logSort        sort = "log"
	stepSort       sort = "step"
	unknownSort    sort = "unknown"
)

func (s sort) isVariable() bool {
	return s == paramSort || s == varSort || s == letSort || s == outputSort || s == itemSort
}

// symbol is a declared name.
type symbol struct {
	sort  sort
	name  syntax.Ident
	stmt  *syntax.Statement
	home  *step
	state progress
	// ambiguous is set if the name is declared twice, so that no use of it can be judged.
	ambiguous bool
	mentions  int // how often the name was found

	step    *step
	typ     types.Type     // of a variable, or of a func's result
	value   *ir.Expr       // of a let, or a func's body
	uses    uses           // of that value
	columns []types.Column // of a schema, or a func's parameters
	broken  bool           // a mistake hides some of the columns
}

func (s *symbol) ref() ir.Ref { return ir.Ref{Scope: s.home.Path, Name: s.name.Text} }

// lookup also notes that a handler needs an iteration, when it finds one of its loop's names.
func (s *step) lookup(name string) *symbol {
	for ; s != nil; s = s.outer {
		if s.gateOf != nil && s.outer.names[name] != nil && s.outer.names[name].sort != schemaSort {
			s.gateOf.NeedsIteration = true
		}
		if sym := s.names[name]; sym != nil {
			return sym
		}
	}
	return nil
}

// visible returns the names in scope whose sort is wanted.
func (s *step) visible(wanted func(sort) bool) []string {
	var names []string
	for ; s != nil; s = s.outer {
		for _, name := range slices.Sorted(maps.Keys(s.names)) {
			if wanted(s.names[name].sort) {
				names = append(names, name)
			}
		}
	}
	return names
}

// find returns the declaration of a name if it is of the wanted sort, and else reports it.
func (c *checker) find(scope *step, name syntax.Ident, what string, wanted func(sort) bool) *symbol {
	sym := scope.lookup(name.Text)
	switch {
	case sym == nil && c.incomplete, sym != nil && (sym.sort == unknownSort || sym.ambiguous):
		c.faults++
	case sym == nil:
		remedy := c.suggest(name.Text, func() []string { return scope.visible(wanted) }, "declare it in a container around this place")
		c.errorf(unknownName, name.Span, remedy, "no %s here is called %q", what, name.Text)
	case !wanted(sym.sort):
		remedy := "name a " + what
		if sym.sort == stepSort && what == "variable" {
			remedy = "read one of its outcomes, such as " + name.Text + ".succeeded"
		}
		c.report(diag.Errorf(wrongName, name.Span, "the %s %q is not a %s", sym.sort, name.Text, what).
			WithRemedy("%s", remedy).WithNote(sym.name.Span, "it is declared here"))
	default:
		sym.mentions++
		c.files.notes.noteName(scope, name, sym)
		return sym
	}
	return nil
}

// findBare is find for an expression, which must be a bare name.
func (c *checker) findBare(scope *step, x syntax.Expr, what string, wanted func(sort) bool) *symbol {
	if name, ok := x.(*syntax.Name); ok {
		return c.find(scope, identOf(name), what, wanted)
	}
	c.wrongForm(x, "the name of a "+what, "write the bare name, without quotes")
	return nil
}

func (c *checker) wrongForm(x syntax.Expr, wanted, remedy string) {
	if _, bad := x.(*syntax.Bad); bad || x == nil {
		c.faults++
		return
	}
	c.errorf(typeMismatch, x.Span(), remedy, "this must be %s", wanted)
}

func is(wanted sort) func(sort) bool { return func(s sort) bool { return s == wanted } }

// kindOf returns the kind that a statement names, or reports that there is none.
func (c *checker) kindOf(s *syntax.Statement) *spec.Kind {
	class := ir.Class(s.Keyword)
	if kind := c.catalog.Kind(class, s.Kind.Text); kind != nil && !s.Broken {
		return kind
	}
	if s.Broken {
		c.faults++
		return nil
	}
	var names []string
	var elsewhere ir.Class
	for _, kind := range c.catalog.Kinds() {
		if kind.Class == class {
			names = append(names, kind.Name)
		} else if kind.Name == s.Kind.Text {
			elsewhere = kind.Class
		}
	}
	for _, def := range c.subflows {
		if class == ir.ClassTransform {
			names = append(names, def.Name.Text)
		}
	}
	slices.Sort(names)
	remedy := c.choose(s.Kind.Text, names)
	if elsewhere != "" {
		remedy = s.Kind.Text + " is a kind of " + string(elsewhere) + "; for a " + string(class) + ", " + remedy
	}
	c.errorf(unknownKind, s.Kind.Span, remedy, "there is no %s kind %q", class, s.Kind.Text)
	return nil
}
