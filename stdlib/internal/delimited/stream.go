package delimited

import (
	"io"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// StreamFormat returns the header, if one is wanted, and what writes a row of plain CSV.
func StreamFormat(columns []types.Column, header bool) (top string, _ func([]byte, []*vec.Vector, int32, *vec.Faults) []byte, _ error) {
	format, err := newRowFormat(columns, &destinationProperties{Header: header, Delimiter: ",", Newline: "\n"})
	if err != nil {
		return "", nil, err
	}
	if header {
		top = format.header(types.Names(columns))
	}
	return top, func(dst []byte, columns []*vec.Vector, row int32, _ *vec.Faults) []byte {
		return format.appendRows(dst, columns, []int32{row})
	}, nil
}

// ReadStream sends all the rows of a stream of plain CSV to out. A column's format may be nil.
func ReadStream(flow plugin.Flow, in io.Reader, shown string, columns []types.Column, formats []*string, header bool, out plugin.Output) error {
	// A row of nulls is written as bare delimiters, and must come back.
	p := &sourceProperties{File: File{Header: header, Delimiter: new(","), Quote: `"`, Encoding: "utf-8", DecimalMark: ".", KeepEmptyRows: true}}
	for i, column := range columns {
		p.Columns = append(p.Columns, spec.DeclaredColumn[columnProperties]{Name: column.Name, Type: column.Type, Options: columnProperties{Format: formats[i]}})
	}
	how, mistakes := p.reading()
	if len(mistakes) > 0 {
		return mistakes[0].err()
	}
	how.search.file, how.skipBlankLines = shown, true
	stream := &source{reading: how, flow: flow}
	if err := stream.begin(in, 0); err != nil {
		return err
	}
	r, err := (&sources{reading: how, flow: flow, current: stream}).NewReader(out)
	for more := true; more && err == nil; {
		if more, err = r.Claim(); more {
			err = r.Read()
		}
	}
	return err
}
