package build

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"pkgflow/compiler/bundle"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// Extension ends the name of a built file, unless its maker chooses another.
const Extension = ".pkgb"

// IsBuilt reports whether a file is a built package, by its name or by its first bytes.
func IsBuilt(path string) bool {
	if strings.EqualFold(filepath.Ext(path), Extension) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // a pipe cannot be read twice
	}
	start, err := readUpTo(path, len(bundle.Magic))
	return err == nil && string(start) == bundle.Magic
}

// Read returns the bytes of a built file.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > bundle.MaxSize {
		return nil, fmt.Errorf("it is larger than %d MiB, the limit for a built file", bundle.MaxSize>>20)
	}
	return readUpTo(path, bundle.MaxSize)
}

func readUpTo(path string, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(size)))
}

// Quote returns the line at a place such as "a.pkg:3:1" of a bundle with absolute paths, or "".
// It leaves out comments and the text of strings, which may be a password.
func Quote(b *bundle.Bundle, place string) string {
	parts := regexp.MustCompile(`^(.+):(\d+):\d+$`).FindStringSubmatch(place)
	if parts == nil {
		return ""
	}
	path := filepath.FromSlash(parts[1])
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(b.Main), path)
	}
	var line strings.Builder
	end := 0
	for _, lexeme := range syntax.Lexemes(diag.NewSource(path, string(b.Files[path]))) {
		if lexeme.Comment || strconv.Itoa(lexeme.Span.Start.Line) != parts[2] {
			continue
		}
		if lexeme.Span.Start.Offset > cmp.Or(end, lexeme.Span.Start.Offset) {
			line.WriteByte(' ')
		}
		if end = lexeme.Span.End.Offset; strings.ContainsAny(lexeme.Text, "\"'`") {
			lexeme.Text = `"…"`
		}
		line.WriteString(lexeme.Text)
	}
	return line.String()
}

func offsetOf(source *diag.Source, line, column int) int {
	offset := 0
	for n := 1; n < line; n++ {
		offset += len(source.Line(n)) + 1
	}
	letters := []rune(source.Line(line))
	return offset + len(string(letters[:min(max(column-1, 0), len(letters))]))
}
