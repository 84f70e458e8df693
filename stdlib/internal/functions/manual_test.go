package functions_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/functions"
)

const (
	manualPath = "../../../docs/functions.md"
	marker     = "<!-- The rest is generated: PKG_UPDATE=1 go test ./stdlib/internal/functions -->\n"
)

func readManual(t *testing.T) (prose, generated string) {
	t.Helper()
	manual, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	prose, generated, _ = strings.Cut(string(manual), marker)
	return prose, generated
}

func TestManualIsCurrent(t *testing.T) {
	prose, generated := readManual(t)
	var want strings.Builder
	functions.Sections(func(title string, declared []spec.Function) {
		fmt.Fprintf(&want, "\n### %s\n\n| Function | Meaning | True example |\n|---|---|---|\n", title)
		for _, f := range declared {
			fmt.Fprintf(&want, "| `%s` | %s | %s |\n", signature(f), f.Doc, codeSpan(f.Example))
		}
	})
	switch {
	case generated == want.String():
	case os.Getenv("PKG_UPDATE") == "":
		t.Error("docs/functions.md is out of date; run this test with PKG_UPDATE=1")
	default:
		if err := os.WriteFile(manualPath, []byte(prose+marker+want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func signature(f spec.Function) string {
	var params strings.Builder
	for k, p := range f.Params {
		name := p.Name
		if k > 0 {
			name = ", " + name
		}
		switch {
		case p.Variadic:
			name += "…"
		case p.Optional:
			name = "[" + name + "]"
		}
		params.WriteString(name)
	}
	return f.Name + "(" + params.String() + ")"
}

func codeSpan(code string) string {
	if strings.Contains(code, "`") {
		return "`` " + code + " ``"
	}
	return "`" + code + "`"
}

func TestExamplesAreTrue(t *testing.T) {
	var examples []string
	functions.Sections(func(_ string, declared []spec.Function) {
		for _, f := range declared {
			if f.Doc == "" || !strings.Contains(f.Example, f.Name+"(") {
				t.Errorf("%s needs a Doc and an Example that calls it", f.Name)
			}
			examples = append(examples, f.Example)
		}
	})
	expectTrue(t, examples)
}

var ourSpelling = regexp.MustCompile("(?m)^\\| `.*` \\| (`.*`) \\|")

func TestSpellingsOfSSISFunctionsRun(t *testing.T) {
	prose, _ := readManual(t)
	var expressions []string
	for _, row := range ourSpelling.FindAllStringSubmatch(prose, -1) {
		for spelling := range strings.SplitSeq(strings.Trim(row[1], "`"), "`, `") {
			expressions = append(expressions, "same("+spelling+", "+spelling+")")
		}
	}
	if len(expressions) < 35 {
		t.Fatalf("found only %d spellings in the manual", len(expressions))
	}
	expectTrue(t, expressions)
}
