package parquet

import (
	"encoding/json"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

type destinationProperties struct {
	Path        spec.Path `is:"target" doc:"The file to write. Missing folders are created."`
	Compression string    `default:"snappy" choices:"snappy,zstd,gzip,none" doc:"How pages are compressed."`
	Times       string    `default:"micros" choices:"micros,nanos,text" doc:"How times and datetimes are stored. Only text holds every one."`

	Columns spec.Computed `doc:"The columns to write; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

var codecs = map[string]compress.Codec{"snappy": &pq.Snappy, "zstd": &pq.Zstd, "gzip": &pq.Gzip, "none": &pq.Uncompressed}

// A row group is held in memory until it has so many rows or bytes.
const (
	groupRows  = 1 << 17
	groupBytes = 32 << 20
)

func checkDestination(p *destinationProperties, c spec.Checker) {
	for _, column := range plugin.Written(c.Inputs()[0].Columns, p.Columns) {
		if nested(column.Type) {
			c.Errorf("", "turn it into a string, or write `column` lines that leave it out",
				"the column %s is a %s, and only flat Parquet files are written", column.Name, column.Type)
		}
	}
}

// Validate checks that the file can be made.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	_, err := datafile.ValidateTarget(v, p.Path)
	return err
}

// orderedGroup keeps the order of its fields, which a Group sorts by name.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

// destination is a file that is being written.
type destination struct {
	flow     plugin.Flow
	lines    spec.Computed
	columns  []types.Column
	encoders []encoder  // each worker has a copy
	file     *pq.Writer //nolint:staticcheck // GenericWriter wants a Go type for the rows, and columns are written here
	output   *datafile.Output
	// rows and bytes are those of the open row group.
	rows, bytes int
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	d := &destination{flow: flow, lines: p.Columns, columns: plugin.Written(flow.Inputs()[0], p.Columns)}
	root := orderedGroup{Group: pq.Group{}}
	for i, column := range d.columns {
		e := encoder{Column: column, index: i}
		var node pq.Node
		if e.form, node = formOf(column.Type, p.Times); e.form == asText {
			var err error
			if e.formatter, err = convert.NewFormatter(column.Type, convert.Options{}); err != nil {
				return nil, err
			}
		}
		if column.Type.Nullable || column.Type.Kind == types.Null {
			node = pq.Optional(node)
		}
		root.Group[column.Name] = node
		root.fields = append(root.fields, pq.Group{column.Name: node}.Fields()...)
		d.encoders = append(d.encoders, e)
	}
	own, err := json.Marshal(ownTypes{ownTypesVersion, d.columns})
	if err != nil {
		return nil, err
	}
	d.output, err = datafile.Create(flow, plugin.FileOptions{Path: p.Path})
	if err != nil {
		return nil, err
	}
	// Plain values in pages of the first version are what every reader knows.
	d.file = pq.NewWriter(d.output, pq.NewSchema("schema", root), pq.Compression(codecs[p.Compression]),
		pq.DefaultEncoding(&pq.Plain), pq.DataPageVersion(1), pq.KeyValueMetadata(ownTypesKey, string(own)))
	return d, nil
}

func (d *destination) EndInput(int) error {
	if err := d.file.Close(); err != nil {
		return err
	}
	return d.output.Finish()
}

func (d *destination) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	projection, err := plugin.NewProjection(d.flow, d.flow.Inputs(), d.lines, d.columns)
	return &writer{destination: d, out: out, projection: projection, pending: slices.Clone(d.encoders)}, err
}

// writer is one worker's part of a destination.
type writer struct {
	*destination
	out        plugin.Output
	projection *plugin.Projection
	pending    []encoder
	count      int
	faults     vec.Faults
	good       []int32
}

func (w *writer) Process(b *vec.Batch) error {
	result, faults := w.projection.Apply(b)
	w.faults = append(w.faults[:0], faults...)
	for i := range w.pending {
		before := len(w.faults)
		w.pending[i].check(result.Cols[i], result.Rows, &w.faults)
		w.faults[before:].Blame(w.columns[i].Name)
	}
	faults = w.faults.Sorted()
	if len(faults) > 0 {
		if err := w.out.Reject(b, faults); err != nil {
			return err
		}
	}
	w.good = faults.Without(w.good[:0], result.Rows)
	for i := range w.pending {
		w.pending[i].add(result.Cols[i], w.good)
	}
	w.count += len(w.good)
	return nil
}

// Flush adds rows one by one to the open group's account, so that groups end at the
// same rows however the input was cut.
func (w *writer) Flush() error {
	start := 0
	for row := range w.count {
		for i := range w.pending {
			w.bytes += 8
			if value := &w.pending[i].values[row]; value.Kind() == pq.ByteArray {
				w.bytes += len(value.ByteArray())
			}
		}
		w.rows++
		full := w.rows == groupRows || w.bytes >= groupBytes
		if !full && row+1 < w.count {
			continue
		}
		if err := w.write(start, row+1); err != nil {
			return err
		}
		if start = row + 1; full {
			w.rows, w.bytes = 0, 0
			if err := w.file.Flush(); err != nil {
				return err
			}
		}
	}
	for i := range w.pending {
		e := &w.pending[i]
		e.values, e.bytes = e.values[:0], e.bytes[:0]
	}
	w.count = 0
	return nil
}

func (w *writer) write(start, end int) error {
	// The library ends a page only between two calls.
	const step = 4096
	for i, column := range w.file.ColumnWriters() {
		for values := range slices.Chunk(w.pending[i].values[start:end], step) {
			if _, err := column.WriteRowValues(values); err != nil {
				return err
			}
		}
	}
	return nil
}
