package delimited

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	byteOrderMark  = "\ufeff"
	encodingRemedy = `use a name such as "utf-8", "utf-8-bom", "utf-16", "windows-1252" or "iso-8859-1"`
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// charset is the value of an `encoding` property.
type charset struct {
	name  string
	codec encoding.Encoding // nil for UTF-8, which needs none
	// marked is set if the file starts with a byte-order mark.
	marked bool
}

func findCharset(name string) (charset, error) {
	registered := strings.Replace(strings.ToLower(name), "cp125", "windows-125", 1)
	switch registered {
	case "utf-8", "utf8":
		return charset{name: name}, nil
	case "utf-8-bom":
		return charset{name: name, marked: true}, nil
	case "utf-16", "utf-16le":
		return charset{name, utf16LE, true}, nil
	case "utf-16be":
		return charset{name, utf16BE, true}, nil
	case "ascii":
		registered = "us-ascii"
	}
	codec, err := ianaindex.IANA.Encoding(registered)
	if err != nil || codec == nil {
		return charset{}, fmt.Errorf("there is no encoding %q", name)
	}
	return charset{name: name, codec: codec}, nil
}

// decode returns in as UTF-8, and the charset that it has: a byte-order mark overrides c.
// UTF-8 passes untouched, to be checked in parallel.
func (c charset) decode(in io.Reader) (io.Reader, charset) {
	const longestMark = len(byteOrderMark)
	buffered := bufio.NewReaderSize(in, longestMark)
	start, _ := buffered.Peek(longestMark) // a failure comes again with the next read
	switch mark := string(start); {
	case mark == byteOrderMark:
		_, _ = buffered.Discard(longestMark)
		return buffered, charset{name: "utf-8", marked: true}
	case strings.HasPrefix(mark, "\xff\xfe"):
		_, _ = buffered.Discard(2)
		c = charset{"utf-16le", utf16LE, true}
	case strings.HasPrefix(mark, "\xfe\xff"):
		_, _ = buffered.Discard(2)
		c = charset{"utf-16be", utf16BE, true}
	case c.codec == nil:
		return buffered, charset{name: "utf-8"}
	default:
		c.marked = false
	}
	return transform.NewReader(buffered, c.codec.NewDecoder()), c
}

// continues reports whether text in c may follow that of a file which decode found so.
func (c charset) continues(file charset) bool {
	if file.marked {
		return c.codec == file.codec
	}
	return c.codec != utf16LE && c.codec != utf16BE
}

// encode returns text in the charset, or fails for a character that it lacks.
func (c charset) encode(text string) ([]byte, error) {
	if c.codec == nil {
		return []byte(text), nil
	}
	return c.codec.NewEncoder().Bytes([]byte(text))
}

// lacking says which character of text the charset does not have.
func (c charset) lacking(text string) string {
	for _, r := range text {
		if _, err := c.encode(string(r)); err != nil {
			return fmt.Sprintf("%s has no %q (%U)", c.name, r, r)
		}
	}
	return c.name + " cannot hold it"
}
