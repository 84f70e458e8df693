package check

import (
	"slices"
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// recorder notes what the checker resolves. It is nil unless an index is asked for. Notes are
// turned into symbols after the check, when all types are known.
type recorder struct {
	pending    []func()
	mentions   []index.Mention
	symbols    map[diag.Span]*index.Symbol
	bodies     []*body
	components []*component
	flows      map[*component]*flow
	owners     map[*syntax.Statement]*component // the first check of each line
	byBody     map[*body]*component
	columns    map[columnKey]*index.Symbol
	merged     map[*index.Group]*index.Group
	readsSQL   map[*body]bool
}

// Index checks a file with a recorder.
func Index(catalog *spec.Catalog, files Files, path string) (*index.Index, error) {
	r := &recorder{
		symbols: map[diag.Span]*index.Symbol{}, flows: map[*component]*flow{}, owners: map[*syntax.Statement]*component{},
		byBody: map[*body]*component{}, columns: map[columnKey]*index.Symbol{}, merged: map[*index.Group]*index.Group{}, readsSQL: map[*body]bool{},
	}
	file, mistakes, err := files.Parse(path)
	if err != nil {
		return nil, err
	}
	if file.IsTest() { // its names are those of its package
		return &index.Index{File: file, Mistakes: mistakes, ScopeAt: func(int) index.Scope { return index.Scope{} }}, nil
	}
	files.notes = r
	c, err := checkFile(catalog, files, path)
	if err != nil {
		return nil, err
	}
	for _, comp := range r.components {
		r.byBody[comp.body] = comp
	}
	for _, checked := range c.queue {
		r.declarations(checked.root)
		for _, def := range checked.subflows {
			r.declared(def.Statement)
		}
	}
	for _, b := range r.bodies {
		r.lines(b)
	}
	for _, comp := range r.components {
		r.component(comp)
	}
	for _, note := range r.pending {
		note()
	}
	for _, m := range r.mentions {
		m.Symbol.Group = r.group(m.Symbol)
	}
	scopeAt := func(offset int) index.Scope { return r.scopeAt(c, file, offset) }
	return &index.Index{File: file, Mistakes: c.mistakes, Mentions: r.mentions, ScopeAt: scopeAt}, nil
}

func (r *recorder) mention(at diag.Span, sym *index.Symbol, t types.Type) {
	if at.IsZero() || sym == nil {
		return
	}
	// The parts of :a.b in SQL share one span.
	if parts := strings.Split(at.Text(), "."); len(parts) > 1 && slices.Contains(parts, sym.Name) {
		start := at.Start.Offset + strings.Index("."+at.Text()+".", "."+sym.Name+".")
		at = at.Source.Span(start, start+len(sym.Name))
	}
	r.mentions = append(r.mentions, index.Mention{At: at, Symbol: sym, Type: t})
}

func (r *recorder) declare(what string, name syntax.Ident, line *syntax.Statement, t types.Type) *index.Symbol {
	sym := r.symbols[name.Span]
	if sym == nil {
		sym = &index.Symbol{Sort: what, Name: name.Text, At: name.Span, Statement: line, Type: t, Group: &index.Group{}}
		r.symbols[name.Span] = sym
		r.mention(name.Span, sym, t)
	}
	return sym
}

func (r *recorder) declared(line *syntax.Statement) *index.Symbol {
	return r.declare(string(line.Keyword), line.Name, line, types.Type{})
}

func (r *recorder) symbol(sym *symbol) *index.Symbol {
	if sym.sort == itemSort {
		return r.declare(string(sym.sort), sym.name, nil, sym.typ)
	}
	return r.declare(string(sym.stmt.Keyword), sym.name, sym.stmt, sym.typ)
}

func (r *recorder) parameter(f *symbol, i int) *index.Symbol {
	return r.declare("parameter", f.stmt.Params[i].Name, nil, f.columns[i].Type)
}

func (r *recorder) declarations(s *step) {
	for _, sym := range s.declared {
		r.symbol(sym)
		for i, column := range sym.columns {
			if sym.sort == funcSort {
				r.parameter(sym, i)
			} else if line := lineOf(sym.stmt, syntax.Column, column.Name); line != nil {
				r.declare("column", line.Name, line, column.Type)
			}
		}
	}
	for _, l := range s.follows {
		if l.line != nil {
			r.mention(l.line.Refs[0].Name.Span, r.declared(l.step.stmt), types.Type{})
		}
	}
	for _, inner := range slices.Concat(s.children, s.handlers) {
		r.declarations(inner)
	}
}

func lineOf(s *syntax.Statement, keyword syntax.Keyword, name string) *syntax.Statement {
	if i := slices.IndexFunc(s.Body, func(l *syntax.Statement) bool { return l.Keyword == keyword && l.Name.Text == name }); i >= 0 {
		return s.Body[i]
	}
	return nil
}

// lines notes the parameters that a body gives to a child package or to a subflow.
func (r *recorder) lines(b *body) {
	if b.step != nil && b.step.callee(b.c) != nil {
		for _, line := range b.stmt.Body {
			if sym := b.step.callee(b.c).root.names[line.Name.Text]; line.Keyword == syntax.Set && sym != nil && sym.sort == paramSort {
				r.mention(line.Name.Span, r.symbol(sym), sym.typ)
			}
		}
	}
	def := b.c.subflowOf(b.stmt)
	if def == nil {
		return
	}
	r.mention(b.stmt.Kind.Span, r.declared(def.Statement), types.Type{})
	for _, line := range def.Body {
		if given := lineOf(b.stmt, syntax.Property, line.Name.Text); given != nil && (line.Keyword == syntax.Param || line.Keyword == syntax.Input) {
			r.mention(given.Name.Span, r.declared(line), types.Type{})
		}
	}
}

func (r *recorder) noteBody(b *body) {
	if r != nil && b.stmt != nil {
		r.bodies = append(r.bodies, b)
	}
}

func (r *recorder) noteComponent(f *flow, comp *component) {
	if r != nil {
		r.components, r.flows[comp] = append(r.components, comp), f
		if r.owners[comp.stmt] == nil {
			r.owners[comp.stmt] = comp
		}
	}
}

func (r *recorder) noteName(scope *step, name syntax.Ident, sym *symbol) {
	if r == nil {
		return
	}
	r.pending = append(r.pending, func() {
		if scope.subflow != nil && scope.names[name.Text] != nil { // sym may be the connection that a use gave
			line := lineOf(scope.subflow.Statement, syntax.Param, name.Text)
			r.mention(name.Span, r.declared(line), sym.typ)
			return
		}
		r.mention(name.Span, r.symbol(sym), sym.typ)
	})
}

func (r *recorder) noteParameter(f *symbol, i int, at diag.Span) {
	if r != nil {
		r.mention(at, r.parameter(f, i), f.columns[i].Type)
	}
}

// noteRecord notes a schema that is a type, whose fields are filled by name.
func (r *recorder) noteRecord(schema *symbol, at diag.Span) {
	if r == nil {
		return
	}
	r.pending = append(r.pending, func() {
		for _, line := range schema.stmt.Body {
			r.obstruct(r.declared(line), at, "its schema is the type of records, whose fields are filled by name")
		}
	})
}

// noteOutput notes `component` or `component.output`.
func (r *recorder) noteOutput(comp *component, name, output syntax.Ident) {
	if r == nil || comp == nil {
		return
	}
	r.mention(name.Span, r.declared(comp.stmt), types.Type{})
	line := lineOf(comp.stmt, syntax.Case, output.Text)
	if def := r.flows[comp].c.subflowOf(comp.stmt); def != nil {
		line = lineOf(def.Statement, syntax.Output, output.Text)
	}
	if line != nil {
		r.mention(output.Span, r.declared(line), types.Type{})
	}
}

func (r *recorder) noteOutcome(c *checker, s *step, at diag.Span, parts []part) {
	if r == nil {
		return
	}
	r.pending = append(r.pending, func() {
		r.mention(at, r.declared(s.stmt), types.Type{})
		r.noteOutput(s.components[parts[0].Text], parts[0].Ident, parts[min(1, len(parts)-1)].Ident)
		if child := s.callee(c); child != nil {
			if sym := child.root.names[parts[0].Text]; sym != nil && sym.sort == outputSort {
				r.mention(parts[0].Span, r.symbol(sym), sym.typ)
			}
		}
	})
}

func (r *recorder) noteInput(seen *row, name syntax.Ident) {
	if r != nil {
		r.pending = append(r.pending, func() {
			if f := r.flows[r.byBody[seen.owner]]; f != nil {
				r.noteOutput(f.names[name.Text], name, syntax.Ident{})
			}
		})
	}
}
