package lsp

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"pkgflow/compiler"
	"pkgflow/lang/diag"
)

const byteOrderMark = "\uFEFF"

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// document is a file that the editor has open.
type document struct {
	uri, path string
	version   int
	// text is as the compiler sees it: with LF line breaks and no byte-order mark.
	text         string
	marked, crlf bool

	stale bool            // its diagnostics are to be found again
	reads map[string]bool // the files that they depend on
	found []diag.Diagnostic
}

func (d *document) setText(text string) {
	text, d.marked = strings.CutPrefix(text, byteOrderMark)
	d.text, d.crlf = lineBreaks.Replace(text), strings.Contains(text, "\r\n")
}

// offset clamps a position to its line, as the protocol asks.
func (d *document) offset(p position) int {
	start := 0
	for range p.Line {
		i := strings.IndexByte(d.text[start:], '\n')
		if i < 0 {
			return len(d.text)
		}
		start += i + 1
	}
	units := p.Character
	if d.marked && p.Line == 0 {
		units--
	}
	for i, c := range d.text[start:] {
		if units <= 0 || c == '\n' {
			return start + i
		}
		units -= utf16.RuneLen(c)
	}
	return len(d.text)
}

// pathOf gives a buffer that is no file, such as untitled:1, a name in the working folder.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return absolute(url.QueryEscape(uri))
	}
	path := parsed.Path
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	} else if parsed.Host != "" && parsed.Host != "localhost" {
		path = "//" + parsed.Host + path
	}
	return absolute(filepath.FromSlash(path))
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func (s *server) uriOf(path string) string {
	if d := s.open[path]; d != nil {
		return d.uri
	}
	path = filepath.ToSlash(path)
	if share, ok := strings.CutPrefix(path, "//"); ok {
		host, rest, _ := strings.Cut(share, "/")
		return (&url.URL{Scheme: "file", Host: host, Path: "/" + rest}).String()
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}

func (s *server) rangeOf(at diag.Span) textRange {
	if at.IsZero() {
		return textRange{}
	}
	place := func(p diag.Pos) position {
		units, before := 0, at.Source.Text[:p.Offset]
		for _, c := range before[strings.LastIndexByte(before, '\n')+1:] {
			units += utf16.RuneLen(c)
		}
		if d := s.open[at.File()]; d != nil && d.marked && p.Line == 1 {
			units++
		}
		return position{p.Line - 1, units}
	}
	return textRange{place(at.Start), place(at.End)}
}

func (s *server) locationOf(at diag.Span) location {
	return location{s.uriOf(at.File()), s.rangeOf(at)}
}

// read prefers an unsaved buffer to the disk.
func (s *server) read(path string) ([]byte, error) {
	if s.reads != nil {
		s.reads[path] = true
	}
	if text, edited := s.trial[path]; edited {
		return []byte(text), nil
	}
	if d := s.open[path]; d != nil {
		return []byte(d.text), nil
	}
	return compiler.ReadFile(path)
}

func (s *server) didOpen(p documentParams) {
	d := &document{uri: p.TextDocument.URI, path: pathOf(p.TextDocument.URI), version: p.TextDocument.Version}
	d.setText(p.TextDocument.Text)
	s.open[d.path] = d
	s.changed(d.path)
}

type changeParams struct {
	documentParams
	ContentChanges []struct {
		Range *textRange `json:"range"`
		Text  string     `json:"text"`
	} `json:"contentChanges"`
}

func (s *server) didChange(p changeParams) {
	d := s.open[pathOf(p.TextDocument.URI)]
	if d == nil {
		return
	}
	for _, change := range p.ContentChanges {
		if change.Range == nil {
			d.setText(change.Text)
			continue
		}
		start, end, text := d.offset(change.Range.Start), d.offset(change.Range.End), change.Text
		if change.Range.Start == (position{}) && change.Range.End != (position{}) {
			text, d.marked = strings.CutPrefix(text, byteOrderMark)
		}
		d.text = d.text[:start] + lineBreaks.Replace(text) + d.text[max(start, end):]
		d.crlf = d.crlf || strings.Contains(text, "\r\n")
	}
	d.version = p.TextDocument.Version
	s.changed(d.path)
}

func (s *server) didClose(p documentParams) {
	path := pathOf(p.TextDocument.URI)
	delete(s.open, path)
	s.changed(path)
}

// changed marks the documents that depend on a file; with no path, all of them.
func (s *server) changed(path string) {
	s.due, s.indexed = true, nil
	for _, d := range s.open {
		d.stale = d.stale || path == "" || d.path == path || d.reads[path]
	}
}

type foldersParams struct {
	Event struct{ Added, Removed []folder }
}

func (s *server) didChangeFolders(p foldersParams) {
	s.folders = slices.DeleteFunc(append(s.folders, p.Event.Added...), func(f folder) bool { return slices.Contains(p.Event.Removed, f) })
}
