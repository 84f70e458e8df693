package lsp

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/lang/diag"
)

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
	Related  []related `json:"relatedInformation,omitempty"`
}

type related struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type publishParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

// isPackageText is false of the other files that an editor may share, which only stand in for the disk.
func (d *document) isPackageText() bool {
	return !slices.Contains([]string{".sql", ".toml", ".scan"}, strings.ToLower(filepath.Ext(d.path)))
}

// findings returns the diagnostics of the open documents by file. Those of a library come once.
func (s *server) findings() map[string][]diag.Diagnostic {
	type identity struct {
		file, message string
		offset        int
	}
	byFile, seen := map[string][]diag.Diagnostic{}, map[identity]bool{}
	for _, path := range slices.Sorted(maps.Keys(s.open)) {
		d := s.open[path]
		if d.stale && d.isPackageText() {
			s.check(d)
		}
		for _, found := range d.found {
			if id := (identity{found.Span.File(), found.Message, found.Span.Start.Offset}); !seen[id] {
				seen[id], byFile[id.file] = true, append(byFile[id.file], found)
			}
		}
	}
	return byFile
}

func (s *server) check(d *document) {
	d.stale, d.found, d.reads = false, nil, map[string]bool{}
	s.reads = d.reads
	err := s.guarded("checking "+d.path, func() (err error) {
		d.found, err = s.compiler.Check(d.path)
		return err
	})
	s.reads = nil
	if err != nil {
		d.found = []diag.Diagnostic{{Severity: diag.Error, Message: err.Error(), Span: diag.Span{Source: diag.NewSource(d.path, "")}}}
	}
}

// publish sends the diagnostics of each file whose version or diagnostics the editor has not seen.
func (s *server) publish() {
	s.due = false
	all := map[string]publishParams{}
	for uri := range s.published {
		all[uri] = publishParams{URI: uri, Diagnostics: []diagnostic{}}
	}
	for _, d := range s.open {
		all[d.uri] = publishParams{d.uri, &d.version, []diagnostic{}}
	}
	for path, list := range s.findings() {
		uri := s.uriOf(path)
		params := publishParams{URI: uri, Version: all[uri].Version}
		for _, found := range list {
			params.Diagnostics = append(params.Diagnostics, s.describe(found))
		}
		all[uri] = params
	}
	for _, uri := range slices.Sorted(maps.Keys(all)) {
		params, _ := json.Marshal(all[uri]) // strings and numbers cannot fail
		if s.published[uri] != string(params) {
			s.send(message{Method: "textDocument/publishDiagnostics", Params: params})
		}
		if s.published[uri] = string(params); all[uri].Version == nil && len(all[uri].Diagnostics) == 0 {
			delete(s.published, uri)
		}
	}
}

func (s *server) describe(found diag.Diagnostic) diagnostic {
	d := diagnostic{Range: s.rangeOf(found.Span), Severity: 2, Code: found.Code.Name, Source: "pkgc", Message: found.Message}
	if found.Severity == diag.Error {
		d.Severity = 1
	}
	if found.Remedy != "" {
		d.Message += "\n" + found.Remedy
	}
	for _, note := range found.Notes {
		d.Related = append(d.Related, related{s.locationOf(note.Span), note.Message})
	}
	return d
}
