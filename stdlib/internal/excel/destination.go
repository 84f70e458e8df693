package excel

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/mistake"
	"pkgflow/stdlib/internal/textcells"
)

type destinationProperties struct {
	Path   spec.Path `is:"target" doc:"The workbook to write. Missing folders are created."`
	Sheet  string    `default:"Sheet1" doc:"The name of its sheet."`
	Header bool      `default:"true" doc:"Whether the first row names the columns."`

	Columns spec.Computed `doc:"The columns to write; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

func (p *destinationProperties) mistakes(input []types.Column) (mistakes mistake.List) {
	const longestName = 31
	if p.Sheet == "" || textLength(p.Sheet) > longestName || strings.ContainsAny(p.Sheet, `\/?*[]:`) ||
		strings.Trim(p.Sheet, "'") != p.Sheet || strings.ContainsFunc(p.Sheet, unicode.IsControl) {
		mistakes.Addf("sheet", `use 1 to 31 characters, without \ / ? * [ ] : or an outer apostrophe`, "Excel does not take %q as the name of a sheet", p.Sheet)
	}
	switch extension := strings.ToLower(filepath.Ext(string(p.Path))); extension {
	case ".xls", ".xlsb", ".xlsm", ".csv", ".gz", ".gzip", ".zst", ".zstd":
		mistakes.Addf("path", "end the name in .xlsx", "an .xlsx workbook is written, which Excel would not open as %s", extension)
	}
	columns := plugin.Written(input, p.Columns)
	if len(columns) > maxColumns {
		mistakes.Addf("", "write fewer", "a sheet holds %d columns, and there are %d", maxColumns, len(columns))
	}
	for _, column := range columns {
		if column.Type.Kind == types.List || column.Type.Kind == types.Record {
			mistakes.Addf("", "turn it into a string, or write `column` lines that leave it out",
				"the column %s is a %s, which a cell cannot hold", column.Name, column.Type)
		}
	}
	return mistakes
}

func checkDestination(p *destinationProperties, c spec.Checker) {
	p.mistakes(c.Inputs()[0].Columns).Report(c)
}

// Validate checks that the file can be made.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	if _, err := datafile.ValidateTarget(v, p.Path); err != nil {
		return err
	}
	return p.mistakes(v.Inputs()[0]).BareErr(mistake.Code)
}

// destination is a workbook that is being written.
type destination struct {
	textcells.Encoder
	shown    string
	encoders []encoder
	archive  *zip.Writer
	sheet    *bufio.Writer
	rows     int64
	numbered []byte
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	if err := p.mistakes(flow.Inputs()[0]).BareErr(mistake.Code); err != nil {
		return nil, err
	}
	d, columns := &destination{shown: flow.Show(p.Path)}, plugin.Written(flow.Inputs()[0], p.Columns)
	d.Encoder = textcells.Encoder{Flow: flow, Lines: p.Columns, AppendRow: d.appendRow, Write: d.writeRows}
	header := []byte(rowOpening)
	for i, column := range columns {
		e, err := newEncoder(column, i+1)
		if err != nil {
			return nil, err
		}
		d.encoders = append(d.encoders, e)
		header = append(header, cellOpening(i+1, styleHeader)+textOpening...)
		header = append(appendText(header, column.Name), textClosing...)
	}
	file, err := flow.CreateFile(plugin.FileOptions{Path: p.Path})
	if err != nil {
		return nil, err
	}
	d.archive = zip.NewWriter(file)
	var out io.Writer
	for _, part := range skeleton(p.Sheet, columns) {
		if out, err = d.archive.Create(part[0]); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(out, xml.Header+part[1]); err != nil {
			return nil, err
		}
	}
	d.sheet = bufio.NewWriterSize(out, 64<<10)
	if p.Header {
		err = d.writeRows(append(header, rowClosing...))
	}
	return d, err
}

const (
	rowOpening = `<row r="` + rowMark + `">`
	rowClosing = `</row>` + rowEnd
)

// writeRows numbers encoded rows, and adds them to the sheet.
func (d *destination) writeRows(encoded []byte) error {
	var digits [8]byte
	for len(encoded) > 0 {
		if d.rows++; d.rows > maxRows {
			return plugin.Errorf(vec.CodeOverflow, "%s: there are more rows than the %d that a sheet holds; split them over several workbooks, or write CSV or Parquet", d.shown, maxRows)
		}
		var row []byte
		row, encoded, _ = bytes.Cut(encoded, []byte(rowEnd))
		rowNumber := strconv.AppendInt(digits[:0], d.rows, 10)
		d.numbered = d.numbered[:0]
		for at := bytes.IndexByte(row, rowMark[0]); at >= 0; at = bytes.IndexByte(row, rowMark[0]) {
			d.numbered, row = append(append(d.numbered, row[:at]...), rowNumber...), row[at+1:]
		}
		d.numbered = append(d.numbered, row...)
		if _, err := d.sheet.Write(d.numbered); err != nil {
			return err
		}
	}
	return nil
}

func (d *destination) EndInput(int) error {
	if _, err := d.sheet.WriteString(sheetClosing); err != nil {
		return err
	}
	if err := d.sheet.Flush(); err != nil {
		return err
	}
	return d.archive.Close()
}

// appendRow is a textcells.AppendRow.
func (d *destination) appendRow(dst []byte, columns []*vec.Vector, row int32, faults *vec.Faults) []byte {
	dst = append(dst, rowOpening...)
	for i, v := range columns {
		if v.Type.Kind == types.Null || v.IsNull(row) {
			continue
		}
		var code, message string
		if dst, code, message = d.encoders[i].append(dst, v, row); code != "" {
			*faults = append(*faults, vec.Fault{Row: row, Column: d.encoders[i].Name, Code: code, Message: message})
			return dst
		}
	}
	return append(dst, rowClosing...)
}
