// Package diag holds the vocabulary of mistakes: places in source text, and
// diagnostics that name a place, a cause and a remedy.
package diag

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// Pos is a place in a Source's Text. The zero Pos is no place.
type Pos struct {
	Offset int `json:"offset"` // bytes, from 0
	Line   int `json:"line"`   // from 1
	Column int `json:"column"` // characters, from 1
}

// Span is the text of Source from Start up to, but not including, End.
type Span struct {
	Source     *Source
	Start, End Pos
}

// IsZero reports whether s is no place.
func (s Span) IsZero() bool { return s.Start.Line == 0 }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span {
	s.End = last.End
	return s
}

// File returns the name of the span's source, if it has one.
func (s Span) File() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Name
}

// Text returns the text that s covers.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start.Offset:s.End.Offset]
}

// Source is a named UTF-8 text with an index of its lines.
type Source struct {
	Name string
	Text string

	lineStarts []int
}

// NewSource indexes text.
func NewSource(name, text string) *Source {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	for i := range len(text) {
		if text[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return &Source{Name: name, Text: text, lineStarts: starts}
}

// Pos returns the place of a byte offset, which is clamped to the text.
func (s *Source) Pos(offset int) Pos {
	offset = max(0, min(offset, len(s.Text)))
	line := sort.SearchInts(s.lineStarts, offset+1)
	return Pos{offset, line, utf8.RuneCountInString(s.Text[s.lineStarts[line-1]:offset]) + 1}
}

// Span returns the span between two byte offsets.
func (s *Source) Span(start, end int) Span { return Span{s, s.Pos(start), s.Pos(end)} }

// Line returns line n, counted from 1, without its line break.
func (s *Source) Line(n int) string {
	if n < 1 || n > len(s.lineStarts) {
		return ""
	}
	end := len(s.Text)
	if n < len(s.lineStarts) {
		end = s.lineStarts[n] - 1
	}
	return strings.TrimSuffix(s.Text[s.lineStarts[n-1]:end], "\r")
}
