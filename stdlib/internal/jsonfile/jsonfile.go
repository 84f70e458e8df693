// Package jsonfile reads and writes JSON and JSON lines.
//
// Workers take turns to cut a chunk of whole records from the text (cut.go). Side by side they
// check each record and pick its columns' texts (record.go), which are then parsed a column at
// a time; so a number never passes through a float.
package jsonfile

import (
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
)

// Extensions returns the json source and destination.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewSource(spec.Def[sourceProperties]{
			About: spec.About{Name: "json", Doc: "Reads a JSON array of records, or JSON lines."},
			Check: checkSource,
			Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.WithFileColumn(p.Columns.Columns())}}
			},
		}, openSource),
		plugin.NewDestination(spec.Def[destinationProperties]{
			About: spec.About{Name: "json", Doc: "Writes a JSON array of objects, or JSON lines. The file appears whole or not at all."},
			Check: checkDestination,
		}, openDestination),
	}
}

// isLines applies the default of `lines`.
func isLines(lines *bool, path spec.Path) bool {
	if lines != nil {
		return *lines
	}
	name := strings.ToLower(string(path))
	if datafile.Compressed(path) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".ndjson")
}
