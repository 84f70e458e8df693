package lsp

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/lang/diag"
)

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
