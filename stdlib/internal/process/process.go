// Package process streams rows through another program.
//
// A goroutine reads the program's output into batches (output.go). Whoever has the turn writes
// its rows to the program, and emits those batches while it waits; so neither side can block
// the other, and memory stays bounded. What comes after the input has ended is a source.
package process

import (
	"errors"
	"fmt"
	"io"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/delimited"
	"pkgflow/stdlib/internal/jsonfile"
	"pkgflow/stdlib/internal/program"
	"pkgflow/stdlib/internal/textcells"
)

type properties struct {
	spec.Secrecy
	program.Program
	Format       string  `default:"csv" choices:"csv,json" is:"literal" doc:"How the program reads and writes rows: as CSV, or as JSON lines."`
	OutputFormat *string `choices:"csv,json" is:"literal" doc:"How the program writes rows, where that differs from format."`
	Header       bool    `default:"true" doc:"Whether CSV starts with a line of names, both ways."`
	OkCodes      []int64 `default:"0" doc:"The exit codes that mean success."`

	Columns spec.Declared[jsonfile.ColumnProperties] `is:"required" doc:"The columns that the program writes."`
}

// Extensions returns the process transform.
func Extensions() []plugin.Extension {
	return []plugin.Extension{plugin.NewTransform(spec.Def[properties]{
		About: spec.About{Name: "process", Effect: "runs a program", Doc: "Streams rows through a program, from its standard input to its standard output."},
		Check: check,
		Outputs: func(p *properties, _ spec.Checker) []spec.Output {
			return []spec.Output{{Columns: p.Columns.Columns(), WithoutInput: true}}
		},
	}, open)}
}

func (p *properties) writesJSON() bool {
	if p.OutputFormat != nil {
		return *p.OutputFormat == "json"
	}
	return p.Format == "json"
}

func check(p *properties, c spec.Checker) {
	p.Check(c)
	mistakes := jsonfile.CheckColumns(p.Columns)
	if c.Known("ok_codes") && len(p.OkCodes) == 0 {
		mistakes.Add("ok_codes", errors.New("with no exit code that means success, the dataflow always fails"), "list at least one, as in ok_codes = [0]")
	}
	if c.Given("header") && p.Format == "json" && p.writesJSON() {
		mistakes.Add("header", errors.New("JSON lines have no header"), "take it out")
	}
	for _, column := range p.Columns {
		if !p.writesJSON() && (column.Options.Path != nil || textcells.Nested(column.Type)) {
			mistakes.Add("column "+column.Name, errors.New("CSV has no paths and no lists"), `set format = "json"`)
		}
	}
	for _, column := range c.Inputs()[0].Columns {
		if p.Format == "csv" && textcells.Nested(column.Type) {
			mistakes.Add("", fmt.Errorf("the column %s is a %s, which CSV cannot hold", column.Name, column.Type), `drop it first, or set format = "json"`)
		}
	}
	mistakes.Report(c)
}

// encoding returns what the program is given first, and what writes each row.
func (p *properties) encoding(columns []types.Column) (header string, _ textcells.AppendRow, _ error) {
	if p.Format == "csv" {
		return delimited.StreamFormat(columns, p.Header)
	}
	appendRow, err := jsonfile.LineFormat(columns)
	return "", appendRow, err
}

func (p *properties) decode(flow plugin.Flow, in io.Reader, shown string, out plugin.Output) error {
	if p.writesJSON() {
		return jsonfile.ReadLines(flow, in, shown, p.Columns, out)
	}
	formats := make([]*string, len(p.Columns))
	for i, column := range p.Columns {
		formats[i] = column.Options.Format
	}
	return delimited.ReadStream(flow, in, shown, p.Columns.Columns(), formats, p.Header, out)
}
