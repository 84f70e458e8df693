package plugin

import (
	"errors"
	"fmt"
	"path/filepath"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Validator is a kind's properties struct that can check, without changing anything, that
// what it names is there. `pkgrun --validate` calls it in place of the kind's own function.
// A task that is not one is reported as not checked, and is taken to make Anything.
type Validator interface {
	// Validate returns nil, a failure, or what Lacks or NotChecked give; several may be joined.
	Validate(Validation) error
}

// Inert is a kind's properties struct that needs nothing outside the run, and makes nothing there.
type Inert interface{ Inert() }

// Validation is a Context that changes nothing: its sessions are read-only, and it creates no file.
// Where only the run gives a value, Eval fails as NotChecked and Lookup gives null. Session Lacks
// a database that is not there yet.
type Validation interface {
	Context
	PartDescriber
	// Inputs returns the columns of each input of a component.
	Inputs() [][]types.Column
	// Makes says what the step may create or change when it runs. A later step that Lacks such
	// a thing then draws a warning and not an error. Call it before any check can fail.
	Makes(func(Need) bool)
	// CanCreate says why a file, with its missing folders, could not be written, or returns nil.
	CanCreate(spec.Path) error
	// ValidateDataflow checks what a task would give to RunDataflow. If the source has no columns,
	// the destination only says what it Makes.
	ValidateDataflow(source, destination Part) error
}

// Need is a file or a table that a step relies on.
type Need struct {
	File spec.Path
	// Database is a dialect.Database's Identity. Table is empty if it is not known which.
	Database, Table string
	// Exists is set if the thing is there, but not as the step needs it.
	Exists bool
}

// Anything is for Makes, by a step whose effects cannot be foreseen.
func Anything(Need) bool { return true }

// FilesAt is for Makes, by a step that writes a file or fills a folder, and makes the folders above.
func FilesAt(path spec.Path) func(Need) bool {
	return func(n Need) bool { return n.File != "" && (within(n.File, path) || within(path, n.File)) }
}

func within(path, folder spec.Path) bool {
	relative, err := filepath.Rel(string(folder), string(path))
	return err == nil && filepath.IsLocal(relative)
}

// LackError is a failed check that an earlier step may put right.
type LackError struct {
	Need Need
	Err  error
}

// Lacks marks a failure as the lack of something. It passes nil on.
func Lacks(need Need, err error) error {
	if err == nil {
		return nil
	}
	return &LackError{need, err}
}

func (e *LackError) Error() string { return e.Err.Error() }
func (e *LackError) Unwrap() error { return e.Err }

// UncheckedError says why a check cannot be made before the run.
type UncheckedError struct{ why string }

// NotChecked returns an UncheckedError.
func NotChecked(format string, args ...any) error {
	return &UncheckedError{fmt.Sprintf(format, args...)}
}

func (e *UncheckedError) Error() string { return e.why }

type validatorKey struct {
	class ir.Class
	kind  string
}

// registerValidator notes a kind whose properties are a Validator.
func registerValidator[P any](r *Registry, class ir.Class, kind string) {
	_, inert := any(new(P)).(Inert)
	if _, ok := any(new(P)).(Validator); !ok && !inert {
		return
	}
	if r.validators == nil {
		r.validators = map[validatorKey]func(Validation, *ir.Instance) error{}
	}
	r.validators[validatorKey{class, kind}] = func(v Validation, instance *ir.Instance) error {
		p, err := spec.Fill[P](instance, v.Eval)
		if _, unchecked := errors.AsType[*UncheckedError](err); inert && (unchecked || err == nil) {
			return nil
		}
		if err != nil {
			v.Makes(func(Need) bool { return !inert })
			return err
		}
		return any(p).(Validator).Validate(v)
	}
}

// Validate evaluates an instance's properties and checks them, if its kind has a Validator.
func (r *Registry) Validate(v Validation, class ir.Class, instance *ir.Instance) (has bool, _ error) {
	validate, has := r.validators[validatorKey{class, instance.Kind}]
	if !has {
		return false, nil
	}
	return true, validate(v, instance)
}
