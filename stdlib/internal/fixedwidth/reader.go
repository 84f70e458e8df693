package fixedwidth

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// reader is one worker's part of a source.
type reader struct {
	*source
	out     plugin.Output
	parsers []*convert.Parser
	decoder transform.Transformer
	chunk   chunk
	failure error // what Claim found in the place of a chunk

	batch        *vec.Batch
	cells        [][]string // by field
	made         []byte     // backs the cells that are not in the chunk
	faults       vec.Faults
	good, filled []int32
}

func (r *reader) Claim() (found bool, _ error) {
	found, r.failure = r.next(&r.chunk)
	return found || r.failure != nil, nil
}

func (r *reader) Read() error {
	if r.failure != nil {
		// A bad row above is to be reported first.
		if err := r.out.AwaitTurn(); err != nil {
			return err
		}
		return r.failure
	}
	origin, line, blanks := r.batch.Origin, r.chunk.firstLine, int64(0)
	origin.File = string(r.chunk.from.file.Path)
	for records := range slices.Chunk(r.chunk.records, r.flow.BatchRows()) {
		origin.Lines, origin.Records = origin.Lines[:0], origin.Records[:0]
		for _, record := range records {
			if r.isBlank(record) {
				blanks++
			} else {
				origin.Lines, origin.Records = append(origin.Lines, line), append(origin.Records, record)
			}
			line++
		}
		if err := r.readBatch(origin.Records); err != nil {
			return err
		}
	}
	r.note("blank rows skipped", blanks)
	return nil
}

// isBlank reports whether a line is no row. One that fits the layout is a row of blank fields.
func (l *layout) isBlank(record string) bool {
	fits := len(record) == l.width || l.ragged && len(record) > l.width
	return record == "" || l.lineEnds && !fits && strings.Trim(record, " \t") == ""
}

func (r *reader) readBatch(records []string) error {
	b := r.batch
	b.Reset(len(records))
	r.faults, r.made, r.good = r.faults[:0], r.made[:0], r.good[:0]
	for i := range r.cells {
		r.cells[i] = slices.Grow(r.cells[i][:0], b.Len)[:b.Len]
	}
	for row, record := range records {
		if r.cut(int32(row), record) {
			r.good = append(r.good, int32(row))
		}
	}
	for i := range r.fields {
		r.readColumn(i)
	}
	if r.properties.FileColumn != nil {
		datafile.FillName(b.Cols[len(r.fields)], r.chunk.from.file.Name)
	}
	if len(r.faults) > 0 {
		r.faults = r.faults.Sorted()
		for _, fault := range r.faults {
			records[fault.Row] = strings.ToValidUTF8(records[fault.Row], "\ufffd")
		}
		if err := r.out.Reject(b, r.faults); err != nil {
			return err
		}
		r.good = r.faults.Without(r.good[:0], vec.AllRows(b.Len))
	}
	if b.Rows = r.good; len(b.Rows) == 0 {
		return nil
	}
	return r.out.Emit(0, b)
}

func (r *reader) fault(row int32, column, code, format string, args ...any) bool {
	r.faults = append(r.faults, vec.Fault{Row: row, Column: column, Code: code, Message: fmt.Sprintf(format, args...)})
	return false
}

// cut sets a row's cells, or adds a fault.
func (r *reader) cut(row int32, record string) bool {
	ascii := isASCII(record)
	inBytes, width := ascii || r.inBytes, len(record)
	if !inBytes {
		width = utf8.RuneCountInString(record)
	}
	switch {
	case !r.lineEnds && hasLineBreak(record):
		return r.fault(row, "", vec.CodeMalformed, "the record %.60q holds a line break; take line_ends = false out", record)
	case width < r.width && !r.properties.ShortLines, width > r.width && !r.ragged:
		return r.fault(row, "", vec.CodeMalformed, "the record %.60q has %d %s, but the layout has %d; %s", record, width, r.unit, r.width, r.widthRemedy(width, ascii))
	}
	for i := range r.fields {
		f := &r.fields[i]
		_, record = cutAfter(record, f.skip, inBytes)
		cell := record
		if f.width > 0 {
			cell, record = cutAfter(record, f.width, inBytes)
		}
		if !ascii {
			decoded, ok := r.decode(cell)
			if !ok {
				return r.fault(row, f.Name, vec.CodeEncoding, "%.60q has bytes that are not valid %s; set encoding to the file's, and check that no width cuts a character", cell, r.chunk.from.found.Name)
			}
			cell = decoded
		}
		r.cells[i][row] = cell
	}
	return true
}

func (r *reader) widthRemedy(width int, ascii bool) string {
	switch {
	case !r.lineEnds:
		return "the file is cut short, or the widths are wrong"
	case !ascii:
		return "check the widths, the encoding, and whether `unit` should count bytes or characters"
	case width < r.width:
		return "check the widths, or set short_lines = true if trailing spaces were taken off"
	}
	return "check the widths, or set record_width if filler follows the last column"
}

func cutAfter(s string, units int, inBytes bool) (before, after string) {
	if at := advance(s, units, inBytes); at >= 0 {
		return s[:at], s[at:]
	}
	return s, ""
}

// decode returns a cell as valid UTF-8. A decoder leaves U+FFFD for bytes that it cannot read.
func (r *reader) decode(cell string) (_ string, ok bool) {
	from := r.chunk.from
	if from.found.Codec == nil {
		return cell, utf8.ValidString(cell)
	}
	var err error
	if from.raw {
		start := len(r.made)
		r.made, _, err = transform.Append(r.decoder, r.made, vec.Bytes(cell))
		cell = vec.View(r.made[start:])
	}
	return cell, err == nil && !strings.ContainsRune(cell, utf8.RuneError)
}

func (r *reader) readColumn(i int) {
	f, dst, cells := &r.fields[i], r.batch.Cols[i], r.cells[i]
	r.filled = r.filled[:0]
	for _, row := range r.good {
		cell := f.unpad(cells[row])
		if cell == "" && f.Type.Nullable {
			dst.SetNull(row)
			continue
		}
		if f.implied && cell != "" {
			var ok bool
			if cell, ok = r.withMark(f, cell); !ok {
				r.fault(row, f.Name, vec.CodeMalformed, "%.60q is not only digits and a sign, as implied_decimals says; check the widths, or take that out", cells[row])
				continue
			}
		}
		cells[row], r.filled = cell, append(r.filled, row)
		if vec.StorageOf(f.Type.Kind) == vec.InStrs {
			dst.Strs[row] = cell
		}
	}
	if f.text {
		cells = dst.Strs
	}
	before := len(r.faults)
	r.parsers[i].Parse(dst, cells, r.filled, &r.faults)
	r.faults[before:].Blame(f.Name)
}

func (f *field) unpad(cell string) string {
	switch {
	case f.pad != " " && strings.Trim(cell, " ") == "":
		return ""
	case !f.text && f.pad == "0":
		return strings.Trim(cell, " ")
	case f.right:
		cell = strings.TrimLeft(cell, f.pad)
	default:
		cell = strings.TrimRight(cell, f.pad)
	}
	if f.text {
		return cell
	}
	return strings.Trim(cell, " ")
}

// withMark puts the implied decimal mark into digits, which may have a sign at either end.
func (r *reader) withMark(f *field, cell string) (string, bool) {
	start := len(r.made)
	if first, last := cell[0], cell[len(cell)-1]; first == '-' || first == '+' {
		r.made, cell = append(r.made, first), cell[1:]
	} else if last == '-' || last == '+' {
		r.made, cell = append(r.made, last), cell[:len(cell)-1]
	}
	if cell == "" || strings.ContainsFunc(cell, func(c rune) bool { return c < '0' || c > '9' }) {
		return "", false
	}
	r.made = append(appendRepeated(r.made, '0', f.Type.Scale+1-len(cell)), cell...)
	if f.Type.Scale > 0 {
		r.made = slices.Insert(r.made, len(r.made)-f.Type.Scale, f.options.DecimalMark)
	}
	return vec.View(r.made[start:]), true
}
