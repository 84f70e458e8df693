package delimited

import (
	"bytes"
	"io"
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// footerCutter gives a text without its last lines, and without the blank rows below those.
type footerCutter struct {
	in    io.Reader
	file  string
	lines int64
	// delimiter is without its outer blanks.
	delimiter []byte
	// The bytes of buffer from given to safe are known to lie above the footer.
	buffer      []byte
	given, safe int
	ended       bool
}

func (f *footerCutter) Read(p []byte) (n int, err error) {
	const step = 32 << 10
	for f.given == f.safe {
		if f.ended {
			return 0, io.EOF
		}
		held := f.buffer[:copy(f.buffer, f.buffer[f.safe:])]
		if len(held) > maxRecordBytes {
			return 0, f.tooLong()
		}
		more := max(step, len(held))
		f.given, f.safe = 0, 0
		if f.buffer, f.ended, err = readUpTo(f.in, slices.Grow(held, more), len(held)+more); err != nil {
			return 0, err
		}
		whole := f.buffer
		if !f.ended { // a part of a line may yet turn out blank
			whole = whole[:bytes.LastIndexAny(whole, "\r\n")+1]
		}
		var found int64
		if f.safe, found = footerStart(f.trimBlankRows(whole), f.lines); f.ended && found < f.lines {
			return 0, f.missing()
		}
	}
	n = copy(p, f.buffer[f.given:f.safe])
	f.given += n
	return n, nil
}

func (f *footerCutter) tooLong() error {
	return plugin.Errorf(vec.CodeMalformed, "%s: %d lines take over %d MiB, the limit of a footer; check footer_lines", f.file, f.lines, maxRecordBytes>>20)
}

func (f *footerCutter) missing() error {
	return plugin.Errorf(vec.CodeMalformed, "%s: the file ends without its footer (footer_lines = %d); it may be cut short", f.file, f.lines)
}

// trimBlankRows also takes off rows of bare delimiters, which spreadsheets leave below a footer.
func (f *footerCutter) trimBlankRows(text []byte) []byte {
	for before := -1; len(text) != before; {
		before = len(text)
		text = bytes.TrimSuffix(bytes.TrimRight(text, " \t\r\n\x1a"), f.delimiter)
	}
	return text
}

// footerStart returns where the last lines of text start, and how many of them it has.
func footerStart(text []byte, lines int64) (start int, found int64) {
	if len(text) == 0 {
		return 0, 0
	}
	for found = 1; ; found++ {
		end := bytes.LastIndexAny(text, "\r\n")
		if end < 0 || found == lines {
			return end + 1, found
		}
		if end > 0 && text[end] == '\n' && text[end-1] == '\r' {
			end--
		}
		text = text[:end]
	}
}
