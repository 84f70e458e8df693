package bundle

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Text returns a file as Files holds it: in UTF-8 with LF line breaks, so that a checkout on
// Windows gives the same bytes. An error calls the file "it".
func Text(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("it is neither UTF-8 nor UTF-16 with a byte-order mark")
	}
	return text, nil
}

// LiteralPath returns a path as it is written, and the file from whose folder a run follows it,
// named as in ir.Pos. It fails for a path that is computed.
func LiteralPath(e *ir.Expr) (path, writtenIn string, ok bool) {
	for ; e != nil && e.Op == ir.Convert && e.Type.Kind == types.Path; e = e.Args[0] {
		if text := e.Args[0]; text.Type.Kind == types.String {
			return text.Value.Str, e.Pos.File, text.Op == ir.Literal && !text.Value.Null
		}
	}
	return "", "", false
}
