package compiler_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler"
	"pkgflow/compiler/internal/lint"
	"pkgflow/lang/diag"
)

func (f files) check() diag.List { return must(compiler.New(catalog(), f.read).Check("main.pkg")) }

func TestLints(t *testing.T) {
	for name, folder := range casesIn(t, "lints") {
		t.Run(name, func(t *testing.T) {
			found := folder.check()
			folder.compareMarks(t, found)
			for _, d := range found {
				if strings.Contains(d.Text(), "hunter2") {
					t.Errorf("a password is shown: %s", d.Text())
				}
			}
			if _, mistakes := folder.compile(t); len(mistakes) > 0 {
				t.Errorf("Compile reports %v", mistakes)
			}
		})
	}
}

// In each section of the manual, the first example draws that lint alone and the second none.
func TestManualOfLints(t *testing.T) {
	page, block := string(must(os.ReadFile("../docs/lints.md"))), regexp.MustCompile("(?s)```pkg\n(.*?)```")
	for _, code := range lint.Codes() {
		_, section, found := strings.Cut(page, "\n### "+code.Name+"\n")
		section, _, _ = strings.Cut(section, "\n#")
		examples := block.FindAllStringSubmatch(section, -1)
		if !found || len(examples) == 0 && !strings.HasPrefix(code.Name, "bad-") {
			t.Errorf("%s has no section with an example", code)
		}
		for i, example := range examples {
			drawn := files{"main.pkg": "package example\n" + example[1]}.check()
			if (len(drawn) > 0) != (i == 0) || slices.ContainsFunc(drawn, func(d diag.Diagnostic) bool { return d.Code != code }) {
				t.Errorf("example %d of %s draws %v", i+1, code, drawn)
			}
		}
	}
}

func TestLintsOfEditedText(t *testing.T) {
	t.Parallel()
	r, all := rand.New(rand.NewPCG(5, 6)), casesIn(t, "lints")
	all["valid"], all["example"] = cases(t)["valid.pkg"], example(t)
	names := slices.Sorted(maps.Keys(all))
	for range rounds {
		folder := maps.Clone(all[pick(r, names)])
		lines := strings.SplitAfter(folder["main.pkg"], "\n")
		lines[r.IntN(len(lines))] = pick(r, []string{"", pick(r, lines)})
		folder["main.pkg"] = strings.Join(lines, "")
		found := folder.check()
		if !slices.EqualFunc(found, folder.check(), func(a, b diag.Diagnostic) bool { return a.Text() == b.Text() }) {
			t.Fatalf("two checks differ:\n%s", folder["main.pkg"])
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	folder := files{"main.pkg": string(must(os.ReadFile("../testdata/bench/check.pkg")))}
	b.ReportAllocs()
	for b.Loop() {
		folder.check()
	}
}
