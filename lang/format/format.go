// Package format lays package text out in the one style. It changes only the spacing
// between tokens, and knows statements by their shape and not by their keywords.
package format

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

var (
	codes        diag.Catalog
	cannotFormat = codes.Declare("cannot-format", "A file would not read the same once formatted, so it is left as it is.")
)

// Codes lists the codes that Source can report, apart from those of the parser.
func Codes() []diag.Code { return codes.All() }

// Source returns a file formatted, in the encoding and with the line breaks that it was
// saved with. If the list has an error, it returns data itself. It is safe for concurrent use.
func Source(name string, data []byte) ([]byte, diag.List) {
	file, found := syntax.Parse(name, data)
	if found.HasErrors() {
		return data, found
	}
	tokens := tokensOf(file)
	text := layOut(tokens)
	formatted, err := savedLike(data, text)
	if err != nil || !bytes.Equal(formatted, data) && !readsAs(name, formatted, tokens) {
		return data, append(found, diag.Errorf(cannotFormat, file.Source.Span(0, 0), "this file would not read the same once formatted").
			WithRemedy("split it if it is near the limit of %d MiB; else look for a stray backtick in a comment", syntax.MaxFileSize>>20))
	}
	return formatted, found
}

// readsAs is the safeguard of users' files: the result has the same tokens in the same roles.
func readsAs(name string, formatted []byte, want []token) bool {
	file, found := syntax.Parse(name, formatted)
	return !found.HasErrors() && slices.EqualFunc(tokensOf(file), want, func(a, b token) bool {
		return a.Text == b.Text && a.role == b.role
	})
}

// savedLike gives text the byte-order mark, the encoding and the first line break of original.
func savedLike(original []byte, text string) ([]byte, error) {
	encoding, crlf := unicode.UTF8, "\r\n"
	switch {
	case bytes.HasPrefix(original, []byte("\xef\xbb\xbf")):
		encoding = unicode.UTF8BOM
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	decoded, err := encoding.NewDecoder().Bytes(original)
	if err != nil {
		return nil, err
	}
	if i := bytes.IndexAny(decoded, crlf); i >= 0 && bytes.HasPrefix(decoded[i:], []byte(crlf)) {
		text = strings.ReplaceAll(text, "\n", crlf)
	}
	return encoding.NewEncoder().Bytes([]byte(text))
}
