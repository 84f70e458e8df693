package matching

import (
	"fmt"
	"math"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

// none is the place of a row that is not there.
const none = -1

// index holds the rows of the second input by their keys. Nothing changes it once that
// input has ended.
type index struct {
	table *keys.Table
	probe keys.Probe
	// kept are the places of the only columns that are stored in rows.
	kept []int
	rows *vec.Batch
	// first and last are by key, and next by row: they chain the rows of a key in order.
	first, last, next []int32
	// spans is by row, and ranges is built from it; both only if the condition has a range.
	spans  []span
	ranges *ranges
	// duplicates counts the rows whose key an earlier one has; example spells the first such key.
	duplicates int
	example    string
}

func newIndex(c *condition, columns []types.Column, kept []int) *index {
	return &index{table: keys.NewTable(c.keyTypes()), kept: kept, rows: vec.NewBatch(pick(columns, kept))}
}

func pick[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}

// indexer fills an index, for one worker.
type indexer struct {
	flow   plugin.Flow
	index  *index
	keyer  *keyer
	ruler  *ruler // nil without a range
	spans  []span
	keys   *vec.Batch
	rows   *vec.Batch
	view   vec.Batch
	faults vec.Faults
}

func (x *index) newIndexer(flow plugin.Flow, c *condition) (*indexer, error) {
	k, err := newKeyer(flow, c, 1)
	w := &indexer{flow: flow, index: x, keyer: k, keys: &vec.Batch{}, rows: vec.NewBatch(pick(flow.Inputs()[1], x.kept))}
	for _, t := range c.keyTypes() {
		w.keys.Cols = append(w.keys.Cols, vec.New(t))
	}
	if c.hasRange() && err == nil {
		w.ruler, err = newRuler(flow, c, 1)
	}
	return w, err
}

func (w *indexer) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	_, rows := w.keyer.compute(b, &w.faults)
	if faults := w.faults.Sorted(); len(faults) > 0 {
		place := "a row"
		if b.Origin != nil {
			place = fmt.Sprint("row ", b.Origin.Lines[faults[0].Row])
		}
		if b.Origin != nil && b.Origin.File != "" {
			place = fmt.Sprint(w.flow.Show(spec.Path(b.Origin.File)), " line ", b.Origin.Lines[faults[0].Row])
		}
		return plugin.Errorf(faults[0].Code, "%s of the second input has a bad key: %s", place, faults[0].Message)
	}
	w.keys.Append(&vec.Batch{Cols: w.keyer.keys, Rows: rows})
	w.view.Cols, w.view.Rows = w.view.Cols[:0], rows
	for _, place := range w.index.kept {
		w.view.Cols = append(w.view.Cols, b.Cols[place])
	}
	w.rows.Append(&w.view)
	if w.ruler != nil {
		w.ruler.measure(b, rows)
		for _, i := range rows {
			w.spans = append(w.spans, w.ruler.spans[i])
		}
	}
	return nil
}

func (w *indexer) Flush() error {
	x := w.index
	if x.rows.Len+w.rows.Len > math.MaxInt32/2 {
		return fmt.Errorf("the second input has more than %d rows; match them in a database", math.MaxInt32/2)
	}
	x.table.Add(&x.probe, w.keys.Cols, w.keys.Rows)
	for k, key := range x.probe.Numbers {
		row := int32(len(x.next))
		x.next = append(x.next, none)
		if int(key) == len(x.first) {
			x.first, x.last = append(x.first, row), append(x.last, row)
			continue
		}
		x.next[x.last[key]], x.last[key] = row, row
		if x.duplicates++; x.example == "" {
			x.example = w.keyer.describe(w.keys.Cols, int32(k))
		}
	}
	for c, column := range x.rows.Cols {
		column.Append(w.rows.Cols[c], w.rows.Rows)
	}
	x.rows.Len += w.rows.Len
	x.spans, w.spans = append(x.spans, w.spans...), w.spans[:0]
	w.keys.Reset(0)
	w.rows.Reset(0)
	return nil
}

// firstRows sets at[row] to the first row with the key of each of rows, or to none.
func (x *index) firstRows(at []int32, probe *keys.Probe, columns []*vec.Vector, rows []int32) {
	x.table.Find(probe, columns, rows)
	for k, key := range probe.Numbers {
		if x.duplicates > 0 && key != keys.Absent {
			key = x.first[key]
		}
		at[rows[k]] = key
	}
}
