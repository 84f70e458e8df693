// Package excel reads and writes .xlsx workbooks.
//
// A workbook is a zip archive of XML parts, which are streamed with archive/zip and encoding/xml.
// excelize streams rows too, but as of v2.11.1 its iterator gives a cell as a string without its
// type or style, so a date, a number, an error and a text cannot be told apart short of loading
// the whole sheet. It also drops the XML decoder's errors, so a damaged sheet just ends early.
//
// A source opens the archive (workbook.go), reads a sheet's rows in turn (sheet.go) and converts
// their cells side by side (cell.go). A destination's workers encode rows side by side (encode.go)
// and write in turn.
package excel

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
)

// Extensions returns the excel source and destination.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewSource(spec.Def[sourceProperties]{
			About: spec.About{Name: "excel", Doc: "Reads a sheet of an .xlsx workbook."},
			Check: checkSource,
			Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.columns()}}
			},
		}, openSource),
		plugin.NewDestination(spec.Def[destinationProperties]{
			About: spec.About{Name: "excel", Doc: "Writes an .xlsx workbook of one sheet, which appears whole or not at all."},
			Check: checkDestination,
		}, openDestination),
	}
}

// Excel's own limits.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
	maxText    = 32767 // UTF-16 units in a cell
	maxDigits  = 15
)

// The codes of failures that concern a whole file.
const (
	codeFile   = datafile.Code
	codeHeader = "header"
)
