package control

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// rebuild makes stand-ins for the submitter's frames, and returns the last, whose body is to run.
func (g *guest) rebuild(ctx context.Context) (f *frame, _ error) {
	if err := g.readBrief(); err != nil {
		return nil, err
	}
	r, b := g.runner, g.brief
	r.Identity.Folder, r.Machine, r.User, r.Force, r.BatchRows = b.Folder, b.Machine, b.User, b.Force, b.BatchRows
	g.receive(&b.surroundings)
	for _, described := range b.Frames {
		next, err := g.standIn(ctx, f, described)
		if err != nil {
			return nil, err
		}
		f, g.frames = next, append(g.frames, next)
		g.open(f, described)
	}
	if f == nil {
		return nil, errors.New("its brief is empty")
	}
	r.frames.Store(1)
	return f, nil
}

func (g *guest) receive(s *surroundings) {
	j := g.runner.Journal
	j.Receive(s.Values, s.Moment)
	for _, a := range s.Values {
		g.runner.secrets.AddNamed(a.Name, a.Value.Value.Str)
	}
	for key, record := range s.Outcomes {
		j.Find(key).ReceiveOutcome(record)
	}
}

func (g *guest) standIn(ctx context.Context, parent *frame, b briefFrame) (*frame, error) {
	r := g.runner
	f := &frame{
		runner: r, parent: parent, node: r.Journal.Find(b.Key), number: 1, standsIn: true,
		iteration: b.Iteration, attempt: b.Attempt, threshold: b.Threshold, options: b.Options, owner: &turns.Owner{Name: b.Key},
	}
	if parent != nil {
		f.unit, f.iterations = parent.unit, parent.iterations
	}
	if b.Iteration > 0 {
		f.iterations = append(slices.Clip(f.iterations), b.Iteration)
	}
	if b.File != "" {
		pkg, err := g.version(ctx, b.File, b.Hash)
		if err != nil {
			return nil, err
		}
		f.unit = &unit{pkg: pkg, file: b.File, dir: filepath.Dir(b.File), arguments: map[string]argument{}}
		if parent == nil {
			r.Package, r.File = pkg, b.File
		} else {
			f.unit.prefix = parent.path()
		}
	}
	if f.unit != nil {
		f.unit.pkg.Root.Walk(func(step *ir.Step) {
			if step.Path == b.Step {
				f.step = step
			}
		})
	}
	if f.step == nil || f.options == nil {
		return nil, fmt.Errorf("its package has no step %q", b.Step)
	}
	f.scoped = b.Iteration > 0 || f.step.Form != ir.Foreach && f.step.Form != ir.While
	return f, nil
}

// open gives a stand-in its secrets and its connections. What fails is an error only where it is used,
// so a worker needs no more secrets than its work does.
func (g *guest) open(f *frame, b briefFrame) {
	if !f.scoped {
		return
	}
	f.runner.Journal.Receive(b.Opened, 0) // the lists among them may be missing
	f.heard, f.lacking = &heard{then: f.valuesOf(b.Opened)}, map[string]error{}
	defer func() { f.heard = nil }()
	for _, v := range f.step.Variables {
		if v.Role == ir.Let || !journal.HoldsSecret(v.Type) {
			continue
		}
		var value types.Value
		var err error
		if slices.Contains(b.Given, v.Name) {
			value, err = g.givenSecret(f, v)
		} else {
			value, err = f.firstValue(v)
		}
		if err == nil {
			f.runner.conceal(v.Type, value)
			err = f.node.Declare(v.Name, types.Typed{Type: v.Type, Value: value})
		}
		if err != nil {
			f.lacking[v.Name] = err
		}
	}
	for _, instance := range f.step.Connections {
		if err := f.openEach([]*ir.Instance{instance}); err != nil {
			f.lacking[instance.Name] = err
		}
	}
	for _, name := range b.Fetched {
		f.lacking[name] = errFetched(name + " was assigned")
	}
}

func errFetched(what string) error {
	return plugin.Errorf(codeQueue, "the secret %s outside the queued step, and a secret never goes to a worker; "+
		"get it on the side that uses it, or pass it as a parameter, which each worker resolves for itself", what)
}

// givenSecret finds a secret parameter as the submitter did, but from what the worker has.
func (g *guest) givenSecret(f *frame, v *ir.Variable) (types.Value, error) {
	if line, caller := f.passed(v), f.parent; line != nil {
		caller.heard = f.heard
		defer func() { caller.heard = nil }()
		bound, err := caller.newAttempt(f.runner.interrupt).bind(f.unit.pkg, []ir.Line{*line})
		if err != nil {
			return types.Value{}, err
		}
		return bound[v.Name].compute()
	}
	setting, err := g.secret(f.unit.pkg, v.Name, f.parent == nil)
	return setting.Value, err
}

func (g *guest) secret(pkg *ir.Package, name string, started bool) (Setting, error) {
	var settings map[string]Setting
	var err error
	if g.Secrets != nil {
		settings, err = g.Secrets(pkg, []string{name}, started)
	}
	if _, has := settings[name]; err == nil && !has {
		err = errors.New("give it to the worker as it was given to the run: in a --config file or, for the package that was started, in PKG_PARAM_<NAME>")
	}
	if err != nil {
		return Setting{}, plugin.Errorf(codeParameter, "the worker %s lacks the secret %s of %s: %w", g.Name, name, pkg.Name, err)
	}
	return settings[name], nil
}

func (g *guest) closeConnections() {
	for _, f := range g.frames {
		for _, c := range f.connections {
			_ = c.close() // what was committed stays so
		}
	}
}

// version returns the package with a hash, and makes its files those of the run.
func (g *guest) version(ctx context.Context, file, hash string) (*ir.Package, error) {
	b, known := g.versions.Get(hash)
	if !known {
		var err error
		if b, err = g.Source(context.WithoutCancel(ctx), hash); err != nil {
			if _, lost := g.lease.Tell(); lost != nil {
				return nil, fmt.Errorf("%w: %w", errStore, err)
			}
			return nil, err
		}
		if err := b.Check(g.Registry.Catalog()); err != nil {
			return nil, fmt.Errorf("cannot run %s: %w", b.Main, err)
		}
		g.versions.Add(hash, b)
	}
	for path, text := range b.In(filepath.Dir(file)).Files {
		g.files.Store(path, text)
	}
	return b.Packages[b.Main], nil
}
