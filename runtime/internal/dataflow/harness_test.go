package dataflow_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
	"pkgflow/stdlib"
)

var registry = sync.OnceValues(func() (*plugin.Registry, error) {
	return plugin.NewRegistry(append(stdlib.Extensions(), censusKind, hoardKind)...)
})

// folder holds one dataflow and its files.
type folder struct {
	t    rapid.TB
	path string
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f folder) write(name, text string) {
	must(f.t, os.WriteFile(filepath.Join(f.path, name), []byte(text), 0o644))
}

func (f folder) read(name string) string {
	text, err := os.ReadFile(filepath.Join(f.path, name))
	must(f.t, err)
	return string(text)
}

// run runs a dataflow that must succeed, and returns its counts.
func (f folder) run(test testing.TB, components string, batchRows int) (counts []event.Component) {
	f.write("p.pkg", "package p\ndataflow load {\nthreads = 3\n"+components+"}\n")
	r, err := registry()
	must(f.t, err)
	file := filepath.Join(f.path, "p.pkg")
	pkg, found, err := compiler.New(r.Catalog(), nil).Compile(file)
	if must(f.t, err); pkg == nil {
		f.t.Fatalf("%s\n%s", found[0].Text(), components)
	}
	var problem string
	hear := func(e event.Event) {
		if e.Kind == event.Error {
			problem = e.Message
		} else if e.Kind == event.Finish && e.Form == "dataflow" {
			counts = e.Components
		}
	}
	result, err := run.Run(test.Context(), pkg, run.Options{
		Registry: r, File: file, BatchRows: batchRows, Memory: 8 << 20, State: filepath.Join(f.path, "state"), Subscribers: []event.Subscriber{hear},
	})
	if must(f.t, err); result != event.Succeeded {
		f.t.Fatalf("%s\n%s", problem, components)
	}
	return counts
}
