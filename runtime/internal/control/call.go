package control

import (
	"fmt"
	"path/filepath"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// A package that calls itself twice doubles at each level, so depth alone would stop it too late.
const (
	deepestCall    = 64
	mostRecursions = 1000
)

// Call is plugin.TaskContext's.
func (a *attempt) Call(path spec.Path, arguments spec.Arguments) error {
	f, file := a.frame, string(path)
	leave, err := f.enterCall(file)
	if err != nil {
		return err
	}
	defer leave()
	pkg, err := f.loadChild(file)
	if err != nil {
		return err
	}
	u := &unit{pkg: pkg, file: file, dir: filepath.Dir(file), prefix: f.path()}
	if u.arguments, err = a.bind(pkg, arguments); err != nil {
		return err
	}
	if _, err = f.runner.configure(u); err != nil {
		return err
	}
	root := f.below(pkg.Root, f.node.Called())
	root.unit, root.heard = u, nil
	if err := f.noteCalled(root.node, file); err != nil {
		return err
	}
	result, err := root.run(a, newTally(1), nil)
	if result == event.Failed {
		return &reported{err}
	}
	if err == nil {
		a.offer(root.parts)
	}
	return err
}

// calledName is where a task keeps, among the initial values, the way to the package that it calls.
const calledName = ""

// noteCalled keeps the checkpoints of one package from standing for those of another, when a
// computed path has changed between attempts. Both packages may have moved together.
func (f *frame) noteCalled(node *journal.Node, file string) error {
	way, _ := filepath.Rel(f.unit.dir, file) // on another drive, the file alone tells
	saved, known := f.node.Record().Initial[calledName]
	if before := node.Record().File; known && before != file && (way == "" || saved.Origin != way) {
		if hasBegun(node) && !f.runner.Force {
			return plugin.Errorf(codeCheckpoint, "an earlier attempt ran a part of %s, and the path now leads to %s; "+
				"change it back, or resume with --force to run that package from its start", shown(f.unit.dir, before), shown(f.unit.dir, file))
		}
		node.Renew()
		node.Change(func(r *journal.Record) { r.Result = "" })
	}
	f.saveInitial(calledName, way, types.Typed{Type: types.Of(types.Bool)})
	node.Change(func(r *journal.Record) { r.File = file })
	return nil
}

// enterCall refuses a call that is part of an endless recursion.
func (f *frame) enterCall(file string) (leave func(), err error) {
	depth, recursive := 0, false
	for at := f; at != nil; at = at.parent {
		if at.step.Form == ir.Root {
			depth, recursive = depth+1, recursive || at.unit.file == file
		}
	}
	r, endless := f.runner, depth > deepestCall
	leave = func() {}
	if recursive {
		leave = func() { r.recursions.Add(-1) }
		// Failing the run does not stop the calls that a handler makes, so the refusal lasts.
		endless = r.recursions.Add(1) > mostRecursions || r.runaway.Load() || endless
	}
	if endless {
		leave()
		r.runaway.Store(true)
		r.failRun()
		return nil, plugin.Errorf(codeRecursion, "%s keeps calling itself: calls may nest %d deep, with %d recursive ones under way; "+
			"give the call a condition that ends it", shown(f.unit.dir, file), deepestCall, mostRecursions)
	}
	return leave, nil
}

// bind checks the arguments, as the compiler has done if the path was a literal.
func (a *attempt) bind(pkg *ir.Package, lines spec.Arguments) (map[string]argument, error) {
	arguments := map[string]argument{}
	for _, line := range lines {
		i := slices.IndexFunc(pkg.Root.Variables, func(v *ir.Variable) bool { return v.Role == ir.Param && v.Name == line.Name })
		if i < 0 {
			return nil, &placed{line.Pos, plugin.Errorf(codeParameter, "the package %s has no parameter %s; remove the line, or declare it there", pkg.Name, line.Name)}
		}
		e, wanted := line.Value, pkg.Root.Variables[i].Type
		fits := types.Widens(e.Type.Kind, wanted.Kind) && types.Convertible(e.Type, wanted)
		if !fits || journal.HoldsSecret(e.Type) && !journal.HoldsSecret(wanted) {
			return nil, &placed{line.Pos, plugin.Errorf(codeParameter, "the parameter %s of %s is a %s, and cannot be given a %s; convert the value, or change the parameter",
				line.Name, pkg.Name, wanted, e.Type)}
		}
		if !e.Type.Equal(wanted) {
			e = &ir.Expr{Op: ir.Convert, Type: wanted, Args: []*ir.Expr{e}, Pos: line.Pos}
		}
		given := argument{compute: func() (types.Value, error) {
			value, err := a.Eval(e)
			if err != nil {
				return value, fmt.Errorf("the value from %s: %w", a.frame.place(line.Pos), err)
			}
			return value, nil
		}}
		if line.Value.Op != ir.Literal {
			given.origin = a.view.origin(line.Value)
		}
		arguments[line.Name] = given
	}
	return arguments, nil
}

// collectOutputs makes the outputs of a called package the parts of its outcome.
func (f *frame) collectOutputs() {
	moment := f.runner.Journal.Moment()
	f.parts = map[string]journal.Value{}
	for _, v := range f.step.Variables {
		if v.Role == ir.Output {
			f.parts[v.Name] = journal.Value(f.node.Variable(v.Name).At(moment))
		}
	}
}
