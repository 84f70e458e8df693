package matching

import (
	"fmt"
	"math"

	"pkgflow/compiler/ir"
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
	// kept are the places of the only columns that are stored in rows. Workers read it out of turn.
	kept  []int
	sides []*ir.Expr
	indexed
}

// indexed is the part of an index that changes, and only in a worker's turn.
type indexed struct {
	table *keys.Table
	probe keys.Probe
	rows  *vec.Batch
	// These have the keys and the rows, as the workers copied them, until assemble.
	adoptedKeys, adopted []*vec.Batch
	// first and last are by key, and next by row: they chain the rows of a key in order.
	first, last, next []int32
	// spans is by row, and ranges is built from it; both only if the condition has a range.
	spans  []span
	ranges *ranges
	// duplicates counts the rows whose key an earlier one has; repeated is the first such key.
	duplicates int
	repeated   int32
}

func newIndex(c *condition, columns []types.Column, kept []int) *index {
	x := &index{kept: kept, sides: c.sides[1]}
	x.empty(c, columns)
	return x
}

func (x *index) empty(c *condition, columns []types.Column) {
	x.indexed = indexed{table: keys.NewTable(c.keyTypes()), rows: vec.NewBatch(pick(columns, x.kept))}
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
	// size is about what keys and rows will take in an index, and store takes them in their turn.
	size  int64
	store func(*indexer) error
	// keepsNulls is set if rows that can match nothing are wanted too.
	keepsNulls bool
}

func (x *index) newIndexer(flow plugin.Flow, c *condition) (*indexer, error) {
	k, err := newKeyer(flow, c, 1)
	w := &indexer{flow: flow, index: x, keyer: k, store: (*indexer).addToIndex, keys: &vec.Batch{}, rows: vec.NewBatch(pick(flow.Inputs()[1], x.kept))}
	for _, t := range c.keyTypes() {
		w.keys.Cols = append(w.keys.Cols, vec.New(t))
	}
	if c.hasRange() && err == nil {
		w.ruler, err = newRuler(flow, c, 1, flow.Inputs()[1])
	}
	return w, err
}

func (w *indexer) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	good, rows := w.keyer.compute(b, &w.faults)
	if w.keepsNulls {
		rows = good
	}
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
	w.size += indexedSize(w.keyer.keys, rows) + footprint(w.view.Cols, rows)
	if w.ruler != nil {
		w.ruler.measure(b, rows)
		for _, i := range rows {
			w.spans = append(w.spans, w.ruler.spans[i])
		}
	}
	return nil
}

func (w *indexer) Flush() error {
	err := w.store(w)
	w.spans, w.size = w.spans[:0], 0
	w.keys.Reset(0)
	w.rows.Reset(0)
	return err
}

const mostRows = math.MaxInt32 / 2

func (x *index) hasRoom(rows int) bool { return x.rows.Len+rows <= mostRows }

func (w *indexer) addToIndex() error {
	x := w.index
	if !x.hasRoom(w.rows.Len) {
		return fmt.Errorf("the second input has more than %d rows; match them in a database", mostRows)
	}
	x.add(w.keys.Cols, w.rows)
	x.spans = append(x.spans, w.spans...)
	return nil
}

// add copies rows, whose keys are in the same cells of keyed.
func (x *index) add(keyed []*vec.Vector, rows *vec.Batch) {
	x.chain(keyed, rows.Rows)
	x.rows.Len += len(rows.Rows)
	for c, column := range x.rows.Cols {
		column.Append(rows.Cols[c], rows.Rows)
	}
}

// handOver is addToIndex without the copy, for an index that is assembled before it is read.
// So the rows are copied on every core, and nothing is moved as it grows.
func (w *indexer) handOver() {
	x := w.index
	x.rows.Len += w.rows.Len
	x.spans, x.adoptedKeys, x.adopted = append(x.spans, w.spans...), append(x.adoptedKeys, w.keys), append(x.adopted, w.rows)
	w.keys, w.rows = emptyLike(w.keys), emptyLike(w.rows)
}

// emptyLike returns a batch with no rows, and room for about as many as b has.
func emptyLike(b *vec.Batch) *vec.Batch {
	empty := &vec.Batch{}
	for _, column := range b.Cols {
		v := vec.New(column.Type)
		v.Resize(b.Len + b.Len/16)
		v.Resize(0)
		empty.Cols = append(empty.Cols, v)
	}
	return empty
}

func (x *index) assemble() {
	x.chainAdopted()
	for c, column := range x.rows.Cols {
		column.Reset(x.rows.Len)
		cells := vec.AllRows(x.rows.Len)
		for _, b := range x.adopted {
			column.Gather(cells[:b.Len], b.Cols[c], b.Rows)
			cells, b.Cols[c] = cells[b.Len:], nil
		}
	}
	x.adopted = nil
}

func (x *index) chainAdopted() {
	x.table.Reserve(x.adoptedKeys)
	x.first, x.last, x.next = make([]int32, 0, x.rows.Len), make([]int32, 0, x.rows.Len), make([]int32, 0, x.rows.Len)
	for i, b := range x.adoptedKeys {
		x.chain(b.Cols, b.Rows)
		x.adoptedKeys[i] = nil
	}
	x.adoptedKeys = nil
}

func (x *index) chain(keyed []*vec.Vector, rows []int32) {
	x.table.Add(&x.probe, keyed, rows)
	for _, key := range x.probe.Numbers {
		row := int32(len(x.next))
		x.next = append(x.next, none)
		if int(key) == len(x.first) {
			x.first, x.last = append(x.first, row), append(x.last, row)
			continue
		}
		x.next[x.last[key]], x.last[key] = row, row
		if x.duplicates++; x.duplicates == 1 {
			x.repeated = key
		}
	}
}

// example spells the first key that has several rows.
func (x *index) example() string { return describeKey(x.sides, x.table.Keys, x.repeated) }

// sortRanges readies a full index for a condition with a range, if there are rows to choose among.
func (x *index) sortRanges(c *condition) {
	if x.duplicates > 0 && c.hasRange() {
		x.ranges = newRanges(x)
	}
}

// indexedSize estimates the memory that some rows take with their slots and chains.
func indexedSize(columns []*vec.Vector, rows []int32) int64 {
	const perRow = 40
	return int64(perRow*len(rows)) + footprint(columns, rows)
}

// footprint estimates the memory of some rows' cells.
func footprint(columns []*vec.Vector, rows []int32) int64 {
	const word = 8
	size := 0
	for _, column := range columns {
		size += word * len(rows)
		switch storage := vec.StorageOf(column.Type.Kind); {
		case column.Wide:
			size += word * len(rows)
		case storage == vec.InStrs:
			for _, i := range rows {
				if size += word; !column.IsNull(i) {
					size += len(column.Strs[i])
				}
			}
		case storage == vec.InItems:
			for _, i := range rows {
				size += 2*word + 10*word*len(column.Items[i])
			}
		}
	}
	return int64(size)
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
