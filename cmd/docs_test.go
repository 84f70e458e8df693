package cmd_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pkgflow/cmd/internal/check"
	"pkgflow/compiler"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// block is a fenced block of a page. A word after the language, as in "```sql tables.sql",
// makes it a file that the page's other blocks can import, call or read.
type block struct {
	language, file, text string
	line                 int
}

var (
	fenced      = regexp.MustCompile("(?ms)^ *```(\\w*) *(\\S*)\n(.*?)^ *```$")
	packageLine = regexp.MustCompile(`(?m)^\s*package\s+\w`)
)

func blocksOf(page string) []block {
	var blocks []block
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{page[at[2]:at[3]], page[at[4]:at[5]], page[at[6]:at[7]], 1 + strings.Count(page[:at[0]], "\n")})
	}
	return blocks
}

func newRegistry(t *testing.T) *plugin.Registry {
	t.Helper()
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

// TestDocs compiles each pkg block. One with no name and no `package` line is given that line.
func TestDocs(t *testing.T) {
	registry := newRegistry(t)
	for _, page := range append(glob(t, "../docs/*.md"), "../README.md") {
		files := map[string]string{"tables.sql": readFile(t, "../packages/daily_sales/tables.sql")}
		var examples []string
		for _, b := range blocksOf(readFile(t, page)) {
			if b.file == "" {
				b.file = fmt.Sprintf("%s-line-%d", filepath.Base(page), b.line)
				if !packageLine.MatchString(b.text) {
					b.text = "package example\n" + b.text
				}
			}
			files[filepath.Base(b.file)] = b.text
			if b.language == "pkg" {
				examples = append(examples, b.file)
			}
		}
		c := compiler.New(registry.Catalog(), func(path string) ([]byte, error) {
			if text, ok := files[filepath.Base(path)]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		})
		for _, example := range examples {
			_, found, err := c.Compile(example)
			if err != nil {
				t.Errorf("%s: %v", page, err)
			}
			for _, d := range found {
				t.Errorf("%s:\n%s", page, d.Text())
			}
		}
	}
}

func TestExamplesCompile(t *testing.T) {
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range check.Paths(compiler.New(registry.Catalog(), nil), []string{"../packages", "../testdata/bench"}) {
		t.Error(d.Text())
	}
}

// TestReadmeCommand runs the README's command as written, but on a copy of packages/.
func TestReadmeCommand(t *testing.T) {
	t.Parallel()
	line := regexp.MustCompile(`(?m)^go run [^#\n]*`).FindString(readFile(t, "../README.md"))
	if line == "" {
		t.Fatal("the README has no `go run` command")
	}
	work := t.TempDir()
	if err := os.CopyFS(filepath.Join(work, "packages"), os.DirFS("../packages")); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(line)
	for i, word := range words {
		if strings.HasPrefix(word, "packages/") {
			words[i] = filepath.Join(work, word)
		}
	}
	for range 2 {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env = "..", append(os.Environ(), "PKG_STATE="+filepath.Join(work, "state"))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
		var facts strings.Builder
		err := printSQLite(&facts, filepath.Join(work, "packages/daily_sales/out/warehouse.db"), "select count(*) from fact_sale")
		if err != nil || facts.String() != "9\n" {
			t.Fatalf("the warehouse has %q facts (%v), want 9", facts.String(), err)
		}
	}
}
