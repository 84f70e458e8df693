package cache

import (
	"encoding/json"
	"errors"
	"io"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

type destinationProperties struct {
	Connection spec.Connection `accepts:"cache" doc:"The cache."`
	Columns    spec.Computed   `doc:"The columns to keep; by default all of the input."`
}

func (p *destinationProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

var destinationDef = spec.Def[destinationProperties]{
	About: spec.About{Name: "cache", Doc: "Replaces the rows of a cache, when the step succeeds."},
	Check: func(p *destinationProperties, c spec.Checker) {
		for _, column := range plugin.Written(c.Inputs()[0].Columns, p.Columns) {
			if column.Type.Secret || column.Type.Kind >= types.List {
				c.Errorf("", "leave it out", "column %s is a %s, which a cache cannot hold", column.Name, column.Type)
			}
		}
	},
}

// Validate checks that a cache's own file can be written.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	c, err := connectionOf(v, p.Connection)
	v.Makes(func(need plugin.Need) bool { need.Exists = false; return c == nil || need == c.need() })
	if err != nil || c.Path == nil {
		return err
	}
	return v.CanCreate(*c.Path)
}

type destination struct {
	flow    plugin.Flow
	lines   spec.Computed
	columns []types.Column
	file    io.Writer
}

func openDestination(flow plugin.Flow, p *destinationProperties) (plugin.Transform, error) {
	c, err := connectionOf(flow, p.Connection)
	if err != nil {
		return nil, err
	}
	d := &destination{flow: flow, lines: p.Columns, columns: plugin.Written(flow.Inputs()[0], p.Columns)}
	if d.file, err = flow.CreateFile(plugin.FileOptions{Path: c.file(flow)}); err != nil {
		return nil, err
	}
	first, err := json.Marshal(header{version, d.columns})
	return d, errors.Join(err, spill.StartFile(d.file), spill.WriteBlock(d.file, first))
}

func (d *destination) EndInput(int) error { return spill.WriteBlock(d.file, []byte(endMark)) }

func (d *destination) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	projection, err := plugin.NewProjection(d.flow, d.flow.Inputs(), d.lines, d.columns)
	return &writer{file: d.file, out: out, projection: projection}, err
}

type writer struct {
	file       io.Writer
	out        plugin.Output
	projection *plugin.Projection
	block      []byte
}

func (w *writer) Process(b *vec.Batch) error {
	result, faults := w.projection.Apply(b)
	if len(result.Rows) > 0 {
		w.block = spill.Encode(w.block, &vec.Batch{Cols: result.Cols, Len: result.Len, Rows: result.Rows})
	}
	return w.out.Reject(b, faults)
}

func (w *writer) Flush() error {
	block := w.block
	if w.block = w.block[:0]; len(block) == 0 {
		return nil
	}
	return spill.WriteBlock(w.file, block)
}
