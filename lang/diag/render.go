package diag

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// A line longer than windowWidth characters is cut down to those around the mark.
const (
	windowWidth = 120
	windowLead  = 40
)

// cells measures characters the same way in every locale.
var cells = &runewidth.Condition{}

// String returns "file:line:column", or just the file for a span with no place.
func (s Span) String() string {
	if s.IsZero() {
		return s.File()
	}
	return fmt.Sprintf("%s:%d:%d", s.File(), s.Start.Line, s.Start.Column)
}

// String returns the diagnostic's first line.
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s%s[%s]: %s", prefix(d.Span), d.Severity, d.Code, d.Message)
}

// Text returns the first line, the marked source line, the remedy and the notes.
func (d Diagnostic) Text() string {
	text := d.String() + "\n" + excerpt(d.Span)
	if d.Remedy != "" {
		text += "  remedy: " + d.Remedy + "\n"
	}
	for _, note := range d.Notes {
		text += "  " + prefix(note.Span) + "note: " + note.Message + "\n" + excerpt(note.Span)
	}
	return text
}

// WriteText writes the Text of each diagnostic.
func (l List) WriteText(w io.Writer) error {
	for _, d := range l {
		if _, err := io.WriteString(w, d.Text()); err != nil {
			return err
		}
	}
	return nil
}

func prefix(s Span) string {
	if place := s.String(); place != "" {
		return place + ": "
	}
	return ""
}

// excerpt shows the span's first line with carets beneath the span.
func excerpt(s Span) string {
	if s.Source == nil || s.IsZero() {
		return ""
	}
	line := []rune(s.Source.Line(s.Start.Line))
	start, end := min(max(s.Start.Column-1, 0), len(line)), len(line)
	if s.End.Line == s.Start.Line {
		end = s.End.Column - 1
	}
	from, to := 0, len(line)
	if len(line) > windowWidth {
		from = max(0, min(start-windowLead, len(line)-windowWidth))
		to = from + windowWidth
	}
	hidePasswords(line, from, to)
	var shown strings.Builder
	indent, marked := 0, 0
	if from > 0 {
		shown.WriteString("...")
		indent = len("...")
	}
	for i := from; i < to; i++ {
		glyph := visible(line[i])
		shown.WriteString(glyph)
		if i < start {
			indent += cells.StringWidth(glyph)
		} else if i < end {
			marked += cells.StringWidth(glyph)
		}
	}
	if to < len(line) {
		shown.WriteString("...")
	}
	number := fmt.Sprintf("%4d", s.Start.Line)
	return fmt.Sprintf("%s | %s\n%*s | %*s%s\n",
		number, shown.String(), len(number), "", indent, "", strings.Repeat("^", max(marked, 1)))
}

// visible keeps a character from moving the terminal's cursor.
func visible(r rune) string {
	switch {
	case r == '\t':
		return "    "
	case !unicode.IsGraphic(r):
		return "\uFFFD"
	}
	return string(r)
}

type jsonPlace struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

type jsonNote struct {
	jsonPlace
	Message string `json:"message"`
}

func placeOf(s Span) jsonPlace {
	return jsonPlace{s.File(), s.Start.Line, s.Start.Column, s.End.Line, s.End.Column}
}

// MarshalJSON gives the diagnostic as a flat object, without the source text.
func (d Diagnostic) MarshalJSON() ([]byte, error) {
	var notes []jsonNote
	for _, note := range d.Notes {
		notes = append(notes, jsonNote{placeOf(note.Span), note.Message})
	}
	return json.Marshal(struct {
		jsonPlace
		Severity Severity   `json:"severity"`
		Code     string     `json:"code"`
		Message  string     `json:"message"`
		Remedy   string     `json:"remedy,omitempty"`
		Notes    []jsonNote `json:"notes,omitempty"`
	}{placeOf(d.Span), d.Severity, d.Code.Name, d.Message, d.Remedy, notes})
}

// WriteJSON writes the list as one JSON array, even when it is empty.
func (l List) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(append(List{}, l...))
}
