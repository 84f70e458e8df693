package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/lang/diag"
)

// decode turns a file into UTF-8 with LF line breaks, or reports why it cannot.
func decode(name string, data []byte, r *reporter) *diag.Source {
	const saveAsUTF8 = "save the file as UTF-8"
	if len(data) > MaxFileSize {
		src := diag.NewSource(name, "")
		r.report(syntaxLimit, src.Span(0, 0), fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20),
			"move parts of it into child packages, libraries or SQL files")
		return src
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	src := diag.NewSource(name, strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"))
	if err != nil {
		r.report(invalidEncoding, src.Span(0, 0), "the file cannot be decoded: "+err.Error(), saveAsUTF8)
		return src
	}
	for i, c := range src.Text {
		if c == 0 {
			r.report(invalidEncoding, src.Span(i, i+1),
				"the file holds a zero byte: it is not text, or is UTF-16 without a byte-order mark", saveAsUTF8)
			break
		}
		if c == utf8.RuneError && !strings.HasPrefix(src.Text[i:], "\uFFFD") {
			r.report(invalidEncoding, src.Span(i, i+1), fmt.Sprintf("the byte 0x%02X is not valid UTF-8", src.Text[i]), saveAsUTF8)
			break
		}
	}
	return src
}
