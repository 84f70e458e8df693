package fixedwidth

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
)

// maxRecordWidth bounds a layout, and so the memory of a batch.
const maxRecordWidth = 1 << 20

// recordProperties is the properties that reading and writing share.
type recordProperties struct {
	Encoding    string `default:"utf-8" doc:"The file's encoding, such as \"windows-1252\" or \"ibm037\"."`
	Unit        string `default:"characters" choices:"characters,bytes" is:"literal" doc:"What widths count."`
	LineEnds    bool   `default:"true" is:"literal" doc:"With false, records follow each other without a line break."`
	RecordWidth *int64 `min:"1" is:"literal" doc:"The width of a record that has filler after its last column."`
	DecimalMark string `default:"." doc:"The mark before decimals: \".\" or \",\"."`

	Columns spec.Declared[columnProperties] `is:"required" doc:"The fields, in order."`
}

type columnProperties struct {
	Width           *int64  `min:"1" is:"literal" doc:"The field's width. Without one, the last column runs to the end of the line."`
	Skip            int64   `default:"0" min:"0" is:"literal" doc:"The width of filler before the field."`
	Align           *string `choices:"left,right" is:"literal" doc:"Where the value stands: by default right for numbers, and otherwise left."`
	Pad             string  `default:" " is:"literal" doc:"The character that fills the rest of the field."`
	ImpliedDecimals bool    `default:"false" is:"literal" doc:"The field has no decimal mark: its last digits are the decimals of the type's scale."`
	Format          *string `doc:"The .NET pattern of a date, time or number, such as \"yyyyMMdd\"."`
}

type field struct {
	types.Column
	skip, width int // width is 0 for a ragged field
	pad         string
	options     convert.Options

	right, implied, text, number bool
}

type layout struct {
	fields  []field
	charset datafile.Charset
	// width is that of a record or, if it is ragged, of what comes before the last field.
	width int
	// inBytes is not set for an encoding in which bytes and characters are the same.
	inBytes, ragged, lineEnds bool
	unit                      string
}

// reporter takes a mistake in a property, as a spec.Checker's Errorf does.
type reporter func(property, remedy, format string, args ...any)

// atRun returns a reporter for computed properties, which adds each mistake to err.
func atRun(err *error) reporter {
	return func(property, remedy, format string, args ...any) {
		*err = errors.Join(*err, plugin.Errorf("property", "%s: %s; %s", property, fmt.Sprintf(format, args...), remedy))
	}
}

func (r *recordProperties) layout(report reporter) layout {
	l := layout{lineEnds: r.LineEnds, unit: r.Unit}
	var err error
	if l.charset, err = datafile.FindCharset(r.Encoding); err != nil {
		report("encoding", datafile.EncodingRemedy, "%v", err)
	}
	_, singleByte := l.charset.Codec.(*charmap.Charmap)
	l.inBytes = r.Unit == "bytes" && !singleByte
	if space, _ := l.charset.Encode(" "); l.inBytes && len(space) != 1 {
		report("unit", "give the widths in characters", "widths in bytes do not go with %s", r.Encoding)
	}
	mark := byte('.')
	if r.DecimalMark == "," {
		mark = ','
	} else if r.DecimalMark != "." {
		report("decimal_mark", `write "." or ","`, "the decimal mark is a point or a comma")
	}
	for i, column := range r.Columns {
		f := newField(column, mark, report)
		if l.ragged = f.width == 0; l.ragged && (i < len(r.Columns)-1 || !r.LineEnds || r.RecordWidth != nil) {
			report("column "+f.Name, "give it one, as in { width = 10 }", "the column %s has no width, which only the last of a ragged line may lack", f.Name)
		}
		l.fields, l.width = append(l.fields, f), l.width+f.skip+f.width
	}
	if r.RecordWidth != nil {
		if *r.RecordWidth < int64(l.width) {
			report("record_width", "check the widths", "the columns take %d %s, which is more than record_width", l.width, l.unit)
		}
		l.width = bounded(*r.RecordWidth)
	}
	if l.width > maxRecordWidth {
		report("", "check the widths", "a record is wider than %d %s, the limit", maxRecordWidth, l.unit)
	}
	return l
}

func bounded(width int64) int { return int(min(width, maxRecordWidth+1)) }

func newField(column spec.DeclaredColumn[columnProperties], mark byte, report reporter) field {
	o, kind, property := column.Options, column.Type.Kind, "column "+column.Name
	f := field{
		Column: types.Column{Name: column.Name, Type: column.Type},
		skip:   bounded(o.Skip), pad: o.Pad, implied: o.ImpliedDecimals,
		text:    kind == types.String || kind == types.Path,
		number:  kind == types.Int || kind == types.Decimal || kind == types.Float,
		options: convert.Options{Place: convert.InFile, DecimalMark: mark},
	}
	if f.right = f.number; o.Align != nil {
		f.right = *o.Align == "right"
	}
	if o.Width != nil {
		f.width = bounded(*o.Width)
	}
	if o.Format != nil {
		f.options.Format = *o.Format
	}
	if _, err := convert.NewParser(f.Type, f.options); err != nil {
		report(property, "change the column's type or its format", "%v", err)
	}
	switch {
	case len(f.pad) != 1 || f.pad[0] < ' ' || f.pad[0] > '~':
		report(property, `write one such as " ", "0" or "*"`, "pad is one printable ASCII character")
	case !f.text && !strings.ContainsAny(f.pad, " *_#") && (f.pad != "0" || !f.number || !f.right):
		report(property, `pad with " ", "*", "_" or "#", or a right-aligned number with "0"`, "the padding %q could be taken for a part of the value", f.pad)
	case f.implied && (kind != types.Decimal || o.Format != nil):
		report(property, "declare it as in decimal(9,2), whose scale counts the decimals", "implied_decimals is for a decimal without a format")
	}
	return f
}

// advance returns the offset in s after so many units, or -1 if it has fewer.
func advance(s string, units int, inBytes bool) int {
	if units > len(s) {
		return -1
	}
	if inBytes {
		return units
	}
	for at := range s {
		if units == 0 {
			return at
		}
		units--
	}
	if units > 0 {
		return -1
	}
	return len(s)
}

func isASCII(s string) bool {
	var all byte
	for i := range len(s) {
		all |= s[i]
	}
	return all < utf8.RuneSelf
}

func hasLineBreak(s string) bool {
	return strings.IndexByte(s, '\n') >= 0 || strings.IndexByte(s, '\r') >= 0
}
