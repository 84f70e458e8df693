package xmlfile

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textcells"
)

// rowFormat writes each row as an element on a line of its own.
type rowFormat struct {
	opening, closing     string
	attributes, children []field
}

type field struct {
	types.Column
	place               int
	before, after, null string
	formatter           textcells.Formatter
}

func newRowFormat(columns []types.Column, p *destinationProperties) (*rowFormat, error) {
	f := &rowFormat{opening: "  <" + p.Element, closing: "</" + p.Element + ">\n"}
	for i, column := range columns {
		formatter, err := textcells.NewFormatter(column.Type)
		if err != nil {
			return nil, err
		}
		c := field{Column: column, place: i, formatter: formatter}
		if slices.Contains(p.attributeNames(), column.Name) {
			c.before, c.after = " "+column.Name+`="`, `"`
			f.attributes = append(f.attributes, c)
			continue
		}
		if c.before, c.after = "<"+column.Name+">", "</"+column.Name+">"; p.Nulls == "nil" {
			c.null = "<" + column.Name + ` xsi:nil="true"/>`
		}
		f.children = append(f.children, c)
	}
	return f, nil
}

func (f *rowFormat) appendRow(dst []byte, columns []*vec.Vector, row int32, faults *vec.Faults) []byte {
	dst = appendFields(append(dst, f.opening...), f.attributes, columns, row, faults)
	dst = appendFields(append(dst, '>'), f.children, columns, row, faults)
	return append(dst, f.closing...)
}

func appendFields(dst []byte, fields []field, columns []*vec.Vector, row int32, faults *vec.Faults) []byte {
	for i := range fields {
		f := &fields[i]
		v := columns[f.place]
		if v.IsNull(row) {
			dst = append(dst, f.null...)
			continue
		}
		dst = append(dst, f.before...)
		if f.Type.Kind != types.String && f.Type.Kind != types.Path {
			dst = append(f.formatter.Append(dst, v, row), f.after...)
			continue
		}
		var bad string
		if dst, bad = appendEscaped(dst, v.Strs[row]); bad != "" {
			*faults = append(*faults, vec.Fault{Row: row, Column: f.Name, Code: vec.CodeEncoding,
				Message: fmt.Sprintf("%.60q has the character %+q, which XML cannot hold; remove it with replace()", v.Strs[row], bad)})
		}
		dst = append(dst, f.after...)
	}
	return dst
}

// A reader would turn a plain CR into LF, and in an attribute a tab or a line break into a space.
var escapes = [...]string{'\t': "&#9;", '\n': "&#10;", '\r': "&#13;", '"': "&quot;", '&': "&amp;", '<': "&lt;", '>': "&gt;"}

// appendEscaped stops at a character that XML lacks, and returns it; xml.EscapeText would replace it.
func appendEscaped(dst []byte, s string) (_ []byte, bad string) {
	start := 0
	for i, r := range s {
		switch {
		case int(r) < len(escapes) && escapes[r] != "":
			dst, start = append(append(dst, s[start:i]...), escapes[r]...), i+1
		case r < ' ' || r == 0xFFFE || r == 0xFFFF:
			return dst, string(r)
		case r == utf8.RuneError:
			if _, size := utf8.DecodeRuneInString(s[i:]); size == 1 {
				return dst, s[i : i+1]
			}
		}
	}
	return append(dst, s[start:]...), ""
}
