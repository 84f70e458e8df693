package cmd_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pkgflow/cmd/internal/check"
	"pkgflow/compiler"
)

const (
	snippetPackage = "package example\nconnection warehouse: sqlite { path = \"warehouse.db\" }\n"
	snippetSales   = "source sales: csv {\npath = \"sales.csv\"\ncolumn customer_id: int\ncolumn amount: decimal(9,2)\n}\n"
	snippetRegions = "source customers: csv {\npath = \"customers.csv\"\ncolumn id: int\ncolumn region: string\n}\ndestination seen: discard\n"
	snippetStored  = "destination stored: csv { path = \"stored.csv\" }\n"
)

// snippetPlaces gives the text around a snippet, by its first word. The rest stand at the top level.
var snippetPlaces = map[string]string{
	"package":     "%s",
	"test":        "%s",
	"source":      snippetPackage + "dataflow load {\n%s\n" + snippetStored + "}",
	"transform":   snippetPackage + "dataflow load {\n" + snippetRegions + snippetSales + "%s\n" + snippetStored + "}",
	"destination": snippetPackage + "dataflow load {\n" + snippetSales + "%s\ndestination seen: discard { from sales }\n}",
}

// TestSnippets compiles each snippet of the VS Code extension as it is inserted, with each of its choices.
func TestSnippets(t *testing.T) {
	var snippets map[string]struct{ Body []string }
	if err := json.Unmarshal([]byte(readFile(t, "../lang/vscode/snippets.json")), &snippets); err != nil || len(snippets) == 0 {
		t.Fatalf("%d snippets: %v", len(snippets), err)
	}
	catalog := newRegistry(t).Catalog()
	for name, snippet := range snippets {
		for _, text := range expansions(strings.Join(snippet.Body, "\n")) {
			keyword, _, _ := strings.Cut(text, " ")
			place, ok := snippetPlaces[keyword]
			if !ok {
				place = snippetPackage + "%s"
			}
			file := "example.pkg"
			if keyword == "test" {
				file = "child_test.pkg"
			}
			files := map[string]string{
				"child.pkg": "package child\ndataflow load {\n" + snippetSales + snippetStored + "}",
				file:        fmt.Sprintf(place, text),
			}
			c := compiler.New(catalog, func(path string) ([]byte, error) {
				if text, ok := files[filepath.Base(path)]; ok {
					return []byte(text), nil
				}
				return nil, fs.ErrNotExist
			})
			for _, d := range check.Paths(c, []string{file}) {
				if !strings.HasPrefix(d.Code.Name, "unused-") { // what uses it is yet to be typed
					t.Errorf("%s:\n%s", name, d.Text())
				}
			}
		}
	}
}

var (
	snippetChoice      = regexp.MustCompile(`\$\{(\d+)\|([^|]*)\|\}`)
	snippetPlaceholder = regexp.MustCompile(`\$\{(\d+):((?:\\\}|[^}])*)\}`)
	snippetMirror      = regexp.MustCompile(`\$\d+`)
)

// expansions returns a snippet's text with the defaults filled in, once for each choice.
func expansions(body string) []string {
	if choice := snippetChoice.FindStringSubmatch(body); choice != nil {
		var all []string
		for option := range strings.SplitSeq(choice[2], ",") {
			all = append(all, expansions(strings.Replace(body, choice[0], "${"+choice[1]+":"+option+"}", 1))...)
		}
		return all
	}
	defaults := map[string]string{}
	for _, placeholder := range snippetPlaceholder.FindAllStringSubmatch(body, -1) {
		defaults["$"+placeholder[1]] = placeholder[2]
	}
	text := snippetPlaceholder.ReplaceAllString(body, "$2")
	text = snippetMirror.ReplaceAllStringFunc(text, func(mirror string) string { return defaults[mirror] })
	return []string{strings.ReplaceAll(text, `\}`, "}")}
}
