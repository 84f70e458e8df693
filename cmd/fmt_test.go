package cmd_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pkgflow/cmd/internal/check"
	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/format"
	"pkgflow/lang/syntax"
)

// specimen is a package text of the project, with the files around it by their base names.
type specimen struct {
	origin, name string
	files        map[string]string
}

func (s specimen) reader(text string) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if filepath.Base(path) == s.name {
			return []byte(text), nil
		}
		if other, ok := s.files[filepath.Base(path)]; ok {
			return []byte(other), nil
		}
		return nil, fs.ErrNotExist
	}
}

// specimens returns the texts of the examples, of testdata and of the manual.
func specimens(t *testing.T) (all []specimen) {
	t.Helper()
	groups := map[string]map[string]string{}
	add := func(origin, name, text string) {
		if groups[origin] == nil {
			groups[origin] = map[string]string{}
		}
		if groups[origin][filepath.Base(name)] = text; filepath.Ext(name) == ".pkg" {
			all = append(all, specimen{origin, filepath.Base(name), groups[origin]})
		}
	}
	for _, root := range []string{"../packages", "../testdata", "../docs"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			switch filepath.Ext(path) {
			case ".pkg", ".sql":
				add(filepath.Dir(path), path, readFile(t, path))
			case ".txtar":
				for _, file := range txtar.Parse([]byte(readFile(t, path))).Files {
					add(path, file.Name, string(file.Data))
				}
			case ".md":
				for _, b := range blocksOf(readFile(t, path)) {
					if b.file == "" && b.language == "pkg" {
						if b.file = fmt.Sprintf("line-%d.pkg", b.line); !packageLine.MatchString(b.text) {
							b.text = "package example\n" + b.text
						}
					}
					add(path, b.file, b.text)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// scramble changes the spacing of a text. If noisy, it also adds comments and line breaks.
func scramble(file *syntax.File, random *rand.Rand, noisy bool) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var text strings.Builder
	var last syntax.Lexeme
	for i, l := range syntax.Lexemes(file.Source) {
		breaks := l.Span.Start.Line - last.Span.End.Line
		if noisy && breaks == 0 && slices.Contains([]string{"[", "(", "+"}, last.Text) && random.IntN(4) == 0 {
			breaks = 1
		}
		if i > 0 && breaks > 0 {
			if noisy && !last.Comment {
				text.WriteString(pick("", "", " // {a}  b", "//\n\n\t// \"é\n"))
			}
			text.WriteString(pick("", " \t") + strings.Repeat("\n", breaks))
		}
		mayTouch := l.Span.Start == last.Span.End || strings.Trim(l.Text, "()[]{},") == "" || strings.Trim(last.Text, "()[]{},") == ""
		if mayTouch || breaks > 0 {
			text.WriteString(pick("", "", "  "))
		} else {
			text.WriteString(pick(" ", "\t", "     "))
		}
		text.WriteString(l.Text)
		last = l
	}
	return text.String()
}

// verbatim lists the comments and strings of a text.
func verbatim(name, text string) (kept []string) {
	file, _ := syntax.Parse(name, []byte(text))
	for _, l := range syntax.Lexemes(file.Source) {
		if l.Comment || strings.ContainsAny(l.Text, "`\"'") {
			kept = append(kept, strings.TrimRight(l.Text, " \t"))
		}
	}
	return kept
}

func TestFormatKeepsMeaning(t *testing.T) {
	t.Parallel()
	catalog := newRegistry(t).Catalog()
	positions := regexp.MustCompile(`,"line":\d+,"column":\d+`)
	meaning := func(s specimen, text string) []byte {
		pkg, _, _ := compiler.New(catalog, s.reader(text)).Compile(s.name)
		if pkg == nil {
			return nil
		}
		data, err := ir.Encode(pkg)
		if err != nil {
			t.Fatal(err)
		}
		return positions.ReplaceAll(data, nil)
	}
	parsed, compiled := 0, 0
	for _, s := range specimens(t) {
		where, written := s.origin+": "+s.name, s.files[s.name]
		formatted := func(text string) string {
			out, found := format.Source(s.name, []byte(text))
			if len(found) > 0 {
				t.Errorf("%s: %v in\n%s", where, found, text)
			}
			return string(out)
		}
		file, found := syntax.Parse(s.name, []byte(written))
		if found.HasErrors() {
			if out, _ := format.Source(s.name, []byte(written)); string(out) != written {
				t.Errorf("%s has a mistake, and was changed", where)
			}
			continue
		}
		parsed++
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(os.Getenv("PKG_TEST_SEED")+where))), 0))
		if got, want := formatted(scramble(file, random, false)), formatted(file.Source.Text); got != want {
			t.Errorf("%s: spacing decides between\n%s\nand\n%s", where, got, want)
		}
		noisy := scramble(file, random, true)
		once := formatted(noisy)
		if twice := formatted(once); twice != once {
			t.Errorf("%s: a second pass turns\n%s\ninto\n%s", where, once, twice)
		}
		if !slices.Equal(verbatim(s.name, noisy), verbatim(s.name, once)) {
			t.Errorf("%s: a comment or a string differs between\n%s\nand\n%s", where, noisy, once)
		}
		before := meaning(s, noisy)
		if before != nil {
			compiled++
		}
		if !bytes.Equal(before, meaning(s, once)) {
			t.Errorf("%s: the IR differs between\n%s\nand\n%s", where, noisy, once)
		}
	}
	if t.Logf("%d texts parse, and %d compile", parsed, compiled); compiled < 100 {
		t.Error("too few texts were found")
	}
}

func TestExamplesAreFormatted(t *testing.T) {
	files, found := check.Files([]string{"../packages", "../packages/custom/testdata"})
	if len(found) > 0 {
		t.Fatal(found)
	}
	for _, file := range files {
		text := readFile(t, file)
		if out, found := format.Source(file, []byte(text)); string(out) != text || len(found) > 0 {
			t.Errorf("%s is not formatted; run pkgc fmt on it %v", file, found)
		}
	}
}
