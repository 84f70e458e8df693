package api

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const root = "../../.."

func TestPromisedNames(t *testing.T) {
	golden := filepath.Join(root, "testdata", "api.txt")
	now := listOf(t, os.DirFS(root))
	if os.Getenv("PKG_UPDATE") != "" {
		if err := os.WriteFile(golden, []byte(now.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	for _, difference := range compare(parseList(string(text)), now) {
		t.Error(difference)
	}
}

func TestEachKindOfChangeIsTold(t *testing.T) {
	const public = `package p
import "pkgflow/p/internal/q"
const (A Mode = iota; B)
type Mode int
type T struct { F int; hidden int; inner }
type inner struct{ Promoted bool }
type I interface{ M(a int) error }
type Alias = q.Real
func (t *T) Do(n int) {}
func New[P any](a, b string) (t *T, err error)
`
	const internal = "package q\ntype Real struct{ G string }\nfunc Other()\n"
	list := func(old, replacement string) list {
		return listOf(t, fstest.MapFS{
			"p/p.go":            {Data: []byte(strings.Replace(public, old, replacement, 1))},
			"p/internal/q/q.go": {Data: []byte(strings.Replace(internal, old, replacement, 1))},
		})
	}
	for _, c := range []struct{ old, replacement, want string }{
		{"a, b string", "x string, y string", ""},
		{"hidden int", "other bool", ""},
		{"func Other()", "", ""},
		{"; B", "", "p.B is gone"},
		{"F int", "f int", "p.T.F is gone"},
		{"Promoted bool", "", "p.T.Promoted is gone"},
		{"A Mode", "A int", "p.A has changed"},
		{"Mode int", "Mode string", "p.Mode has changed"},
		{"M(a int)", "M(a int64)", "p.I.M has changed"},
		{"Do(n int)", "Do(n ...int)", "p.T.Do has changed"},
		{"P any", "P comparable", "p.New has changed"},
		{"G string", "G []byte", "p.Alias.G has changed"},
		{"hidden int", "Shown int", "p.T.Shown is new"},
	} {
		got := strings.Join(compare(parseList(list("", "").String()), list(c.old, c.replacement)), "\n")
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q for %q gives %q, want %q", c.replacement, c.old, got, c.want)
		}
	}
}

// list has the declaration of each exported name, as in "runtime/vec.Batch.Len": "field int".
type list map[string]string

func listOf(t *testing.T, tree fs.FS) list {
	t.Helper()
	r := reader{tree: tree, list: list{}}
	if err := fs.WalkDir(tree, ".", r.visit); err != nil {
		t.Fatal(err)
	}
	return r.list
}

func (l list) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		fmt.Fprintln(&text, name, l[name])
	}
	return text.String()
}

func parseList(text string) list {
	l := list{}
	for line := range strings.Lines(text) {
		name, declaration, _ := strings.Cut(strings.TrimSpace(line), " ")
		l[name] = declaration
	}
	return l
}

func compare(promised, now list) (differences []string) {
	const undo = "programs that embed pkgflow rely on it, so put it back and add a new name beside it"
	for _, name := range slices.Sorted(maps.Keys(promised)) {
		if is, ok := now[name]; !ok {
			differences = append(differences, fmt.Sprintf("%s is gone; %s", name, undo))
		} else if was := promised[name]; is != was {
			differences = append(differences, fmt.Sprintf("%s has changed from `%s` to `%s`; %s", name, was, is, undo))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if _, ok := promised[name]; !ok {
			differences = append(differences, name+" is new; unexport it, or promise it with PKG_UPDATE=1 go test ./cmd/internal/api"+
				" (but add no method to an interface that extensions implement)")
		}
	}
	return differences
}
