// Package tester runs compiled tests, judges their expectations and reports on them.
//
// A test is up to three runs that share a temporary folder: its own steps, the package, and the
// reading of what it expects. Each runs a copy of the IR that cannot reach outside that folder
// unless the test says so.
package tester

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

// Runner runs tests.
type Runner struct {
	Registry *plugin.Registry
	// Load compiles a child package.
	Load func(path string) (*ir.Package, error)
	// Codes are those that the built-in errors and warnings have.
	Codes []string
	// BatchRows is as in run.Options.
	BatchRows int
}

// Result is how one test went. It has passed if it has no failures.
type Result struct {
	Name     string
	Took     time.Duration
	Failures []string
	// Log has a line for each message, warning and error.
	Log []string
}

// trial is one test while it runs.
type trial struct {
	Runner
	test   *ir.Test
	folder string

	mutex    sync.Mutex
	children map[[2]string]*ir.Package
	refusals []string
	captures []*capture
	now      *record
}

// record is what one run has done.
type record struct {
	result    event.Result
	events    []event.Event
	variables map[string]types.Typed
}

// Run runs one test.
func (r Runner) Run(ctx context.Context, test *ir.Test) Result {
	began, result := time.Now(), Result{Name: test.Name}
	t := &trial{Runner: r, test: test, children: map[[2]string]*ir.Package{}}
	folder, err := os.MkdirTemp("", "pkgtest-")
	if err == nil {
		if t.folder, err = filepath.Abs(folder); err == nil {
			err = t.run(ctx, &result)
		}
		err = errors.Join(err, os.RemoveAll(folder))
	}
	if err != nil {
		result.Failures = append(result.Failures, err.Error())
	}
	result.Took = time.Since(began)
	return result
}

func (t *trial) run(ctx context.Context, result *Result) (err error) {
	if t.Registry, err = t.Registry.With(t.extensions()...); err != nil {
		return err
	}
	if err := os.Mkdir(t.ownFolder(), 0o700); err != nil {
		return err
	}
	if len(t.test.Before.Root.Steps[0].Steps) > 0 {
		before, err := t.phase(ctx, t.test.Before, true, result)
		if err != nil {
			return err
		}
		if before.result != event.Succeeded {
			return errors.New("the test's own steps failed" + before.listed(event.Error, ""))
		}
	}
	main, err := t.phase(ctx, t.test.Packages[""], false, result)
	if err != nil {
		return err
	}
	after, err := t.phase(ctx, t.test.After, true, result)
	if err != nil {
		return err
	}
	result.Failures = t.judge(main, after)
	return nil
}

// phase makes one run. Its error says that the run cannot be judged.
func (t *trial) phase(ctx context.Context, pkg *ir.Package, own bool, result *Result) (*record, error) {
	r := &record{variables: map[string]types.Typed{}}
	t.now = r
	hear := func(e event.Event) {
		if e.Kind != event.Progress {
			r.events = append(r.events, e)
		}
		if e.Message != "" {
			result.Log = append(result.Log, fmt.Sprintf("%s %s", e.Level, describe(e)))
		}
	}
	var err error
	r.result, err = run.Run(ctx, t.confine(pkg, "", own), run.Options{
		Registry: t.Registry, File: t.test.File, State: filepath.Join(t.folder, "state"), Restart: true,
		Probe: t, Subscribers: []event.Subscriber{hear}, BatchRows: t.BatchRows,
	})
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, errors.New("the test was cancelled")
	case len(t.refusals) > 0:
		slices.Sort(t.refusals)
		return nil, errors.New(strings.Join(slices.Compact(t.refusals), "\n"))
	}
	return r, nil
}

// Child is run.Probe's.
func (t *trial) Child(task, file string) (pkg *ir.Package, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := [2]string{task, file}
	if known := t.children[key]; known != nil {
		return known, nil
	}
	if pkg = t.test.Packages[task]; pkg == nil {
		if pkg, err = t.Load(file); err != nil {
			return nil, err
		}
	}
	t.children[key] = t.confine(pkg, task, false)
	return t.children[key], nil
}

// Variable is run.Probe's.
func (t *trial) Variable(path string, value types.Typed) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.now.variables[path] = value
}

// below returns the events of one kind that come from a step or from inside it.
func (r *record) below(kind event.Kind, path string) (found []event.Event) {
	for _, e := range r.events {
		if e.Kind == kind && (path == "" || e.Step == path || strings.HasPrefix(e.Step, path+"/")) {
			found = append(found, e)
		}
	}
	return found
}

func (r *record) listed(kind event.Kind, path string) string {
	var text strings.Builder
	for _, e := range r.below(kind, path) {
		fmt.Fprintf(&text, "\n  %s[%s] %s", kind, e.Code, describe(e))
	}
	return text.String()
}

func describe(e event.Event) string {
	if e.Step == "" {
		return e.Message
	}
	return e.Step + ": " + e.Message
}
