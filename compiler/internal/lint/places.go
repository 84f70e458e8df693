package lint

import (
	"sort"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// statementAt returns the innermost statement around a place of the IR.
func (l *linter) statementAt(at ir.Pos) *syntax.Statement {
	file := l.Files[at.File]
	if file == nil {
		file = l.Own
	}
	found := &syntax.Statement{Span: diag.Span{Source: file.Source}, Body: file.Statements}
	for {
		i := sort.Search(len(found.Body), func(i int) bool { return isAfter(found.Body[i].Span.Start, at) })
		if i == 0 || !isAfter(found.Body[i-1].Span.End, at) {
			return found
		}
		found = found.Body[i-1]
	}
}

func isAfter(p diag.Pos, at ir.Pos) bool {
	return p.Line > at.Line || p.Line == at.Line && p.Column > at.Column
}

func (l *linter) nameAt(at ir.Pos) diag.Span {
	s := l.statementAt(at)
	if s.Name.Span.IsZero() {
		return s.Span
	}
	return s.Name.Span
}

func (l *linter) valueAt(at ir.Pos) diag.Span {
	if s := l.statementAt(at); s.Value != nil {
		return s.Value.Span()
	}
	return l.nameAt(at)
}

// written returns the expression of type T that starts at a place.
func written[T syntax.Expr](l *linter, at ir.Pos) (found T, ok bool) {
	for x := l.statementAt(at).Value; x != nil; {
		start := x.Span().Start
		if found, ok = x.(T); ok && start.Line == at.Line && start.Column == at.Column {
			return found, true
		}
		around := x
		x = nil
		for _, part := range Operands(around) {
			if part != nil && !isAfter(part.Span().Start, at) && isAfter(part.Span().End, at) {
				x = part
			}
		}
	}
	return found, false
}

// Operands returns the parts of an expression, some of which may be nil.
func Operands(x syntax.Expr) []syntax.Expr {
	switch x := x.(type) {
	case *syntax.Member:
		return []syntax.Expr{x.X}
	case *syntax.Index:
		return []syntax.Expr{x.X, x.Index}
	case *syntax.Slice:
		return []syntax.Expr{x.X, x.From, x.To}
	case *syntax.Call:
		return x.Args
	case *syntax.Predicate:
		return []syntax.Expr{x.Body}
	case *syntax.Unary:
		return []syntax.Expr{x.X}
	case *syntax.Binary:
		return []syntax.Expr{x.X, x.Y}
	case *syntax.Conditional:
		return []syntax.Expr{x.Cond, x.Then, x.Else}
	case *syntax.List:
		return x.Items
	case *syntax.Map:
		var values []syntax.Expr
		for _, entry := range x.Entries {
			values = append(values, entry.Value)
		}
		return values
	}
	return nil
}

// within places bytes of a string literal. Where escapes have moved them, the whole literal stands for them.
func (l *linter) within(text *ir.Expr, start, end int) diag.Span {
	s, ok := written[*syntax.String](l, text.Pos)
	if !ok {
		return l.valueAt(text.Pos)
	}
	if !strings.HasPrefix(s.At.Text()[1:], text.Value.Str[:end]) {
		return s.At
	}
	first := s.At.Start.Offset + 1
	return s.At.Source.Span(first+start, first+end)
}

// inSubflow reports whether a subflow gave the component, which other uses may need as it is.
func (u *use) inSubflow() bool { return strings.Contains(u.Name, "/") }
