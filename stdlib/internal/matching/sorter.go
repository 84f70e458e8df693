package matching

import (
	"errors"
	"slices"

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
	s := &sorter{delta: d, out: out, pairer: newPairer(inputs[1])}
	var err error
	if s.keyer, err = newKeyer(d.flow, d.condition, 0); err != nil {
		return nil, err
	}
	if s.same, err = d.flow.Compile(d.unchanged, plugin.SideBySide(inputs)); err != nil {
		return nil, err
	}
	s.projection, err = plugin.NewProjection(d.flow, inputs, d.Columns, d.flow.Outputs()[changedRows])
	return s, err
}

// sorter is one worker of a delta's main input.
type sorter struct {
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

func (s *sorter) Process(b *vec.Batch) error {
	s.faults = s.faults[:0]
	rows, _ := s.keyer.compute(b, &s.faults)
	// Which of two rows with one key comes first must not depend on the workers.
	if err := s.out.AwaitTurn(); err != nil {
		return err
	}
	s.find(b, rows)
	if err := s.hold(indexedSize(s.keyer.keys, s.sorted[newRows])); err != nil {
		return err
	}
	paired := s.pair(b, s.hits, s.index.rows, s.found)
	same, compared := s.same.Eval(paired, &s.faults)
	paired.Rows = compared
	result, faults := s.projection.Apply(paired)
	s.faults = append(s.faults, faults...)
	s.sorted[unchangedRows], s.sorted[changedRows] = same.Partition(s.sorted[unchangedRows], s.sorted[changedRows], result.Rows)
	if err := s.out.Reject(b, s.faults.Sorted()); err != nil {
		return err
	}
	for output, from := range [...]*vec.Batch{newRows: b, changedRows: result, unchangedRows: result} {
		s.view = *from
		s.view.Rows = s.sorted[output]
		if err := s.out.Emit(output, &s.view); err != nil {
			return err
		}
	}
	return nil
}

// find parts rows into those that the reference has, the new ones and the repeated ones.
func (s *sorter) find(b *vec.Batch, rows []int32) {
	s.index.table.Add(&s.probe, s.keyer.keys, rows)
	s.seen = append(s.seen, make([]bool, s.index.table.Len()-len(s.seen))...)
	s.found = slices.Grow(s.found[:0], b.Len)[:b.Len]
	s.hits, s.sorted[newRows] = s.hits[:0], s.sorted[newRows][:0]
	for k, key := range s.probe.Numbers {
		switch i := rows[k]; {
		case s.seen[key]:
			s.faults = append(s.faults, vec.Fault{
				Row: i, Column: s.keyer.column(), Code: codeDuplicateKey,
				Message: "an earlier row also has " + s.keyer.describe(s.keyer.keys, i) + "; add a column to the key, or read " + s.flow.Name() + ".errors",
			})
		case int(key) < s.index.rows.Len:
			s.found[i], s.hits = key, append(s.hits, i)
		default:
			s.sorted[newRows] = append(s.sorted[newRows], i)
		}
		s.seen[key] = true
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
