package lsp

import (
	"cmp"
	"slices"
	"strings"

	"pkgflow/lang/syntax"
)

type outlineEntry struct {
	Name           string         `json:"name"`
	Detail         string         `json:"detail"`
	Kind           int            `json:"kind"`
	Range          textRange      `json:"range"`
	SelectionRange textRange      `json:"selectionRange"`
	Children       []outlineEntry `json:"children"`
}

func (s *server) outline(c cursor) ([]outlineEntry, error) { return s.entries(c.File.Statements), nil }

func (s *server) entries(list []*syntax.Statement) []outlineEntry {
	entries := []outlineEntry{}
	for _, line := range list {
		if strings.TrimSpace(line.Name.Text) == "" || slices.Contains([]syntax.Keyword{syntax.Property, syntax.Set, syntax.Unknown}, line.Keyword) {
			continue
		}
		detail := strings.TrimSpace(string(line.Keyword) + " " + line.Kind.Text)
		if line.Type != nil {
			detail += " " + line.Type.Span.Text()
		}
		entries = append(entries, outlineEntry{
			line.Name.Text, detail, cmp.Or(symbolKinds[line.Keyword], objectSymbol), s.rangeOf(line.Span), s.rangeOf(line.Name.Span), s.entries(line.Body),
		})
	}
	return entries
}

// These are the protocol's numbers, which choose an icon.
const objectSymbol = 19

var symbolKinds = map[syntax.Keyword]int{
	syntax.Group: 3, syntax.Sequence: 3, syntax.Foreach: 3, syntax.While: 3, syntax.Package: 4, syntax.Dataflow: 5, syntax.Subflow: 5,
	syntax.Task: 6, syntax.Test: 6, syntax.Column: 8, syntax.Connection: 11, syntax.Func: 12, syntax.Var: 13, syntax.Output: 13,
	syntax.Param: 14, syntax.Let: 14, syntax.Case: 22, syntax.Schema: 23, syntax.On: 24,
}
