package xmlfile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/mistake"
	"pkgflow/stdlib/internal/textcells"
)

type destinationProperties struct {
	Path       spec.Path `is:"target" doc:"The file to write. Missing folders are created, and a .gz or .zst file is compressed."`
	Root       string    `default:"rows" doc:"The element around all rows."`
	Element    string    `default:"row" doc:"The element of each row."`
	Namespace  string    `is:"optional" doc:"The namespace of the elements."`
	Attributes spec.Keys `is:"optional,written" doc:"The columns to write as attributes. The others are child elements."`
	Nulls      string    `default:"omit" choices:"omit,nil" doc:"Whether a null's element is left out, or written with xsi:nil. A null attribute is always left out."`

	Columns spec.Computed `doc:"The columns to write; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

func (p *destinationProperties) attributeNames() (names []string) {
	for _, key := range p.Attributes {
		names = append(names, key.Name)
	}
	return names
}

func checkName(name string) error {
	if !namePattern.MatchString(name) || name == "xmlns" {
		return fmt.Errorf("%q cannot name an XML element or attribute", name)
	}
	return nil
}

func (p *destinationProperties) mistakes(input []types.Column) (mistakes mistake.List) {
	const nameRemedy = "use a name that starts with a letter, and has only letters, digits and _ - ."
	mistakes.Add("root", checkName(p.Root), nameRemedy)
	mistakes.Add("element", checkName(p.Element), nameRemedy)
	if _, bad := appendEscaped(nil, p.Namespace); bad != "" {
		mistakes.Add("namespace", errors.New("the namespace has a character that XML cannot hold"), "remove it")
	}
	columns := plugin.Written(input, p.Columns)
	dynamic := slices.ContainsFunc(types.Names(columns), ir.IsUndeclared)
	for _, column := range columns {
		property := ""
		if len(p.Columns) > 0 {
			property = "column " + column.Name
		}
		if !ir.IsUndeclared(column.Name) {
			mistakes.Add(property, checkName(column.Name), "rename the column with a `column` line; "+nameRemedy)
		}
		if textcells.Nested(column.Type) {
			mistakes.Add(property, fmt.Errorf("the column %s is a %s, which an XML value cannot hold", column.Name, column.Type),
				"turn it into a string, or write `column` lines that leave it out")
		}
	}
	for _, name := range p.attributeNames() {
		if !dynamic && !slices.Contains(types.Names(columns), name) {
			mistakes.Add("attributes", fmt.Errorf("the destination writes no column %q", name), "name columns that it writes")
		}
	}
	return mistakes
}

// Validate checks that the file can be made.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	if _, err := datafile.ValidateTarget(v, p.Path); err != nil {
		return err
	}
	return p.mistakes(v.Inputs()[0]).Err()
}

func (p *destinationProperties) opening() []byte {
	text := []byte(xml.Header + "<" + p.Root)
	if p.Namespace != "" {
		text, _ = appendEscaped(append(text, ` xmlns="`...), p.Namespace) // mistakes has seen it
		text = append(text, '"')
	}
	if p.Nulls == "nil" {
		text = append(text, ` xmlns:xsi="`+instanceNamespace+`"`...)
	}
	return append(text, ">\n"...)
}

type destination struct {
	textcells.Encoder
	file *datafile.Output
	root string
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	if err := p.mistakes(flow.Inputs()[0]).Err(); err != nil {
		return nil, err
	}
	format, err := newRowFormat(plugin.Written(flow.Inputs()[0], p.Columns), p)
	if err != nil {
		return nil, err
	}
	d := &destination{root: p.Root}
	d.Encoder = textcells.Encoder{Flow: flow, Lines: p.Columns, AppendRow: format.appendRow, Write: func(rows []byte) error {
		_, err := d.file.Write(rows)
		return err
	}}
	d.file, err = datafile.Create(flow, plugin.FileOptions{Path: p.Path, Header: p.opening()})
	return d, err
}

func (d *destination) EndInput(int) error {
	if _, err := io.WriteString(d.file, "</"+d.root+">\n"); err != nil {
		return err
	}
	return d.file.Finish()
}
