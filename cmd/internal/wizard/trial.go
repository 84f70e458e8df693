package wizard

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"pkgflow/compiler"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
	"pkgflow/runtime/vec"
)

var errEnough = errors.New("enough has been read")

// readError is the failure of a trial, with the code of its event.
type readError struct{ code, message string }

func (e readError) Error() string {
	if e.code == vec.CodeEncoding {
		return e.message + "; here that is the flag --encoding"
	}
	return e.message
}

// observer is the destination of a trial. One worker calls it, in row order.
type observer struct {
	// see returns false to end the trial. If it is nil, no row is read.
	see     func(*vec.Batch) bool
	columns []types.Column
	enough  bool
}

func (o *observer) open(flow plugin.Flow, _ *struct{}) (plugin.Transform, error) {
	if o.columns, o.enough = flow.Inputs()[0], o.see == nil; o.enough {
		return nil, errEnough
	}
	return o, nil
}

func (o *observer) NewWorker(int, plugin.Output) (plugin.Worker, error) { return o, nil }

func (o *observer) Process(b *vec.Batch) error {
	if o.enough = !o.see(b); o.enough {
		return errEnough
	}
	return nil
}

// read runs the source as it stands, shows its rows to see, and returns its columns.
func (s *source) read(see func(*vec.Batch) bool) ([]types.Column, error) {
	const file, kind = "new.pkg", "observed_by_new"
	o := &observer{see: see}
	registry, err := s.registry.With(plugin.NewDestination(spec.Def[struct{}]{About: spec.About{Name: kind}}, o.open))
	if err != nil {
		return nil, err
	}
	text := "package trial\n" + s.declarations() + "dataflow copy {\nthreads = 1\n" + s.text() + "destination seen: " + kind + "\n"
	if s.ragged {
		text += "destination misfits: discard { from original.errors }\n"
	}
	text += "}\n"
	pkg, found, err := compiler.New(registry.Catalog(), func(string) ([]byte, error) { return []byte(text), nil }).Compile(file)
	if i := slices.IndexFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		err = errors.New(found[i].Message + "; " + found[i].Remedy)
	}
	if err != nil {
		return nil, err
	}
	state, err := os.MkdirTemp("", "pkgc-new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(state)
	var failure readError
	options := run.Options{Registry: registry, File: file, State: state, Subscribers: []event.Subscriber{func(e event.Event) {
		if e.Kind == event.Error && failure.message == "" {
			failure = readError{e.Code, strings.TrimPrefix(e.Message, "original: ")}
		}
	}}}
	if s.server() && s.holdsPassword() {
		options.Parameters = map[string]types.Value{s.parameter(): {Str: s.address}}
	}
	result, err := run.Run(s.ctx, pkg, options)
	if err == nil && result != event.Succeeded && !o.enough {
		err = cmp.Or(failure, readError{message: "it was cancelled"})
	}
	return o.columns, err
}

// top returns the first rows of the file, read without a header as so many columns of text.
func (s *source) top(width int, settings ...string) (rows [][]string, err error) {
	const enough = 300
	trial := *s
	trial.settings = slices.Concat(s.settings, settings, []string{"header = false"})
	for range width {
		trial.add("", "", "")
	}
	_, err = trial.read(func(b *vec.Batch) bool {
		for _, i := range b.Rows[:min(len(b.Rows), enough-len(rows))] {
			row := make([]string, width)
			for c, cells := range b.Cols {
				if !cells.IsNull(i) {
					row[c] = strings.Clone(cells.Strs[i])
				}
			}
			rows = append(rows, row)
		}
		return len(rows) < enough
	})
	return rows, err
}
