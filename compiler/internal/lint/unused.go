package lint

import (
	"slices"
	"strings"
	"unicode"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// checkUnusedNames leaves out what a library declares, which its other importers may use.
func (l *linter) checkUnusedNames() {
	if l.Library {
		return
	}
	for ref, connection := range l.connections {
		if l.Mentions[ref] == 0 && connection.Pos.File == l.Root.Pos.File {
			l.warnf(unusedConnection, l.nameAt(connection.Pos), "remove it, or name it in the step that should use it", "nothing uses the connection %q", ref.Name)
		}
	}
	bound, sure := l.boundInRun()
	if !sure {
		return
	}
	for ref, v := range l.variables {
		if v.Role == ir.Output || v.Role == ir.Item || v.Pos.File != l.Root.Pos.File || bound[v.Name] || l.Mentions[ref] > len(l.sets[ref]) {
			continue
		}
		switch at := l.nameAt(v.Pos); {
		case v.Role == ir.Param:
			l.warnf(unusedParameter, at, "remove it, or read it where its value is written out", "nothing reads the parameter %q", v.Name)
		case len(l.sets[ref]) > 0:
			l.warnf(unusedVariable, at, "remove it with its set lines, or make it an output", "the var %q is set, but nothing reads it", v.Name)
		default:
			l.warnf(unusedVariable, at, "remove it, or read it where it was meant to be", "nothing reads the %s %q", v.Role, v.Name)
		}
	}
}

// boundInRun returns what may stand as :name in SQL that only the run puts together. It is not
// sure if such SQL comes from outside the package.
func (l *linter) boundInRun() (names map[string]bool, sure bool) {
	computed := false
	for _, u := range l.uses {
		for _, q := range u.queries {
			if !q.known && l.comesFromOutside(q.Value) {
				return nil, false
			}
			computed = computed || !q.known
		}
	}
	if !computed {
		return nil, true
	}
	names = map[string]bool{}
	for _, file := range l.Files {
		for _, rest := range strings.Split(file.Source.Text, ":")[1:] {
			if end := strings.IndexFunc(rest, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }); end > 0 {
				name, member := rest[:end], rest[end:]
				if names[name] = true; name == "vars" && len(member) > 1 {
					return nil, false
				}
			}
		}
	}
	return names, true
}

// comesFromOutside is false of SQL that starts with a literal.
func (l *linter) comesFromOutside(sql *ir.Expr) bool {
	return sql.Type.Kind == types.Path || joined(sql, nil)[0].Op != ir.Literal
}

// needs holds the columns that are wanted of each output of a dataflow.
type needs map[ir.Input]map[string]bool

func (n needs) of(component, output string) map[string]bool {
	key := ir.Input{Component: component, Output: output}
	if n[key] == nil {
		n[key] = map[string]bool{}
	}
	return n[key]
}

// checkUnusedColumns follows each dataflow backwards from its destinations.
func (l *linter) checkUnusedColumns() {
	for _, s := range l.steps {
		if s.Form != ir.Dataflow {
			continue
		}
		wanted, ports := needs{}, map[ir.Input][]types.Column{}
		for _, c := range s.Components {
			for _, port := range c.Outputs {
				ports[ir.Input{Component: c.Name, Output: port.Name}] = port.Columns
			}
		}
		for _, u := range slices.Backward(l.usesOf[s]) {
			switch {
			case u.component.Class == ir.ClassSource:
				l.checkDeclared(u, wanted)
			case u.ReadsNamed:
				l.checkComputed(u, wanted)
			default:
				for _, input := range u.component.Inputs {
					all := wanted.of(input.Component, input.Output)
					for _, column := range ports[ir.Input{Component: input.Component, Output: input.Output}] {
						all[column.Name] = true
					}
				}
			}
		}
	}
}

// checksRows reports whether a column may be there so that its bad values are set aside.
func (u *use) checksRows() bool { return u.readers[ir.Errors] > 0 }

func (l *linter) checkDeclared(u *use, wanted needs) {
	if !u.FindsColumns || u.checksRows() || u.inSubflow() || u.component.Dynamic {
		return
	}
	needed := wanted.of(u.Name, "")
	for _, given := range u.Properties { // one may name a column, as a key to read ranges of
		if given.Value != nil && given.Value.Op == ir.List {
			given.Value.Walk(func(e *ir.Expr) { needed[e.Value.Str] = true })
		}
	}
	if !slices.ContainsFunc(u.Columns, func(line ir.Line) bool { return needed[line.Name] }) {
		return // only its rows are counted, and a source needs a column
	}
	source := l.statementAt(u.Pos).Span
	for _, line := range u.Columns {
		inSchema := line.Pos.File != u.Pos.File || isAfter(source.Start, line.Pos) || !isAfter(source.End, line.Pos)
		if !needed[line.Name] && !inSchema {
			l.warnf(unusedColumn, l.nameAt(line.Pos), "remove the line, and the column from any query", "%q reads the column %q, and nothing uses it", u.Name, line.Name)
		}
	}
}

// checkComputed also notes what the component wants of its inputs.
func (l *linter) checkComputed(u *use, wanted needs) {
	inputs, needed := u.component.Inputs, map[string]bool{}
	want := func(input int, name string) { wanted.of(inputs[input].Component, inputs[input].Output)[name] = true }
	u.expressions(func(e *ir.Expr) {
		e.Walk(func(part *ir.Expr) {
			if part.Op == ir.Column && part.Input == ir.Above {
				needed[part.Name] = true
			} else if part.Op == ir.Column {
				want(part.Input, part.Name)
			}
		})
	})
	for _, given := range u.Properties {
		for _, key := range given.Keys {
			want(0, key.Name)
		}
	}
	own := make(map[string]bool, len(u.Columns))
	for _, line := range u.Columns {
		own[line.Name] = true
	}
	passing := inputs[:min(1, len(inputs))]
	if u.PassesAll {
		passing = inputs
	}
	for _, port := range u.component.Outputs {
		for name := range wanted.of(u.Name, port.Name) {
			if needed[name] = true; port.Name != "" || !own[name] {
				for input := range passing {
					want(input, name)
				}
			}
		}
	}
	if u.component.Class != ir.ClassTransform || u.checksRows() || u.inSubflow() || len(needed) == 0 {
		return
	}
	for _, line := range u.Columns {
		if !needed[line.Name] {
			l.warnf(unusedColumn, l.nameAt(line.Pos), "remove the line, or write the column in a destination", "%q gives the column %q, and nothing uses it", u.Name, line.Name)
		}
	}
}
