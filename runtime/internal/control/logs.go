package control

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// mostUnlogged bounds the events that wait for a slow target.
const mostUnlogged = 200_000

// logTarget feeds a declared log from a goroutine of its own, so that a slow or locked one
// holds up no step.
type logTarget struct {
	frame    *frame
	instance *ir.Instance
	attempt  *attempt
	target   plugin.LogTarget

	lock    sync.Mutex
	pending []event.Event
	dropped int
	busy    bool
	failed  bool
	writer  sync.WaitGroup
}

// openLogs starts the targets of a package. They hear it and the packages that it calls.
func (f *frame) openLogs() {
	instances := f.step.Logs
	if f.started() {
		instances = slices.Concat(instances, f.runner.Logs)
	}
	for _, instance := range instances {
		if f.loggedFurtherOut(instance) {
			continue
		}
		t := &logTarget{frame: f, instance: instance, attempt: f.newAttempt(context.WithoutCancel(f.runner.interrupt))}
		f.runner.concealProperties(instance)
		t.attempt.uses = f.usesBy(ir.ClassLog, instance, nil)
		var err error
		if t.target, err = f.runner.Registry.OpenLog(t.attempt, instance); err != nil {
			t.complain(err)
			continue
		}
		f.logs = append(f.logs, t)
		f.runner.speaking.Lock()
		f.runner.logs = append(f.runner.logs, t)
		f.runner.speaking.Unlock()
	}
}

// loggedFurtherOut keeps a target in a library that parent and child both import from
// hearing the child twice.
func (f *frame) loggedFurtherOut(instance *ir.Instance) bool {
	for at := f.parent; at != nil; at = at.parent {
		if slices.ContainsFunc(at.logs, func(t *logTarget) bool { return at.place(t.instance.Pos) == f.place(instance.Pos) }) {
			return true
		}
	}
	return false
}

func (t *logTarget) offer(e event.Event) {
	f := t.frame
	inside := f.started() || strings.HasPrefix(e.Step+"/", f.path()+"/") && len(e.Iterations) >= len(f.iterations) &&
		slices.Equal(e.Iterations[:len(f.iterations)], f.iterations)
	if !inside || !t.target.Wants(e) {
		return
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	switch {
	case t.failed:
	case len(t.pending) >= mostUnlogged:
		t.dropped++
	default:
		if t.pending = append(t.pending, e); !t.busy {
			t.busy = true
			t.writer.Go(t.drain)
		}
	}
}

func (t *logTarget) drain() {
	for {
		t.lock.Lock()
		events := t.pending
		t.pending, t.busy = nil, len(events) > 0
		t.lock.Unlock()
		if len(events) == 0 {
			return
		}
		if err := t.write(events); err != nil {
			t.lock.Lock()
			t.failed, t.pending = true, nil
			t.lock.Unlock()
			t.complain(err)
		}
	}
}

// write takes its turn at a database outside every transaction, and so after them.
func (t *logTarget) write(events []event.Event) (err error) {
	var needs []turns.Need
	for _, u := range t.attempt.uses {
		if c, err := t.frame.database(u.ref); err == nil {
			needs = append(needs, c.needs(true)...)
		}
	}
	release, err := t.frame.runner.turns.Take(t.attempt, &turns.Owner{}, needs)
	if err != nil {
		return err
	}
	defer release()
	defer func() { _ = t.attempt.endLeases(err == nil) }() // it has joined no transaction
	defer catchPanic(&err)
	return t.target.Write(events)
}

func (t *logTarget) complain(err error) {
	t.frame.runner.emit(event.Event{
		Kind: event.Warning, Level: event.Warn, Code: codeLog, Package: t.frame.unit.pkg.Name, Step: t.frame.path(),
		Place:   t.frame.place(t.instance.Pos),
		Message: fmt.Sprintf("the log %s has failed, and the run goes on without it: %v", t.instance.Name, err),
	})
}

func (f *frame) closeLogs() {
	r := f.runner
	r.speaking.Lock()
	r.logs = slices.DeleteFunc(r.logs, func(t *logTarget) bool { return t.frame == f })
	r.speaking.Unlock()
	for _, t := range f.logs {
		t.writer.Wait()
		if err := t.target.Close(); err != nil && !t.failed {
			t.complain(err)
		} else if t.dropped > 0 {
			t.complain(fmt.Errorf("it fell more than %d events behind, and missed %d", mostUnlogged, t.dropped))
		}
	}
}
