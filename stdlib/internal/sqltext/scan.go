package sqltext

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"pkgflow/compiler/spec"
)

type tokenKind uint8

const (
	blank tokenKind = iota // space or a comment
	word
	name // :name
	semicolon
	other
)

// scanner cuts SQL into tokens.
type scanner struct {
	text   string
	syntax spec.SQLSyntax
	// between is set while no statement is open.
	between bool
}

var dollarTag = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)

// token returns the kind and the end of the token that starts at an offset.
func (s scanner) token(at int) (tokenKind, int, error) {
	rest := s.text[at:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case unicode.IsSpace(r), r == '\uFEFF':
		return blank, at + size, nil
	case strings.HasPrefix(rest, "--") && s.dashesStartComment(at), r == '#' && s.syntax.HashComments:
		line, _, _ := strings.Cut(rest, "\n")
		return blank, at + len(line), nil
	case s.syntax.Delimiters && (strings.HasPrefix(rest, "/*!") || strings.HasPrefix(rest, "/*M!")):
		_, end, err := s.comment(at)
		return other, end, err
	case strings.HasPrefix(rest, "/*"):
		return s.comment(at)
	case r == ';':
		return semicolon, at + 1, nil
	case r == ':':
		kind, end := s.colon(at)
		return kind, end, nil
	case s.syntax.DollarQuotes && (strings.HasPrefix(rest, "E'") || strings.HasPrefix(rest, "e'")):
		return s.quoted(at+1, '\'', true)
	case startsName(r):
		return word, at + wordLength(rest, "$"), nil
	}
	return s.punctuation(at, size)
}

// dashesStartComment knows that MySQL reads n--1 as a subtraction. As its own client does, it still
// takes --note for a comment between statements.
func (s scanner) dashesStartComment(at int) bool {
	after := s.text[at+len("--"):]
	return !s.syntax.HashComments || s.between || after == "" || after[0] <= ' '
}

func (s scanner) punctuation(at, size int) (tokenKind, int, error) {
	switch c := s.text[at]; {
	case c == '\'', c == '"':
		return s.quoted(at, c, s.syntax.BackslashEscapes)
	case c == '`' && s.syntax.Backticks:
		return s.quoted(at, c, false)
	case c == '[' && s.syntax.Brackets:
		return s.quoted(at, ']', false)
	case c == '$' && s.syntax.DollarQuotes:
		if tag := dollarTag.FindString(s.text[at:]); tag != "" {
			body, _, closed := strings.Cut(s.text[at+len(tag):], tag)
			if !closed {
				return other, 0, s.unclosed(at, tag, tag)
			}
			return other, at + 2*len(tag) + len(body), nil
		}
	}
	return other, at + size, nil
}

func (s scanner) quoted(at int, closer byte, backslashes bool) (tokenKind, int, error) {
	for i := at + 1; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '\\' && backslashes, c == closer && i+1 < len(s.text) && s.text[i+1] == closer:
			i++
		case c == closer:
			return other, i + 1, nil
		}
	}
	return other, 0, s.unclosed(at, s.text[at:at+1], string(closer))
}

func (s scanner) comment(at int) (tokenKind, int, error) {
	depth := 1
	for i := at + 2; i+1 < len(s.text); i++ {
		switch pair := s.text[i : i+2]; {
		case pair == "/*" && s.syntax.NestedComments:
			depth++
			i++
		case pair == "*/":
			if depth--; depth == 0 {
				return blank, i + 2, nil
			}
			i++
		}
	}
	return blank, 0, s.unclosed(at, "/*", "*/")
}

// colon tells `:name` from a cast, `x::int`, and from a slice or a label, `a[i:j]`.
func (s scanner) colon(at int) (tokenKind, int) {
	if strings.HasPrefix(s.text[at:], "::") {
		return other, at + 2
	}
	if s.inSlice(at) {
		return other, at + 1
	}
	end := at
	for separator := byte(':'); end < len(s.text) && s.text[end] == separator; separator = '.' {
		if r, _ := utf8.DecodeRuneInString(s.text[end+1:]); !startsName(r) {
			break
		}
		end += 1 + wordLength(s.text[end+1:], "")
	}
	if end == at {
		return other, at + 1
	}
	return name, end
}

// inSlice reports whether a colon follows `[` and one word or number.
func (s scanner) inSlice(at int) bool {
	before := strings.TrimRightFunc(s.text[:at], continuesName)
	return len(before) < at && strings.HasSuffix(before, "[")
}

func (s scanner) unclosed(at int, opener, closer string) error {
	return &Error{Line: 1 + strings.Count(s.text[:at], "\n"), Problem: "this " + opener + " is never closed", Remedy: "end it with " + closer}
}

func startsName(r rune) bool    { return r == '_' || unicode.IsLetter(r) }
func continuesName(r rune) bool { return startsName(r) || unicode.IsDigit(r) }

func wordLength(text, also string) int {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return continuesName(r) || strings.ContainsRune(also, r) })
	return len(text) - len(rest)
}
