package fixedwidth

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

const (
	maxChunkBytes = 256 << 10
	// maxHeldBytes bounds a record together with a footer's worth of others.
	maxHeldBytes = 16 << 20
	// endOfFile is the mark that DOS programs leave.
	endOfFile = "\x1a"
)

// chunk is some whole records of one file.
type chunk struct {
	from      *chunker
	data      bytes.Buffer
	records   []string
	ends      []int // where what follows each record starts
	firstLine int64
}

// chunker cuts a file into chunks, and leaves out its header and footer.
type chunker struct {
	*source
	file datafile.File
	in   io.Reader
	// found is the file's encoding. If raw, fields are decoded after they are cut.
	found      datafile.Charset
	raw, ended bool
	tail       []byte
	passed     int64 // the records before tail
}

func (s *source) newChunker(in *datafile.Input) *chunker {
	k := &chunker{source: s, file: in.File}
	text := in.Text("text of fixed width")
	if !s.inBytes {
		k.in, k.found = s.charset.Decode(text)
		return k
	}
	if k.in, k.found = (datafile.Charset{}).Decode(text); !k.found.Marked && s.charset.Codec != nil {
		k.found, k.raw = s.charset, true
	}
	return k
}

// next fills c with about so many rows, and reports false if nothing is left.
func (k *chunker) next(c *chunk, rows int) (bool, error) {
	if k.inBytes && !k.raw && k.found.Codec != nil {
		return false, plugin.Errorf(vec.CodeEncoding, "%s: the file is %s, which does not go with widths in bytes; give them in characters", k.file.Shown, k.found.Name)
	}
	header, footer := k.properties.HeaderLines, k.properties.FooterLines
	for !k.ended {
		if len(k.tail) > maxHeldBytes {
			return false, plugin.Errorf(vec.CodeMalformed, "%s line %d: the record, with any footer, is longer than %d MiB, the limit; set line_ends = false if the file has no line breaks",
				k.file.Shown, k.passed+1, maxHeldBytes>>20)
		}
		c.data.Reset()
		c.data.Write(k.tail)
		wanted := int64(max(min(min(rows, 4096)*max(k.width, 32), maxChunkBytes), len(k.tail)))
		n, err := c.data.ReadFrom(io.LimitReader(k.in, wanted))
		if err != nil {
			return false, datafile.ReadError(k.file.Shown, err)
		}
		k.ended = n < wanted
		k.split(c)
		count := int64(len(c.records))
		for footer > 0 && k.lineEnds && count > 0 && strings.Trim(c.records[count-1], " \t") == "" {
			count--
		}
		if k.ended && k.passed+count-footer < header {
			return false, plugin.Errorf(vec.CodeMalformed, "%s: the file has too few lines (%d) for header_lines = %d and footer_lines = %d; it may be cut short",
				k.file.Shown, k.passed+count, header, footer)
		}
		count = max(count-footer, 0)
		taken := 0
		if count > 0 {
			taken = c.ends[count-1]
		}
		k.tail = append(k.tail[:0], c.data.Bytes()[taken:]...)
		first := min(max(header-k.passed, 0), count)
		c.from, c.firstLine, c.records = k, k.passed+first+1, append(c.records[:0], c.records[first:count]...)
		if k.passed += count; first < count {
			return true, nil
		}
	}
	return false, nil
}

// lineLength returns that of the first line with its LF, CRLF or CR, or 0 if it may go on.
func lineLength(text string) int {
	const window = 256 // so that a file of CRs is not searched to its end for each line
	for at := 0; at < len(text); at += window {
		part := text[at:min(at+window, len(text))]
		lf := strings.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		switch cr := strings.IndexByte(part, '\r'); {
		case cr >= 0 && at+cr+1 == len(text):
			return 0
		case cr >= 0 && text[at+cr+1] != '\n':
			return at + cr + 1
		case lf >= 0:
			return at + lf + 1
		}
	}
	return 0
}

// split finds the whole records; at the end of the file, a part of one counts too.
func (k *chunker) split(c *chunk) {
	text := vec.View(c.data.Bytes())
	if text = strings.TrimSuffix(text, endOfFile); !k.lineEnds {
		text = strings.TrimRight(text, "\r\n")
	}
	c.records, c.ends = c.records[:0], c.ends[:0]
	inBytes := k.lineEnds || k.inBytes || isASCII(text)
	for at := 0; at < len(text); {
		rest := text[at:]
		var length int
		if k.lineEnds {
			length = lineLength(rest)
		} else if length = advance(rest, k.width, inBytes); !k.ended && length > len(rest)-utf8.UTFMax {
			return // its last character may not be whole yet
		}
		if length <= 0 {
			if !k.ended {
				return
			}
			length = len(rest)
		}
		record := rest[:length]
		if at += length; k.lineEnds {
			record = strings.TrimRight(record, "\r\n")
		}
		c.records, c.ends = append(c.records, record), append(c.ends, at)
	}
}
