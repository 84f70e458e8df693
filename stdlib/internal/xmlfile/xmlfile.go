// Package xmlfile reads and writes XML with a repeating element.
//
// Only a pass from the start can tell what a piece of XML means, so workers take turns to find
// the texts of some rows (document.go), and parse those side by side.
package xmlfile

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// Extensions returns the xml source and destination.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewSource(spec.Def[sourceProperties]{
			About: spec.About{Name: "xml", Doc: "Reads a row from each occurrence of an element in an XML file."},
			Check: checkSource,
			Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.WithFileColumn(p.Columns.Columns())}}
			},
		}, openSource),
		plugin.NewDestination(spec.Def[destinationProperties]{
			About: spec.About{Name: "xml", Doc: "Writes an XML file with an element for each row. It appears whole or not at all."},
			Check: func(p *destinationProperties, c spec.Checker) { p.mistakes(c.Inputs()[0].Columns).Report(c) },
		}, openDestination),
	}
}
