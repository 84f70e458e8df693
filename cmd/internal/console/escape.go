package console

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pkgflow/lang/diag"
)

// steers reports whether a character could end a line, command a terminal or reorder text.
func steers(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Escape spells out control characters and bytes that are not UTF-8, as in \x1b.
func Escape(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if steers(r) || r == utf8.RuneError && size == 1 {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}

// escapeLines keeps a message's lines, but marks each after the first, so that none can
// pass for a log line.
func escapeLines(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n    | ")
}

// escapeJSON escapes what encoding/json lets through, without changing the value.
func escapeJSON(encoded string) string {
	var safe strings.Builder
	for _, r := range encoded {
		if steers(r) && r != '\n' {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// WriteDiagnostics writes diagnostics as text, with the names of files escaped too.
func WriteDiagnostics(w io.Writer, found diag.List) error {
	safe := make(diag.List, len(found))
	for i, d := range found {
		d.Message, d.Remedy, d.Span = Escape(d.Message), Escape(d.Remedy), escapeSpan(d.Span)
		d.Notes = nil
		for _, note := range found[i].Notes {
			d.Notes = append(d.Notes, diag.Note{Message: Escape(note.Message), Span: escapeSpan(note.Span)})
		}
		safe[i] = d
	}
	return safe.WriteText(w)
}

func escapeSpan(span diag.Span) diag.Span {
	if name := Escape(span.File()); name != span.File() {
		span.Source = diag.NewSource(name, span.Source.Text)
	}
	return span
}
