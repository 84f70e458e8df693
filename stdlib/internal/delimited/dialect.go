package delimited

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// dialect is how a file marks its fields.
type dialect struct {
	delimiter string
	quote     string // one ASCII character, or none
}

func checkQuote(quote string) error {
	if len(quote) > 1 || strings.ContainsAny(quote, "\r\n\x000123456789-.,") {
		return fmt.Errorf("%q cannot be the quote, which is one ASCII character, and no line break or part of a number", quote)
	}
	return nil
}

func (d dialect) checkDelimiter() error {
	switch {
	case d.delimiter == "":
		return errors.New("the delimiter is empty")
	case d.delimiter == `\t`:
		return errors.New(`the delimiter is a backslash and a t, which is not a tab; in double quotes, "\t" is`)
	case strings.ContainsAny(d.delimiter, "\r\n\x00"+d.quote):
		return fmt.Errorf("the delimiter %q holds a line break, a zero byte or the quote", d.delimiter)
	}
	return nil
}

// field is the first field of some text. The scanner finds the same borders much faster;
// this is for headers and for explaining odd records.
type field struct {
	// text is without its outer quotes, but inner ones are still doubled.
	text   string
	quoted bool
	// unclosed is set if the quote never closes, and trailed if text follows the one that does.
	unclosed, trailed bool
	// end is the offset of the delimiter, the line break or the end of the text.
	end int
}

func (d dialect) firstField(s string) field {
	var f field
	if d.quote != "" && strings.HasPrefix(s, d.quote) {
		f.quoted, f.end = true, 1
		for {
			i := strings.Index(s[f.end:], d.quote)
			if i < 0 {
				return field{text: s[1:], quoted: true, unclosed: true, end: len(s)}
			}
			f.end += i + 1
			if !strings.HasPrefix(s[f.end:], d.quote) {
				break
			}
			f.end++
		}
		f.text = s[1 : f.end-1]
	}
	closed := f.end
	for f.end < len(s) && s[f.end] != '\n' && s[f.end] != '\r' && !strings.HasPrefix(s[f.end:], d.delimiter) {
		f.end++
	}
	if f.trailed = f.quoted && f.end > closed; f.trailed || !f.quoted {
		f.text = s[:f.end]
	}
	return f
}

// fields yields the fields of the record that s starts with, each with its offset.
func (d dialect) fields(s string) func(yield func(int, field) bool) {
	return func(yield func(int, field) bool) {
		for at := 0; ; at += len(d.delimiter) {
			f := d.firstField(s[at:])
			if !yield(at, f) {
				return
			}
			if at += f.end; !strings.HasPrefix(s[at:], d.delimiter) {
				return
			}
		}
	}
}

// firstRecord returns the values of the record that s starts with, and its length without
// the line break.
func (d dialect) firstRecord(s string) (values []string, length int) {
	for at, f := range d.fields(s) {
		if f.quoted {
			f.text = strings.ReplaceAll(f.text, d.quote+d.quote, d.quote)
		}
		values, length = append(values, f.text), at+f.end
	}
	return values, length
}

// cutLine splits s around its first line break: LF, CRLF or CR.
func cutLine(s string) (line, rest string) {
	i := strings.IndexAny(s, "\r\n")
	switch {
	case i < 0:
		return s, ""
	case strings.HasPrefix(s[i:], "\r\n"):
		return s[:i], s[i+2:]
	}
	return s[:i], s[i+1:]
}

func countLineBreaks(s string) int64 {
	return int64(strings.Count(s, "\n") + strings.Count(s, "\r") - strings.Count(s, "\r\n"))
}

// excerpt quotes the start of s for a message, with escapes for what is not valid UTF-8.
func excerpt(s string) string {
	const longest = 60
	if len(s) <= longest {
		return fmt.Sprintf("%q", s)
	}
	end := longest
	for end > longest-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return fmt.Sprintf("%q…", s[:end])
}
