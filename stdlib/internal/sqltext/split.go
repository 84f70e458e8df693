// Package sqltext reads SQL to three depths.
//
// Split finds the statements of a script and the `:name`s in them. What runs depends on it, so it
// knows only what it takes to leave strings, comments and quoted names alone. Touch and Outliner
// go by the words, for the catalog and the lints. Trace parses (parse*.go) and follows the columns
// (trace*.go), and gives up on a statement that it does not understand to its end.
package sqltext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
)

// Part is what is sent to the database at once: a statement or, where GO ends batches, a batch.
type Part struct {
	Text string
	// Offset and Line place Text in the script. Lines count from 1.
	Offset, Line int
	Names        []Name
	// Times is how often the part runs: 1, but for `GO 3`.
	Times int
	// Ordered is set if the part has an ORDER BY outside all parentheses.
	Ordered bool

	words []string // the first few, in lower case
}

// Name is a `:name`, without its colon.
type Name struct {
	Text string
	// Offset places the colon in the script.
	Offset int
}

// Error is a script that cannot be cut into parts.
type Error struct {
	Line            int
	Problem, Remedy string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s; %s", e.Line, e.Problem, e.Remedy) }

// Bind returns the part's text with placeholder n, from 1, in the place of its nth name.
func (p *Part) Bind(placeholder func(n int) string) string {
	var b strings.Builder
	done := 0
	for i, name := range p.Names {
		at := name.Offset - p.Offset
		b.WriteString(p.Text[done:at])
		b.WriteString(placeholder(i + 1))
		done = at + 1 + len(name.Text)
	}
	b.WriteString(p.Text[done:])
	return b.String()
}

// EndsTransaction reports whether the part starts with a commit or a whole rollback.
func (p *Part) EndsTransaction() bool {
	return p.starts("commit") || p.starts("end") || p.starts("rollback") && !slices.Contains(p.words, "to")
}

func (p *Part) starts(words ...string) bool {
	return len(p.words) >= len(words) && slices.Equal(p.words[:len(words)], words)
}

// Split cuts a script into its parts, and leaves out those that hold only comments.
func Split(script string, syntax spec.SQLSyntax) ([]Part, error) {
	s := splitter{scanner: scanner{text: script, syntax: syntax}, line: 1}
	for at := 0; at < len(script); {
		s.between = s.part.Text == ""
		kind, end, err := s.token(at)
		if err != nil {
			return nil, err
		}
		if times, length := s.goLine(kind, at, end); length > 0 {
			s.endPart(times)
			end = at + length
		} else if length := s.delimiterLine(kind, at); length > 0 {
			end = at + length
		} else if cut := s.delimiterIn(kind, at, end); cut == at {
			s.endPart(1)
			end = at + len(s.delimiter)
		} else if kind != blank {
			end = cut
			s.add(kind, at, end)
		}
		s.line += strings.Count(script[at:end], "\n")
		at = end
	}
	s.endPart(1)
	return s.parts, nil
}

type splitter struct {
	scanner
	line  int
	parts []Part
	part  Part
	body  body
	// delimiter ends statements in the place of the semicolon, after a DELIMITER line.
	delimiter string
	depth     int    // of parentheses
	last      string // the token before this one
}

func (s *splitter) add(kind tokenKind, at, end int) {
	const wordsKept = 3
	if kind == semicolon && s.body.blocks == 0 && s.delimiter == "" && !s.syntax.GoBatches {
		s.endPart(1)
		return
	}
	p, text := &s.part, s.text[at:end]
	if p.Text == "" {
		p.Offset, p.Line = at, s.line
	}
	p.Text = s.text[p.Offset:end]
	if kind == word && s.depth == 0 && p.starts("create") {
		s.body.see(strings.ToLower(text), strings.ToLower(s.last), s.syntax.Delimiters)
	}
	switch {
	case kind == name:
		p.Names = append(p.Names, Name{Text: text[1:], Offset: at})
	case text == "(":
		s.depth++
	case text == ")":
		s.depth--
	case kind != word:
	case strings.EqualFold(text, "by") && strings.EqualFold(s.last, "order"):
		p.Ordered = p.Ordered || s.depth == 0
	case len(p.words) < wordsKept:
		p.words = append(p.words, strings.ToLower(text))
	}
	s.last = text
}

func (s *splitter) endPart(times int) {
	if s.part.Text != "" {
		s.part.Times = times
		s.parts = append(s.parts, s.part)
	}
	s.part, s.body, s.depth = Part{}, body{}, 0
}

var goPattern = regexp.MustCompile(`^(?i:go)(?:[ \t]+([1-9]\d{0,8}))?[ \t]*;?[ \t]*(?:--.*|/\*[^\n*]*\*/[ \t]*)?\r?(?:\n|$)`)

// goLine returns the count and the length of the GO line that a token starts, if it does.
func (s *splitter) goLine(kind tokenKind, at, end int) (times, length int) {
	if !s.syntax.GoBatches || kind != word || !strings.EqualFold(s.text[at:end], "go") {
		return 0, 0
	}
	before := strings.TrimRight(s.text[:at], " \t")
	match := goPattern.FindStringSubmatch(s.text[at:])
	if match == nil || before != "" && !strings.HasSuffix(before, "\n") {
		return 0, 0
	}
	times, _ = strconv.Atoi(match[1])
	return max(times, 1), len(match[0])
}
