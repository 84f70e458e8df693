package format

import (
	"slices"
	"sort"
	"strings"

	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// role is a token's part in its statement.
type role uint8

const (
	inHead role = iota
	leadsStatement
	leadsType
	inType
	leadsValue
	inValue
	opensBody
	closesBody
	comment
)

type token struct {
	syntax.Lexeme
	role role
	// spread is set on the braces of a body that takes more than one line.
	spread bool
}

type tokenList []token

func tokensOf(file *syntax.File) []token {
	lexemes := syntax.Lexemes(file.Source)
	tokens := make(tokenList, 0, len(lexemes))
	for _, lexeme := range lexemes {
		t := token{Lexeme: lexeme}
		if t.Comment {
			t.role, t.Text = comment, strings.TrimRight(t.Text, " \t")
		}
		tokens = append(tokens, t)
	}
	tokens.mark(file.Statements)

	// In list<int>= value, the scanner sees one sign where the parser sees two.
	split := make([]token, 0, len(tokens))
	for _, t := range tokens {
		if t.role == inType && t.Text == ">=" {
			t.Text = ">"
			split = append(split, t)
			t.Text, t.role = "=", inHead
		}
		split = append(split, t)
	}
	return split
}

// at returns the index of the first token that starts at offset or later.
func (l tokenList) at(offset int) int {
	return sort.Search(len(l), func(i int) bool { return l[i].Span.Start.Offset >= offset })
}

func (l tokenList) within(span diag.Span) tokenList {
	return l[l.at(span.Start.Offset):l.at(span.End.Offset)]
}

func (l tokenList) mark(statements []*syntax.Statement) {
	for _, s := range statements {
		own := l.within(s.Span)
		line := own
		if !s.BodySpan.IsZero() {
			body := own.within(s.BodySpan)
			line = own[:len(own)-len(body)]
			opener, closer := &body[0], &body[len(body)-1]
			opener.role, closer.role = opensBody, closesBody
			opener.spread = s.BodySpan.Start.Line != s.BodySpan.End.Line
			closer.spread = opener.spread
			body.mark(s.Body)
		}
		line.markType(s.Type)
		for _, param := range s.Params {
			line.markType(param.Type)
		}
		if s.Value != nil {
			line.markValue(s.Value.Span())
		}
		own[0].role = leadsStatement
	}
}

func (l tokenList) markType(t *syntax.Type) {
	if t != nil {
		l.within(t.Span).assign(leadsType, inType)
	}
}

// markValue takes in the parentheses around the value, which its span leaves out.
func (l tokenList) markValue(span diag.Span) {
	first := l.at(span.Start.Offset)
	for i, t := range slices.Backward(l[:first]) {
		if t.Text == "(" {
			first = i
		} else if !t.Comment {
			break
		}
	}
	l[first:].assign(leadsValue, inValue)
}

func (l tokenList) assign(first, rest role) {
	for i := range l {
		if !l[i].Comment {
			l[i].role, first = first, rest
		}
	}
}
