package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// cursor is a place in an open document, with what the compiler knows of that.
type cursor struct {
	*index.Index
	offset int
}

func (s *server) index(path string) (*index.Index, error) {
	if known := s.indexed[path]; known != nil {
		return known, nil
	}
	built, err := s.compiler.Index(path)
	if err == nil && built.File.IsTest() {
		built = s.indexTests(path, built)
	}
	return built, err
}

func (s *server) cursorAt(p positionParams) (cursor, error) {
	d := s.open[pathOf(p.TextDocument.URI)]
	if d == nil {
		return cursor{}, &failure{invalidParams, "the document is not open"}
	}
	built, err := s.index(d.path)
	if err != nil {
		return cursor{}, err
	}
	s.indexed = map[string]*index.Index{d.path: built}
	return cursor{built, min(d.offset(p.Position), len(built.File.Source.Text))}, nil
}

// atCursor makes a handler of a function that needs a cursor.
func atCursor[R any](s *server, answer func(cursor) (R, error)) func(positionParams) (R, error) {
	return func(p positionParams) (none R, err error) {
		c, err := s.cursorAt(p)
		if err != nil {
			return none, err
		}
		return answer(c)
	}
}

func (c cursor) in(at diag.Span) bool {
	return at.File() == c.File.Source.Name && !at.IsZero() && at.Start.Offset <= c.offset && c.offset <= at.End.Offset
}

// spelt is false of a name that stands in SQL held elsewhere, or moved by escapes.
func spelt(m index.Mention) bool {
	text := m.At.Text()
	return text == m.Symbol.Name || len(text) > 2 && strings.ContainsAny(text[:1], "\"'`") && text[1:len(text)-1] == m.Symbol.Name
}

func (c cursor) mention() (index.Mention, bool) {
	i := slices.IndexFunc(c.Mentions, func(m index.Mention) bool { return c.in(m.At) && spelt(m) })
	if i < 0 {
		return index.Mention{}, false
	}
	return c.Mentions[i], true
}

// statement returns the innermost statement that holds the cursor.
func (c cursor) statement() *syntax.Statement {
	list, around := c.File.Statements, (*syntax.Statement)(nil)
	if path := c.File.Around(c.offset); len(path) > 0 {
		around = path[len(path)-1]
		list = around.Body
	}
	if i := slices.IndexFunc(list, func(s *syntax.Statement) bool { return c.in(s.Span) }); i >= 0 {
		return list[i]
	}
	return around
}

func (s *server) definition(c cursor) (*location, error) {
	if m, ok := c.mention(); ok && !m.Symbol.At.IsZero() {
		return new(s.locationOf(m.Symbol.At)), nil
	}
	if line := c.statement(); line != nil {
		if name, ok := line.Value.(*syntax.String); ok && c.in(name.At) && slices.Contains([]string{".pkg", ".sql", ".scan"}, filepath.Ext(name.Value)) {
			path := beside(name.At, name.Value)
			if _, err := os.Stat(path); err == nil || s.open[path] != nil {
				return &location{URI: s.uriOf(path)}, nil
			}
		}
	}
	return nil, nil
}

func beside(at diag.Span, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(at.File()), path)
}
