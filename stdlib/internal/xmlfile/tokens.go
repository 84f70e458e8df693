package xmlfile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const (
	maxDepth = 256
	// maxRecordBytes bounds a row, any other token, and the values kept from around a row.
	maxRecordBytes = 16 << 20
	// declarationBytes is about what the decoder spends on a namespace, beside its text.
	declarationBytes = 64
)

var (
	errTooLong = fmt.Errorf("a row or a value is longer than %d MiB, which is the limit; check that `element` names the element that repeats", maxRecordBytes>>20)
	// The decoder expands no entity and applies no default, so values that rely on those would be wrong.
	declarations = regexp.MustCompile(`<!ENTITY|<!ATTLIST[^>]*["']`)
)

// rationed is a reader that fails once it has given a number of bytes.
type rationed struct {
	in   io.Reader
	left int
	err  error // the reader's own
}

func (r *rationed) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, errTooLong
	}
	n, err := r.in.Read(p)
	if r.left -= n; err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// tokens reads a document, within the limits.
type tokens struct {
	decoder *xml.Decoder
	input   rationed
	file    string
	// line and character are where the last token starts.
	line, character int
}

// start takes text that is already UTF-8, whatever it declares.
func (t *tokens) start(in io.Reader, shown string) {
	t.input, t.file = rationed{in: in}, shown
	t.decoder = xml.NewDecoder(&t.input)
	t.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
}

func (t *tokens) renewRation() { t.input.left = maxRecordBytes }

// next returns nil after the last token.
func (t *tokens) next() (xml.Token, error) {
	t.line, t.character = t.decoder.InputPos()
	token, err := t.decoder.Token()
	if directive, ok := token.(xml.Directive); ok && declarations.Match(directive) {
		return nil, t.fail("the DOCTYPE declares entities or default values, which are never expanded or loaded; write them out, as `xmllint --noent --dtdattr --dropdtd` does for a file that you trust")
	}
	switch {
	case err == nil:
		return token, nil
	case t.input.err != nil:
		return nil, t.input.err
	case errors.Is(err, io.EOF):
		return nil, nil
	}
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	if !ok {
		return nil, t.fail("%s", strings.TrimPrefix(err.Error(), "xml: "))
	}
	t.line, t.character = t.decoder.InputPos()
	switch {
	case strings.Contains(syntax.Msg, "unexpected EOF"):
		return nil, t.fail("the file ends inside an element; it may be cut short, so get it again")
	case strings.Contains(syntax.Msg, "UTF-8"):
		return nil, t.fail(`the text is not valid UTF-8; set encoding to the file's, such as encoding = "windows-1252"`)
	case strings.Contains(syntax.Msg, "entity"):
		return nil, t.fail("%.200s; write & as &amp;, and a named character by its number, such as &#160;", syntax.Msg)
	}
	return nil, t.fail("this is not well-formed XML: %.200s; correct the file", syntax.Msg)
}

func (t *tokens) fail(format string, args ...any) error {
	return plugin.Errorf(vec.CodeMalformed, "%s line %d, character %d: %s", t.file, t.line, t.character, fmt.Sprintf(format, args...))
}
