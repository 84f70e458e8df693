package reference_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pkgflow/cmd/internal/reference"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

const root = "../../.."

func TestPagesAreCurrentAndWhole(t *testing.T) {
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	pages, undescribed := reference.Pages(registry.Catalog())
	for _, what := range undescribed {
		t.Errorf("%s has no description", what)
	}
	for file, want := range pages {
		path := filepath.Join(root, "docs/reference", file)
		if os.Getenv("PKG_UPDATE") != "" {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("docs/reference/%s is out of date; run make reference", file)
		}
	}
}

// A code is declared in a diag.Catalog or, in a run, as a constant whose name or type has "code" in it.
var (
	declared = regexp.MustCompile(`\.(?:Declare|Refuse)\("([a-z-]+)"`)
	constant = regexp.MustCompile(`\b[cC]ode(?:[A-Z]\w*)? += "([a-z-]+)"|plugin\.(?:Errorf\(|Error\{Code: )"([a-z-]+)"`)
)

func TestEveryCodeIsListed(t *testing.T) {
	listed := map[string]bool{}
	for _, family := range reference.Families() {
		for _, code := range family.Codes {
			listed[code.Name] = true
		}
	}
	for folder, pattern := range map[string]*regexp.Regexp{"lang": declared, "compiler": declared, "cmd": declared, "runtime": constant, "stdlib": constant} {
		err := filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := os.ReadFile(path)
			for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
				if name := strings.Join(match[1:], ""); !listed[name] {
					t.Errorf("%s has the code %q, which Families lacks", path, name)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
