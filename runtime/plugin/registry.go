package plugin

import (
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
)

// Extension is a kind or a function, with its implementation.
type Extension func(*Registry) error

// Registry holds all that packages may use. It does not change once it is made.
type Registry struct {
	extensions  []Extension
	catalog     spec.Catalog
	tasks       table[TaskContext, struct{}]
	connections table[Context, Connection]
	logs        table[Context, LogTarget]
	sources     table[Flow, Source]
	describers  table[Context, []types.Column]
	transforms  map[ir.Class]table[Flow, Transform]
	functions   map[string]Binder
	validators  map[validatorKey]func(Validation, *ir.Instance) error
}

// LogTarget stores events. If it returns an error, the run warns and goes on without it.
type LogTarget interface {
	// Wants reports whether the target's filter passes an event.
	Wants(event.Event) bool
	// Write is called from one goroutine, with the events that have come since the last call.
	Write([]event.Event) error
	Close() error
}

type table[C, R any] map[string]func(C, *ir.Instance, spec.Evaluator) (R, error)

// NewRegistry registers extensions.
func NewRegistry(extensions ...Extension) (*Registry, error) {
	r := &Registry{
		extensions:  extensions,
		tasks:       table[TaskContext, struct{}]{},
		connections: table[Context, Connection]{},
		logs:        table[Context, LogTarget]{},
		sources:     table[Flow, Source]{},
		describers:  table[Context, []types.Column]{},
		transforms:  map[ir.Class]table[Flow, Transform]{ir.ClassTransform: {}, ir.ClassDestination: {}},
		functions:   map[string]Binder{},
	}
	r.catalog.TryConversion = func(v types.Value, from, to types.Type) error {
		_, err := convert.Value(v, from, to)
		return err
	}
	errs := make([]error, len(extensions))
	for i, add := range extensions {
		errs[i] = add(r)
	}
	return r, errors.Join(errs...)
}

// With returns a registry that has more extensions.
func (r *Registry) With(more ...Extension) (*Registry, error) {
	return NewRegistry(slices.Concat(r.extensions, more)...)
}

// register binds a declaration to the function that receives its filled struct.
func register[P, C, R any](r *Registry, t table[C, R], class ir.Class, def spec.Def[P], open func(C, *P) (R, error)) error {
	kind, err := spec.NewKind(class, def)
	if err != nil {
		return err
	}
	t[def.Name] = func(c C, instance *ir.Instance, eval spec.Evaluator) (none R, _ error) {
		p, err := spec.Fill[P](instance, eval)
		if err != nil {
			return none, err
		}
		return open(c, p)
	}
	registerValidator[P](r, class, def.Name)
	return r.catalog.AddKind(kind)
}

// NewTask declares a kind of task.
func NewTask[P any](def spec.Def[P], run func(TaskContext, *P) error) Extension {
	return func(r *Registry) error {
		return register(r, r.tasks, ir.ClassTask, def, func(c TaskContext, p *P) (struct{}, error) {
			return struct{}{}, run(c, p)
		})
	}
}

// NewConnection declares a kind of connection. Opening one should contact nothing.
func NewConnection[P any](def spec.Def[P], open func(Context, *P) (Connection, error)) Extension {
	return func(r *Registry) error { return register(r, r.connections, ir.ClassConnection, def, open) }
}

// NewLog declares a kind of log target.
func NewLog[P any](def spec.Def[P], open func(Context, *P) (LogTarget, error)) Extension {
	return func(r *Registry) error { return register(r, r.logs, ir.ClassLog, def, open) }
}

// NewSource declares a kind of source.
func NewSource[P any](def spec.Def[P], open func(Flow, *P) (Source, error)) Extension {
	return func(r *Registry) error {
		def := def
		registerDescriber(r, &def)
		return register(r, r.sources, ir.ClassSource, def, open)
	}
}

// NewTransform declares a kind of transform.
func NewTransform[P any](def spec.Def[P], open func(Flow, *P) (Transform, error)) Extension {
	return func(r *Registry) error {
		return register(r, r.transforms[ir.ClassTransform], ir.ClassTransform, def, open)
	}
}

// NewDestination declares a kind of destination.
func NewDestination[P any](def spec.Def[P], open func(Flow, *P) (Transform, error)) Extension {
	return func(r *Registry) error {
		return register(r, r.transforms[ir.ClassDestination], ir.ClassDestination, def, open)
	}
}

// NewFunction declares a function. An aggregate one has no Binder: the transform that
// takes aggregates computes it.
func NewFunction(f spec.Function, bind Binder) Extension {
	return func(r *Registry) error {
		if !f.Aggregate {
			r.functions[f.Name] = bind
		}
		return r.catalog.AddFunction(&f)
	}
}

// Catalog returns the declarations, for the compiler.
func (r *Registry) Catalog() *spec.Catalog { return &r.catalog }

// Binder returns the implementation of a function, or nil.
func (r *Registry) Binder(name string) Binder { return r.functions[name] }

// RunTask evaluates a task's properties and runs it.
func (r *Registry) RunTask(c TaskContext, instance *ir.Instance) error {
	_, err := open(r.tasks, c, instance)
	return err
}

// OpenConnection evaluates a connection's properties and opens it.
func (r *Registry) OpenConnection(c Context, instance *ir.Instance) (Connection, error) {
	return open(r.connections, c, instance)
}

// OpenLog evaluates a log target's properties and opens it.
func (r *Registry) OpenLog(c Context, instance *ir.Instance) (LogTarget, error) {
	return open(r.logs, c, instance)
}

// OpenSource evaluates a source's properties and opens it.
func (r *Registry) OpenSource(f Flow, c *ir.Component) (Source, error) {
	return open(r.sources, f, &c.Instance)
}

// OpenTransform evaluates the properties of a transform or a destination and opens it.
func (r *Registry) OpenTransform(f Flow, c *ir.Component) (Transform, error) {
	return open(r.transforms[c.Class], f, &c.Instance)
}

func open[C Context, R any](t table[C, R], c C, instance *ir.Instance) (none R, _ error) {
	start, ok := t[instance.Kind]
	if !ok {
		return none, fmt.Errorf("this program has no kind %q; run the package with the program that compiled it", instance.Kind)
	}
	return start(c, instance, c.Eval)
}
