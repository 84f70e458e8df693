package jsonfile

import (
	"io"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/datafile"
	"pkgflow/stdlib/internal/mistake"
	"pkgflow/stdlib/internal/textcells"
)

// LineFormat returns what writes rows as JSON lines.
func LineFormat(columns []types.Column) (textcells.AppendRow, error) {
	format, err := newObjectFormat(columns, "", "\n")
	return format.appendRow, err
}

// CheckColumns returns what is wrong with columns for ReadLines.
func CheckColumns(columns spec.Declared[ColumnProperties]) mistake.List {
	_, mistakes := newSchema(columns)
	return mistakes
}

// ReadLines sends all the JSON lines of a stream to out.
func ReadLines(flow plugin.Flow, in io.Reader, shown string, columns spec.Declared[ColumnProperties], out plugin.Output) error {
	s, mistakes := newSchema(columns)
	if len(mistakes) > 0 {
		return mistakes.Err()
	}
	in, charset := datafile.Charset{}.Decode(in)
	t, r := s.open(in, shown, true, flow.BatchRows()), s.newChunkReader(flow, out)
	defer t.stop()
	for r.decoded = charset.Codec != nil; r.claim(t); {
		if err := r.Read(); err != nil {
			return err
		}
	}
	return nil
}
