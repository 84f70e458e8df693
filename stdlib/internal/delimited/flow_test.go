package delimited

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

var text = types.Of(types.String)

// fakeFlow is a dataflow of one component and one worker.
type fakeFlow struct {
	plugin.Flow
	batchRows int
	input     []types.Column
	file      io.Writer
}

func (f *fakeFlow) BatchRows() int                     { return f.batchRows }
func (f *fakeFlow) Inputs() [][]types.Column           { return [][]types.Column{f.input} }
func (*fakeFlow) Touch(spec.Connection, event.Dataset) {}
func (*fakeFlow) Note(string, int64)                   {}
func (*fakeFlow) Progress(_, _ int64)                  {}
func (*fakeFlow) Show(p spec.Path) string              { return string(p) }

func (f *fakeFlow) CreateFile(o plugin.FileOptions) (io.Writer, error) {
	_, err := f.file.Write(o.Header)
	return f.file, err
}

// row is what became of a record: its values, or else the code of its fault.
type row struct {
	Line   int64
	Values []vec.Value
	Code   string
}

// collector is an Output that keeps rows, or hands them to a worker.
type collector struct {
	rows []row
	// errorText holds what `.errors` would show.
	errorText []string
	next      plugin.Worker
}

func (c *collector) Emit(_ int, b *vec.Batch) error {
	if c.next != nil {
		return c.next.Process(b)
	}
	for _, i := range b.Rows {
		r := row{Line: b.Origin.Lines[i]}
		for _, column := range b.Cols {
			r.Values = append(r.Values, column.Value(i))
		}
		c.rows = append(c.rows, r)
	}
	return nil
}

func (c *collector) Reject(b *vec.Batch, faults vec.Faults) error {
	for _, f := range faults {
		c.rows = append(c.rows, row{Line: b.Origin.Lines[f.Row], Code: f.Code})
		c.errorText = append(c.errorText, f.Column, f.Message, strings.Clone(b.Origin.Records[f.Row]))
	}
	return nil
}

func (*collector) AwaitTurn() error { return nil }

func sourceOf(columns []types.Column) *sourceProperties {
	p := &sourceProperties{File: File{Header: true, Quote: `"`, Encoding: "utf-8", DecimalMark: "."}}
	for _, c := range columns {
		p.Columns = append(p.Columns, spec.DeclaredColumn[columnProperties]{Name: c.Name, Type: c.Type})
	}
	return p
}

func plainDestination() *destinationProperties {
	return &destinationProperties{Header: true, Delimiter: ",", Encoding: "utf-8", Newline: "\n"}
}

func columnsOf(count int, t types.Type) []types.Column {
	columns := make([]types.Column, count)
	for i := range columns {
		columns[i] = types.Column{Name: string(rune('a' + i)), Type: t}
	}
	return columns
}

func openReader(p *sourceProperties, in io.Reader, batchRows int, out plugin.Output) (plugin.Reader, error) {
	r, mistakes := p.reading()
	if len(mistakes) > 0 {
		return nil, mistakes[0].err()
	}
	r.search.file = "in.csv"
	s := &source{reading: r, flow: &fakeFlow{batchRows: batchRows}}
	if err := s.begin(in, 0); err != nil {
		return nil, err
	}
	return (&sources{reading: r, current: s}).NewReader(out)
}

// step takes one chunk through, and reports false if there was none.
func step(r plugin.Reader, out *collector) (bool, error) {
	if more, err := r.Claim(); !more {
		return false, err
	}
	err := r.Read()
	if flusher, ok := out.next.(plugin.Flusher); ok && err == nil {
		err = flusher.Flush()
	}
	return err == nil, err
}

func drain(p *sourceProperties, in io.Reader, batchRows int, out *collector) error {
	r, err := openReader(p, in, batchRows, out)
	for more := err == nil; more; {
		more, err = step(r, out)
	}
	return err
}

// read returns all that a file gives, in the order of its lines.
func read(p *sourceProperties, file []byte, batchRows int) (*collector, error) {
	out := &collector{}
	err := drain(p, bytes.NewReader(file), batchRows, out)
	slices.SortStableFunc(out.rows, func(a, b row) int { return int(a.Line - b.Line) })
	return out, err
}

func openWriter(p *destinationProperties, columns []types.Column, file io.Writer) (plugin.Worker, error) {
	d, err := openDestination(&fakeFlow{input: columns, file: file}, p)
	if err != nil {
		return nil, err
	}
	return d.NewWorker(0, &collector{})
}
