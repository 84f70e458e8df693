package delimited

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

const setEncoding = `set encoding to the file's, such as encoding = "windows-1252"`

// noFields stands in a reader's firsts for a record that is bad or has only empty fields.
const noFields = -1

// records walks the records of a chunk.
type records struct {
	text string
	// separators holds -1, then the offsets of the marks of that name; so a field lies
	// between two neighbours. The two lists after it hold those still to come.
	separators     []int32
	ends, oddities []int32
	// next is the place in separators of the one before the next record, which starts on line.
	next int
	line int64
	// suspect is set if some record of the chunk is not in the file's encoding.
	suspect bool

	allEnds, allOddities []int32
}

func (w *records) reset(c *chunk, set datafile.Charset) {
	w.text, w.next, w.line = vec.View(c.data), 0, c.firstLine
	w.separators = appendManyOffsets(append(w.separators[:0], -1), c.separators)
	w.allEnds = appendOffsets(w.allEnds[:0], c.recordEnds)
	w.allOddities = append(appendOffsets(w.allOddities[:0], c.oddities), math.MaxInt32)
	w.ends, w.oddities = w.allEnds, w.allOddities
	if set.Codec == nil {
		w.suspect = !c.validUTF8(w.text)
	} else {
		w.suspect = strings.Contains(w.text, string(utf8.RuneError))
	}
}

// split takes records until it has a batch of them, and returns how many it has. It gives
// each its origin and its first field, or else a fault.
func (r *reader) split() (rows int) {
	w, origin := &r.records, r.batch.Origin
	most := min(r.flow.BatchRows(), len(w.ends))
	r.firsts, r.escaped = resized(r.firsts, most), resized(r.escaped, most)
	origin.Lines, origin.Records = resized(origin.Lines, most), resized(origin.Records, most)
	clear(r.escaped)

	text, separators, next, line := w.text, w.separators, w.next, w.line
	width, bare := r.width, (r.width-1)*len(r.delimiter)
	taken := 0
	for ; taken < len(w.ends) && rows < most; taken++ {
		end, last := w.ends[taken], next+width
		if last >= len(separators) || separators[last] != end {
			for last = next + 1; separators[last] != end; {
				last++
			}
		}
		record := text[separators[next]+1 : end]
		r.firsts[rows], origin.Lines[rows], origin.Records[rows] = int32(next), line, record
		odd := w.oddities[0] < end
		if odd {
			line += countLineBreaks(record)
			for w.oddities[0] < end {
				w.oddities = w.oddities[1:]
			}
		}
		usual := last-next == width && len(record) > bare && !odd && !w.suspect
		if usual || r.inspect(int32(rows), last-next, odd) {
			rows++
		}
		next, line = last, line+1
		if text[end] == '\r' && int(end)+1 < len(text) && text[end+1] == '\n' {
			next++
		}
	}
	w.ends, w.next, w.line = w.ends[taken:], next, line
	origin.Lines, origin.Records = origin.Lines[:rows], origin.Records[:rows]
	return rows
}

// inspect looks closer at a record that has so many fields, and reports whether it is a row.
func (r *reader) inspect(row int32, fields int, odd bool) bool {
	record := r.batch.Origin.Records[row]
	if len(record) == (fields-1)*len(r.delimiter) || fields != r.width && strings.Trim(record, " \t"+r.delimiter) == "" {
		r.firsts[row] = noFields
		keep := r.keepEmptyRows && (fields > 1 || r.width == 1 || !r.skipBlankLines)
		if !keep {
			r.blankRows++
		}
		return keep
	}
	r.escaped[row] = odd
	fault, bad := vec.Fault{}, false
	if r.records.suspect && !r.decodes(record) {
		fault, bad = r.encodingFault(record), true
		r.batch.Origin.Records[row] = escapeInvalid(record)
	}
	if !bad && odd {
		fault, bad = r.quoteFault(record)
	}
	if !bad && fields != r.width {
		fault, bad = r.widthFault(record, fields), true
	}
	if bad {
		fault.Row, r.firsts[row] = row, noFields
		r.faults = append(r.faults, fault)
	}
	return true
}

// decodes reports whether text was in the file's encoding. A decoder leaves U+FFFD for
// bytes that are not.
func (s *source) decodes(text string) bool {
	if s.charset.Codec == nil {
		return utf8.ValidString(text)
	}
	return !strings.Contains(text, string(utf8.RuneError))
}

// columnAt names the column that is read from a field or, if none is, the field's header.
func (s *source) columnAt(field int) string {
	if i := slices.Index(s.places, field); i >= 0 {
		return s.columns[i].Name
	}
	if field < len(s.header) {
		return escapeInvalid(s.header[field])
	}
	return ""
}

func (s *source) encodingFault(record string) vec.Fault {
	fault, value, place := vec.Fault{Code: vec.CodeEncoding}, record, 0
	for _, f := range s.fields(record) {
		if !s.decodes(f.text) {
			fault.Column, value = s.columnAt(place), f.text
			break
		}
		place++
	}
	remedy := setEncoding
	if s.charset.Marked {
		remedy = "the file is damaged, or mixes that encoding with another; save it again"
	} else if s.charset.Codec != nil {
		remedy = "set encoding to the one that the file has"
	}
	fault.Message = fmt.Sprintf("%s has bytes that are not valid %s; %s", excerpt(value), strings.ToUpper(s.charset.Name), remedy)
	return fault
}

func (s *source) quoteFault(record string) (vec.Fault, bool) {
	place := 0
	for _, f := range s.fields(record) {
		if f.trailed {
			remedy := `double each quote inside a quoted field, or set quote = "" if quotes are plain text in this file`
			if lines := countLineBreaks(f.text); lines > 0 {
				remedy = fmt.Sprintf("the field runs over %d lines, so its opening quote may lack a partner; %s", lines+1, remedy)
			}
			return vec.Fault{Column: s.columnAt(place), Code: vec.CodeMalformed,
				Message: fmt.Sprintf("text follows the closing quote in %s; %s", excerpt(f.text), remedy)}, true
		}
		place++
	}
	return vec.Fault{}, false
}

func (s *source) widthFault(record string, fields int) vec.Fault {
	fault := vec.Fault{Code: vec.CodeMalformed, Column: s.columnAt(fields)}
	expected, remedy := "the header has", "add the missing ones, and put quotes around a value that holds a line break"
	if s.search.headless {
		expected = "the source declares"
	}
	switch {
	case fields > s.width && s.width == 1 && s.delimiter == ",":
		remedy = `put quotes around a value that holds ",", or set delimiter = ";"; a decimal comma needs decimal_mark = ","`
	case fields > s.width:
		remedy = fmt.Sprintf("put quotes around a value that holds %q", s.delimiter)
	case s.search.headless:
		remedy = fmt.Sprintf("add the missing ones, or set delimiter if it is not %q", s.delimiter)
	}
	if fields < s.width && s.search.headless {
		remedy += "; if it is a title or a trailer, set header_lines or footer_lines"
	} else if fields < s.width && s.footerLines == 0 {
		remedy += "; if it is a trailer, set footer_lines"
	}
	if fields > s.width && s.search.headless {
		remedy += ", or declare a column for every field"
	}
	count := fmt.Sprintf("%d fields", fields)
	if fields == 1 {
		count = "1 field"
	}
	fault.Message = fmt.Sprintf("the row %s has %s, but %s %d; %s", excerpt(record), count, expected, s.width, remedy)
	return fault
}

// escapeInvalid writes each byte that is not UTF-8 as \xe9, so that the text can be a string.
func escapeInvalid(text string) string {
	var escaped []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			escaped = fmt.Appendf(escaped, `\x%02x`, text[0])
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}
