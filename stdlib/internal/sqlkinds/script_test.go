package sqlkinds

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"pkgflow/compiler/spec"
)

func TestScriptFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "select 1;\nselect 'é\n';"
	for name, c := range map[string]struct {
		encoding encoding.Encoding
		refusal  string
	}{
		"UTF-8":              {unicode.UTF8, ""},
		"UTF-8 with a mark":  {unicode.UTF8BOM, ""},
		"UTF-16 with a mark": {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), ""},
		"bare UTF-16":        {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "a.sql:1: "},
		"Windows-1252":       {charmap.Windows1252, "a.sql:2: "},
	} {
		path := filepath.Join(t.TempDir(), "a.sql")
		saved, err := c.encoding.NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err == nil {
			err = os.WriteFile(path, []byte(saved), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		text, err := readScript(spec.Path(path), "a.sql")
		if c.refusal == "" && text != clean || c.refusal != "" && (err == nil || !strings.HasPrefix(err.Error(), c.refusal)) {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}
