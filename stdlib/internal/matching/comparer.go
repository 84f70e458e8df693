package matching

import (
	"errors"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

const codeDuplicateKey = "duplicate-key"

// delta is what the workers of a delta share, and touch only in their turns.
type delta struct {
	*deltaProperties
	flow      plugin.Flow
	condition *condition
	unchanged *ir.Expr
	// index numbers the reference's keys as its rows, and the input's new keys after those.
	index *index
	seen  []bool // by key
	// passed counts the reference's rows that have been looked through for deleted ones.
	passed int
}

func (d *delta) EndInput(input int) error {
	if input != int(d.Reference) {
		return nil
	}
	if d.index.duplicates > 0 {
		return plugin.Errorf(codeDuplicateKey, "the reference has several rows for %s; add a column to the key, or read only its current rows", d.index.example())
	}
	d.seen = make([]bool, d.index.rows.Len)
	return nil
}

func (d *delta) store(w *indexer) error {
	if err := d.hold(w.size); err != nil {
		return err
	}
	return w.addToIndex()
}

func (d *delta) hold(bytes int64) error {
	if bytes == 0 || d.flow.Memory().Take(bytes) {
		return nil
	}
	return errors.New("the reference and the new keys do not fit in memory, and a delta cannot spill; " +
		"raise --memory, give the reference fewer columns, or use a full join, which can")
}

func (d *delta) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	if input == int(d.Reference) {
		w, err := d.index.newIndexer(d.flow, d.condition)
		w.store = d.store
		return w, err
	}
	inputs := d.flow.Inputs()
	w := &comparer{delta: d, out: out, pairer: newPairer(inputs[1])}
	var err error
	if w.keyer, err = newKeyer(d.flow, d.condition, 0); err != nil {
		return nil, err
	}
	if w.same, err = d.flow.Compile(d.unchanged, plugin.SideBySide(inputs)); err != nil {
		return nil, err
	}
	w.projection, err = plugin.NewProjection(d.flow, inputs, d.Columns, d.flow.Outputs()[changedRows])
	return w, err
}

// comparer is one worker of a delta's main input.
type comparer struct {
	*delta
	pairer
	out        plugin.Output
	keyer      *keyer
	same       plugin.Expression
	projection *plugin.Projection
	probe      keys.Probe

	found  []int32 // by cell: the row of the reference
	hits   []int32
	sorted [deletedRows][]int32
	view   vec.Batch
	faults vec.Faults
}

func (w *comparer) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	rows, _ := w.keyer.compute(b, &w.faults)
	// Which of two rows with one key comes first must not depend on the workers.
	if err := w.out.AwaitTurn(); err != nil {
		return err
	}
	w.find(b, rows)
	if err := w.hold(indexedSize(w.keyer.keys, w.sorted[newRows])); err != nil {
		return err
	}
	paired := w.pair(b, w.hits, w.index.rows, w.found)
	same, compared := w.same.Eval(paired, &w.faults)
	paired.Rows = compared
	result, faults := w.projection.Apply(paired)
	w.faults = append(w.faults, faults...)
	w.sorted[unchangedRows], w.sorted[changedRows] = same.Partition(w.sorted[unchangedRows], w.sorted[changedRows], result.Rows)
	if err := w.out.Reject(b, w.faults.Sorted()); err != nil {
		return err
	}
	for output, from := range [...]*vec.Batch{newRows: b, changedRows: result, unchangedRows: result} {
		w.view = *from
		w.view.Rows = w.sorted[output]
		if err := w.out.Emit(output, &w.view); err != nil {
			return err
		}
	}
	return nil
}

// find parts rows into those that the reference has, the new ones and the repeated ones.
func (w *comparer) find(b *vec.Batch, rows []int32) {
	w.index.table.Add(&w.probe, w.keyer.keys, rows)
	w.seen = append(w.seen, make([]bool, w.index.table.Len()-len(w.seen))...)
	w.found = sized(w.found, b.Len)
	w.hits, w.sorted[newRows] = w.hits[:0], w.sorted[newRows][:0]
	for k, key := range w.probe.Numbers {
		switch i := rows[k]; {
		case w.seen[key]:
			w.faults = append(w.faults, vec.Fault{
				Row: i, Column: w.keyer.column(), Code: codeDuplicateKey,
				Message: "an earlier row also has " + w.keyer.describe(w.keyer.keys, i) + "; add a column to the key, or read " + w.flow.Name() + ".errors",
			})
		case int(key) < w.index.rows.Len:
			w.found[i], w.hits = key, append(w.hits, i)
		default:
			w.sorted[newRows] = append(w.sorted[newRows], i)
		}
		w.seen[key] = true
	}
}

// NewReader gives the deleted rows, once the input has ended.
func (d *delta) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &deletedReader{delta: d, out: out, batch: vec.NewBatch(d.flow.Inputs()[1])}, nil
}

type deletedReader struct {
	*delta
	out   plugin.Output
	batch *vec.Batch
	rows  []int32
}

func (r *deletedReader) Claim() (bool, error) {
	for r.rows = r.rows[:0]; r.passed < r.index.rows.Len && len(r.rows) < r.flow.BatchRows(); r.passed++ {
		if !r.seen[r.passed] {
			r.rows = append(r.rows, int32(r.passed))
		}
	}
	return len(r.rows) > 0, nil
}

func (r *deletedReader) Read() error {
	r.batch.Reset(len(r.rows))
	for c, column := range r.batch.Cols {
		column.Gather(r.batch.Rows, r.index.rows.Cols[c], r.rows)
	}
	return r.out.Emit(deletedRows, r.batch)
}
