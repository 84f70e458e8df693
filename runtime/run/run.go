// Package run runs a compiled package. It is all of the runtime that a program which embeds
// pkgflow needs to call.
package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/plugin"
)

// Options says how to run a package.
type Options struct {
	Registry *plugin.Registry
	// File is the package's own file. Its relative paths start at that folder.
	File string
	// Parameters holds the values that were given; the others take their defaults.
	Parameters  map[string]types.Value
	Subscribers []event.Subscriber
	// Configure gives values to some of the parameters that a call leaves unset. It is optional,
	// and must be safe for concurrent use.
	Configure func(child *ir.Package, unset []string) (map[string]Setting, error)
	// Logs are log targets beside those that the package declares.
	Logs []*ir.Instance
	// Load compiles a child package.
	Load func(path string) (*ir.Package, error)
	// Bundled holds the source files of a built package, by their absolute paths.
	Bundled map[string][]byte
	// Snapshot gives the catalog the version of a package that the run enters, as compiler.Compiler's
	// Snapshot does. Without it, no source is stored.
	Snapshot func(file string, pkg *ir.Package) (stored *bundle.Bundle, masked bool, err error)
	// Temporal, if set, has the steps that name a queue run by its workers. It needs Snapshot, and State in PostgreSQL.
	Temporal *Temporal
	// Command is the command line that, with --resume-run, would resume the run. It is optional, and
	// is stored, so it must hold no secret.
	Command []string
	// Memory is how many bytes of rows the run may hold before it spills; by default 1 GiB.
	Memory int64
	// BatchRows is for tests; 0 is the default.
	BatchRows int
	// Probe is for the tests of packages. It is optional.
	Probe Probe

	// State is the state store's folder or postgres:// URL; by default PKG_STATE, or else the user's state folder.
	State string
	// Resume continues the package's last unfinished run with the same parameters, if there is
	// one. Restart starts afresh, whatever the package's `checkpoint` says.
	Resume, Restart bool
	// ResumeRun continues the run with this id or lineage number. It keeps the parameters that it
	// had, but for those in Parameters.
	ResumeRun string
	// Force resumes although a finished step was edited, or a commit is in doubt.
	Force bool

	// Only is the path of a step to run alone, inside its containers. Such a run is stored apart
	// from whole ones, and only the same Only resumes it.
	Only string
	// Variables is for Only and Preview. It replaces the first values of variables around the
	// step, and gives a foreach around it one item.
	Variables map[ir.Ref]types.Value
}

// Probe lets a test give the child packages of a run, and see its variables.
type Probe = control.Probe

// defaultMemory is the budget of a run that is given none.
const defaultMemory = 1 << 30

// UsageError says that the options ask for what cannot be.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

func noSuchRun(name string) error {
	return usagef("the state store has no run %s; `pkgrun history` lists them", name)
}

// Run runs a package until it ends or ctx does. Failures come as events; an error says that
// the run could not start, or that its end could not be recorded.
func Run(ctx context.Context, pkg *ir.Package, o Options) (result event.Result, err error) {
	if o.File, err = filepath.Abs(o.File); err != nil {
		return event.Failed, err
	}
	route, err := o.route(pkg)
	if err != nil {
		return event.Failed, err
	}
	store, err := openStore(context.WithoutCancel(ctx), o.State)
	if err != nil {
		return event.Failed, err
	}
	defer func() { _ = store.Close() }() // all that matters has been committed
	store.ClearSpills()

	s := &starter{Options: o, store: store, Config: control.Config{
		Registry: o.Registry, Package: pkg, File: o.File, Load: o.Load, Parameters: o.Parameters, Logs: o.Logs,
		Subscribers: o.Subscribers, BatchRows: o.BatchRows, Force: o.Force, Configure: o.Configure,
		Route: route, Variables: o.Variables, Probe: o.Probe, Bundled: o.Bundled,
	}}
	s.Machine, s.User = identity()
	if o.Temporal != nil {
		queues, err := s.dial(ctx)
		if err != nil {
			return event.Failed, err
		}
		defer queues.Close()
		s.queues = queues
	}
	runner, err := s.start(context.WithoutCancel(ctx))
	if s.held != nil {
		defer func() {
			if closeErr := s.held.Close(); closeErr != nil {
				result, err = event.Failed, errors.Join(err, closeErr)
			}
		}()
	}
	if errors.Is(err, errUnreported) {
		s.say(event.Event{Kind: event.Message, Level: event.Info, Message: fmt.Sprintf("run %s %v", s.held.ID, err)})
		return event.Succeeded, nil
	}
	if err != nil {
		return event.Failed, err
	}
	finishRecord, err := s.record(context.WithoutCancel(ctx), runner)
	if err != nil {
		return event.Failed, err
	}
	result = runner.Run(ctx)
	finishRecord(result)
	if err := s.Journal.Save(); err != nil && result != event.Succeeded {
		return result, nil // the run has said so already
	}
	if err := s.held.End(string(result), withoutPasswords(s.held.Parameters)); err != nil {
		return event.Failed, err
	}
	return result, nil
}

func openStore(ctx context.Context, address string) (*state.Store, error) {
	store, err := state.Open(ctx, address)
	if errors.Is(err, state.ErrAddress) {
		return nil, UsageError{err}
	}
	return store, err
}

// identity names what it can: a container may have neither a host name nor a user's.
func identity() (machine, login string) {
	machine, _ = os.Hostname()
	if current, err := user.Current(); err == nil {
		return machine, current.Username
	}
	return machine, fmt.Sprint(os.Getuid())
}
