package lsp

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

type renameParams struct {
	positionParams
	NewName string
}

var errNoName = errors.New("there is no declared name here")

func (s *server) prepareRename(c cursor) (*textRange, error) {
	m, ok := c.mention()
	if !ok {
		return nil, errNoName
	}
	at := m.At
	if at.Text() != m.Symbol.Name {
		at = at.Source.Span(at.Start.Offset+1, at.End.Offset-1)
	}
	return new(s.rangeOf(at)), nil
}

func (s *server) rename(p renameParams) (*workspaceEdit, error) {
	c, err := s.cursorAt(p.positionParams)
	if err != nil {
		return nil, err
	}
	start, ok := c.mention()
	if !ok {
		return nil, errNoName
	}
	old, name := start.Symbol.Name, p.NewName
	if name == old {
		return s.workspaceEdit(nil), nil
	}
	f := familyOf(start, s.workspace(c))
	edits := f.edits(old, name)
	if err = f.refusal(old, name); err == nil {
		err = s.tryOut(f, edits)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot rename %s to %s: %w", old, name, err)
	}
	for g := range f.groups {
		for _, line := range g.Headed {
			at, text := line.Addition("header = " + strconv.Quote(old))
			if line.BodySpan.IsZero() {
				text = " { header = " + strconv.Quote(old) + " }"
			}
			if !slices.ContainsFunc(edits, func(e diag.Fix) bool { return compareSpans(e.Span, at) == 0 }) {
				edits = append(edits, diag.Fix{Span: at, Text: text})
			}
		}
	}
	return s.workspaceEdit(edits), nil
}

func (f family) edits(old, name string) []diag.Fix {
	var edits []diag.Fix
	for _, m := range f.mentions {
		text := name
		switch written := m.At.Text(); {
		case m.Written:
			// The value goes after the type, if the line has one.
			end := m.At.End.Offset + len(typeAnnotation().FindString(m.At.Source.Text[m.At.End.Offset:]))
			text = m.At.Source.Text[m.At.Start.Offset:end] + " = " + name
			m.At = m.At.Source.Span(m.At.Start.Offset, end)
		case written != old && m.At != m.Symbol.At:
			text = strconv.Quote(name)
		}
		edits = append(edits, diag.Fix{Span: m.At, Text: text})
	}
	return edits
}

var typeAnnotation = lazyPattern(`^[ \t]*:[ \t]*\w+(\([^)]*\))?\??`)

func because(at diag.Span, format string, args ...any) error {
	return fmt.Errorf("%s (%s:%d)", fmt.Sprintf(format, args...), filepath.Base(at.File()), at.Start.Line)
}

// refusal finds what the compiler would accept, but would change what a package does.
func (f family) refusal(old, name string) error {
	if !syntax.IsName(name) {
		return errors.New("a name is letters, digits and _, starts with no digit, and is not a reserved word")
	}
	for _, built := range f.indexes {
		if first, broken := firstError(built); broken {
			return because(first.Span, "a mistake may hide some of its uses; mend that first: %s", first.Message)
		}
		if err := f.unresolved(built.File.Statements, built, old); err != nil {
			return err
		}
	}
	var obstacles []diag.Note
	for g := range f.groups {
		obstacles = append(obstacles, g.Obstacles...)
		if slices.ContainsFunc(g.Beside, func(columns []types.Column) bool { return types.Index(columns, name) >= 0 }) {
			return errors.New("it meets a column of that name")
		}
	}
	if len(obstacles) > 0 {
		first := slices.MinFunc(obstacles, func(a, b diag.Note) int { return compareSpans(a.Span, b.Span) })
		return because(first.Span, "%s", first.Message)
	}
	if i := slices.IndexFunc(f.mentions, func(m index.Mention) bool { return !spelt(m) }); i >= 0 {
		return because(f.mentions[i].At, "SQL names it in a text that is computed or has escapes")
	}
	return nil
}

// unresolved looks for the name where only the run resolves it: in computed SQL, and in the
// set lines of a call whose path is computed.
func (f family) unresolved(list []*syntax.Statement, built *index.Index, old string) error {
	for _, line := range list {
		_, literal := line.Value.(*syntax.String)
		if line.Value != nil && (!literal || line.Keyword != syntax.Property) && strings.Contains(line.Value.Span().Text(), ":") {
			if regexp.MustCompile(`[^:\w]:(\w+\.)*` + regexp.QuoteMeta(old) + `\b`).MatchString(line.Value.Span().Text()) {
				return because(line.Span, "this text may be SQL that names it")
			}
		}
		if line.Keyword == syntax.Set && line.Name.Text == old && slices.ContainsFunc(f.mentions, func(m index.Mention) bool { return m.Symbol.Sort == "param" }) &&
			!slices.ContainsFunc(built.Mentions, func(m index.Mention) bool { return m.At == line.Name.Span }) {
			return because(line.Span, "this line may set it, in a package whose path is computed")
		}
		if err := f.unresolved(line.Body, built, old); err != nil {
			return err
		}
	}
	return nil
}

func firstError(built *index.Index) (diag.Diagnostic, bool) {
	if i := slices.IndexFunc(built.Mistakes, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		return built.Mistakes[i], true
	}
	return diag.Diagnostic{}, false
}

// tryOut compiles the edited files, and insists that every name still stands for what it did.
func (s *server) tryOut(f family, edits []diag.Fix) error {
	s.trial = map[string]string{}
	defer func() { s.trial = nil }()
	for _, e := range slices.Backward(edits) {
		text, edited := s.trial[e.Span.File()]
		if !edited {
			text = e.Span.Source.Text
		}
		s.trial[e.Span.File()] = text[:e.Span.Start.Offset] + e.Text + text[e.Span.End.Offset:]
	}
	for _, before := range f.indexes {
		after, err := s.index(before.File.Source.Name)
		if err != nil {
			return err
		}
		if first, broken := firstError(after); broken {
			return because(first.Span, "%s", first.Message)
		}
		was, is := usesOf(before), usesOf(after)
		for i, m := range is {
			if i >= len(was) || meaning(m) != meaning(was[i]) {
				return because(m.At, "%s would stand for something else", m.Symbol.Name)
			}
		}
		if len(is) < len(was) {
			return because(was[len(is)].At, "it would stand for something else")
		}
	}
	return nil
}

// usesOf returns the mentions that are not declarations, in order.
func usesOf(built *index.Index) []index.Mention {
	uses := slices.DeleteFunc(slices.Clone(built.Mentions), func(m index.Mention) bool { return m.At == m.Symbol.At })
	return slices.SortedStableFunc(slices.Values(uses), func(a, b index.Mention) int { return compareSpans(a.At, b.At) })
}

// meaning leaves out columns of text, which a rename shifts.
func meaning(m index.Mention) string {
	return fmt.Sprint(m.At.File(), m.At.Start.Line, m.Symbol.Sort, m.Symbol.At.File(), m.Symbol.At.Start.Line)
}

func (s *server) workspaceEdit(edits []diag.Fix) *workspaceEdit {
	all := &workspaceEdit{Changes: map[string][]textEdit{}}
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b diag.Fix) int { return compareSpans(a.Span, b.Span) }) {
		if strings.Contains(e.Text, "\n") && s.savedWithCRLF(e.Span.File()) {
			e.Text = strings.ReplaceAll(e.Text, "\n", "\r\n")
		}
		uri := s.uriOf(e.Span.File())
		all.Changes[uri] = append(all.Changes[uri], textEdit{s.rangeOf(e.Span), e.Text})
	}
	return all
}

func (s *server) savedWithCRLF(path string) bool {
	if d := s.open[path]; d != nil {
		return d.crlf
	}
	data, _ := s.read(path)
	return slices.Contains(data, '\r')
}
