package excel

import (
	"fmt"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

const chunkBytes = 4 << 20

// reader is one worker's part of a source.
type reader struct {
	*source
	out plugin.Output
	// The claimed rows come from table. cells has those of the declared columns, row after row.
	table *table
	cells []cell

	batch                  *vec.Batch
	origin                 vec.Origin
	texts                  []string
	typedRows, writtenRows []int32
	good                   []int32
	faults                 vec.Faults
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	r := &reader{source: s, out: out, batch: vec.NewBatch(s.columns())}
	return r, nil
}

func (r *reader) Claim() (bool, error) {
	for r.cells, r.origin.Lines = r.cells[:0], r.origin.Lines[:0]; len(r.origin.Lines) == 0; {
		if err := r.flow.Err(); err != nil {
			return false, err
		}
		if r.current == nil || r.current.ended {
			if ok, err := r.nextTable(); !ok {
				return false, err
			}
		}
		r.table = r.current
		if err := r.takeRows(r.table); err != nil {
			return false, err
		}
	}
	r.files.Progress()
	return true, nil
}

func (r *reader) takeRows(t *table) error {
	for size := 0; len(r.origin.Lines) < r.flow.BatchRows() && size < chunkBytes; {
		if t.given >= t.current.number {
			if ok, err := t.advance(r.FooterLines); !ok {
				return err
			}
		}
		if !r.KeepEmptyRows {
			r.note("blank rows skipped", int64(t.current.number-t.given-1))
			t.given = t.current.number - 1
		}
		t.given++
		r.origin.Lines = append(r.origin.Lines, int64(t.given))
		for _, place := range t.places {
			var c cell
			if i, ok := slices.BinarySearchFunc(t.current.cells, place, byColumn); ok && t.given == t.current.number {
				c = t.current.cells[i]
			}
			r.cells, size = append(r.cells, c), size+len(c.text)
		}
	}
	return nil
}

func byColumn(c cell, column int) int { return c.column - column }

func (r *reader) Read() error {
	n := len(r.origin.Lines)
	r.batch.Reset(n)
	r.origin.File, r.batch.Origin = string(r.table.file.Path), &r.origin
	r.texts, r.faults = slices.Grow(r.texts[:0], n)[:n], r.faults[:0]
	for i, column := range r.parsers {
		before := len(r.faults)
		r.readColumn(i)
		for k := before; k < len(r.faults); k++ {
			f := &r.faults[k]
			f.Column = column.Name
			f.Message = fmt.Sprintf("sheet %q cell %s%d: %s", r.table.name, columnName(r.table.places[i]), r.origin.Lines[f.Row], f.Message)
		}
	}
	if r.FileColumn != nil {
		datafile.FillName(r.batch.Cols[len(r.parsers)], r.table.file.Name)
	}
	if faults := r.faults.Sorted(); len(faults) > 0 {
		if err := datafile.Reject(r.out, r.batch, faults, len(r.parsers), r.found); err != nil {
			return err
		}
		r.good = faults.Without(r.good[:0], vec.AllRows(n))
		if r.batch.Rows = r.good; len(r.good) == 0 {
			return nil
		}
	}
	return r.out.Emit(0, r.batch)
}

func (r *reader) found(row int32, column int) string {
	return r.cells[int(row)*len(r.parsers)+column].label(r.table.from1904)
}

// readColumn takes each cell for what it is itself, whatever its neighbours are.
func (r *reader) readColumn(i int) {
	column, dst := r.parsers[i], r.batch.Cols[i]
	kind := column.Type.Kind
	r.typedRows, r.writtenRows = r.typedRows[:0], r.writtenRows[:0]
	for _, row := range vec.AllRows(r.batch.Len) {
		c := r.cells[int(row)*len(r.parsers)+i]
		r.texts[row] = c.text
		switch {
		case c.kind == blank && (column.Type.Nullable || kind != types.String),
			(c.kind == text || c.kind == failure) && slices.Contains(r.NullValues, c.text):
			dst.SetNull(row)
			r.typedRows = append(r.typedRows, row)
		case c.kind == text, c.kind == number && column.formatted && temporal(kind):
			r.writtenRows = append(r.writtenRows, row)
		default:
			var err error
			if r.texts[row], err = c.spell(kind, r.table.from1904); err != nil {
				r.faults.Add(row, vec.CodeConversion, err.Error())
			} else {
				r.typedRows = append(r.typedRows, row)
			}
		}
	}
	column.typed.Parse(dst, r.texts, r.typedRows, &r.faults)
	column.written.Parse(dst, r.texts, r.writtenRows, &r.faults)
}
