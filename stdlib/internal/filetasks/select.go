package filetasks

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

// selection holds the properties that say which files a task works on.
type selection struct {
	Path    spec.Path `doc:"The file or the folder."`
	Pattern *string   `doc:"Takes only the files of the folder that match, as in \"*.csv\"; \"**/*.csv\" looks in the folders below too."`
}

func (s *selection) mistakes(known knowledge) mistake.List { return patternMistakes(s.Pattern, known) }

func patternMistakes(pattern *string, known knowledge) (found mistake.List) {
	if pattern == nil || !known.Known("pattern") {
		return nil
	}
	if glob := globOf(*pattern); *pattern == "" || !doublestar.ValidatePattern(glob) || !fs.ValidPath(glob) {
		found.Addf("pattern", `write one such as "*.csv", and close each [ and {`, "%q is not a pattern for files inside the folder", *pattern)
	}
	return found
}

func globOf(pattern string) string { return path.Clean(filepath.ToSlash(pattern)) }

// item is a file, a link or a folder. Its name starts at the selection's Path, which is ".".
type item struct {
	path, name string
	folder     bool
}

// list returns each folder before what it holds, and with a pattern only files. It follows
// a Path that is a link to a folder, but no link below that.
func (s *selection) list(c plugin.Context) (items []item, _ error) {
	root := filepath.Clean(string(s.Path))
	if !isFolder(root) {
		if _, err := os.Lstat(root); err != nil {
			return nil, err
		}
		if s.Pattern != nil {
			return nil, plugin.Errorf(codeFile, "%s is a file, but a pattern needs the folder to look in", c.Show(s.Path))
		}
		return []item{{path: root, name: "."}}, nil
	}
	glob := "**"
	if s.Pattern != nil {
		glob = globOf(*s.Pattern)
	}
	start := root + string(filepath.Separator)
	err := filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(root, path) // it is below root
		slashed := filepath.ToSlash(name)
		switch below := name != "."; {
		case below && isTemporary(entry.Name()), below && entry.IsDir() && !mayHoldMatches(glob, slashed):
			return skip(entry)
		case s.Pattern != nil && (entry.IsDir() || !doublestar.MatchUnvalidated(glob, slashed)):
		case !utf8.ValidString(name):
			return plugin.Errorf(codeFile, "the name %q in %s is not UTF-8; rename the file", name, c.Show(s.Path))
		default:
			items = append(items, item{filepath.Clean(path), name, entry.IsDir()})
		}
		return context.Cause(c)
	})
	return items, err
}

func mayHoldMatches(glob, folder string) bool {
	return strings.Contains(glob, "**") || strings.Count(glob, "/") > strings.Count(folder, "/")
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// guard refuses to empty a folder that an empty parameter or a stray ".." has led to. A pattern
// may be used in the package's folder, if it takes no package.
func (s *selection) guard(c plugin.Context, verb string) error {
	path := filepath.Clean(string(s.Path))
	resolved, _ := filepath.EvalSymlinks(path)
	switch {
	case filepath.Dir(path) == path || resolved != "" && filepath.Dir(resolved) == resolved:
		return plugin.Errorf(codeFile, "refusing to %s %s, which is the root of a file system; name a folder below it", verb, path)
	case s.Pattern == nil && holds(path, c.Dir()):
		return plugin.Errorf(codeFile, "refusing to %s %s, which holds the package itself; name another folder", verb, path)
	}
	return nil
}

// listToRemove is list for a task that takes the files away. A link is taken as itself,
// unless the task asks for what is inside it.
func (s *selection) listToRemove(c plugin.Context, verb string, contentsOnly bool) ([]item, error) {
	path := filepath.Clean(string(s.Path))
	if s.Pattern == nil && !contentsOnly && isLink(path) {
		return []item{{path: path, name: "."}}, nil
	}
	if err := s.guard(c, verb); err != nil {
		return nil, err
	}
	items, err := s.list(c)
	if err != nil {
		return nil, err
	}
	if contentsOnly && !isFolder(path) {
		return nil, plugin.Errorf(codeFile, "%s is a file, but contents_only needs a folder", c.Show(s.Path))
	}
	for _, it := range items {
		if s.Pattern != nil && filepath.Ext(it.path) == ".pkg" && holds(path, c.Dir()) {
			return nil, plugin.Errorf(codeFile, "refusing to %s %s along with the data in the package's folder; narrow the pattern", verb, show(c, it.path))
		}
	}
	return items, nil
}
