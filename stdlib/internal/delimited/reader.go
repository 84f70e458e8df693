package delimited

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// reader is one worker's part of a source.
type reader struct {
	*source // the file of the chunk
	all     *sources
	out     plugin.Output
	chunk   chunk
	failure error // what Claim found in the place of a chunk
	records records

	batch vec.Batch
	// declared holds the batch's columns but for names, which is nil without file_column.
	declared []*vec.Vector
	names    *vec.Vector
	faults   vec.Faults
	// For each row: the place in records.separators of the one before its first field, and
	// whether a field may hold doubled quotes.
	firsts  []int32
	escaped []bool

	cells     []string
	unescaped []byte
	goodRows  []int32
	// A column's rows that are not short numbers; and those, parted by whether they have text.
	otherRows, filledRows, emptyRows []int32

	blankRows int64
}

func (r *reader) Claim() (bool, error) {
	found, err := r.all.next(&r.chunk)
	r.source, r.failure = r.all.current, err
	return found || err != nil, nil
}

func (r *reader) Read() error {
	if r.failure != nil {
		// A bad row above is to be reported first.
		if err := r.out.AwaitTurn(); err != nil {
			return err
		}
		return r.failure
	}
	r.records.reset(&r.chunk, r.charset)
	r.blankRows, r.batch.Origin.File = 0, string(r.file.Path)
	for len(r.records.ends) > 0 {
		if err := r.readBatch(); err != nil {
			return err
		}
	}
	r.note(blankRowsNote, r.blankRows)
	return nil
}

func (r *reader) readBatch() error {
	r.faults, r.unescaped = r.faults[:0], r.unescaped[:0]
	b := &r.batch
	b.Reset(r.split())
	if r.names != nil {
		datafile.FillName(r.names, r.file.Name)
	}
	rows := r.withoutFaults()
	for i := range r.columns {
		r.readColumn(i, rows)
	}
	if len(r.faults) > 0 {
		r.faults = r.faults.Sorted()
		if err := r.out.Reject(b, r.faults); err != nil {
			return err
		}
		b.Rows = r.withoutFaults()
	}
	if len(b.Rows) == 0 {
		return nil
	}
	return r.out.Emit(0, b)
}

func (r *reader) withoutFaults() []int32 {
	rows := vec.AllRows(r.batch.Len)
	if len(r.faults) == 0 {
		return rows
	}
	r.goodRows = r.faults.Without(r.goodRows[:0], rows)
	return r.goodRows
}

func (r *reader) readColumn(i int, rows []int32) {
	column, dst, field := &r.columns[i], r.declared[i], r.places[i]
	isText := column.Type.Kind == types.String || column.Type.Kind == types.Path
	cells := dst.Strs
	if !isText {
		r.cells = resized(r.cells, r.batch.Len)
		cells = r.cells
	}
	if column.short != nil {
		rows = r.readShortNumbers(column.short, dst, field, rows)
	}
	r.cutCells(cells, field, rows)

	before := len(r.faults)
	if len(r.nullValues) > 0 {
		r.findNullValues(dst, cells, rows, field, isText)
	}
	if column.Type.Nullable || column.Type.Kind == types.Bytes {
		rows = r.findEmptyCells(dst, cells, rows, field)
	}
	column.parser.Parse(dst, cells, rows, &r.faults)
	r.faults[before:].Blame(column.Name)
}

// separatorsOf returns a list in which a field lies between the entry at a row's first and
// the next. Each marks a delimiter's last byte, so overhang bytes before that are not the field's.
func (r *reader) separatorsOf(field int) (separators []int32, overhang int32) {
	if field < r.width-1 {
		overhang = int32(len(r.delimiter) - 1)
	}
	all := r.records.separators
	return all[min(field, len(all)):], overhang // a chunk may have only short records
}

// cutCells sets each row's cell to the text of one of its fields.
func (r *reader) cutCells(cells []string, field int, rows []int32) {
	text, firsts := r.records.text, r.firsts[:len(cells)]
	separators, overhang := r.separatorsOf(field)
	quote := -1
	if r.quote != "" {
		quote = int(r.quote[0])
	}
	for _, row := range rows {
		first := firsts[row]
		if first == noFields {
			cells[row] = ""
			continue
		}
		around := separators[first : first+2]
		cell := text[around[0]+1 : around[1]-overhang]
		if int(text[around[0]+1]) == quote {
			if cell = cell[1 : len(cell)-1]; r.escaped[row] {
				cell = r.unescape(cell)
			}
		}
		cells[row] = cell
	}
}

// findEmptyCells makes them null, unless they are "" in a column that can hold that. It
// returns the rows that the parser must still see.
func (r *reader) findEmptyCells(dst *vec.Vector, cells []string, rows []int32, field int) []int32 {
	r.filledRows, r.emptyRows = resized(r.filledRows, len(rows)), resized(r.emptyRows, len(rows))
	filled, empty, count := r.filledRows, r.emptyRows, 0
	// Nulls come at random, so this loop has no branch to mispredict.
	for i, row := range rows {
		filled[count], empty[i-count] = row, row
		count += min(len(cells[row]), 1)
	}
	holdsEmpty := vec.StorageOf(dst.Type.Kind) == vec.InStrs
	for _, row := range empty[:len(rows)-count] {
		if !holdsEmpty || !r.isQuoted(row, field) {
			dst.SetNull(row)
		}
	}
	if holdsEmpty {
		return rows
	}
	return filled[:count]
}

func (r *reader) isQuoted(row int32, field int) bool {
	first := r.firsts[row]
	return first != noFields && r.quote != "" && r.records.text[r.records.separators[int(first)+field]+1] == r.quote[0]
}

// unescape halves the doubled quotes of a cell. The result lasts as long as the batch.
func (r *reader) unescape(cell string) string {
	start := len(r.unescaped)
	for {
		i := strings.IndexByte(cell, r.quote[0])
		if i < 0 {
			break
		}
		r.unescaped, cell = append(r.unescaped, cell[:i+1]...), cell[i+2:]
	}
	if len(r.unescaped) == start {
		return cell
	}
	r.unescaped = append(r.unescaped, cell...)
	return vec.View(r.unescaped[start:])
}

// findNullValues applies `null_values`. In a column of text, quotes keep such a word a word.
func (r *reader) findNullValues(dst *vec.Vector, cells []string, rows []int32, field int, isText bool) {
	for _, row := range rows {
		cell := cells[row]
		if !isText {
			cell = strings.TrimSpace(cell)
		}
		switch {
		case !slices.Contains(r.nullValues, cell):
			continue
		case cell == "" && !dst.Type.Nullable, cell != "" && isText && r.isQuoted(row, field):
			continue
		}
		if !dst.Type.Nullable {
			r.faults.Add(row, vec.CodeNull, fmt.Sprintf("%s is one of null_values, but the column cannot be null; declare it as %s",
				excerpt(cell), dst.Type.OrNull()))
		}
		cells[row] = ""
		dst.SetNull(row)
	}
}
