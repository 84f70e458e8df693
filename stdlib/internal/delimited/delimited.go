// Package delimited is the csv source and destination.
//
// A source finds its header (header.go), then workers take turns to cut a chunk of whole
// records from the text (chunk.go). That is the only serial work: one pass that marks quotes
// and separators, 64 bytes at a time (scan.go). Side by side, they turn the marks into
// records (records.go) and parse those a column at a time (reader.go); strings point into
// the chunk. A destination's workers encode rows side by side (rows.go) and write in turn.
// cut.go cuts a file into parts for a loop, and part.go reads one.
package delimited

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
)

// Extensions returns the csv source and destination.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewSource(spec.Def[sourceProperties]{
			About: spec.About{Name: "csv", Doc: "Reads delimited text files."},
			Check: checkSource,
			Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.WithFileColumn(p.Columns.Columns())}}
			},
		}, openSource),
		plugin.NewDestination(spec.Def[destinationProperties]{
			About: spec.About{Name: "csv", Doc: "Writes a delimited text file, which appears whole or not at all."},
			Check: checkDestination,
		}, openDestination),
	}
}

// The codes of failures that concern a whole file.
const (
	codeFile     = datafile.Code
	codeHeader   = "header"
	codeProperty = "property"
)

// mistake is a value that a property cannot take. The compiler reports it for a literal,
// and the run for a computed one.
type mistake struct {
	property string
	cause    error
	remedy   string
}

func (m mistake) report(c spec.Checker) { c.Errorf(m.property, m.remedy, "%v", m.cause) }

func (m mistake) err() error {
	return plugin.Errorf(codeProperty, "%s: %w; %s", m.property, m.cause, m.remedy)
}

const delimiterRemedy = `write the text between two fields, such as ";" or "\t"`
