package graph

import (
	"pkgflow/compiler/ir"
	"pkgflow/lang/syntax"
)

// Sources returns an Options.Written that finds expressions in the files that a package was
// compiled from. The IR will not do for that: it has each `let` and `func` written out.
func Sources(read func(file string) ([]byte, error)) func(ir.Pos) string {
	parsed, written := map[string]bool{}, map[ir.Pos]string{}
	var gather func(file string, body []*syntax.Statement)
	gather = func(file string, body []*syntax.Statement) {
		for _, s := range body {
			if s.Value != nil && (s.Keyword == syntax.After || s.Keyword == syntax.Foreach || s.Keyword == syntax.While) {
				written[ir.Pos{File: file, Line: s.Span.Start.Line, Column: s.Span.Start.Column}] = s.Value.Span().Text()
			}
			gather(file, s.Body)
		}
	}
	return func(pos ir.Pos) string {
		if !parsed[pos.File] {
			parsed[pos.File] = true
			if data, err := read(pos.File); err == nil {
				tree, _ := syntax.Parse(pos.File, data) // it has compiled
				gather(pos.File, tree.Statements)
			}
		}
		return written[pos]
	}
}
