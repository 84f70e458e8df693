package lsp

import (
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/lang/diag"
	"pkgflow/lang/format"
	"pkgflow/lang/syntax"
)

type actionParams struct {
	documentParams
	Range textRange
}

type codeAction struct {
	Title       string         `json:"title"`
	Kind        string         `json:"kind"`
	Diagnostics []diagnostic   `json:"diagnostics"`
	Edit        *workspaceEdit `json:"edit"`
}

// codeActions offers the fixes of the diagnostics on the lines of a range.
func (s *server) codeActions(p actionParams) ([]codeAction, error) {
	actions := []codeAction{}
	for _, found := range s.findings()[pathOf(p.TextDocument.URI)] {
		if found.Span.End.Line-1 < p.Range.Start.Line || found.Span.Start.Line-1 > p.Range.End.Line {
			continue
		}
		for _, fix := range s.fixes(found) {
			actions = append(actions, codeAction{fix.Title, "quickfix", []diagnostic{s.describe(found)}, s.workspaceEdit([]diag.Fix{fix})})
		}
	}
	return actions, nil
}

// fixes adds to a warning's own the comment that silences it. Its reason is left for the user to write.
func (s *server) fixes(found diag.Diagnostic) []diag.Fix {
	d := s.open[found.Span.File()]
	if d == nil || !d.isPackageText() || found.Severity != diag.Warning || found.Span.IsZero() || strings.HasPrefix(found.Span.Text(), "//") {
		return found.Fixes
	}
	file, _ := syntax.Parse(d.path, []byte(d.text))
	line := cursor{&index.Index{File: file}, found.Span.Start.Offset}.statement()
	if line == nil {
		return found.Fixes
	}
	start := strings.LastIndexByte(d.text[:line.Span.Start.Offset], '\n') + 1
	indent := d.text[start : len(d.text)-len(strings.TrimLeft(d.text[start:], " \t"))]
	comment := indent + "// " + syntax.DirectivePrefix + "ignore " + found.Code.Name + ": \n"
	return found.WithFix("Silence "+found.Code.Name+" here, and say why", file.Source.Span(start, start), comment).Fixes
}

// format leaves a text with syntax errors as it is; the diagnostics show them.
func (s *server) format(p documentParams) ([]textEdit, error) {
	d := s.open[pathOf(p.TextDocument.URI)]
	if d == nil {
		return nil, nil
	}
	formatted, _ := format.Source(d.path, []byte(d.text))
	if string(formatted) == d.text {
		return []textEdit{}, nil
	}
	whole := diag.NewSource(d.path, d.text).Span(0, len(d.text))
	return s.workspaceEdit([]diag.Fix{{Span: whole, Text: string(formatted)}}).Changes[d.uri], nil
}
