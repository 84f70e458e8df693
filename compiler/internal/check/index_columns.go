package check

import (
	"fmt"
	"slices"

	"pkgflow/compiler/index"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

type columnKey struct {
	end
	name string
}

// plainKeys are the properties whose columns are only compared or dropped, whatever their names.
var plainKeys = []string{"by", "drop", "unique", "exact", "key", "compare"}

func (r *recorder) group(sym *index.Symbol) *index.Group {
	for r.merged[sym.Group] != nil {
		sym.Group = r.merged[sym.Group]
	}
	return sym.Group
}

func (r *recorder) join(a, b *index.Symbol) {
	if a == nil || b == nil || r.group(a) == r.group(b) {
		return
	}
	to, from := a.Group, b.Group
	to.Obstacles, to.Headed, to.Beside = append(to.Obstacles, from.Obstacles...), append(to.Headed, from.Headed...), append(to.Beside, from.Beside...)
	r.merged[from] = to
}

func (r *recorder) obstruct(sym *index.Symbol, at diag.Span, format string, args ...any) {
	if sym != nil {
		g := r.group(sym)
		g.Obstacles = append(g.Obstacles, diag.Note{Span: at, Message: fmt.Sprintf(format, args...)})
	}
}

// own returns the column that a line of the body, or of its schema, declares or computes.
func (r *recorder) own(b *body, name string) *index.Symbol {
	if b == nil {
		return nil
	}
	line := b.written["column "+name]
	if line == nil || line.Value == nil && b.lineProperty(spec.FormDeclared) == nil {
		return nil
	}
	var t types.Type
	if i := slices.IndexFunc(b.instance.Columns, func(l ir.Line) bool { return l.Name == name }); i >= 0 {
		t = b.instance.Columns[i].Type
	}
	return r.declare("column", line.Name, line, t)
}

// input returns where a column of one of a component's inputs comes from.
func (r *recorder) input(comp *component, i int, name string) *index.Symbol {
	if comp.body == nil || i >= len(comp.body.inputs) || i >= len(comp.reads) || types.Index(comp.body.inputs[i].Columns, name) < 0 {
		return nil
	}
	key := columnKey{end{comp.reads[i], comp.Inputs[i].Output}, name}
	if r.columns[key] == nil {
		r.columns[key] = r.origin(key.end, name)
	}
	return r.columns[key]
}

func (r *recorder) origin(from end, name string) *index.Symbol {
	if from.stmt.Keyword == syntax.Input {
		if sym := r.own(r.bodyOf(from.stmt), name); sym != nil {
			return sym
		}
	}
	if sym := r.own(from.body, name); sym != nil && from.output != ir.Errors {
		return sym
	}
	for i := range from.reads {
		if sym := r.input(from.component, i, name); sym != nil && (from.output != ir.Errors || types.Index(ir.ErrorColumns, name) < 0) {
			return sym
		}
	}
	sym := &index.Symbol{Sort: "column", Name: name, Group: &index.Group{}}
	r.obstruct(sym, from.stmt.Name.Span, "%s gives it, and no column line names it", from.Name)
	return sym
}

func (r *recorder) bodyOf(s *syntax.Statement) *body {
	var found *body
	for _, b := range r.bodies {
		if b.stmt == s && (found == nil || found.kind == nil) {
			found = b
		}
	}
	return found
}

func (r *recorder) noteColumn(seen *row, column ir.Expr, name syntax.Ident) {
	if r == nil {
		return
	}
	r.pending = append(r.pending, func() {
		switch comp := r.byBody[seen.owner]; {
		case comp == nil: // nobody wrote it
		case column.Input == ir.Above && r.own(comp.body, name.Text) != nil:
			r.mention(name.Span, r.own(comp.body, name.Text), column.Type)
		default:
			if sym := r.input(comp, max(column.Input, 0), name.Text); sym != nil {
				r.mention(name.Span, sym, column.Type)
				line := comp.body.written["column "+name.Text]
				r.mentions[len(r.mentions)-1].Written = line != nil && line.Name.Span == name.Span && comp.mayWrite()
			}
		}
	})
}

func (r *recorder) noteSQL(b *body) {
	if r != nil {
		r.readsSQL[b] = true
	}
}

// component joins the columns that a component matches by name, and notes where names matter.
func (r *recorder) component(comp *component) {
	r.declared(comp.stmt)
	b := comp.body
	if b == nil || b.kind == nil {
		return
	}
	def := b.c.subflowOf(comp.stmt)
	var met []types.Column
	for _, port := range b.inputs {
		met = append(met, port.Columns...)
	}
	for _, port := range comp.Outputs {
		met = append(met, port.Columns...)
	}
	for _, line := range b.instance.Columns {
		if sym := r.own(b, line.Name); sym != nil {
			r.ownColumn(comp, sym)
			r.group(sym).Beside = append(r.group(sym).Beside, met)
		}
	}
	for i, port := range b.inputs {
		for _, name := range readable(port.Columns) {
			sym := r.input(comp, i, name)
			if sym == nil {
				continue
			}
			r.group(sym).Beside = append(r.group(sym).Beside, met)
			if def == nil {
				r.inputColumn(comp, i, sym)
			} else if i < len(def.inputs) {
				r.join(sym, r.own(r.bodyOf(def.inputs[i]), name))
			}
		}
	}
}

func (r *recorder) ownColumn(comp *component, sym *index.Symbol) {
	b, line := comp.body, sym.Statement
	declared := b.lineProperty(spec.FormDeclared)
	takes := func(name string) bool { return spec.Find(declared.ColumnProperties, name) != nil }
	given := func(name string) bool { return takes(name) && lineOf(line, syntax.Property, name) != nil }
	switch header := b.written["header"]; {
	case comp.mayWrite():
		r.obstruct(sym, comp.stmt.Name.Span, "it names a column that %s writes", comp.Name)
	case declared == nil, given("header"), given("path"), given("key"), takes("width"):
	case takes("header") && header != nil && header.Value != nil && header.Value.Span().Text() == "false":
	case takes("header"):
		r.group(sym).Headed = append(r.group(sym).Headed, line)
	default:
		r.obstruct(sym, comp.stmt.Name.Span, "%s finds the column by this name; give it another in a select below", comp.Name)
	}
	for _, given := range b.instance.Properties {
		if comp.mayWrite() || given.Value == nil || comp.Class == ir.ClassSource {
			continue
		}
		if text, ok := b.c.constant(given.Value); ok && text.Str == sym.Name {
			r.obstruct(sym, b.spanOf(given.Name), "a property of %s names it as text", comp.Name)
		}
	}
}

func (r *recorder) inputColumn(comp *component, i int, sym *index.Symbol) {
	b, at, keyed := comp.body, comp.stmt.Name.Span, false
	for _, given := range b.instance.Properties {
		p := spec.Find(b.kind.Properties, given.Name)
		if slices.ContainsFunc(given.Keys, func(key ir.Key) bool { return key.Name == sym.Name }) && !p.Written {
			if keyed = true; comp.mayWrite() || !slices.Contains(plainKeys, given.Name) {
				r.obstruct(sym, b.spanOf(given.Name), "%s uses the name itself", comp.Name)
			}
		} else if given.Value != nil && comp.Class == ir.ClassTransform {
			if text, ok := b.c.constant(given.Value); ok && text.Str == sym.Name {
				r.obstruct(sym, b.spanOf(given.Name), "a property of %s names it as text", comp.Name)
			}
		}
	}
	if i > 0 && (keyed || b.lineProperty(spec.FormCondition) == nil) {
		for other := range i {
			r.join(sym, r.input(comp, other, sym.Name))
		}
	}
	switch {
	case b.lineProperty(spec.FormDeclared) != nil && (!keyed || comp.mayWrite()):
		r.obstruct(sym, at, "%s takes its input's columns by name", comp.Name)
	case !comp.mayWrite():
		if i == 0 {
			r.join(sym, r.own(b, sym.Name))
		}
	case comp.Class == ir.ClassDestination && len(b.instance.Columns) == 0 && len(b.kind.Properties) > 0 && !r.readsSQL[b]:
		r.obstruct(sym, at, "%s writes every column under its name; give it column lines first", comp.Name)
	}
}
