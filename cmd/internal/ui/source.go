package ui

import (
	"fmt"
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// mostSourceLines bounds what one page shows of a file or of a diff.
const mostSourceLines = 3000

// sourceLine is a line of a listing or of a diff. Old is its number before a change.
type sourceLine struct {
	Number, Old int
	Class, Sign string
	Pieces      []piece
}

type piece struct{ Class, Text string }

// listing cuts a file into lines and, if it is a package, tells its keywords, literals and comments apart.
func listing(name string, text []byte) []sourceLine {
	lines := []sourceLine{{Number: 1}}
	add := func(class, text string) {
		for i, part := range strings.Split(text, "\n") {
			if i > 0 {
				lines = append(lines, sourceLine{Number: len(lines) + 1})
			}
			if last := &lines[len(lines)-1]; part != "" {
				last.Pieces = append(last.Pieces, piece{class, visible(part)})
			}
		}
	}
	source := diag.NewSource(name, strings.TrimSuffix(string(text), "\n"))
	done := 0
	if path.Ext(name) == ".pkg" {
		lexemes := syntax.Lexemes(source)
		for i, l := range lexemes {
			if class := classOf(lexemes, i); class != "" {
				add("", source.Text[done:l.Span.Start.Offset])
				add(class, source.Text[l.Span.Start.Offset:l.Span.End.Offset])
				done = l.Span.End.Offset
			}
		}
	}
	add("", source.Text[done:])
	return lines
}

// classOf takes a statement's first word for a keyword if a name follows it.
func classOf(all []syntax.Lexeme, i int) string {
	l := all[i]
	line := l.Span.Start.Line
	first := i == 0 || all[i-1].Span.End.Line < line || all[i-1].Text == "{" || all[i-1].Text == ";"
	named := i+1 < len(all) && all[i+1].Span.Start.Line == line && (all[i+1].Word && !all[i+1].WantsOperand || isLiteral(all[i+1]))
	switch {
	case l.Comment:
		return "comment"
	case isLiteral(l):
		return "literal"
	case l.Word && first && named:
		return "keyword"
	}
	return ""
}

func isLiteral(l syntax.Lexeme) bool { return strings.IndexAny(l.Text, "\"'`0123456789") == 0 }

// around returns a line, marked, with a few of its neighbours.
func around(lines []sourceLine, number int) []sourceLine {
	if number < 1 || number > len(lines) {
		return nil
	}
	first := max(0, number-4)
	near := append([]sourceLine(nil), lines[first:min(len(lines), number+3)]...)
	near[number-1-first].Class = "blamed"
	return near
}

// changes returns the lines of a unified diff.
func changes(before, after []byte) (lines []sourceLine) {
	var old, number int
	const headerLines = 3
	unified := strings.SplitAfterN(string(diff.Diff("", before, "", after)), "\n", headerLines+1)
	for text := range strings.Lines(unified[len(unified)-1]) {
		line := sourceLine{Pieces: []piece{{Text: visible(strings.TrimSuffix(text[1:], "\n"))}}}
		switch text[0] {
		case '@':
			var length int
			_, _ = fmt.Sscanf(text, "@@ -%d,%d +%d", &old, &length, &number) // diff wrote it so
			line = sourceLine{Class: "gap", Pieces: []piece{{Text: strings.TrimSpace(text)}}}
		case '\\':
			line.Class = "gap"
		case '-':
			line.Class, line.Sign, line.Old = "removed", "−", old
			old++
		case '+':
			line.Class, line.Sign, line.Number = "added", "+", number
			number++
		default:
			line.Old, line.Number = old, number
			old, number = old+1, number+1
		}
		lines = append(lines, line)
	}
	return lines
}
