package parquet

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

const (
	codeFile   = datafile.Code
	codeHeader = "header"
)

// file is an open Parquet file.
type file struct {
	*pq.File
	in     *datafile.Input
	handle *io.SectionReader
	shown  string
	bound  []binding
	// users counts the row groups that are not yet read.
	users int
}

// binding is how a declared column is read from one file.
type binding struct {
	column    *pq.Column
	stored    types.Type
	decode    decoder
	converter *convert.Converter
}

func (f *file) damaged(cause error) error {
	return plugin.Errorf(vec.CodeMalformed, "%s: the Parquet file is damaged or cut short (%w); get a new copy", f.shown, cause)
}

// survive is deferred around the library, which panics on some damaged files.
func (f *file) survive(err *error) {
	if cause := recover(); cause != nil {
		*err = f.damaged(fmt.Errorf("%v", cause))
	}
}

func openFile(c plugin.Context, in *datafile.Input, columns spec.Declared[columnProperties]) (_ *file, err error) {
	f := &file{in: in, shown: in.Shown}
	if f.handle, err = in.Random(c); err != nil {
		return nil, err
	}
	if err := f.readFooter(f.handle.Size()); err != nil {
		return nil, err
	}
	return f, f.bind(columns)
}

func (f *file) readFooter(size int64) (err error) {
	defer f.survive(&err)
	top := make([]byte, min(size, 4))
	if _, err := f.handle.ReadAt(top, 0); err != nil && size > 0 {
		return f.damaged(err)
	}
	switch string(top) {
	case "PAR1":
	case "PARE":
		return plugin.Errorf(codeFile, "%s: the Parquet file is encrypted; export it without encryption", f.shown)
	case "":
		return plugin.Errorf(codeFile, "%s: the file is empty; a Parquet file without rows still names its columns", f.shown)
	default:
		return plugin.Errorf(codeFile, "%s: this is not a Parquet file, for it starts with %q; read it with the source for its format", f.shown, top)
	}
	if f.File, err = pq.OpenFile(f.handle, size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true), pq.ReadBufferSize(32<<10)); err != nil {
		return f.damaged(err)
	}
	var rows int64
	for _, group := range f.Metadata().RowGroups {
		if group.NumRows < 0 {
			return f.damaged(errors.New("a row group has a negative size"))
		}
		rows += group.NumRows
	}
	if rows != f.NumRows() {
		return f.damaged(errors.New("its counts of rows disagree"))
	}
	return nil
}

// find returns the column of a name; case counts only where two differ in nothing else.
func (f *file) find(name string) (*pq.Column, error) {
	var names []string
	var exact, alike []*pq.Column
	for _, column := range f.Root().Columns() {
		names = append(names, column.Name())
		if column.Name() == name {
			exact = append(exact, column)
		} else if strings.EqualFold(column.Name(), name) {
			alike = append(alike, column)
		}
	}
	if len(exact) == 0 {
		exact = alike
	}
	switch near := spec.Nearest(name, names); {
	case len(exact) == 1:
		return exact[0], nil
	case len(exact) > 1:
		return nil, plugin.Errorf(codeHeader, "%s: several columns are named %q, so it is not known which to read; spell it as the file does, or rename one", f.shown, name)
	case near != "":
		return nil, plugin.Errorf(codeHeader, "%s: there is no column %q; the nearest is %q: rename the column, or give it { header = %q }", f.shown, name, near, near)
	}
	return nil, plugin.Errorf(codeHeader, "%s: there is no column %q among %q; remove it, or give its name in the file with { header = \"…\" }", f.shown, name, names[:min(len(names), 20)])
}

func (f *file) typeOf(column *pq.Column, declared types.Kind) (types.Type, decoder, error) {
	what := "a list, a map or a struct"
	if column.Leaf() && !column.Repeated() {
		t, decode := decoderOf(column.Type(), declared)
		if t.Nullable = column.Optional(); decode != nil {
			return t, decode, nil
		}
		what = "of the type " + column.Type().String()
	}
	return types.Type{}, nil, plugin.Errorf(codeHeader, "%s: the column %q is %s, which cannot be read; declare only the others, or export it as text", f.shown, column.Name(), what)
}

func (f *file) bind(columns spec.Declared[columnProperties]) (err error) {
	defer f.survive(&err)
	for _, declared := range columns {
		var b binding
		if b.column, err = f.find(nameInFile(declared)); err != nil {
			return err
		}
		if b.stored, b.decode, err = f.typeOf(b.column, declared.Type.Kind); err != nil {
			return err
		}
		if b.converter, err = convert.New(b.stored, declared.Type); err != nil {
			return plugin.Errorf(codeHeader, "%s: the column %q holds %s, which cannot be read as %s; declare it as %[3]s", f.shown, b.column.Name(), b.stored, declared.Type)
		}
		f.bound = append(f.bound, b)
	}
	return nil
}

// unbound returns the columns that no declared one reads.
func (f *file) unbound() (columns []types.Column, err error) {
	defer f.survive(&err)
	var own ownTypes
	if text, ok := f.Lookup(ownTypesKey); ok {
		if err := json.Unmarshal([]byte(text), &own); err != nil || own.Version != ownTypesVersion {
			return nil, plugin.Errorf(codeFile, "%s: its note of the columns' types is damaged, or from a newer version; declare the columns", f.shown)
		}
	}
	for _, column := range f.Root().Columns() {
		if slices.ContainsFunc(f.bound, func(b binding) bool { return b.column == column }) {
			continue
		}
		t, _, err := f.typeOf(column, types.Invalid)
		if err != nil {
			return nil, err
		}
		if i := types.Index(own.Columns, column.Name()); i >= 0 && t.Kind == types.String {
			switch noted := own.Columns[i].Type; noted.Kind {
			case types.Time, types.DateTime, types.DateTimeOffset, types.Path, types.String:
				t.Kind, t.Length = noted.Kind, max(noted.Length, 0)
			}
		}
		if t.Kind == types.Null {
			t = types.Of(types.String).OrNull()
		}
		columns = append(columns, types.Column{Name: column.Name(), Type: t})
	}
	return columns, nil
}

// checkPages walks a column chunk's page headers, whose sizes the library allocates on trust.
func (f *file) checkPages(chunk *format.ColumnMetaData, rows int64) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	var protocol thrift.CompactProtocol
	var values int64
	buffer := bufio.NewReader(nil)
	for end := at + chunk.TotalCompressedSize; at < end; {
		section := io.NewSectionReader(f.handle, at, end-at)
		buffer.Reset(section)
		var h format.PageHeader
		if err := thrift.NewDecoder(protocol.NewReader(buffer)).Decode(&h); err != nil {
			return f.damaged(err)
		}
		read, err := section.Seek(0, io.SeekCurrent)
		at += read - int64(buffer.Buffered()) + int64(h.CompressedPageSize)
		if err != nil || h.CompressedPageSize < 0 || at > min(end, f.Size()) {
			return f.damaged(errors.New("a page runs past its column"))
		}
		count := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues)
		if max(h.UncompressedPageSize, h.CompressedPageSize) > maxPageBytes || max(count, h.DictionaryPageHeader.V.NumValues) > maxPageValues {
			return plugin.Errorf(codeFile, "%s: a page has more than %d MiB or %d values; write the file with smaller pages", f.shown, maxPageBytes>>20, maxPageValues)
		}
		values += int64(count)
	}
	if values != rows {
		return f.damaged(fmt.Errorf("a column has %d values for %d rows", values, rows))
	}
	return nil
}
