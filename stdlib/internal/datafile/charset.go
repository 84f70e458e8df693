package datafile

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

// The mark that may open a text, and the remedy for an unknown encoding.
const (
	ByteOrderMark  = "\ufeff"
	EncodingRemedy = `use a name such as "utf-8", "utf-8-bom", "utf-16", "windows-1252" or "iso-8859-1"`
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// Charset is the value of an `encoding` property.
type Charset struct {
	Name  string
	Codec encoding.Encoding // nil for UTF-8, which needs none
	// Marked is set if the file starts with a byte-order mark.
	Marked bool
}

// FindCharset returns the encoding of a name; EncodingRemedy goes with its error.
func FindCharset(name string) (Charset, error) {
	registered := strings.Replace(strings.ToLower(name), "cp125", "windows-125", 1)
	switch registered {
	case "utf-8", "utf8":
		return Charset{Name: name}, nil
	case "utf-8-bom":
		return Charset{Name: name, Marked: true}, nil
	case "utf-16", "utf-16le":
		return Charset{name, utf16LE, true}, nil
	case "utf-16be":
		return Charset{name, utf16BE, true}, nil
	case "ascii":
		registered = "us-ascii"
	}
	codec, err := ianaindex.IANA.Encoding(registered)
	if err != nil || codec == nil {
		return Charset{}, fmt.Errorf("there is no encoding %q", name)
	}
	return Charset{Name: name, Codec: codec}, nil
}

// Decode returns in as UTF-8, and the charset that it has: a byte-order mark overrides c.
// UTF-8 passes untouched, to be checked in parallel.
func (c Charset) Decode(in io.Reader) (io.Reader, Charset) {
	const longestMark = len(ByteOrderMark)
	buffered := bufio.NewReaderSize(in, longestMark)
	start, _ := buffered.Peek(longestMark) // a failure comes again with the next read
	switch mark := string(start); {
	case mark == ByteOrderMark:
		_, _ = buffered.Discard(longestMark)
		return buffered, Charset{Name: "utf-8", Marked: true}
	case strings.HasPrefix(mark, "\xff\xfe"):
		_, _ = buffered.Discard(2)
		c = Charset{"utf-16le", utf16LE, true}
	case strings.HasPrefix(mark, "\xfe\xff"):
		_, _ = buffered.Discard(2)
		c = Charset{"utf-16be", utf16BE, true}
	case c.Codec == nil:
		return buffered, Charset{Name: "utf-8"}
	default:
		c.Marked = false
	}
	return transform.NewReader(buffered, c.Codec.NewDecoder()), c
}

// Continues reports whether text in c may follow that of a file which Decode found so.
func (c Charset) Continues(file Charset) bool {
	if file.Marked {
		return c.Codec == file.Codec
	}
	return c.Codec != utf16LE && c.Codec != utf16BE
}

// Encode returns text in the charset, or fails for a character that it lacks.
func (c Charset) Encode(text string) ([]byte, error) {
	if c.Codec == nil {
		return []byte(text), nil
	}
	return c.Codec.NewEncoder().Bytes([]byte(text))
}

// Lacking says which character of text the charset does not have.
func (c Charset) Lacking(text string) string {
	for _, r := range text {
		if _, err := c.Encode(string(r)); err != nil {
			return fmt.Sprintf("%s has no %q (%U)", c.Name, r, r)
		}
	}
	return c.Name + " cannot hold it"
}
