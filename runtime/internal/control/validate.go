package control

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// validator walks a package in the order of its constraints, with frames as a run has them,
// and checks each step in place of running it.
type validator struct {
	*Runner
	report func(Finding)
	// unknown says why a variable or a connection has no value before the run.
	unknown map[declaration]error
	// absent holds the connections whose databases are not there yet.
	absent map[*connection]*plugin.LackError
	// assigners names a step that assigns each variable of a package.
	assigners map[*ir.Package]map[ir.Ref]string
	calls     int
}

type declaration struct {
	scope *frame
	name  string
}

func newValidator(ctx context.Context, config Config) (*validator, *frame) {
	config.Identity, config.Journal = Identity{ID: noRunID, Started: clock()}, journal.New(nil)
	v := &validator{
		Runner: New(config), unknown: map[declaration]error{}, absent: map[*connection]*plugin.LackError{},
		assigners: map[*ir.Package]map[ir.Ref]string{},
	}
	root := v.root(ctx)
	root.attempt = 1
	return v, root
}

// Validate checks a package and the packages that it calls, and changes nothing.
func Validate(ctx context.Context, config Config, given map[string]Setting, report func(Finding)) {
	v, root := newValidator(ctx, config)
	v.report = report
	root.unit.take(given)
	v.visitPackage(root, given, nil)
}

func (v *validator) visitPackage(f *frame, given map[string]Setting, before *past) *past {
	v.declare(f, before)
	v.showParameters(f, given)
	v.openConnections(f, before)
	defer v.closeConnections(f)
	logs := f.step.Logs
	if f.started() {
		logs = slices.Concat(logs, v.Logs)
	}
	for _, instance := range logs {
		v.concealProperties(instance)
		v.checkInstance(f, ir.ClassLog, instance, nil, before)
	}
	if !v.enabled(f, before) {
		return before
	}
	return v.visitBody(f, before)
}

// visit checks a step, and returns all that may have been made by its end.
func (v *validator) visit(f *frame, before *past) *past {
	if v.interrupt.Err() != nil || !v.enabled(f, before) {
		return before
	}
	if f.scoped {
		v.declare(f, before)
		v.openConnections(f, before)
		defer v.closeConnections(f)
	}
	return v.visitBody(f, before)
}

func (v *validator) enabled(f *frame, before *past) bool {
	p, done := v.newValidation(f)
	defer done()
	options, err := spec.Fill[spec.Options](&ir.Instance{Properties: f.step.Options}, p.Eval)
	if _, unknown := errors.AsType[*plugin.UncheckedError](err); err != nil && !unknown {
		v.judge(f, f.subject(), f.step.Pos, err, before)
	}
	if f.options = options; !options.Enabled {
		v.judge(f, f.subject(), f.step.Pos, plugin.NotChecked("it is not enabled"), before)
	}
	return options.Enabled
}

func (v *validator) visitBody(f *frame, before *past) *past {
	after := v.visitHandlers(f, true, before)
	switch task := f.step.Task; {
	case task != nil && f.calls(task):
		after = v.visitCall(f, after)
	case task != nil:
		after = v.checkInstance(f, ir.ClassTask, task, nil, after)
	case f.step.Form == ir.Dataflow:
		after = v.visitComponents(f, after)
	case !f.scoped:
		after = v.visitLoop(f, after)
	default:
		after = v.visitChildren(f, after)
	}
	return v.visitHandlers(f, false, after)
}

func (v *validator) visitHandlers(f *frame, atStart bool, before *past) *past {
	ends := &past{earlier: []*past{before}}
	for _, handler := range f.step.Handlers {
		if f.options.Handlers && (handler.Event == ir.OnStart) == atStart {
			h := f.below(handler, f.node.Child(handler.Name))
			h.heard = &heard{}
			end := v.visit(h, before)
			// What is made only after a mishap is nothing to rely on.
			if atStart || handler.Event == ir.OnFinish || handler.Event == ir.OnChange {
				ends.earlier = append(ends.earlier, end)
			}
		}
	}
	return ends
}

func (v *validator) visitChildren(f *frame, before *past) *past {
	steps, ends, skipped := map[string]*ir.Step{}, map[string]*past{}, map[string]bool{}
	for _, step := range f.step.Steps {
		steps[step.Name] = step
	}
	var reach func(*ir.Step) *past
	reach = func(step *ir.Step) *past {
		if end, seen := ends[step.Name]; seen {
			return end
		}
		start, broken := &past{earlier: []*past{before}}, 0
		for _, c := range step.After {
			start.earlier = append(start.earlier, reach(steps[c.Step]))
			if skipped[c.Step] || v.neverHolds(f, c.When) {
				broken++
			}
		}
		child := f.below(step, f.node.Child(step.Name))
		mode := ir.Find(step.Options, "start")
		if broken > 0 && (broken == len(step.After) || mode == nil || mode.Value.Value.Str != "any") {
			skipped[step.Name], ends[step.Name] = true, start
			v.judge(child, child.subject(), step.Pos, plugin.NotChecked("as things are now, its after lines skip it"), start)
		} else {
			ends[step.Name] = v.visit(child, start)
		}
		return ends[step.Name]
	}
	all := &past{earlier: []*past{before}}
	for _, step := range f.step.Steps {
		all.earlier = append(all.earlier, reach(step))
	}
	return all
}

func (v *validator) neverHolds(f *frame, condition *ir.Expr) bool {
	if condition == nil {
		return false
	}
	value, err := v.evaluate(f, condition)
	return err == nil && !value.True()
}

// visitLoop checks the first iteration.
func (v *validator) visitLoop(f *frame, before *past) *past {
	first := f.below(f.step, f.node.Iteration(1))
	first.scoped, first.iteration = true, 1
	if f.step.Form == ir.Foreach {
		list, err := v.evaluate(f, f.step.Loop)
		if err == nil && len(list.Items) == 0 {
			err = plugin.NotChecked("its list is empty now")
		}
		if err == nil {
			first.item = list.Items[0]
			if _, err := f.newWaits(list.Items); err != nil {
				v.judge(f, f.subject(), f.step.Pos, err, before)
			}
		} else {
			v.judge(f, f.subject(), f.step.Loop.Pos, err, before)
		}
		for _, item := range f.step.Variables {
			if item.Role == ir.Item && err != nil {
				v.unknown[declaration{first, item.Name}] = plugin.NotChecked("it depends on %s, and the loop %s has no item yet", item.Name, f.step.Name)
			}
		}
	}
	v.declare(first, before)
	v.openConnections(first, before)
	defer v.closeConnections(first)
	return v.visitChildren(first, before)
}

func (v *validator) visitComponents(f *frame, before *past) *past {
	ends := &past{earlier: []*past{before}}
	outputs := map[[2]string][]types.Column{}
	for _, c := range v.widened(f) {
		var inputs [][]types.Column
		for _, input := range c.Inputs {
			inputs = append(inputs, outputs[[2]string{input.Component, input.Output}])
		}
		for _, port := range c.Outputs {
			outputs[[2]string{c.Name, port.Name}] = port.Columns
		}
		if end := v.checkInstance(f, c.Class, &c.Instance, inputs, before); c.Class != ir.ClassSource {
			ends.earlier = append(ends.earlier, end)
		}
	}
	return ends
}

// widened gives a dataflow the columns of its dynamic sources, where those can be found now.
func (v *validator) widened(f *frame) []*ir.Component {
	p, done := v.newValidation(f)
	defer done()
	found := map[string][]types.Column{}
	for _, c := range f.step.Components {
		if !c.Dynamic {
			continue
		}
		if columns, err := v.Registry.Undeclared(p, c); err == nil { // else the source's own check says why
			found[c.Name] = columns
		}
	}
	return ir.Widen(f.step.Components, found)
}

func (v *validator) checkInstance(f *frame, class ir.Class, instance *ir.Instance, inputs [][]types.Column, before *past) *past {
	p, done := v.newValidation(f)
	defer done()
	p.inputs = inputs
	has, err := p.validate(class, instance)
	if err != nil && class == ir.ClassDestination && slices.ContainsFunc(types.Names(inputs[0]), ir.IsUndeclared) {
		err = plugin.NotChecked("the columns of a dynamic source are not known yet")
	}
	if !has && class == ir.ClassTransform {
		return before
	} else if !has {
		p.Makes(plugin.Anything)
		err = plugin.NotChecked("the kind %s has no check", instance.Kind)
	}
	v.judge(f, f.subjectOf(class, instance), instance.Pos, err, before)
	return &past{earlier: []*past{before}, step: f.path(), makes: p.made(class, instance)}
}

// mostValidatedCalls bounds packages that call each other many times over at many levels.
const mostValidatedCalls = 10_000

func (v *validator) visitCall(f *frame, before *past) *past {
	root, given, err := v.prepareCall(f)
	v.judge(f, f.subject(), f.step.Pos, err, before)
	if err != nil {
		return &past{earlier: []*past{before}, step: f.path(), makes: plugin.Anything}
	}
	return v.visitPackage(root, given, before)
}

func (v *validator) prepareCall(f *frame) (root *frame, given map[string]Setting, _ error) {
	task := f.step.Task
	property := ir.Find(task.Properties, "path")
	if property == nil {
		return nil, nil, plugin.NotChecked("it has no path")
	}
	path, err := v.evaluate(f, property.Value)
	if err != nil {
		return nil, nil, err
	}
	file := path.Str
	for at := f; at != nil; at = at.parent {
		if at.unit.file == file {
			return nil, nil, plugin.NotChecked("%s is among its own callers", shown(f.unit.dir, file))
		}
	}
	if v.calls++; v.calls > mostValidatedCalls {
		return nil, nil, plugin.NotChecked("%d calls have been followed already", mostValidatedCalls)
	}
	pkg, err := v.load(file)
	if err != nil {
		_, missing := os.Stat(file)
		return nil, nil, plugin.Lacks(plugin.Need{File: spec.Path(file), Exists: missing == nil}, err)
	}
	u := &unit{pkg: pkg, file: file, dir: filepath.Dir(file), prefix: f.path()}
	if u.arguments, err = f.newAttempt(v.interrupt).bind(pkg, task.Sets); err != nil {
		return nil, nil, err
	}
	if given, err = v.configure(u); err != nil {
		return nil, nil, err
	}
	root = f.below(pkg.Root, f.node.Called())
	root.unit, root.heard = u, nil
	for _, line := range task.Sets {
		if why := v.whyUnknown(f, line.Value); why != nil {
			v.unknown[declaration{root, line.Name}] = why
		}
	}
	return root, given, nil
}

func (v *validator) openConnections(f *frame, before *past) {
	for _, instance := range f.step.Connections {
		p, done := v.newValidation(f)
		err := p.checkConnection(instance)
		done()
		if lack, ok := errors.AsType[*plugin.LackError](err); ok && f.connections[instance.Name] != nil {
			v.absent[f.connections[instance.Name]] = lack
			v.find(f, Finding{Verdict: Doubtful, Subject: f.subjectOf(ir.ClassConnection, instance), Message: err.Error()}, instance.Pos)
			continue
		}
		if err != nil {
			v.unknown[declaration{f, instance.Name}] = plugin.NotChecked("it needs the connection %s", instance.Name)
		}
		v.judge(f, f.subjectOf(ir.ClassConnection, instance), instance.Pos, err, before)
	}
}

func (v *validator) closeConnections(f *frame) {
	for _, c := range f.connections {
		_ = c.close() // nothing was written
	}
}
