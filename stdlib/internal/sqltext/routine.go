package sqltext

import (
	"regexp"
	"strings"
)

// body follows the BEGIN … END of a trigger or a routine, in which a semicolon ends nothing.
type body struct {
	routine bool
	blocks  int
	// closed is set if the last word was an END that was taken to close a block.
	closed bool
}

// see takes the next word of a CREATE statement, and the token before it, in lower case.
func (b *body) see(word, last string, nests bool) {
	closed := b.closed && last == "end"
	b.closed = false
	if last == "." || last == "@" {
		return
	}
	switch word {
	case "trigger", "procedure", "function", "event":
		b.routine = true
	case "begin":
		if b.routine && (nests || b.blocks == 0) {
			b.blocks++
		}
	case "end":
		// The END of a CASE expression follows neither.
		if b.blocks > 0 && (last == ";" || last == "begin" || last == "atomic") {
			b.blocks--
			b.closed = true
		}
	case "if", "case", "loop", "while", "for":
		if closed {
			b.blocks++
		}
	}
}

var delimiterPattern = regexp.MustCompile(`^(?i:delimiter)[ \t]+(\S+)`)

// delimiterLine obeys the DELIMITER command that a token starts, if it does, and returns its length.
func (s *splitter) delimiterLine(kind tokenKind, at int) int {
	if !s.syntax.Delimiters || kind != word || s.part.Text != "" {
		return 0
	}
	match := delimiterPattern.FindStringSubmatch(s.text[at:])
	if match == nil {
		return 0
	}
	if s.delimiter = match[1]; s.delimiter == ";" {
		s.delimiter = ""
	}
	return len(match[0])
}

// delimiterIn returns where the delimiter starts in a token, as in END$$, or else the token's end.
func (s *splitter) delimiterIn(kind tokenKind, at, end int) int {
	for i := at; s.delimiter != "" && i < end && (i == at || kind == word); i++ {
		if strings.HasPrefix(s.text[i:], s.delimiter) {
			return i
		}
	}
	return end
}
