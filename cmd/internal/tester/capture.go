package tester

import (
	"path/filepath"
	"strconv"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// mostRows bounds what one expectation holds in memory.
const mostRows = 1_000_000

type tapProperties struct {
	Of      string        `doc:"The path of the component whose rows these are."`
	Columns spec.Computed `doc:"That component's column lines."`
}

// capture holds the rows that one attempt of a dataflow gave a component.
type capture struct {
	path    string
	flow    plugin.Flow
	lines   spec.Computed
	columns []types.Column
	rows    [][]types.Value
	// receipt is a file that the runtime publishes only if the attempt counts.
	receipt string
}

func (t *trial) openCapture(flow plugin.Flow, p *tapProperties) (plugin.Transform, error) {
	c := &capture{path: p.Of, flow: flow, lines: p.Columns, columns: plugin.Written(flow.Inputs()[0], p.Columns)}
	t.mutex.Lock()
	c.receipt = filepath.Join(t.folder, "receipts", strconv.Itoa(len(t.captures)))
	t.captures = append(t.captures, c)
	t.mutex.Unlock()
	_, err := flow.CreateFile(plugin.FileOptions{Path: spec.Path(c.receipt)})
	return c, err
}

func (c *capture) NewWorker(int, plugin.Output) (plugin.Worker, error) {
	projection, err := plugin.NewProjection(c.flow, c.flow.Inputs(), c.lines, c.columns)
	return &captureWorker{capture: c, projection: projection}, err
}

type captureWorker struct {
	capture    *capture
	projection *plugin.Projection
	held       [][]types.Value
}

// Process leaves out the rows whose column lines fail: the destination itself rejects those.
func (w *captureWorker) Process(b *vec.Batch) error {
	written, _ := w.projection.Apply(b)
	for _, i := range written.Rows {
		row := make([]types.Value, len(written.Cols))
		for k, column := range written.Cols {
			row[k] = column.Value(i)
		}
		w.held = append(w.held, row)
	}
	return nil
}

func (w *captureWorker) Flush() error {
	c := w.capture
	if c.rows, w.held = append(c.rows, w.held...), nil; len(c.rows) > mostRows {
		return plugin.Errorf("memory", "an expectation takes at most %d rows; give the test fewer, or count them with a query", mostRows)
	}
	return nil
}
