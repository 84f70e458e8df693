package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pkgflow/lang/diag"
)

const curlyQuotes = "“”„‘’"

var (
	// propertyStart is what stands before an opening backtick.
	propertyStart = regexp.MustCompile(`^\s*\w+\s*=\s*$`)
	// statementStart tells a line of a package from a line of SQL.
	statementStart = regexp.MustCompile(`^(\}|\w+ *=|\w+ +\w+ *[:{]|column |after )`)
)

// scanner cuts a text into tokens. It never fails: what it cannot read it
// reports, and passes on as an invalidToken.
type scanner struct {
	*reporter
	src          *diag.Source
	pos          diag.Pos
	tokens       []token
	comments     []token
	lastLine     int // where the last token ended
	indent       int // of the current line
	oddSpaceLine int // the last line with a reported space
	oddBackticks bool
}

// scan returns the tokens, the last of which is an endToken, and the comments.
// It puts the tokens in room, if they fit.
func scan(src *diag.Source, r *reporter, room []token) (tokens, comments []token) {
	s := scanner{
		reporter:     r,
		src:          src,
		pos:          diag.Pos{Line: 1, Column: 1},
		tokens:       slices.Grow(room[:0], len(src.Text)/6+1),
		oddBackticks: strings.Count(src.Text, "`")%2 == 1,
	}
	for s.pos.Offset < len(src.Text) && !s.halted {
		s.next(src.Text[s.pos.Offset:])
	}
	s.lastLine = 0
	s.emit(endToken, 0)
	return s.tokens, s.comments
}

func (s *scanner) next(rest string) {
	c, size := utf8.DecodeRuneInString(rest)
	switch {
	case c == ' ' || c == '\t' || c == '\n':
		s.advance(1)
	case c == '"' || c == '\'':
		s.quoted(rest, 0)
	case (c == 'b' || c == 'B') && len(rest) > 1 && (rest[1] == '"' || rest[1] == '\''):
		s.quoted(rest, 1)
	case c == '`':
		s.raw(rest)
	case digitAt(rest, 0) || c == '.' && digitAt(rest, 1):
		s.emit(numberToken, numberSize(rest))
	case isLetter(c):
		s.emit(wordToken, wordSize(rest))
	case strings.HasPrefix(rest, "//"):
		s.emit(commentToken, len(firstLine(rest)))
	case strings.HasPrefix(rest, "/*"):
		s.blockComment(rest)
	case c == '#':
		s.emit(elementToken, 1+wordSize(rest[1:]))
	case strings.ContainsRune("()[]{},:;=<>!+-*/%^?.|", c) || strings.HasPrefix(rest, "&&"):
		s.emit(signToken, signSize(rest))
	case unicode.IsSpace(c) || unicode.Is(unicode.Cf, c):
		s.oddSpace(c, size)
	case strings.HasPrefix(rest, "@["):
		s.report(invalidCharacter, s.emit(invalidToken, size), "unexpected character '@'", "name a variable by itself: total, not @[User::total]")
	case strings.ContainsRune(curlyQuotes, c):
		s.curlyQuoted(rest, c, size)
	default:
		s.report(invalidCharacter, s.emit(invalidToken, size), fmt.Sprintf("unexpected character %#U", c),
			"remove it, or put the text that holds it in quotes")
	}
}

func (s *scanner) advance(size int) diag.Span {
	start := s.pos
	for _, c := range s.src.Text[start.Offset : start.Offset+size] {
		s.pos.Column++
		if c == '\n' {
			s.pos.Line++
			s.pos.Column = 1
		}
	}
	s.pos.Offset += size
	return diag.Span{Source: s.src, Start: start, End: s.pos}
}

func (s *scanner) emit(kind tokenKind, size int) diag.Span {
	span := s.advance(size)
	t := token{span.Text(), span, kind, span.Start.Line > s.lastLine}
	if kind == commentToken {
		s.comments = append(s.comments, t)
		return span
	}
	if t.startsLine {
		s.indent = t.column() - 1
	}
	s.tokens, s.lastLine = append(s.tokens, t), span.End.Line
	return span
}

func (s *scanner) quoted(rest string, opening int) {
	i := opening + 1
	for ; i < len(rest) && rest[i] != '\n'; i++ {
		if rest[i] == rest[opening] {
			s.emit(stringToken, i+1)
			return
		}
		if rest[i] == '\\' && i+1 < len(rest) && rest[i+1] != '\n' {
			i++
		}
	}
	remedy := fmt.Sprintf("close it with %c; text of several lines goes in backticks", rest[opening])
	if strings.Contains(rest[:i], `\`+rest[opening:opening+1]) {
		remedy = "a backslash escapes the quote after it; write a path in backticks, as in `C:\\data\\`"
	} else if strings.ContainsAny(rest[:i], curlyQuotes) {
		remedy = fmt.Sprintf("a curly quote does not close a string; use %c", rest[opening])
	}
	s.report(unclosedString, s.emit(invalidToken, sizeWithoutBrace(rest[:i])), "this string is not closed on its line", remedy)
}

// sizeWithoutBrace keeps a broken string from swallowing a body's brace.
func sizeWithoutBrace(text string) int {
	text = strings.TrimRight(text, " \t")
	if strings.HasSuffix(text, " }") || strings.HasSuffix(text, " {") {
		return len(text) - len(" }")
	}
	return len(text)
}

func (s *scanner) raw(rest string) {
	for i := 1; i < len(rest); i++ {
		if rest[i] != '`' {
			continue
		}
		if strings.HasPrefix(rest[i:], "``") {
			i++
			continue
		}
		if !s.opensAnother(rest[:i], rest[i+1:]) {
			s.emit(stringToken, i+1)
			return
		}
		rest = rest[:i]
	}
	// Carry on at the next line that looks like a statement.
	size := len(firstLine(rest))
	for size < len(rest) {
		line := firstLine(rest[size+1:])
		text := strings.TrimLeft(line, " \t")
		if len(line)-len(text) <= s.indent && statementStart.MatchString(text) {
			break
		}
		size += 1 + len(line)
	}
	s.report(unclosedString, s.emit(invalidToken, sizeWithoutBrace(rest[:size])), "this backtick is never closed", "end the text with `")
}

// opensAnother reports whether the backtick between before and after starts a
// later property's text, which shows that the open text lacks its own.
func (s *scanner) opensAnother(before, after string) bool {
	lineBreak := strings.LastIndexByte(before, '\n')
	if lineBreak < 0 || !propertyStart.MatchString(before[lineBreak+1:]) {
		return false
	}
	return wordSize(after) > 0 || s.oddBackticks && strings.HasPrefix(after, "\n")
}

func (s *scanner) curlyQuoted(rest string, quote rune, size int) {
	closers := "“”\"\n"
	if quote == '‘' || quote == '’' {
		closers = "‘’'\n"
	}
	if i := strings.IndexAny(rest[size:], closers); i < 0 || rest[size+i] == '\n' {
		size = sizeWithoutBrace(firstLine(rest))
	} else {
		_, closer := utf8.DecodeRuneInString(rest[size+i:])
		size += i + closer
	}
	s.report(invalidCharacter, s.emit(invalidToken, size), fmt.Sprintf("a curly quote (%#U) does not start a string", quote),
		`use straight quotes: "`)
}

func (s *scanner) oddSpace(c rune, size int) {
	span := s.advance(size)
	if s.oddSpaceLine == span.Start.Line {
		return
	}
	s.oddSpaceLine = span.Start.Line
	what := "an invisible character"
	if c == '\u00a0' || c == '\u202f' || c == '\u2007' {
		what = "a non-breaking space"
	}
	s.report(invalidCharacter, span, fmt.Sprintf("%s (%U) stands outside a string", what, c),
		"replace each one on this line with an ordinary space")
}

func (s *scanner) blockComment(rest string) {
	size := len(rest)
	if i := strings.Index(rest[2:], "*/"); i >= 0 {
		size = i + len("/**/")
	}
	s.report(unsupportedSyntax, s.advance(size), "/* does not start a comment", "start each line of a comment with //")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func digitAt(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func isLetter(c rune) bool { return c == '_' || c == '$' || unicode.IsLetter(c) }

func wordSize(text string) int {
	for i, c := range text {
		if !isLetter(c) && !unicode.IsDigit(c) && !unicode.IsMark(c) {
			return i
		}
	}
	return len(text)
}

// numberSize takes in any letters too, so that 90s is one mistake.
func numberSize(text string) int {
	n := wordSize(text)
	for digitAt(text, n+1) {
		exponent := (text[n] == '+' || text[n] == '-') && (text[n-1] == 'e' || text[n-1] == 'E') && !hasBasePrefix(text)
		if text[n] != '.' && !exponent {
			break
		}
		n += 1 + wordSize(text[n+1:])
	}
	return n
}

func signSize(text string) int {
	switch text[:min(2, len(text))] {
	case "==", "!=", "<=", ">=", "&&", "||", "??", "..", "**":
		return 2
	case "?.":
		if !digitAt(text, 2) {
			return 2
		}
	}
	return 1
}
