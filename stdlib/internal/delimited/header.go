package delimited

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// The header starts within maxHeaderLines, and ends within maxHeaderBytes.
const (
	maxHeaderLines = 100
	maxHeaderBytes = 1 << 20
)

// usualTop is how much of a file is looked at first, which is nearly always enough.
const usualTop = 16 << 10

// layout is what the top of a file says about the rest.
type layout struct {
	dialect
	// places holds the number of the field of each declared column.
	places []int
	// width is the number of fields in a record, and header their names if the file has them.
	width  int
	header []string
	// The rows start at this offset and line, below so many title and blank lines.
	start          int
	line           int64
	titles, blanks int64
}

// headerSearch looks for the first record that has every declared name.
type headerSearch struct {
	file  string
	names []string
	// delimiters holds those to try, in order; given is set if the package named the one.
	delimiters []string
	given      bool
	quote      string
	headless   bool
	skipped    int64
}

// candidate is a record that may be the header.
type candidate struct {
	dialect
	values  []string
	keys    []string
	length  int
	line    int64
	matches int
}

// headerKey is what two spellings of a name have in common.
func headerKey(name string) string {
	return strings.ToLower(norm.NFC.String(strings.TrimSpace(name)))
}

func headerKeys(names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = headerKey(name)
	}
	return keys
}

// find searches the top of a file, which is all of it if whole is set.
func (h headerSearch) find(top string, whole bool) (layout, error) {
	l, rest := layout{line: 1}, top
	for ; l.line <= h.skipped && rest != ""; l.line++ {
		_, rest = cutLine(rest)
		l.titles++
	}
	if h.skipped > 0 && rest == "" && !whole {
		return l, plugin.Errorf(codeHeader, "%s: its first %d lines are longer than %d MiB; lower header_lines", h.file, h.skipped, maxHeaderBytes>>20)
	}
	if delimiter, below, ok := h.cutSepLine(rest); ok {
		rest, l.line = below, l.line+1
		if !h.given {
			h.delimiters = []string{delimiter}
		}
	}
	if h.headless {
		l.dialect, l.start, l.width = dialect{h.delimiters[0], h.quote}, len(top)-len(rest), len(h.names)
		for i := range h.names {
			l.places = append(l.places, i)
		}
		return l, nil
	}

	wanted := headerKeys(h.names)
	var best candidate
	for ; rest != "" && l.line <= h.skipped+maxHeaderLines; l.line++ {
		for _, delimiter := range h.delimiters {
			d := dialect{delimiter, h.quote}
			if spaced := (dialect{delimiter + " ", h.quote}); !h.given && spaced.fitsAll(rest, whole) {
				d = spaced
			}
			c := newCandidate(rest, d, wanted, l.line)
			if c.matches == len(wanted) && (whole || c.length+1 < len(rest)) {
				_, rows := cutLine(rest[c.length:])
				l.start, l.line = len(top)-len(rows), l.line+countLineBreaks(rest[:c.length])+1
				return h.bind(l, c)
			}
			if c.matches > best.matches || c.matches == best.matches && len(c.values) > len(best.values) {
				best = c
			}
		}
		var line string
		if line, rest = cutLine(rest); strings.Trim(line, " "+strings.Join(h.delimiters, "")) == "" {
			l.blanks++
		} else {
			l.titles++
		}
	}
	if l.titles == 0 && rest == "" {
		return l, plugin.Errorf(codeHeader, "%s: the file is empty, so it lacks the header that names %s; a file without rows still needs its header",
			h.file, listNames(h.names))
	}
	return l, h.missing(best, top[:len(top)-len(rest)])
}

// cutSepLine reads the first line with which Excel names a delimiter, as in `sep=;`.
func (h headerSearch) cutSepLine(top string) (delimiter, rest string, ok bool) {
	line, rest := cutLine(top)
	delimiter, ok = strings.CutPrefix(line, "sep=")
	return delimiter, rest, ok && len(delimiter) == 1 && dialect{delimiter, h.quote}.checkDelimiter() == nil
}

// fitsAll reports whether a delimiter that ends in a space, as in `1, 2, 3`, stands between
// all the fields of the records of text. If so, the space is not part of the values.
func (d dialect) fitsAll(text string, whole bool) bool {
	bare, width := strings.TrimSuffix(d.delimiter, " "), 0
	if len(text) > usualTop {
		text, whole = text[:usualTop], false
	}
	for text != "" {
		count, length, tight := 0, 0, false
		for at, f := range d.fields(text) {
			count, length = count+1, at+f.end
			tight = tight || f.trailed || !f.quoted && strings.Contains(f.text, bare)
		}
		if length == len(text) && !whole {
			break
		}
		if width == 0 {
			width = count
		}
		if tight || width < 2 || length > 0 && count != width {
			return false
		}
		_, text = cutLine(text[length:])
	}
	return width > 0
}

func newCandidate(text string, d dialect, wanted []string, line int64) candidate {
	c := candidate{dialect: d, line: line}
	c.values, c.length = d.firstRecord(text)
	c.keys = headerKeys(c.values)
	present := make(map[string]bool, len(wanted))
	for _, key := range c.keys {
		present[key] = true
	}
	for _, key := range wanted {
		if present[key] {
			c.matches++
		}
	}
	return c
}

// bind gives each declared column its field.
func (h headerSearch) bind(l layout, c candidate) (layout, error) {
	l.dialect, l.width, l.header = c.dialect, len(c.values), c.values
	for _, name := range h.names {
		var places []int
		key := headerKey(name)
		for i, value := range c.values {
			if c.keys[i] == key {
				// Where both id and ID are declared, each takes its own spelling.
				if value == name || !slices.Contains(h.names, value) {
					places = append(places, i)
				}
			}
		}
		switch len(places) {
		case 0:
			places = append(places, slices.Index(c.keys, key))
		case 1:
		default:
			return l, plugin.Errorf(codeHeader, "%s line %d: the header has %q twice, as fields %d and %d, so it is not known which to read; rename one of them in the file",
				h.file, c.line, name, places[0]+1, places[1]+1)
		}
		l.places = append(l.places, places[0])
	}
	return l, nil
}

// missing explains why the searched text has no header, given the record that came closest.
func (h headerSearch) missing(best candidate, searched string) error {
	var absent, unclaimed []string
	wanted := headerKeys(h.names)
	for i, key := range wanted {
		if !slices.Contains(best.keys, key) {
			absent = append(absent, h.names[i])
		}
	}
	for i, key := range best.keys {
		if !slices.Contains(wanted, key) {
			unclaimed = append(unclaimed, strings.TrimSpace(best.values[i]))
		}
	}
	switch {
	case len(absent) == 0:
		return plugin.Errorf(codeHeader, "%s line %d: the header does not end within the first %d MiB; look for a quote that is not closed",
			h.file, best.line, maxHeaderBytes>>20)
	case best.matches == 0 && strings.Contains(searched, "\x00"):
		return plugin.Errorf(vec.CodeEncoding, `%s: the file has zero bytes where its header should be; if it is UTF-16 without a byte-order mark, set encoding = "utf-16le" or "utf-16be"`, h.file)
	case slices.ContainsFunc(unclaimed, func(s string) bool { return !utf8.ValidString(s) }):
		return plugin.Errorf(vec.CodeEncoding, "%s line %d: the header is not valid UTF-8, and has no column %s; %s", h.file, best.line, listNames(absent), setEncoding)
	}
	for _, name := range absent {
		if near := spec.Nearest(name, unclaimed); near != "" {
			return plugin.Errorf(codeHeader, "%s line %d: the header has no column %s; the nearest to %q is %q: rename the column, or give it { header = %q }",
				h.file, best.line, listNames(absent), name, near, near)
		}
	}
	if best.matches == 0 {
		first, _ := cutLine(strings.TrimLeft(searched, "\r\n"))
		return plugin.Errorf(codeHeader, "%s: none of the first %d lines is a header with %s; the file starts %s; check the names and `delimiter`, or set header = false if the file has no header",
			h.file, maxHeaderLines, listNames(h.names), excerpt(first))
	}
	return plugin.Errorf(codeHeader, "%s line %d: the header has no column %s, only %s; remove the column, or give its name in the file with { header = \"…\" }",
		h.file, best.line, listNames(absent), listNames(best.values))
}

func listNames(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, excerpt(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
