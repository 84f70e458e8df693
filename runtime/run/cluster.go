package run

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/recorder"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/temporal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
)

// Temporal says where a Temporal server is, and how to log in.
type Temporal struct {
	// Address is HOST:PORT, and an empty Namespace is "default".
	Address, Namespace, APIKey string
	// TLS is nil for a plain connection.
	TLS *tls.Config
}

var errUnshared = usagef("workers need a state store that they share; give --state a postgres:// URL")

func processName() string {
	machine, _ := identity()
	return fmt.Sprintf("%s:%d", machine, os.Getpid())
}

// dial refuses what could not reach a worker, and then connects.
func (s *starter) dial(ctx context.Context) (*temporal.Client, error) {
	switch o := s.Options; {
	case !s.store.Shared():
		return nil, errUnshared
	case o.Only != "" || o.Probe != nil:
		return nil, usagef("a step that runs alone does so in this process; leave out --temporal")
	case o.Snapshot == nil:
		return nil, usagef("workers load the stored versions of packages; give run.Options a Snapshot function")
	}
	if _, err := s.sendable(s.File, s.Package); err != nil {
		return nil, UsageError{err}
	}
	return temporal.Dial(ctx, temporal.Server(*s.Options.Temporal), processName(), slog.New(slog.DiscardHandler))
}

func (s *starter) sendable(file string, pkg *ir.Package) (*bundle.Bundle, error) {
	source, masked, err := s.Options.Snapshot(file, pkg)
	if err == nil && masked {
		err = fmt.Errorf("the package %s has a password in its text, so it cannot be stored for workers; "+
			"take that from a `param NAME: secret`, which each worker is given too (`pkgc check` shows most such places; any text that is joined into a secret variable or parameter counts too)", pkg.Name)
	}
	return source, err
}

// connect lets the run, which is now held, send work.
func (s *starter) connect() {
	if s.queues == nil {
		return
	}
	s.Sender = control.NewSender(s.queues, s.held, func(file string, pkg *ir.Package) (string, error) {
		source, err := s.sendable(file, pkg)
		if err != nil {
			return "", err
		}
		return recorder.StoreVersion(s.held, file, source)
	})
}

// Worker says how to serve a queue.
type Worker struct {
	Registry *plugin.Registry
	Temporal Temporal
	Queue    string
	// State is the postgres:// URL of the state store; by default PKG_STATE.
	State string
	// Name is what the catalog calls it; by default its machine and its process.
	Name string
	// Slots is how many pieces of work it runs at once, and Memory is for the rows of them all.
	Slots  int
	Memory int64
	// Secrets gives values to the named secret parameters of a package, which is the one that a run
	// started with or else a child. It is optional, and must be safe for concurrent use.
	Secrets func(pkg *ir.Package, names []string, started bool) (map[string]Setting, error)
	// Hear hears the events of all its work, perhaps several at once. It is optional.
	Hear event.Subscriber
	// Log takes what the worker has to say of itself. It is optional.
	Log *slog.Logger
}

// Serve runs work from a queue until ctx ends, and then finishes what it has taken.
func Serve(ctx context.Context, w Worker) error {
	store, err := openStore(ctx, w.State)
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }() // all that matters has been committed
	if !store.Shared() {
		return errUnshared
	}
	name, slots, log := cmp.Or(w.Name, processName()), max(w.Slots, 1), cmp.Or(w.Log, slog.New(slog.DiscardHandler))
	store.Widen(slots)
	store.ClearSpills()
	scratch, removeScratch, err := store.Scratch()
	if err != nil {
		return err
	}
	defer removeScratch()
	queues, err := temporal.Dial(ctx, temporal.Server(w.Temporal), name, log)
	if err != nil {
		return err
	}
	defer queues.Close()
	worker := &control.Worker{
		Name: name, Registry: w.Registry, Store: store, Memory: spill.NewBudget(cmp.Or(w.Memory, defaultMemory), scratch), Hear: w.Hear,
		Source: store.Source, Secrets: w.Secrets,
	}
	ready := func() {
		log.Info(fmt.Sprintf("the worker %s serves the queue %s, with %d slots", name, w.Queue, slots))
	}
	return queues.Serve(ctx, w.Queue, slots, ready, func(id string, epoch int) error {
		err := worker.Do(id, epoch)
		if err == nil || errors.Is(err, state.ErrNoWork) {
			return nil
		}
		log.Warn(fmt.Sprintf("gave up the work %s: %v", id, err))
		return errors.New("the worker gave the work up; its log says why") // which keeps every name and value out of the history
	})
}
