package grouping

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

// preparer turns a batch of the input into the folded columns, as a Projection does.
type preparer func(*vec.Batch) (*vec.Batch, vec.Faults)

// collector is the side of a transform that takes rows into groups.
type collector struct {
	groups      *groups
	newPreparer func() (preparer, error)
}

func (c *collector) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	prepare, err := c.newPreparer()
	return &worker{groups: c.groups, out: out, prepare: prepare, pending: vec.NewBatch(c.groups.folded)}, err
}

type worker struct {
	groups  *groups
	out     plugin.Output
	prepare preparer
	probe   keys.Probe
	// pending holds the chunk's rows until its turn, and numbers their groups.
	pending *vec.Batch
	numbers []int32
}

func (w *worker) Process(b *vec.Batch) error {
	prepared, faults := w.prepare(b)
	if err := w.out.Reject(b, faults); err != nil {
		return err
	}
	w.numbers = w.groups.find(w.numbers, &w.probe, prepared.Cols, prepared.Rows)
	w.pending.Append(prepared)
	return nil
}

func (w *worker) Flush() error {
	step := w.groups.flow.BatchRows()
	for from := 0; from < w.pending.Len; from += step {
		to := min(from+step, w.pending.Len)
		if err := w.groups.fold(w.pending.Cols, w.pending.Rows[from:to], w.numbers[from:to]); err != nil {
			return err
		}
	}
	w.pending.Reset(0)
	w.numbers = w.numbers[:0]
	return nil
}

// operator is a collector that then gives its groups.
type operator struct {
	collector
	// lines compute outputs from keys and results.
	lines spec.Computed
}

func (o *operator) NewReader(out plugin.Output) (plugin.Reader, error) {
	flow, columns := o.groups.flow, o.groups.groupColumns()
	finish, err := plugin.NewProjection(flow, [][]types.Column{columns}, o.lines, flow.Outputs()[0])
	return &reader{groups: o.groups, out: out, finish: finish, batch: vec.NewBatch(columns)}, err
}

type reader struct {
	groups *groups
	out    plugin.Output
	finish *plugin.Projection
	batch  *vec.Batch
}

func (r *reader) Claim() (bool, error) {
	err := r.groups.next(r.batch)
	return err == nil && r.batch.Len > 0, err
}

func (r *reader) Read() error {
	b, faults := r.finish.Apply(r.batch)
	if len(faults) > 0 {
		// A group is no row of the input, so it cannot go to .errors.
		f := faults[0]
		return r.groups.failure(r.batch.Cols, f.Row, f.Column, f.Code, f.Message)
	}
	return r.out.Emit(0, b)
}

func named(input []types.Column, by spec.Keys) (columns []types.Column) {
	for _, key := range by {
		if i := types.Index(input, key.Name); i >= 0 {
			columns = append(columns, input[i])
		}
	}
	return columns
}

func checkScalars(c spec.Checker, property string, columns []types.Column) {
	for _, column := range columns {
		if !isScalar(column.Type) {
			c.Errorf(property, "leave it out, or make a string of it first", "the column %q is %s, and only single values can be compared", column.Name, column.Type)
		}
	}
}

// projecting prepares rows by computing lines. A fault names the column that blamed gives for its line.
func projecting(p *plan, lines spec.Computed, blamed map[string]string) func() (preparer, error) {
	return func() (preparer, error) {
		projection, err := plugin.NewProjection(p.flow, p.flow.Inputs(), lines, p.folded)
		return func(b *vec.Batch) (*vec.Batch, vec.Faults) {
			prepared, faults := projection.Apply(b)
			for i := range faults {
				faults[i].Column = blamed[faults[i].Column]
			}
			return prepared, faults
		}, err
	}
}
