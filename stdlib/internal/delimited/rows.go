package delimited

import (
	"encoding/binary"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// cellForm is how a column's cells are written. The commonest have a case of their own.
type cellForm uint8

const (
	formNumber  cellForm = iota // an int, or a decimal that fits one
	formDate                    // an ISO date
	formText                    // a string, with a delimiter of one byte
	formGuarded                 // a string that must not be taken for a formula
	formPlain                   // anything whose text never needs quotes
	formChecked                 // anything
)

type cellFormat struct {
	form      cellForm
	scale     int
	formatter *convert.Formatter
}

// rowFormat writes rows as UTF-8. It is safe for concurrent use.
type rowFormat struct {
	cells              []cellFormat
	delimiter, newline string
	// special holds the characters that put a field in quotes.
	special string
	// mayOpenFile is set if a row can be the file's first line.
	mayOpenFile bool
	guarded     bool
	quotes      string
}

// The choices of the property quotes, beside the default.
const quotesAlways, quotesNever = "always", "never"

func newRowFormat(columns []types.Column, p *destinationProperties) (*rowFormat, error) {
	f := &rowFormat{delimiter: p.Delimiter, newline: p.Newline, special: p.Delimiter + "\"\r\n", mayOpenFile: !p.Header, quotes: p.Quotes}
	if f.guarded = p.GuardFormulas; f.guarded {
		f.special += ",;\t" // a spreadsheet may cut at any of them
	}
	inValues := strings.ContainsAny(p.Delimiter, "0123456789abcdeflrstu+-.: ")
	for i, column := range columns {
		formatter, err := convert.NewFormatter(column.Type, convert.Options{Place: convert.InFile})
		if err != nil {
			return nil, err
		}
		cell := cellFormat{form: formPlain, formatter: formatter}
		switch kind := column.Type.Kind; {
		case (kind == types.String || kind == types.Path) && f.guarded:
			cell.form = formGuarded
		case f.quotes == quotesAlways || f.quotes == quotesNever:
			cell.form = formChecked
		case (kind == types.String || kind == types.Path) && len(p.Delimiter) == 1 && (i > 0 || p.Header):
			cell.form = formText
		case inValues || vec.StorageOf(kind) == vec.InStrs:
			cell.form = formChecked
		case kind == types.Int || kind == types.Decimal:
			cell.form, cell.scale = formNumber, column.Type.Scale
		case kind == types.Date:
			cell.form = formDate
		}
		f.cells = append(f.cells, cell)
	}
	return f, nil
}

func (f *rowFormat) header(names []string) string {
	fields := make([]string, len(names))
	for i, name := range names {
		if f.guarded {
			name = string(appendGuarded(nil, name))
		}
		fields[i] = string(f.quoteTail([]byte(name), 0, i == 0))
	}
	return strings.Join(fields, f.delimiter) + f.newline
}

func (f *rowFormat) appendRows(dst []byte, columns []*vec.Vector, rows []int32) []byte {
	cells := f.cells[:len(columns)]
	delimiter, moreDelimiter := f.delimiter[0], f.delimiter[1:]
	for _, row := range rows {
		for i, v := range columns {
			cell := &cells[i]
			switch {
			case v.IsNull(row):
			case cell.form == formNumber && !v.Wide:
				dst = decimal.Append64(dst, v.Ints[row], cell.scale)
			case cell.form == formText:
				dst = f.appendText(dst, v.Strs[row])
			case cell.form == formDate:
				dst = scalar.AppendDate(dst, v.Ints[row])
			case cell.form == formChecked:
				dst = f.quoteTail(cell.formatter.Append(dst, v, row), len(dst), i == 0 && f.mayOpenFile)
			case cell.form == formGuarded:
				dst = f.quoteTail(appendGuarded(dst, v.Strs[row]), len(dst), i == 0 && f.mayOpenFile)
			default:
				dst = cell.formatter.Append(dst, v, row)
			}
			if dst = append(dst, delimiter); moreDelimiter != "" {
				dst = append(dst, moreDelimiter...)
			}
		}
		if dst = append(dst[:len(dst)-len(f.delimiter)], f.newline[0]); len(f.newline) > 1 {
			dst = append(dst, f.newline[1])
		}
	}
	return dst
}

// appendText appends a string, looking at each word of it as that is copied.
func (f *rowFormat) appendText(dst []byte, s string) []byte {
	start, src := len(dst), vec.Bytes(s)
	if cap(dst)-start < len(s) {
		dst = slices.Grow(dst, len(s))
	}
	dst = dst[:start+len(s)]
	out, delimiters := dst[start:], lowBits*uint64(f.delimiter[0])
	var suspects uint64
	switch last := len(s) - 8; {
	case last >= 0:
		for at := 0; at < last; at += 8 {
			word := binary.LittleEndian.Uint64(src[at:])
			binary.LittleEndian.PutUint64(out[at:], word)
			suspects |= suspectBytes(word, delimiters)
		}
		word := binary.LittleEndian.Uint64(src[last:])
		binary.LittleEndian.PutUint64(out[last:], word)
		suspects |= suspectBytes(word, delimiters)
	case len(s) >= 4:
		head, tail := binary.LittleEndian.Uint32(src), binary.LittleEndian.Uint32(src[len(s)-4:])
		binary.LittleEndian.PutUint32(out, head)
		binary.LittleEndian.PutUint32(out[len(s)-4:], tail)
		suspects = suspectBytes(uint64(head)<<32|uint64(tail), delimiters)
	case len(s) > 0:
		middle, end := len(s)/2, len(s)-1
		out[0], out[middle], out[end] = s[0], s[middle], s[end]
		suspects = suspectBytes(lowBits*uint64(s[0])<<16|uint64(s[middle])<<8|uint64(s[end]), delimiters)
	default:
		return append(dst, `""`...)
	}
	if suspects&highBits == 0 {
		return dst
	}
	if strings.IndexByte(s, f.delimiter[0]) >= 0 || strings.IndexByte(s, '"') >= 0 || strings.ContainsAny(s, "\r\n") {
		return appendQuoted(dst[:start], s)
	}
	return dst
}

// suspectBytes has the top bit of some byte set if word holds the delimiter, a quote or a
// control character up to CR.
func suspectBytes(word, delimiters uint64) uint64 {
	d, q := word^delimiters, word^lowBits*'"'
	return (d-lowBits)&^d | (q-lowBits)&^q | (word-lowBits*('\r'+1))&^word
}

// quoteTail puts the field that dst ends in, from start on, in quotes if it needs them.
// At the top of a file, so does one that looks like a byte-order mark or Excel's sep= line.
func (f *rowFormat) quoteTail(dst []byte, start int, atTop bool) []byte {
	text := vec.View(dst[start:])
	misleads := atTop && (strings.HasPrefix(text, datafile.ByteOrderMark) || strings.HasPrefix(text, "sep="))
	if f.quotes == quotesNever || f.quotes != quotesAlways && text != "" && !misleads && !strings.ContainsAny(text, f.special) {
		return dst
	}
	quoted := appendQuoted(dst, text)
	return append(quoted[:start], quoted[len(dst):]...)
}

func (f *rowFormat) breaksRow(field string) bool {
	return strings.Contains(field, f.delimiter) || strings.ContainsAny(field, "\r\n")
}

// appendGuarded appends s, behind an apostrophe if it starts as a formula does and is no number.
func appendGuarded(dst []byte, s string) []byte {
	start := strings.TrimLeft(s, " ")
	if start != "" && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
		signed := start[0] == '+' || start[0] == '-'
		if !signed || !hasDigit(start) || strings.Trim(start[1:], "0123456789.,") != "" {
			dst = append(dst, '\'')
		}
	}
	return append(dst, s...)
}

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for {
		i := strings.IndexByte(s, '"')
		if i < 0 {
			return append(append(dst, s...), '"')
		}
		dst, s = append(append(dst, s[:i+1]...), '"'), s[i+1:]
	}
}
