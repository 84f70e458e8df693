package lineage_test

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

var folder, _ = filepath.Abs("/etl")

var builtIn = sync.OnceValue(func() *spec.Catalog {
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		panic(err)
	}
	return registry.Catalog()
})

// compile takes the texts of files by their names. In them, ~ stands for a backtick.
func compile(t testing.TB, catalog *spec.Catalog, files map[string]string) (packages []lineage.Package) {
	t.Helper()
	read := func(file string) ([]byte, error) {
		if text, ok := files[filepath.Base(file)]; ok {
			return []byte(strings.ReplaceAll(text, "~", "`")), nil
		}
		return nil, fs.ErrNotExist
	}
	c := compiler.New(catalog, read)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if filepath.Ext(name) != ".pkg" {
			continue
		}
		pkg, found, err := c.Compile(filepath.Join(folder, name))
		if pkg == nil {
			var messages []string
			for _, d := range found {
				messages = append(messages, d.Message)
			}
			t.Fatalf("%s: %v %q\n%s", name, err, messages, files[name])
		}
		packages = append(packages, lineage.Package{Path: filepath.Join(folder, name), IR: pkg, Read: read})
	}
	return packages
}

func build(t testing.TB, files map[string]string) *lineage.Graph {
	t.Helper()
	return lineage.Build(builtIn(), compile(t, builtIn(), files), lineage.Options{})
}

func only(t testing.TB, g *lineage.Graph, name string) *lineage.Node {
	t.Helper()
	found := g.Find(name)
	if len(found) != 1 {
		t.Fatalf("%d columns are called %s", len(found), name)
	}
	return found[0]
}

// reached spells a trace as "a.x b.y:join ?": a role follows unless it is identity, ? is something
// unknown, = a value made of no column, and ! is a warning.
func reached(trace *lineage.Trace) string {
	var all []string
	for _, r := range trace.Reached {
		name := "$" + r.Name
		switch {
		case r.Kind == lineage.Unknown:
			name = "?"
		case r.Kind == lineage.Value || r.Kind == lineage.Read:
			name = "="
		case r.Dataset != nil:
			name = filepath.Base(r.Dataset.Name) + "." + r.Name
		}
		for _, role := range r.Roles {
			all = append(all, strings.TrimSuffix(name+":"+string(role), ":identity"))
		}
	}
	if len(trace.Warnings) > 0 {
		all = append(all, "!")
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// expect takes columns, with > before one to trace forward, and what each must reach.
func expect(t *testing.T, g *lineage.Graph, about string, wanted ...string) {
	t.Helper()
	for pair := range slices.Chunk(wanted, 2) {
		name, forward := strings.CutPrefix(pair[0], ">")
		trace := g.Upstream
		if forward {
			trace = g.Downstream
		}
		if found := g.Find(name); len(found) != 1 {
			t.Errorf("%s: %d columns are called %s", about, len(found), name)
		} else if got := reached(trace(found[0])); got != pair[1] {
			t.Errorf("%s: %s\n got %s\nwant %s", about, pair[0], got, pair[1])
		}
	}
}
