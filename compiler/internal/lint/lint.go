// Package lint finds what compiles but is unwise. It reads the IR of a sound file, and goes
// back to the syntax tree for places and comments. It knows no kind by name: what it needs,
// a kind says in its tags and its spec.Traits.
//
// A lint that cannot be sure says nothing.
package lint

import (
	"slices"

	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
)

// Compiler is what the lints need of the compiler.
type Compiler struct {
	Catalog *spec.Catalog
	Read    func(path string) ([]byte, error)
	// Codes are those of its own diagnostics.
	Codes func() []diag.Code
}

type linter struct {
	Compiler
	*check.Findings

	steps       []*ir.Step
	parents     map[*ir.Step]*ir.Step
	orders      map[*ir.Step]*order // by container
	uses        []*use
	usesOf      map[*ir.Step][]*use // a task, or the components of a dataflow
	connections map[ir.Ref]*use
	variables   map[ir.Ref]*ir.Variable
	sets        map[ir.Ref][]*ir.Expr // what set lines give a variable
	filled      map[ir.Ref]bool       // a property such as into names it

	found     diag.List
	passwords []diag.Span
}

// use is an instance of a kind.
type use struct {
	*ir.Instance
	spec.Traits
	kind      *spec.Kind
	step      *ir.Step
	component *ir.Component // or nil
	// database is the connection that its SQL goes to, or nil.
	database *use
	queries  []query
	// readers counts the components that read each output.
	readers map[string]int
}

// Run returns the compiler's diagnostics and the lints, less those that comments silence,
// with the severities of the project file.
func Run(c Compiler, findings *check.Findings) diag.List {
	l := &linter{Compiler: c, Findings: findings, found: slices.Clone(findings.Mistakes)}
	if l.Root != nil {
		l.survey()
		l.checkUnusedNames()
		l.checkUnusedColumns()
		l.checkReachable()
		l.checkParallelWriters()
		l.checkPasswords()
		l.checkSQL()
		l.checkPushdown()
		l.checkConversions()
		l.checkMoney()
		l.checkTransaction()
		l.checkLogging()
	}
	l.silence()
	l.applyProject()
	l.hidePasswords()
	l.found.Sort()
	// A schema, a let or a subflow is met once for each use.
	return slices.CompactFunc(l.found, func(a, b diag.Diagnostic) bool {
		return a.Code == b.Code && a.Span == b.Span && a.Message == b.Message
	})
}

func (l *linter) survey() {
	l.parents, l.orders, l.usesOf = map[*ir.Step]*ir.Step{}, map[*ir.Step]*order{}, map[*ir.Step][]*use{}
	l.connections, l.variables = map[ir.Ref]*use{}, map[ir.Ref]*ir.Variable{}
	l.sets, l.filled = map[ir.Ref][]*ir.Expr{}, map[ir.Ref]bool{}
	l.Root.Walk(func(s *ir.Step) {
		l.steps = append(l.steps, s)
		for _, child := range slices.Concat(s.Steps, s.Handlers) {
			l.parents[child] = s
		}
		for _, v := range s.Variables {
			l.variables[ir.Ref{Scope: s.Path, Name: v.Name}] = v
		}
		for _, connection := range s.Connections {
			l.connections[ir.Ref{Scope: s.Path, Name: connection.Name}] = l.newUse(s, ir.ClassConnection, connection)
		}
		for _, log := range s.Logs {
			l.newUse(s, ir.ClassLog, log)
		}
		if s.Task != nil {
			l.usesOf[s] = []*use{l.newUse(s, ir.ClassTask, s.Task)}
		}
		l.surveyFlow(s)
	})
	for _, u := range l.uses {
		l.readQueries(u)
	}
}

func (l *linter) surveyFlow(s *ir.Step) {
	named := make(map[string]*use, len(s.Components))
	for _, c := range s.Components {
		u := l.newUse(s, c.Class, &c.Instance)
		u.component, u.readers, named[c.Name] = c, map[string]int{}, u
		l.usesOf[s] = append(l.usesOf[s], u)
		for _, input := range c.Inputs {
			named[input.Component].readers[input.Output]++
		}
	}
}

func (l *linter) newUse(s *ir.Step, class ir.Class, instance *ir.Instance) *use {
	u := &use{Instance: instance, kind: l.Catalog.Kind(class, instance.Kind), step: s}
	if u.kind == nil { // the compiler made it for itself
		u.kind = &spec.Kind{Class: class}
	} else {
		u.Traits = u.kind.Traits(instance, literal)
	}
	for _, line := range instance.Sets {
		l.sets[line.Ref] = append(l.sets[line.Ref], line.Value)
	}
	for _, given := range instance.Properties {
		for _, target := range given.Targets {
			l.filled[target.Ref] = true
		}
	}
	l.uses = append(l.uses, u)
	return u
}

// each visits the properties that have a value, those of cases too, with their descriptions.
func (u *use) each(visit func(*spec.Property, *ir.Property)) {
	all := func(described []spec.Property, properties []ir.Property) {
		for i, given := range properties {
			if p := spec.Find(described, given.Name); p != nil && given.Value != nil {
				visit(p, &properties[i])
			}
		}
	}
	all(u.kind.Properties, u.Properties)
	for i := range u.kind.Properties {
		for _, line := range u.Cases {
			all(u.kind.Properties[i].CaseProperties, line.Properties)
		}
	}
}

// expressions visits each expression of the instance.
func (u *use) expressions(visit func(*ir.Expr)) {
	for _, given := range u.Properties {
		visit(given.Value)
	}
	for _, lines := range [][]ir.Line{u.Columns, u.Cases, u.Sets} {
		for _, line := range lines {
			visit(line.Value)
			for _, given := range line.Properties {
				visit(given.Value)
			}
		}
	}
}

// ownExpressions visits those of a step that belong to no instance.
func ownExpressions(s *ir.Step, visit func(*ir.Expr)) {
	visit(s.Loop)
	for _, v := range s.Variables {
		visit(v.Value)
	}
	for _, after := range s.After {
		visit(after.When)
	}
	for _, option := range s.Options {
		visit(option.Value)
	}
}

func (l *linter) report(d diag.Diagnostic) { l.found = append(l.found, d) }

func (l *linter) warnf(code diag.Code, at diag.Span, remedy, format string, args ...any) {
	l.report(diag.Warningf(code, at, format, args...).WithRemedy("%s", remedy))
}
