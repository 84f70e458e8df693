package jsonfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// maxRecordBytes bounds the memory that one record can take.
const maxRecordBytes = 16 << 20

// place is a line, and a character of it, both from 1.
type place struct{ line, character int64 }

func (p place) after(text string) place {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p, text = place{p.line + int64(strings.Count(text, "\n")), 1}, text[last+1:]
	}
	p.character += int64(utf8.RuneCountInString(text))
	return p
}

func malformed(file string, at place, problem string) error {
	return plugin.Errorf(vec.CodeMalformed, "%s line %d, character %d: %s", file, at.line, at.character, problem)
}

// window is the part of a text that has been read and not yet used.
type window struct {
	in     io.Reader
	file   string
	buffer []byte
	start  int
	at     place // of buffer[start]
	ended  bool
	// err is the reader's own failure, which is the cause of whatever seems wrong after it.
	err error
}

func (w *window) text() string { return vec.View(w.buffer[w.start:]) }

// more reads on, and reports false if nothing is left. It spoils what text has returned.
func (w *window) more() bool {
	const readSize = 64 << 10
	if w.ended {
		return false
	}
	if w.start > 0 {
		w.buffer, w.start = w.buffer[:copy(w.buffer, w.buffer[w.start:])], 0
	}
	w.buffer = slices.Grow(w.buffer, readSize)
	n, err := w.in.Read(w.buffer[len(w.buffer):cap(w.buffer)])
	w.buffer, w.ended = w.buffer[:len(w.buffer)+n], err != nil
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n > 0 || !w.ended
}

// has reads until the window has n bytes, and reports whether it could.
func (w *window) has(n int) bool {
	for len(w.buffer)-w.start < n {
		if !w.more() {
			return false
		}
	}
	return true
}

func (w *window) advance(n int) {
	w.at = w.at.after(w.text()[:n])
	w.start += n
}

// peek skips white space and returns the next byte, or 0 at the end.
func (w *window) peek() byte {
	for w.has(1) {
		l := lexer{text: w.text()}
		c := l.peek()
		if w.advance(l.at); l.at < len(l.text) {
			return c
		}
	}
	return 0
}

func (w *window) fail(problem string) error {
	if w.err != nil {
		return w.err
	}
	return malformed(w.file, w.at, problem)
}

func (w *window) expected(what string) error {
	w.has(20)
	return w.fail(unexpected(what, w.text()))
}

func (w *window) tooLong(remedy string) error {
	return w.fail(fmt.Sprintf("the record is longer than %d MiB, which is the limit; %s", maxRecordBytes>>20, remedy))
}

// span returns the value that the window starts with, by its quotes and brackets alone. Where
// those cannot be right it stops short, and leaves it to a parser to say why.
func (w *window) span() (string, error) {
	depth, inString, i := 0, false, 0
	for {
		text := w.text()
		text = text[:min(len(text), maxRecordBytes+1)]
		for ; i < len(text); i++ {
			switch c := text[i]; {
			case inString && c == '\\':
				i++
			case c == '"':
				if inString = !inString; !inString && depth == 0 {
					return text[:i+1], nil
				}
			case inString:
				if c == '\n' {
					return text[:i+1], nil
				}
			case c == '{' || c == '[':
				if depth++; depth > maxDepth {
					return text[:i+1], nil
				}
			case depth == 0:
				if c == ',' || c == ']' || c == '}' || isSpace(c) {
					return text[:i], nil
				}
			case c == '}' || c == ']':
				if depth--; depth == 0 {
					return text[:i+1], nil
				}
			}
		}
		if len(text) > maxRecordBytes {
			return "", w.tooLong("check its quotes and brackets, and that `records` names the array of rows")
		}
		if !w.more() {
			return w.text(), w.err
		}
	}
}
