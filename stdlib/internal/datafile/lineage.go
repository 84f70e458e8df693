package datafile

import (
	"strconv"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Dataset returns what a source reads from its property `path`. A part is a sheet or the like.
func (s Selection) Dataset(t spec.Tracer, part string) spec.Dataset {
	pattern := ""
	if s.Files != nil {
		pattern = *s.Files
	} else if t.Given("files") {
		pattern = "{files}"
	}
	return t.File("path", pattern, part)
}

// Trace feeds a source's columns from a file, which has each under its own name or under that in names.
func (s Selection) Trace(t spec.Tracer, file spec.Dataset, names map[string]*string) {
	t.Choose(file.Rows())
	for _, column := range t.Outputs()[0].Columns {
		switch name := names[column.Name]; {
		case s.FileColumn != nil && column.Name == *s.FileColumn:
			t.Give("", column.Name)
		case name != nil:
			t.Give("", column.Name, file.Column(*name))
		default:
			t.Give("", column.Name, file.Column(column.Name))
		}
	}
}

// NamesOf returns the name that each declared column has in the file, where one is given.
func NamesOf[C any](columns spec.Declared[C], name func(C) *string) map[string]*string {
	names := map[string]*string{}
	for _, column := range columns {
		names[column.Name] = name(column.Options)
	}
	return names
}

// LocateInOrder says that a file has no header, and so has the columns by their places.
func LocateInOrder(file spec.Dataset, columns []types.Column) {
	for i, column := range columns {
		file.Locate(column.Name, strconv.Itoa(i))
	}
}

// TraceWrite says that a destination writes its property `path`. Without a header, the columns of
// its lines, or else of its input, are found by their places.
func TraceWrite(t spec.Tracer, lines spec.Computed, header bool) {
	file := t.File("path", "", "")
	if columns := lines.Columns(); !header {
		if len(columns) == 0 {
			columns = t.Inputs()[0].Columns
		}
		LocateInOrder(file, columns)
	}
	file.WriteInput()
	file.Add()
}
