package jsonfile

import (
	"io"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/textcells"
)

type destinationProperties struct {
	Path   spec.Path `is:"target" doc:"The file to write. Missing folders are created, and a .gz or .zst file is compressed."`
	Lines  *bool     `doc:"Whether each row is a line of its own, with no array around them. By default that is so for .jsonl and .ndjson."`
	Append bool      `default:"false" doc:"Adds JSON lines to the file that is there."`

	Columns spec.Computed `doc:"The columns to write; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

const appendProblem, appendRemedy = "rows cannot be added to an array that is closed", "set lines = true"

func checkDestination(p *destinationProperties, c spec.Checker) {
	if p.Append && c.Known("lines") && (p.Lines != nil || c.Known("path")) && !isLines(p.Lines, p.Path) {
		c.Errorf("append", appendRemedy, appendProblem)
	}
}

// checkAppend refuses to add lines to a file that is something else.
func (p *destinationProperties) checkAppend(c plugin.Context) error {
	if !p.Append {
		return nil
	}
	if !isLines(p.Lines, p.Path) {
		return plugin.Errorf("property", "append: %s; %s", appendProblem, appendRemedy)
	}
	in, err := datafile.Existing(c, p.Path)
	if in == nil {
		return err
	}
	defer in.Close()
	text, charset := datafile.Charset{}.Decode(in)
	w := window{in: text}
	if first := w.peek(); charset.Codec != nil || first != '{' && first != 0 {
		return plugin.Errorf(datafile.Code, "%s: cannot append, for the file is not JSON lines in UTF-8; write to another file", in.Shown)
	}
	return w.err
}

// Validate checks that the file can be made or continued.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	need, err := datafile.ValidateTarget(v, p.Path)
	if err != nil {
		return err
	}
	return plugin.Lacks(need, p.checkAppend(v))
}

type destination struct {
	textcells.Encoder
	file *datafile.Output
	// array is set unless the file is JSON lines, and begun once it has a row.
	array, begun bool
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	if err := p.checkAppend(flow); err != nil {
		return nil, err
	}
	d := &destination{array: !isLines(p.Lines, p.Path)}
	options := plugin.FileOptions{Path: p.Path, Append: p.Append, LineEnd: []byte("\n"), Newline: []byte("\n")}
	before, after := "", "\n"
	if d.array {
		options.Header, before, after = []byte("["), ",\n", ""
	}
	format, err := newObjectFormat(plugin.Written(flow.Inputs()[0], p.Columns), before, after)
	if err != nil {
		return nil, err
	}
	d.Encoder = textcells.Encoder{Flow: flow, Lines: p.Columns, AppendRow: format.appendRow, Write: d.write}
	d.file, err = datafile.Create(flow, options)
	return d, err
}

func (d *destination) write(rows []byte) error {
	if d.array && !d.begun {
		rows, d.begun = rows[len(","):], true
	}
	_, err := d.file.Write(rows)
	return err
}

func (d *destination) EndInput(int) error {
	if d.array {
		if _, err := io.WriteString(d.file, "\n]\n"); err != nil {
			return err
		}
	}
	return d.file.Finish()
}
