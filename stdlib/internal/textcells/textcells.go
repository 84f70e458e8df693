// Package textcells is for the formats that spell one value at a time, as JSON and XML do: rows whose
// values are found as text and parsed a column at a time, and workers that encode rows side by side.
package textcells

import (
	"fmt"
	"slices"
	"sync/atomic"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// Column is a declared column, ready to be read.
type Column struct {
	types.Column
	// Path is where a record has the value.
	Path   string
	parser *convert.Parser // nil for a list or a record, which is JSON
	met    *sightings
}

// sightings says whether any record has had a column's path, and whether any has lacked it.
type sightings struct{ present, missing atomic.Bool }

// WarnOfAbsent follows the last row. It names each column that is all null because no record had
// its path, which is more often a slip than a fact.
func WarnOfAbsent(flow plugin.Flow, columns []Column) {
	for _, c := range columns {
		if c.Type.Nullable && c.met.missing.Load() && !c.met.present.Load() {
			flow.Log(event.Warn, fmt.Sprintf("no record has %q, so the column %s is all null; check the spelling and the case, or set the column's path", c.Path, c.Name))
		}
	}
}

// NewColumn fails if the format does not suit the type.
func NewColumn(column types.Column, path string, format *string) (c Column, err error) {
	c = Column{Column: column, Path: path, met: &sightings{}}
	options := convert.Options{Place: convert.InFile}
	if format != nil {
		options.Format = *format
	}
	if !Nested(column.Type) || format != nil {
		c.parser, err = convert.NewParser(column.Type, options)
	}
	return c, err
}

// Nested reports whether a type is a list or a record.
func Nested(t types.Type) bool { return t.Kind == types.List || t.Kind == types.Record }

// State says what a record has for a column.
type State uint8

// The states.
const (
	Missing State = iota
	Null
	Present
)

// Cell is one value of a record. Its text must last until the rows are emitted.
type Cell struct {
	State State
	Text  string
}

// Rows gathers a batch. It belongs to one worker.
type Rows struct {
	Batch vec.Batch
	// Locate, if set, adds to a fault's message what its line does not tell.
	Locate func(row int32) string

	name    string // for the file column
	columns []Column
	cells   []Cell // row after row
	texts   []string
	faults  vec.Faults
	good    []int32
}

// NewRows returns an empty batch, which may have a last column for the name of the file.
func NewRows(columns []Column, fileColumn bool) *Rows {
	r := &Rows{columns: columns}
	r.Batch.Origin = &vec.Origin{}
	for _, column := range columns {
		r.Batch.Cols = append(r.Batch.Cols, vec.New(column.Type))
	}
	if fileColumn {
		r.Batch.Cols = append(r.Batch.Cols, vec.New(types.Of(types.String)))
	}
	return r
}

// From says which file the next rows are in.
func (r *Rows) From(file datafile.File) { r.Batch.Origin.File, r.name = string(file.Path), file.Name }

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Batch.Origin.Lines) }

// Add starts a row, and returns its cells, all Missing, to be filled before the next call.
func (r *Rows) Add(line int64, record string) []Cell {
	origin, start := r.Batch.Origin, len(r.cells)
	origin.Lines, origin.Records = append(origin.Lines, line), append(origin.Records, record)
	r.cells = append(r.cells, make([]Cell, len(r.columns))...)
	return r.cells[start:]
}

// Fail makes the last row a bad one.
func (r *Rows) Fail(column, code, message string) {
	r.faults = append(r.faults, vec.Fault{Row: int32(r.Len() - 1), Column: column, Code: code, Message: message})
}

// Drop takes back the last row.
func (r *Rows) Drop() {
	last, origin := r.Len()-1, r.Batch.Origin
	origin.Lines, origin.Records, r.cells = origin.Lines[:last], origin.Records[:last], r.cells[:last*len(r.columns)]
	r.faults = slices.DeleteFunc(r.faults, func(f vec.Fault) bool { return int(f.Row) == last })
}

// Emit parses the rows, sends them on and starts anew.
func (r *Rows) Emit(out plugin.Output) error {
	if r.Len() == 0 {
		return nil
	}
	b := &r.Batch
	if b.Reset(r.Len()); len(b.Cols) > len(r.columns) {
		datafile.FillName(b.Cols[len(r.columns)], r.name)
	}
	r.faults = r.faults.Sorted()
	r.good = r.faults.Without(r.good[:0], b.Rows)
	r.texts = slices.Grow(r.texts[:0], b.Len)[:b.Len]
	for i := range r.columns {
		before := len(r.faults)
		r.parse(i)
		r.faults[before:].Blame(r.columns[i].Name)
	}
	defer r.clear()
	if len(r.faults) > 0 {
		r.faults = r.faults.Sorted()
		if r.Locate != nil {
			for i := range r.faults {
				r.faults[i].Message += r.Locate(r.faults[i].Row)
			}
		}
		if err := r.reject(out); err != nil {
			return err
		}
		r.good = r.faults.Without(r.good[:0], b.Rows)
		b.Rows = r.good
	}
	if len(b.Rows) == 0 {
		return nil
	}
	return out.Emit(0, b)
}

func (r *Rows) reject(out plugin.Output) error {
	if r.Batch.Origin.Records[r.faults[0].Row] != "" {
		return out.Reject(&r.Batch, r.faults)
	}
	return datafile.Reject(out, &r.Batch, r.faults, len(r.columns), func(row int32, column int) string {
		return r.cells[int(row)*len(r.columns)+column].Text
	})
}

func (r *Rows) clear() {
	origin := r.Batch.Origin
	origin.Lines, origin.Records, r.cells, r.faults = origin.Lines[:0], origin.Records[:0], r.cells[:0], r.faults[:0]
}

func (r *Rows) parse(i int) {
	column, dst := &r.columns[i], r.Batch.Cols[i]
	missing := 0
	for _, row := range r.good {
		cell := r.cells[int(row)*len(r.columns)+i]
		r.texts[row] = cell.Text
		if cell.State == Present {
			if column.parser == nil {
				r.parseNested(dst, row, cell.Text)
			}
			continue
		}
		if r.texts[row] = ""; cell.State == Missing {
			missing++
		}
		dst.SetNull(row)
		switch {
		case column.Type.Nullable:
		case cell.State == Missing:
			r.faults.Add(row, vec.CodeNull, fmt.Sprintf("the record has no %q; check the spelling and the case, set the column's path, or declare it as %s",
				column.Path, column.Type.OrNull()))
		default:
			r.faults.Add(row, vec.CodeNull, fmt.Sprintf("the value is null, but the column cannot be; declare it as %s", column.Type.OrNull()))
		}
	}
	if missing < len(r.good) {
		column.met.present.Store(true)
	} else if missing > 0 {
		column.met.missing.Store(true)
	}
	if column.parser != nil {
		column.parser.Parse(dst, r.texts, r.good, &r.faults)
	}
}

func (r *Rows) parseNested(dst *vec.Vector, row int32, text string) {
	value, err := convert.DecodeJSON(vec.Bytes(text), dst.Type)
	if err != nil {
		r.faults.Add(row, vec.CodeConversion, err.Error())
		return
	}
	dst.Set(row, value)
}
