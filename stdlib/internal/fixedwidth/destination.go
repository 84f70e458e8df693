package fixedwidth

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

type destinationProperties struct {
	Path spec.Path `is:"target" doc:"The file to write. Missing folders are created. A .gz or .zst file is compressed."`
	recordProperties
	Newline    string   `default:"\n" doc:"What ends a line: \"\\n\" or \"\\r\\n\"."`
	Append     bool     `default:"false" doc:"Adds the rows to the file that is there."`
	HeaderText []string `doc:"Lines to write above the rows."`
	FooterText []string `doc:"Lines to write below them."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

func checkDestination(p *destinationProperties, c spec.Checker) {
	p.prepare(c.Inputs()[0].Columns, c.Errorf)
	if c.Given("newline") && !p.LineEnds {
		c.Errorf("newline", "remove one of the two", "newline ends lines, and line_ends = false says that there are none")
	}
}

type destination struct {
	layout
	// places holds the input column of each field.
	places  []int
	newline string
	options plugin.FileOptions
	footer  []byte
	file    *datafile.Output
}

func (p *destinationProperties) prepare(input []types.Column, report reporter) *destination {
	d := &destination{layout: p.layout(report), options: plugin.FileOptions{Path: p.Path, Append: p.Append}}
	for _, f := range d.fields {
		place := types.Index(input, f.Name)
		if place < 0 {
			report("column "+f.Name, "name one of "+strings.Join(types.Names(input), ", "), "the input has no column %s", f.Name)
		} else if t := input[place].Type; t.Kind != f.Type.Kind || t.Scale != f.Type.Scale || t.Nullable && !f.Type.Nullable {
			report("column "+f.Name, "declare that type, or convert the column first", "the input's %s is %s, not %s", f.Name, t, f.Type)
		}
		d.places = append(d.places, place)
	}
	if p.Newline != "\n" && p.Newline != "\r\n" {
		report("newline", `write "\n" or "\r\n"`, "%q cannot end a line", p.Newline)
	}
	if p.Append && len(p.FooterText) > 0 {
		report("footer_text", "remove one of the two", "with append, a footer would come to stand between rows")
	}
	if p.LineEnds {
		d.newline = p.Newline
		d.options.Newline, _ = d.charset.Encode(p.Newline) // every encoding has line breaks
		d.options.LineEnd, _ = d.charset.Encode("\n")
	}
	if d.charset.Marked {
		d.options.Header, _ = d.charset.Encode(datafile.ByteOrderMark)
	}
	d.options.Header = append(d.options.Header, d.encodeLines("header_text", p.HeaderText, report)...)
	d.footer = d.encodeLines("footer_text", p.FooterText, report)
	return d
}

// encodeLines makes each line a whole record, if nothing else would end it.
func (d *destination) encodeLines(property string, lines []string, report reporter) (all []byte) {
	for _, line := range lines {
		encoded, err := d.charset.Encode(line)
		width := utf8.RuneCountInString(line)
		if d.inBytes {
			width = len(encoded)
		}
		end := d.newline
		switch {
		case err != nil:
			report(property, "change the text or the encoding", "%s", d.charset.Lacking(line))
		case hasLineBreak(line):
			report(property, "make each line an item of the list", "%.60q holds a line break", line)
		case !d.lineEnds && width > d.width:
			report(property, "shorten it", "%.60q is wider than a record of %d %s", line, d.width, d.unit)
		case !d.lineEnds:
			end = strings.Repeat(" ", d.width-width)
		}
		ending, _ := d.charset.Encode(end)
		all = slices.Concat(all, encoded, ending)
	}
	return all
}

// Validate checks that the file can be made or, with append, continued.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	need, err := datafile.ValidateTarget(v, p.Path)
	d := p.prepare(v.Inputs()[0], atRun(&err))
	if err != nil {
		return err
	}
	return plugin.Lacks(need, d.checkAppend(v))
}

// checkAppend refuses to add rows to a file in another encoding.
func (d *destination) checkAppend(c plugin.Context) error {
	if !d.options.Append {
		return nil
	}
	in, err := datafile.Existing(c, d.options.Path)
	if in == nil {
		return err
	}
	defer in.Close()
	text, found := d.charset.Decode(in)
	if _, err := text.Read(make([]byte, 1)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !d.charset.Continues(found) {
		return plugin.Errorf(vec.CodeEncoding, "%s: cannot append %s to a file that is in another encoding; set encoding to the file's, or write to another file", in.Shown, d.charset.Name)
	}
	return nil
}

func openDestination(flow plugin.Flow, p *destinationProperties) (_ plugin.Transform, err error) {
	d := p.prepare(flow.Inputs()[0], atRun(&err))
	if err = cmp.Or(err, d.checkAppend(flow)); err != nil {
		return nil, err
	}
	if d.file, err = datafile.Create(flow, d.options); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *destination) EndInput(int) error {
	if len(d.footer) > 0 {
		if _, err := d.file.Write(d.footer); err != nil {
			return err
		}
	}
	return d.file.Finish()
}
