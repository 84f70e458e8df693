package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/publish"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// attempt is one try at a task or a dataflow, and its plugin.TaskContext.
type attempt struct {
	context.Context
	frame   *frame
	view    *view
	notices notices
	// uses are the connections that the task, the components or the log target name.
	uses []use

	lock    sync.Mutex
	sets    []journal.Set
	parts   map[string]journal.Value
	leased  map[string]*lease
	leases  []*lease
	writers []*writer
	// impatient is set if a session was told not to wait long for locks.
	impatient bool
}

type writer struct {
	*publish.Writer
	onlyErrors bool
	component  string
	plan       *plugin.FileChanges
}

func (f *frame) newAttempt(ctx context.Context) *attempt {
	return &attempt{Context: ctx, frame: f, view: f.view(), notices: notices{frame: f, ctx: ctx}}
}

// assignmentTurn makes reading and assigning in an `assign` one atomic change.
func (r *Runner) assignmentTurn() turns.Need {
	return turns.Need{Key: fmt.Sprintf("assignments %p", r), What: "the variables"}
}

// work makes one attempt at a task or a dataflow.
func (f *frame) work(ctx context.Context) error {
	uses := f.usesOf(&ir.Step{Task: f.step.Task, Components: f.step.Components})
	needs, err := f.needsOf(uses)
	if err != nil {
		return err
	}
	if f.assignsOnly() {
		needs = append(needs, f.runner.assignmentTurn())
	}
	if f.assignsOnly() && f.runner.Sender != nil {
		needs = append(needs, f.variableTurns(targetsOf(f.step))...)
	}
	release, err := f.runner.turns.Take(ctx, &turns.Owner{Parent: f.owner, Name: f.path()}, needs)
	if err != nil {
		return err
	}
	if err := f.recallRivals(needs); err != nil {
		release()
		return err
	}
	a := f.newAttempt(ctx)
	a.uses = uses
	err = a.perform()
	f.sets, f.parts = a.sets, a.parts
	if err == nil && f.assignsOnly() {
		f.assigning = release
		return nil
	}
	release()
	a.notices.wait()
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Transient && a.impatient {
		return plugin.Errorf(codeDeadlock, "%w; the transaction around this step may hold that lock until the step has ended: "+
			"let the step join the transaction, or move it after it", err)
	}
	return err
}

func (f *frame) releaseAssignments() {
	if f.assigning != nil {
		f.assigning()
	}
}

func (a *attempt) perform() (err error) {
	done, err := a.completeSealed()
	if err == nil && !done {
		err = a.frame.withdrawFiles(a.warn)
	}
	salvaged := false
	if err == nil && !done {
		if salvaged, err = a.execute(); err == nil {
			defer a.frame.chargeDestinations(time.Now())
			a.touchPlanned()
			err = a.commit()
		}
	}
	if endErr := a.endLeases(err == nil); err == nil {
		err = endErr
	}
	if err != nil {
		return errors.Join(err, a.dropFiles(salvaged))
	}
	return a.publishFiles()
}

func (a *attempt) execute() (salvaged bool, err error) {
	defer catchPanic(&err)
	task := a.frame.step.Task
	if task == nil {
		return a.runDataflow()
	}
	// Whatever the task does outside the run, the store must first know what led to it.
	if !a.frame.assignsOnly() && !a.frame.node.Passing() {
		if err := a.frame.runner.stored(a.frame.runner.Journal.Save()); err != nil {
			return false, err
		}
	}
	return false, a.frame.runner.Registry.RunTask(a, task)
}

// concealPasswords hides a password that is written out where a connection takes a secret.
func (a *attempt) concealPasswords(instance *ir.Instance) {
	for _, declared := range a.frame.propertiesOf(ir.ClassConnection, instance) {
		given := ir.Find(instance.Properties, declared.Name)
		if !declared.Secret || given == nil || declared.Type.Kind != types.String {
			continue
		}
		// The kind reports a property that fails.
		if value, err := a.Eval(given.Value); err == nil {
			a.frame.runner.secrets.AddPasswords(value.Str)
		}
	}
}

func (a *attempt) Dir() string                             { return a.frame.unit.dir }
func (a *attempt) Show(path spec.Path) string              { return shown(a.Dir(), string(path)) }
func (a *attempt) Eval(e *ir.Expr) (types.Value, error)    { return a.view.Eval(e) }
func (a *attempt) Lookup(name string) (types.Typed, error) { return a.view.Lookup(name) }

func (a *attempt) Connection(ref spec.Connection) (plugin.Connection, error) {
	return a.view.Connection(ref.Ref)
}

func (a *attempt) Assign(ref ir.Ref, value types.Value) {
	variable, err := a.frame.variable(ref)
	if err != nil {
		a.Log(event.Warn, fmt.Sprintf("nothing was assigned: %v", err))
		return
	}
	a.frame.runner.conceal(variable.At(0).Type, value)
	a.lock.Lock()
	defer a.lock.Unlock()
	a.sets = append(a.sets, journal.Set{Variable: variable, Value: value})
}

func (a *attempt) offer(parts map[string]journal.Value) {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.parts == nil {
		a.parts = map[string]journal.Value{}
	}
	maps.Copy(a.parts, parts)
}

func (a *attempt) Log(level event.Level, message string) {
	if level == event.Warn {
		a.warn(codeWarning, message)
		return
	}
	a.frame.emit(event.Event{Kind: event.Message, Level: level, Message: message})
}

func (a *attempt) warn(code, message string) {
	a.frame.emit(event.Event{Kind: event.Warning, Level: event.Warn, Code: code, Message: message})
	a.notices.add(heard{event: ir.OnWarning, code: code, message: message})
}

func (a *attempt) Session(ref spec.Connection) (dialect.Database, dialect.Session, error) {
	return a.sessionFor(ref, nil)
}

func (a *attempt) sessionFor(ref spec.Connection, component *ir.Component) (dialect.Database, dialect.Session, error) {
	l, err := a.lease(a.useOf(ref, component))
	if err != nil {
		return nil, nil, err
	}
	return l.connection.database, l.session, nil
}

func (a *attempt) useOf(ref spec.Connection, component *ir.Component) use {
	found := use{ref: ref.Ref, component: component}
	for _, u := range a.uses {
		found.writes = found.writes || u.writes && u.ref == ref.Ref && u.component == component
	}
	return found
}

func (a *attempt) CreateFile(o plugin.FileOptions) (io.Writer, error) {
	return a.createFile(o, "", false)
}

func (a *attempt) ChangeFiles(folder spec.Path) (*plugin.FileChanges, error) {
	return a.changeFiles(folder, "")
}

func (a *attempt) changeFiles(folder spec.Path, component string) (*plugin.FileChanges, error) {
	w, plan, err := publish.Plan(a.frame.node.Files(), string(folder))
	a.lock.Lock()
	defer a.lock.Unlock()
	a.writers = append(a.writers, &writer{Writer: w, component: component, plan: plan})
	return plan, err
}

func (a *attempt) createFile(o plugin.FileOptions, component string, onlyErrors bool) (io.Writer, error) {
	w, err := publish.Create(a.frame.node.Files(), o)
	if err != nil {
		return nil, err
	}
	a.Touch(spec.Connection{}, event.Dataset{Component: component, Written: true, Kind: event.File, Name: string(o.Path)})
	a.lock.Lock()
	defer a.lock.Unlock()
	a.writers = append(a.writers, &writer{Writer: w, onlyErrors: onlyErrors})
	for _, other := range a.writers[:len(a.writers)-1] {
		if other.Path == w.Path && (!other.Append || !w.Append) {
			return nil, fmt.Errorf("this step writes %s twice, and one would replace the other; join the rows with a union, or name two files",
				a.Show(o.Path))
		}
	}
	return w, nil
}
