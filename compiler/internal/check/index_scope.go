package check

import (
	"maps"
	"slices"

	"pkgflow/compiler/index"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

func (r *recorder) scopeAt(c *checker, file *syntax.File, offset int) index.Scope {
	var scope index.Scope
	s, visible, path := c.root, c.root, file.Around(offset)
	for _, line := range path {
		for _, inner := range slices.Concat(s.children, s.handlers) {
			if inner.stmt == line {
				s, visible = inner, inner
			}
		}
	}
	if s.parent != nil {
		for _, sibling := range s.parent.children {
			if sibling != s {
				scope.Siblings = append(scope.Siblings, r.declared(sibling.stmt))
			}
		}
	}
	for i := range stepOptions {
		if takesOption(s.Form, &stepOptions[i]) && !c.library {
			scope.Properties = append(scope.Properties, stepOptions[i])
		}
	}
	for _, line := range path {
		b, comp := r.bodyOf(line), r.owners[line]
		switch {
		case comp != nil && comp.body != nil:
			visible = comp.body.env.scope
			r.componentScope(&scope, comp, offset)
		case line.Keyword == syntax.Schema || line.Keyword == syntax.Subflow:
			scope.Properties = []spec.Property{{Form: spec.FormDeclared, ColumnProperties: c.catalog.ColumnProperties()}}
		case line.Keyword == syntax.Column || line.Keyword == syntax.Case:
			var inner []spec.Property
			for _, p := range scope.Properties {
				inner = slices.Concat(inner, p.ColumnProperties, p.CaseProperties)
			}
			scope.Properties = inner
		case b != nil && b.kind != nil && b.step != nil:
			scope.Properties = slices.Concat(b.kind.Properties, scope.Properties)
		case b != nil && b.kind != nil:
			scope.Properties = b.kind.Properties
		}
	}
	if child := s.callee(c); child != nil {
		for _, p := range child.signature(paramSort) {
			scope.Parameters = append(scope.Parameters, r.symbol(child.root.names[p.Name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.funcs)) {
		if f := c.funcs[name]; f.stmt.Span.Source == file.Source && f.stmt.Span.Start.Offset < offset && offset <= f.stmt.Span.End.Offset+1 {
			for i := range f.columns {
				scope.Names = append(scope.Names, r.parameter(f, i))
			}
		}
		scope.Names = append(scope.Names, r.symbol(c.funcs[name]))
	}
	for ; visible != nil; visible = visible.outer {
		for _, name := range slices.Sorted(maps.Keys(visible.names)) {
			if sym := visible.names[name]; sym != nil && sym.stmt != nil {
				scope.Names = append(scope.Names, r.withOutcomes(sym))
			}
		}
	}
	for _, def := range c.subflows {
		scope.Names = append(scope.Names, r.declared(def.Statement))
	}
	return scope
}

func (r *recorder) withOutcomes(sym *symbol) *index.Symbol {
	named := *r.symbol(sym)
	if sym.step == nil {
		return &named
	}
	offer := func(name string, t types.Type, members ...*index.Symbol) *index.Symbol {
		return &index.Symbol{Sort: "outcome", Name: name, Type: t, Members: members}
	}
	named.Members = []*index.Symbol{offer("succeeded", boolType), offer("failed", boolType)}
	if sym.step.isContainer() {
		named.Members = append(named.Members, offer("failures", types.Of(types.Int)))
	}
	for _, output := range sym.step.outputs {
		named.Members = append(named.Members, offer(output.Name, output.Type))
	}
	rows := offer("rows", types.Of(types.Int))
	for _, name := range slices.Sorted(maps.Keys(sym.step.components)) {
		counted := offer(name, types.Type{}, rows)
		for _, output := range sym.step.components[name].outputNames("") {
			counted.Members = append(counted.Members, offer(output, types.Type{}, rows))
		}
		named.Members = append(named.Members, counted)
	}
	return &named
}

func (r *recorder) componentScope(scope *index.Scope, comp *component, offset int) {
	b, f := comp.body, r.flows[comp]
	scope.Properties = nil
	if b.kind != nil {
		scope.Properties = slices.Clone(b.kind.Properties)
	}
	for _, name := range b.alsoTakes {
		scope.Properties = append(scope.Properties, spec.Property{Name: name})
	}
	for i, port := range b.inputs {
		input := &index.Symbol{Sort: "input", Name: port.Name}
		for _, column := range port.Columns {
			if origin := r.input(comp, i, column.Name); origin != nil && !ir.IsUndeclared(column.Name) {
				input.Members = append(input.Members, &index.Symbol{Sort: "column", Name: column.Name, Type: column.Type, Statement: origin.Statement})
			}
		}
		scope.Inputs = append(scope.Inputs, input)
	}
	for _, line := range b.instance.Columns {
		p := b.lineProperty(spec.FormComputed)
		if sym := r.own(b, line.Name); sym != nil && p != nil && p.Chained && sym.Statement.Span.End.Line < sym.At.Source.Pos(offset).Line {
			scope.Above = append(scope.Above, sym)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.names)) {
		if other := f.names[name]; other != comp {
			named := *r.declared(other.stmt)
			for _, output := range other.outputNames("") {
				named.Members = append(named.Members, &index.Symbol{Sort: "output", Name: output})
			}
			scope.Components = append(scope.Components, &named)
		}
	}
}
