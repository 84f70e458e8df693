package delimited

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// Columns are the `column` lines of a task that reads a file.
type Columns = spec.Declared[columnProperties]

// SameName reports whether a header's name is a spelling of another.
func SameName(a, b string) bool { return headerKey(a) == headerKey(b) }

// Names returns the names in the header, for a reader that knows only which it may hold. The
// header is the first of the records at the top that have the most of those.
func (f File) Names(c plugin.Context, possible []string) ([]string, error) {
	r, mistakes := (&sourceProperties{File: f}).reading()
	if len(mistakes) > 0 {
		return nil, mistakes[0].err()
	}
	search := r.search
	search.file, search.names = c.Show(f.Path), possible
	if datafile.IsStream(f.Path) {
		return nil, plugin.Errorf(codeFile, "%s is a pipe or a device, whose header cannot be read twice; load it with a dataflow", search.file)
	}
	input, err := datafile.File{Path: f.Path, Shown: search.file}.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	text, _ := r.charset.Decode(input.Text("delimited text"))
	top, whole, err := readUpTo(text, make([]byte, 0, maxHeaderBytes), maxHeaderBytes)
	if err != nil {
		return nil, datafile.ReadError(search.file, err)
	}
	// The search for the names that are there also says why there are none.
	if found := search.mostNames(vec.View(top)); len(found) > 0 {
		search.names = found
	}
	l, err := search.find(vec.View(top), whole)
	return l.header, err
}

// mostNames returns those of the search's names that the best record has.
func (h headerSearch) mostNames(top string) []string {
	if delimiter, below, ok := h.cutSepLine(top); ok && !h.given {
		h.delimiters, top = []string{delimiter}, below
	}
	wanted := headerKeys(h.names)
	var best candidate
	for line := int64(1); top != "" && line <= maxHeaderLines && best.matches < len(wanted); line++ {
		for _, delimiter := range h.delimiters {
			for _, spelled := range []string{delimiter, delimiter + " "} {
				if c := newCandidate(top, dialect{spelled, h.quote}, wanted, line); c.matches > best.matches {
					best = c
				}
			}
		}
		_, top = cutLine(top)
	}
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return !slices.Contains(best.keys, headerKey(name)) })
}
