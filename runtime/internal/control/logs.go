package control

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

const (
	// mostUnlogged bounds the events that wait for a slow target, and mostPerWrite those of one call.
	mostUnlogged = 200_000
	mostPerWrite = 500
	// logPatience is how long one call to a target may take, and catchUpTime how long a slow
	// target may go on writing once its package has ended.
	logPatience = 10 * time.Second
	catchUpTime = 30 * time.Second
)

// logTarget feeds a declared log from a goroutine of its own, so that a slow or locked one
// holds up no step.
type logTarget struct {
	frame    *frame
	instance *ir.Instance
	attempt  *attempt
	target   plugin.LogTarget
	cancel   context.CancelFunc

	lock    sync.Mutex
	pending []event.Event
	dropped int
	busy    bool
	failed  bool
	ending  bool
	// overtime is how long it has been writing since its package ended.
	overtime time.Duration
	idle     sync.Cond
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
		t := &logTarget{frame: f, instance: instance}
		if err := t.open(); err != nil {
			t.fail(err)
			continue
		}
		f.logs = append(f.logs, t)
		f.runner.speaking.Lock()
		f.runner.logs = append(f.runner.logs, t)
		f.runner.speaking.Unlock()
	}
}

func (t *logTarget) open() error {
	// What is logged must outlive a rollback, also of a calling package's transaction.
	outside := *t.frame
	outside.joined, outside.enclosing = nil, nil
	ctx, cancel := context.WithCancel(context.WithoutCancel(outside.runner.interrupt))
	t.attempt, t.cancel, t.idle.L = outside.newAttempt(ctx), cancel, &t.lock
	t.attempt.uses = outside.usesBy(ir.ClassLog, t.instance, nil)
	return t.bounded(func() (err error) {
		t.target, err = outside.runner.Registry.OpenLog(t.attempt, t.instance)
		return err
	})
}

// bounded gives up on a call that hangs, and leaves it behind if cancelling does not end it.
func (t *logTarget) bounded(call func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer catchPanic(&err)
		err = call()
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(logPatience):
	}
	t.cancel()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
	return fmt.Errorf("it has not answered for %s; look for a lock on it, or a server that has stopped", logPatience)
}

// loggedFurtherOut keeps a target in a library that parent and child both import from
// hearing the child twice.
func (f *frame) loggedFurtherOut(instance *ir.Instance) bool {
	for at := f.parent; at != nil; at = at.parent {
		if slices.ContainsFunc(at.step.Logs, func(other *ir.Instance) bool { return at.place(other.Pos) == f.place(instance.Pos) }) {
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
			go t.drain()
		}
	}
}

func (t *logTarget) drain() {
	for events := t.next(); len(events) > 0; events = t.next() {
		if err := t.write(events); err != nil {
			t.fail(err)
		}
	}
}

func (t *logTarget) next() []event.Event {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.overtime > catchUpTime {
		t.dropped, t.pending = t.dropped+len(t.pending), nil
	}
	n := min(len(t.pending), mostPerWrite)
	events := t.pending[:n:n]
	if t.pending = t.pending[n:]; n == 0 {
		t.pending, t.busy = nil, false
		t.idle.Broadcast()
	}
	return events
}

// write takes its turn at a database outside every transaction, and so after them.
func (t *logTarget) write(events []event.Event) error {
	var needs []turns.Need
	for _, u := range t.attempt.uses {
		if c, err := t.attempt.frame.database(u.ref); err == nil {
			needs = append(needs, c.needs(true)...)
		}
	}
	release, err := t.frame.runner.turns.Take(t.attempt, &turns.Owner{}, needs)
	if err != nil {
		return err
	}
	began := time.Now()
	err = t.bounded(func() error {
		defer release()
		defer func() { _ = t.attempt.endLeases(true) }() // it has joined no transaction
		return t.target.Write(events)
	})
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.ending {
		t.overtime += time.Since(began)
	}
	return err
}

// fail warns the first time.
func (t *logTarget) fail(err error) {
	t.lock.Lock()
	again := t.failed
	t.failed, t.pending = true, nil
	t.lock.Unlock()
	if again {
		return
	}
	t.frame.runner.emit(event.Event{
		Kind: event.Warning, Level: event.Warn, Code: codeLog, Package: t.frame.unit.pkg.Name, Step: t.frame.path(),
		Iterations: t.frame.iterations, Place: t.frame.place(t.instance.Pos),
		Message: fmt.Sprintf("the log %s has failed, and the run goes on without it: %v", t.instance.Name, err),
	})
}

// catchUp waits until the target has written all that it was offered, or has failed.
func (t *logTarget) catchUp() {
	t.lock.Lock()
	for t.ending = true; t.busy; {
		t.idle.Wait()
	}
	dropped := t.dropped
	t.lock.Unlock()
	if dropped > 0 {
		t.fail(fmt.Errorf("it is too slow, and has missed %d events; give it a higher level, or fewer events", dropped))
	}
}

func (f *frame) closeLogs() {
	// The others still listen, so they record that one has failed.
	for _, t := range f.logs {
		t.catchUp()
	}
	r := f.runner
	r.speaking.Lock()
	r.logs = slices.DeleteFunc(r.logs, func(t *logTarget) bool { return t.frame == f })
	r.speaking.Unlock()
	for _, t := range f.logs {
		// One that has hung may still be inside Write.
		if t.catchUp(); t.attempt.Err() == nil {
			if err := t.bounded(t.target.Close); err != nil {
				t.fail(err)
			}
		}
		t.cancel()
	}
}
