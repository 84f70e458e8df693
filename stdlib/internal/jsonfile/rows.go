package jsonfile

import (
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textcells"
)

// objectFormat writes rows as objects.
type objectFormat struct {
	before, after string
	members       []member
}

type member struct {
	types.Column
	key       []byte // with its quotes and colon, and the comma before it
	formatter textcells.Formatter
}

func newObjectFormat(columns []types.Column, before, after string) (*objectFormat, error) {
	f := &objectFormat{before: before + "{", after: "}" + after}
	for i, column := range columns {
		m := member{Column: column}
		if i > 0 {
			m.key = []byte{','}
		}
		m.key = append(appendString(m.key, column.Name), ':')
		if !textcells.Nested(column.Type) {
			var err error
			if m.formatter, err = textcells.NewFormatter(column.Type); err != nil {
				return nil, err
			}
		}
		f.members = append(f.members, m)
	}
	return f, nil
}

func (f *objectFormat) appendRow(dst []byte, columns []*vec.Vector, row int32, faults *vec.Faults) []byte {
	dst = append(dst, f.before...)
	for i, v := range columns {
		m := &f.members[i]
		dst = append(dst, m.key...)
		switch kind := m.Type.Kind; {
		case v.IsNull(row):
			dst = append(dst, "null"...)
		case kind == types.String || kind == types.Path:
			if dst = appendString(dst, v.Strs[row]); !utf8.ValidString(v.Strs[row]) {
				*faults = append(*faults, vec.Fault{Row: row, Column: m.Name, Code: vec.CodeEncoding,
					Message: "the text has bytes that are not UTF-8, which JSON cannot hold; write it as bytes"})
			}
		case kind == types.Bool || kind.Numeric():
			dst = m.formatter.Append(dst, v, row)
		case kind == types.List || kind == types.Record:
			dst = append(dst, convert.EncodeJSON(v.Value(row), m.Type)...)
		default:
			dst = append(m.formatter.Append(append(dst, '"'), v, row), '"')
		}
	}
	return append(dst, f.after...)
}

func appendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, start = append(dst, s[start:i]...), i+1
		if short := strings.IndexByte(escapedBytes, c); short >= 0 {
			dst = append(dst, '\\', escapeLetters[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, s[start:]...), '"')
}
