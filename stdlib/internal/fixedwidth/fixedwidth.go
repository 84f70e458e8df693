// Package fixedwidth reads and writes text whose fields have fixed places.
//
// Workers take turns to cut a chunk of records from the text (chunk.go), then cut and parse
// the fields side by side (reader.go). A destination's workers encode side by side too.
package fixedwidth

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// Extensions returns the fixed source and destination.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewSource(spec.Def[sourceProperties]{
			About: spec.About{Name: "fixed", Doc: "Reads fixed-width or ragged-right text files."},
			Check: checkSource,
			Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.WithFileColumn(p.Columns.Columns())}}
			},
		}, openSource),
		plugin.NewDestination(spec.Def[destinationProperties]{
			About: spec.About{Name: "fixed", Doc: "Writes a fixed-width or ragged-right text file, which appears whole or not at all."},
			Check: checkDestination,
		}, openDestination),
	}
}
