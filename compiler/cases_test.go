package compiler_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
)

// files is a folder in memory. The file to compile is main.pkg.
type files map[string]string

func (f files) read(path string) ([]byte, error) {
	if text, ok := f[filepath.ToSlash(path)]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (f files) compile(t testing.TB) (*ir.Package, diag.List) {
	t.Helper()
	p, mistakes, err := compiler.New(catalog(), f.read).Compile("main.pkg")
	if err != nil {
		t.Fatal(err)
	}
	return p, mistakes
}

func (f files) mustCompile(t testing.TB) *ir.Package {
	t.Helper()
	p, mistakes := f.compile(t)
	if p == nil {
		t.Fatalf("it does not compile: %v", mistakes)
	}
	return p
}

// cases returns testdata/compiler. A .pkg is one file, and a .txtar several.
func cases(t testing.TB) map[string]files {
	t.Helper()
	return casesIn(t, "compiler")
}

func casesIn(t testing.TB, area string) map[string]files {
	t.Helper()
	paths, err := filepath.Glob("../testdata/" + area + "/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	all := map[string]files{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		folder := files{"main.pkg": string(data)}
		for _, file := range txtar.Parse(data).Files {
			folder[file.Name] = string(file.Data)
		}
		all[filepath.Base(path)] = folder
	}
	return all
}

// A mark is "### code", then optionally «the marked text», then part of the message or the
// remedy. It stands in a comment on the offending line.
var mark = regexp.MustCompile(`### ([a-z-]+) *(?:«(.*?)»)? *([^#]*)`)

type expectation struct {
	file             string
	line             int
	code, span, text string
}

func (f files) expectations() []expectation {
	var all []expectation
	for _, name := range slices.Sorted(maps.Keys(f)) {
		for i, line := range strings.Split(f[name], "\n") {
			for _, m := range mark.FindAllStringSubmatch(line, -1) {
				all = append(all, expectation{name, i + 1, m[1], m[2], strings.TrimSpace(m[3])})
			}
		}
	}
	return all
}

func (e expectation) matches(d diag.Diagnostic) bool {
	return e.file == filepath.ToSlash(d.Span.File()) && e.line == d.Span.Start.Line && e.code == d.Code.Name &&
		(e.span == "" || e.span == d.Span.Text()) && strings.Contains(d.Message+"\n"+d.Remedy, e.text)
}

func (f files) compareMarks(t *testing.T, mistakes diag.List) {
	t.Helper()
	expected := f.expectations()
	for _, d := range mistakes {
		if i := slices.IndexFunc(expected, func(e expectation) bool { return e.matches(d) }); i >= 0 {
			expected = slices.Delete(expected, i, i+1)
		} else {
			t.Errorf("surplus: %s", d.Text())
		}
		if d.Remedy == "" {
			t.Errorf("no remedy: %s", d)
		}
	}
	for _, e := range expected {
		t.Errorf("missing: %+v", e)
	}
}

func TestCases(t *testing.T) {
	for name, folder := range cases(t) {
		t.Run(name, func(t *testing.T) {
			p, mistakes := folder.compile(t)
			folder.compareMarks(t, mistakes)
			checkResult(t, p, mistakes)
		})
	}
}

var printedCode = regexp.MustCompile(`(?m)^stdout .*'([a-z-]+)'$`)

func TestEveryCodeHasACase(t *testing.T) {
	marked := map[string]bool{}
	for _, folder := range slices.AppendSeq(slices.Collect(maps.Values(cases(t))), maps.Values(casesIn(t, "lints"))) {
		for _, e := range folder.expectations() {
			marked[e.code] = true
		}
	}
	// Scans and test files are read from a disk, so scripts expect their codes.
	for _, area := range []string{"script/scan", "script/testing"} {
		for _, script := range casesIn(t, area) {
			for _, m := range printedCode.FindAllStringSubmatch(script["main.pkg"], -1) {
				marked[m[1]] = true
			}
		}
	}
	for _, code := range compiler.Codes() {
		if !marked[code.Name] {
			t.Errorf("no case expects %s", code)
		}
	}
}
