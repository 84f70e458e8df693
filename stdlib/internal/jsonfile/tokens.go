package jsonfile

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pkgflow/runtime/vec"
)

// lexer reads the tokens of one record.
type lexer struct {
	text string
	at   int
	// problem says what is wrong at text[at:], once a method has reported false.
	problem string
	// arena holds the texts that differ from the file's, for as long as the batch.
	arena []byte
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek skips white space and returns the next byte, or 0 at the end.
func (l *lexer) peek() byte {
	for ; l.at < len(l.text); l.at++ {
		if c := l.text[l.at]; c > ' ' || !isSpace(c) {
			return c
		}
	}
	return 0
}

func (l *lexer) fail(problem string) bool {
	l.problem = problem
	return false
}

func (l *lexer) expected(what string) bool { return l.fail(unexpected(what, l.text[l.at:])) }

func unexpected(what, rest string) string {
	if rest == "" {
		return fmt.Sprintf("the text ends where JSON needs %s; it may be cut short, so get it again", what)
	}
	found, _, _ := strings.Cut(rest[:min(len(rest), 20)], "\n")
	return fmt.Sprintf("JSON needs %s here, not %q; correct the text", what, strings.TrimRight(found, "\r"))
}

func (l *lexer) word(word string) bool {
	if !strings.HasPrefix(l.text[l.at:], word) {
		return l.expected("a value")
	}
	l.at += len(word)
	return true
}

func (l *lexer) take(a, b byte) bool {
	if l.at < len(l.text) && (l.text[l.at] == a || l.text[l.at] == b) {
		l.at++
		return true
	}
	return false
}

func (l *lexer) digits() bool {
	start := l.at
	for l.at < len(l.text) && l.text[l.at]-'0' <= 9 {
		l.at++
	}
	return l.at > start || l.expected("a digit")
}

func (l *lexer) number() (scientific, ok bool) {
	l.take('-', '-')
	if !l.take('0', '0') && !l.digits() || l.take('.', '.') && !l.digits() {
		return false, false
	}
	if !l.take('e', 'E') {
		return false, true
	}
	l.take('+', '-')
	return true, l.digits()
}

// quoted passes a string, and returns what is between its quotes.
func (l *lexer) quoted() (raw string, escaped, ok bool) {
	text, start := l.text, l.at+1
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			l.at = i + 1
			return text[start:i], escaped, true
		case c < ' ':
			l.at = i
			return "", false, l.fail(fmt.Sprintf("a string holds the control character %q; close the string, or write that as an escape", c))
		case c == '\\':
			escaped, l.at = true, i
			if _, isCode := codeUnit(text[i:]); !isCode && (i+1 == len(text) || strings.IndexByte(escapeLetters, text[i+1]) < 0) {
				return "", false, l.expected(`an escape such as \\, \n or \u00e9`)
			}
			i++
		}
	}
	l.at = len(text)
	return "", false, l.expected("a closing quote")
}

const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

// codeUnit reads the \u escape that s starts with.
func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}

// unescape takes what quoted gave. It reports false for half of a surrogate pair.
func (l *lexer) unescape(raw string) (string, bool) {
	start := len(l.arena)
	for {
		i := strings.IndexByte(raw, '\\')
		if i < 0 {
			l.arena = append(l.arena, raw...)
			return vec.View(l.arena[start:]), true
		}
		l.arena, raw = append(l.arena, raw[:i]...), raw[i:]
		r, isCode := codeUnit(raw)
		if !isCode {
			l.arena, raw = append(l.arena, escapedBytes[strings.IndexByte(escapeLetters, raw[1])]), raw[2:]
			continue
		}
		if raw = raw[6:]; utf16.IsSurrogate(r) {
			low, _ := codeUnit(raw)
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return "", false
			}
			raw = raw[6:]
		}
		l.arena = utf8.AppendRune(l.arena, r)
	}
}

// withoutExponent moves the point of a number such as 1.5e3, so that it is read exactly.
// It reports false if no int or decimal is so large or so small.
func (l *lexer) withoutExponent(number string) (string, bool) {
	const farthest = 400
	e := strings.IndexAny(number, "eE")
	shift, err := strconv.Atoi(number[e+1:])
	if err != nil || shift > farthest || shift < -farthest {
		return "", false
	}
	mantissa, negative := strings.CutPrefix(number[:e], "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	start, point := len(l.arena), len(whole)+shift
	if negative {
		l.arena = append(l.arena, '-')
	}
	fraction = strings.TrimRight(fraction, "0")
	for i := min(0, point-1); i < max(point, len(whole)+len(fraction)); i++ {
		if i == point {
			l.arena = append(l.arena, '.')
		}
		digit := byte('0')
		if i >= 0 && i < len(whole) {
			digit = whole[i]
		} else if i >= 0 && i < len(whole)+len(fraction) {
			digit = fraction[i-len(whole)]
		}
		l.arena = append(l.arena, digit)
	}
	return vec.View(l.arena[start:]), true
}
