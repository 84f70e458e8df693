package delimited

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

type destinationProperties struct {
	Path      spec.Path `is:"target" doc:"The file to write. Missing folders are created. A .gz or .zst file is compressed."`
	Header    bool      `default:"true" doc:"Whether the first line names the columns."`
	Delimiter string    `default:"," doc:"The text between fields."`
	Encoding  string    `default:"utf-8" doc:"The file's encoding, such as \"utf-8-bom\" for Excel, \"utf-16\" or \"windows-1252\"."`
	Newline   string    `default:"\n" doc:"What ends a row: \"\\n\", \"\\r\\n\" or \"\\r\"."`
	Append    bool      `default:"false" doc:"Adds the rows to the file that is there, which must have the same header."`
	Quotes    string    `default:"needed" choices:"needed,always,never" doc:"Which fields get quotes. With never, one that holds the delimiter or a line break is a bad row."`

	GuardFormulas bool `default:"false" doc:"Puts an apostrophe before text that a spreadsheet would run as a formula."`

	Columns spec.Computed `doc:"The columns to write; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

func (p *destinationProperties) dialect() dialect { return dialect{p.Delimiter, `"`} }

func (p *destinationProperties) mistakes() (mistakes []mistake) {
	if err := p.dialect().checkDelimiter(); err != nil {
		mistakes = append(mistakes, mistake{"delimiter", err, delimiterRemedy})
	}
	if _, err := datafile.FindCharset(p.Encoding); err != nil {
		mistakes = append(mistakes, mistake{"encoding", err, datafile.EncodingRemedy})
	}
	if !slices.Contains([]string{"\n", "\r\n", "\r"}, p.Newline) {
		mistakes = append(mistakes, mistake{"newline", fmt.Errorf("%q is not a line break", p.Newline), `write "\n", "\r\n" or "\r"`})
	}
	if p.GuardFormulas && p.Quotes == quotesNever {
		mistakes = append(mistakes, mistake{"quotes", errors.New("guard_formulas needs quotes to keep a text in one cell"), "take one of the two out"})
	}
	return mistakes
}

func checkDestination(p *destinationProperties, c spec.Checker) {
	for _, m := range p.mistakes() {
		m.report(c)
	}
	for _, column := range plugin.Written(c.Inputs()[0].Columns, p.Columns) {
		if column.Type.Kind != types.List && column.Type.Kind != types.Record {
			continue
		}
		property := ""
		if len(p.Columns) > 0 {
			property = "column " + column.Name
		}
		c.Errorf(property, "turn it into a string, or write `column` lines that leave it out",
			"the column %s is a %s, which a delimited file cannot hold", column.Name, column.Type)
	}
}

// destination is a file that is being written.
type destination struct {
	flow    plugin.Flow
	lines   spec.Computed
	columns []types.Column
	format  *rowFormat
	charset datafile.Charset
	file    *datafile.Output
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	if mistakes := p.mistakes(); len(mistakes) > 0 {
		return nil, mistakes[0].err()
	}
	d := &destination{flow: flow, lines: p.Columns, columns: plugin.Written(flow.Inputs()[0], p.Columns)}
	var err error
	if d.charset, err = datafile.FindCharset(p.Encoding); err != nil {
		return nil, err
	}
	if d.format, err = newRowFormat(d.columns, p); err != nil {
		return nil, err
	}
	if p.Header && p.Quotes == quotesNever && slices.ContainsFunc(types.Names(d.columns), d.format.breaksRow) {
		return nil, plugin.Errorf(codeHeader, `%s: a column's name holds the delimiter or a line break; rename it, or set quotes = "needed"`, flow.Show(p.Path))
	}
	options, err := d.fileOptions(p)
	if err != nil {
		return nil, err
	}
	if p.Append {
		if err := d.checkAppend(p); err != nil {
			return nil, err
		}
	}
	if d.file, err = datafile.Create(flow, options); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *destination) fileOptions(p *destinationProperties) (plugin.FileOptions, error) {
	var header string
	if d.charset.Marked {
		header = datafile.ByteOrderMark
	}
	if p.Header {
		header += d.format.header(types.Names(d.columns))
	}
	options := plugin.FileOptions{Path: p.Path, Append: p.Append}
	var errs [4]error
	options.Header, errs[0] = d.charset.Encode(header)
	options.Newline, errs[1] = d.charset.Encode(p.Newline)
	options.LineEnd, errs[2] = d.charset.Encode(p.Newline[len(p.Newline)-1:])
	_, errs[3] = d.charset.Encode(p.Delimiter)
	if errors.Join(errs[:]...) != nil {
		return options, plugin.Errorf(vec.CodeEncoding, `%s: cannot write the header and the delimiter, for %s; change them, or set encoding = "utf-8"`,
			d.flow.Show(p.Path), d.charset.Lacking(header+p.Delimiter))
	}
	return options, nil
}

// checkAppend refuses to add rows to a file that has other columns or another encoding.
func (d *destination) checkAppend(p *destinationProperties) error {
	shown := d.flow.Show(p.Path)
	file, err := datafile.Existing(d.flow, p.Path)
	if file == nil {
		return err
	}
	defer file.Close()

	names := types.Names(d.columns)
	length := 2*len(d.format.header(names)) + 4<<10
	text, found := d.charset.Decode(file)
	top, _, err := readUpTo(text, make([]byte, 0, length), length)
	if err != nil {
		return datafile.ReadError(shown, err)
	}
	if len(top) == 0 && !found.Marked {
		return nil
	}
	if !d.charset.Continues(found) {
		return plugin.Errorf(vec.CodeEncoding, "%s: cannot append %s to a file that is in another encoding; set encoding to the file's, or write to another file",
			shown, d.charset.Name)
	}
	if p.GuardFormulas {
		for i, name := range names {
			names[i] = string(appendGuarded(nil, name))
		}
	}
	existing, _ := p.dialect().firstRecord(vec.View(top))
	if p.Header && !slices.Equal(headerKeys(existing), headerKeys(names)) {
		line, _ := cutLine(vec.View(top))
		return plugin.Errorf(codeHeader, "%s line 1: cannot append, for the file starts with %s and the header of these rows is %s; write the same columns in the same order and with the same delimiter, or write to another file",
			shown, excerpt(line), excerpt(strings.Join(names, p.Delimiter)))
	}
	return nil
}

func (d *destination) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	w := &writer{destination: d, out: out}
	if d.charset.Codec != nil {
		w.encoder = d.charset.Codec.NewEncoder()
	}
	var err error
	w.projection, err = plugin.NewProjection(d.flow, d.flow.Inputs(), d.lines, d.columns)
	return w, err
}

func (d *destination) EndInput(int) error { return d.file.Finish() }

// writer is one worker's part of a destination.
type writer struct {
	*destination
	out        plugin.Output
	projection *plugin.Projection
	encoder    transform.Transformer // nil for UTF-8
	pending    []byte

	faults   vec.Faults
	goodRows []int32
	scratch  []byte
}

func (w *writer) Process(b *vec.Batch) (err error) {
	result, faults := w.projection.Apply(b)
	rows := result.Rows
	if w.encoder != nil || w.format.quotes == quotesNever {
		faults = w.addUnwritable(result, faults)
		w.goodRows = faults.Without(w.goodRows[:0], rows)
		rows = w.goodRows
	}
	if len(faults) > 0 {
		if err := w.out.Reject(b, faults); err != nil {
			return err
		}
	}
	if w.encoder == nil {
		w.pending = w.format.appendRows(w.pending, result.Cols, rows)
		return nil
	}
	w.scratch = w.format.appendRows(w.scratch[:0], result.Cols, rows)
	w.pending, _, err = transform.Append(w.encoder, w.pending, w.scratch)
	return err
}

// addUnwritable returns faults with one more for each row that the file cannot hold.
func (w *writer) addUnwritable(b *vec.Batch, faults vec.Faults) vec.Faults {
	w.faults = append(w.faults[:0], faults...)
	if w.encoder != nil {
		w.findUnencodable(b)
	}
	if w.format.quotes == quotesNever {
		w.findUnquotable(b)
	}
	return w.faults.Sorted()
}

func (w *writer) findUnquotable(b *vec.Batch) {
	for i, v := range b.Cols {
		for _, row := range b.Rows {
			if v.IsNull(row) {
				continue
			}
			w.scratch = w.format.cells[i].formatter.Append(w.scratch[:0], v, row)
			if text := vec.View(w.scratch); w.format.breaksRow(text) {
				w.faults = append(w.faults, vec.Fault{Row: row, Column: w.columns[i].Name, Code: vec.CodeMalformed, Message: fmt.Sprintf(
					`cannot write %s without quotes, for it holds the delimiter or a line break; replace that, or set quotes = "needed"`, excerpt(text))})
			}
		}
	}
}

func (w *writer) findUnencodable(b *vec.Batch) {
	for i, column := range w.columns {
		if column.Type.Kind != types.String && column.Type.Kind != types.Path {
			continue
		}
		v := b.Cols[i]
		for _, row := range b.Rows {
			if v.IsNull(row) {
				continue
			}
			var err error
			if w.scratch, _, err = transform.Append(w.encoder, w.scratch[:0], vec.Bytes(v.Strs[row])); err != nil {
				w.faults = append(w.faults, vec.Fault{Row: row, Column: column.Name, Code: vec.CodeEncoding, Message: fmt.Sprintf(
					`cannot write %s, for %s; replace it, or set encoding = "utf-8"`, excerpt(v.Strs[row]), w.charset.Lacking(v.Strs[row]))})
			}
		}
	}
}

func (w *writer) Flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	_, err := w.file.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}
