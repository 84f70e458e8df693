package syntax

import (
	"strconv"

	"pkgflow/lang/diag"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken // quoted, raw or bytes, with its quotes
	signToken
	elementToken // #, #index
	commentToken
	invalidToken // already reported
)

type token struct {
	text       string
	span       diag.Span
	kind       tokenKind
	startsLine bool
}

func (t *token) column() int { return t.span.Start.Column }

func (t *token) ident() Ident { return Ident{t.text, t.span} }

// behind returns the empty span just after t.
func (t *token) behind() diag.Span {
	span := t.span
	span.Start = span.End
	return span
}

// quoted names the token in a message.
func (t *token) quoted() string {
	const longest = 40
	if t.kind == stringToken {
		return "string"
	}
	if letters := []rune(t.text); len(letters) > longest {
		return strconv.Quote(string(letters[:longest]) + "...")
	}
	return strconv.Quote(t.text)
}

// wantsOperand reports whether an expression cannot end with t.
func (t *token) wantsOperand() bool {
	if t.kind == signToken {
		return !isCloser(t.text) && t.text != ";"
	}
	return isOperatorWord(t.text)
}

func isOpener(text string) bool { return text == "(" || text == "[" || text == "{" }
func isCloser(text string) bool { return text == ")" || text == "]" || text == "}" }

func isOperatorWord(word string) bool {
	switch word {
	case "in", "not", "and", "or", "if", "else", "matches", "contains", "startsWith", "endsWith":
		return true
	}
	return false
}

// IsReserved reports whether word has a meaning of its own in expressions, so
// that only a column in quotes can have it as a name.
func IsReserved(word string) bool {
	switch word {
	case "row", "vars", "event", "system", "null", "true", "false", "nil", "let":
		return true
	}
	return isOperatorWord(word)
}
