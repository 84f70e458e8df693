package lsp

import (
	"cmp"
	"io/fs"
	"maps"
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

// workspace indexes the open files, and those below the editor's folders, or else below the cursor's.
func (s *server) workspace(c cursor) []*index.Index {
	paths := map[string]bool{}
	for path, d := range s.open {
		paths[path] = d.isPackageText()
	}
	var roots []string
	for _, f := range s.folders {
		roots = append(roots, pathOf(f.URI))
	}
	here := c.File.Source.Name
	if !slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(here, root+string(filepath.Separator)) }) {
		roots = append(roots, filepath.Dir(here))
	}
	for _, root := range roots {
		top := root + string(filepath.Separator)                                        // so that a link to a folder is followed
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error { // what cannot be read cannot be run
			if entry != nil && entry.IsDir() && path != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
				return fs.SkipDir
			}
			if strings.EqualFold(filepath.Ext(path), ".pkg") {
				paths[path] = true
			}
			return nil
		})
	}
	s.indexed = nil // the disk may have changed unannounced
	var all []*index.Index
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if !paths[path] {
			continue
		}
		if built, err := s.index(path); err == nil {
			all = append(all, built)
		}
	}
	return all
}

// place identifies a name across the indexes of several files.
type place struct {
	file, name string
	offset     int
}

func placeOf(m index.Mention) place { return place{m.At.File(), m.Symbol.Name, m.At.Start.Offset} }

// family is all the mentions of one thing. Groups of different indexes are one if they share a place.
type family struct {
	mentions []index.Mention
	groups   map[*index.Group]bool
	indexes  []*index.Index // those that know it
}

func familyOf(start index.Mention, all []*index.Index) family {
	f, places := family{groups: map[*index.Group]bool{}}, map[place]index.Mention{placeOf(start): start}
	for size := -1; size != len(f.groups)+len(places); {
		size, f.indexes = len(f.groups)+len(places), nil
		for _, built := range all {
			knows := false
			for _, m := range built.Mentions {
				if _, met := places[placeOf(m)]; met || f.groups[m.Symbol.Group] {
					places[placeOf(m)], f.groups[m.Symbol.Group], knows = m, true, true
				}
			}
			if knows {
				f.indexes = append(f.indexes, built)
			}
		}
	}
	f.mentions = slices.SortedFunc(maps.Values(places), func(a, b index.Mention) int { return compareSpans(a.At, b.At) })
	return f
}

func compareSpans(a, b diag.Span) int {
	return cmp.Or(cmp.Compare(a.File(), b.File()), cmp.Compare(a.Start.Offset, b.Start.Offset))
}

type referenceParams struct {
	positionParams
	Context struct{ IncludeDeclaration bool }
}

func (s *server) references(p referenceParams) ([]location, error) {
	c, err := s.cursorAt(p.positionParams)
	if err != nil {
		return nil, err
	}
	found := []location{}
	if start, ok := c.mention(); ok {
		for _, m := range familyOf(start, s.workspace(c)).mentions {
			if p.Context.IncludeDeclaration || m.At != m.Symbol.At {
				found = append(found, s.locationOf(m.At))
			}
		}
	}
	return found, nil
}

// sorted keeps the symbols of some sorts.
func sorted(symbols []*index.Symbol, sorts ...string) []*index.Symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(sym *index.Symbol) bool { return !slices.Contains(sorts, sym.Sort) })
}
