package compiler_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
)

// checkResult holds for any input: each diagnostic has a place, and IR is typed throughout
// and survives being stored.
func checkResult(t testing.TB, p *ir.Package, mistakes diag.List) {
	t.Helper()
	for _, d := range mistakes {
		if d.Span.Source == nil {
			t.Errorf("no place: %s", d)
		}
	}
	if p == nil {
		return
	}
	stored := must(ir.Encode(p))
	if bytes.Contains(stored, []byte(`"kind":"`+types.Invalid.String()+`"`)) {
		t.Errorf("a mistake went unreported: %s", stored)
	}
	if again := must(ir.Encode(must(ir.Decode(stored)))); !bytes.Equal(stored, again) {
		t.Errorf("the IR changed when stored:\n%s\n%s", stored, again)
	}
}

func example(t testing.TB) files {
	t.Helper()
	return files{
		"main.pkg":   string(must(os.ReadFile("../packages/daily_sales/daily_sales.pkg"))),
		"tables.sql": string(must(os.ReadFile("../packages/daily_sales/tables.sql"))),
	}
}

func TestExampleSurvivesStoring(t *testing.T) {
	p := example(t).mustCompile(t)
	if back := must(ir.Decode(must(ir.Encode(p)))); !reflect.DeepEqual(p, back) {
		t.Error("the decoded package differs from the compiled one")
	}
}

func TestEveryPrefix(t *testing.T) {
	t.Parallel()
	folder := example(t)
	text := folder["main.pkg"]
	for i := range len(text) {
		folder["main.pkg"] = text[:i]
		p, mistakes := folder.compile(t)
		checkResult(t, p, mistakes)
	}
}

func TestWithoutEachLine(t *testing.T) {
	t.Parallel()
	for _, folder := range []files{example(t), cases(t)["valid.pkg"]} {
		lines := strings.SplitAfter(folder["main.pkg"], "\n")
		for i := range lines {
			folder["main.pkg"] = strings.Join(lines[:i], "") + strings.Join(lines[i+1:], "")
			p, mistakes := folder.compile(t)
			checkResult(t, p, mistakes)
		}
	}
}

func FuzzCompile(f *testing.F) {
	around := example(f)
	f.Add(around["main.pkg"])
	for _, folder := range cases(f) {
		f.Add(folder["main.pkg"])
		maps.Copy(around, folder)
	}
	f.Fuzz(func(t *testing.T, text string) {
		folder := maps.Clone(around)
		folder["main.pkg"] = text
		p, mistakes := folder.compile(t)
		checkResult(t, p, mistakes)
	})
}

// repeat writes format for 1 to n, with the number and the one before it.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format+"\n", i, i-1)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	t.Parallel()
	nested := files{"main.pkg": "package p\nimport \"1.pkg\""}
	for i := 1; i <= 33; i++ {
		nested[fmt.Sprint(i, ".pkg")] = fmt.Sprintf(`import "%d.pkg"`, i+1)
	}
	for want, folder := range map[string]files{
		"nested more than 32":    nested,
		"more than 100000 parts": {"main.pkg": "package p\nfunc f0(x: int): int = x\n" + repeat(80, "func f%d(x: int): int = f%d(x) + f%[2]d(x)")},
		"more than 2000 deep":    {"main.pkg": "package p\nlet a0 = 1\n" + repeat(2100, "let a%d = -a%d")},
		"more than 5000000 parts": {"main.pkg": "package p\nlet a0 = 1\n" + repeat(15, "let a%d = a%d + a%[2]d") +
			repeat(100, "var v%d: int = a15 + %d")},
		"at most 20000 steps": {"main.pkg": "package p\n" + repeat(20001, "group g%d_%d {}")},
	} {
		if _, mistakes := folder.compile(t); len(mistakes) != 1 || !strings.Contains(mistakes[0].Message, want) {
			t.Errorf("got %v, want only %q", mistakes, want)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	c, path := compiler.New(catalog(), nil), filepath.Join(t.TempDir(), "huge.pkg")
	if _, _, err := c.Compile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(path, make([]byte, compiler.MaxFileSize+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := c.Compile(path); err == nil || !strings.Contains(err.Error(), "larger than 4 MiB") {
		t.Errorf("a huge file gave %v", err)
	}
}

func TestCompilerIsSharedAndSeesEdits(t *testing.T) {
	folder := example(t)
	c := compiler.New(catalog(), folder.read)
	want := must(ir.Encode(folder.mustCompile(t)))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if p, _, _ := c.Compile("main.pkg"); !bytes.Equal(must(ir.Encode(p)), want) {
				t.Error("the IR differs from one compilation to the next")
			}
		})
	}
	group.Wait()
	folder["main.pkg"] = "package edited"
	if p, _, _ := c.Compile("main.pkg"); p.Name != "edited" {
		t.Errorf("got the package %s after the edit", p.Name)
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, steps := range []int{100, 1000, 10000} {
		folder := files{"main.pkg": "package p\nsequence all {\ngroup t0 {}\n" +
			repeat(steps, "task t%d: log { message = string(t%d.succeeded) }") + "}"}
		b.Run(fmt.Sprint(steps, "_steps"), func(b *testing.B) {
			for b.Loop() {
				folder.mustCompile(b)
			}
		})
	}
}
