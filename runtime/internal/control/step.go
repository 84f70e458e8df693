package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// run takes a step from its start to its end, or passes over it if it has finished before.
// A step that is doomed fails with that error in place of running.
func (f *frame) run(ctx context.Context, failures *tally, doomed error) (event.Result, error) {
	record := f.node.Record()
	f.attempt = record.Attempt + 1
	if record.Result != "" && !f.node.Replays() {
		return f.restore(record, failures)
	}
	began := time.Now()
	err := errors.Join(doomed, f.enter(record))
	if !f.quiet() && (err != nil || f.options.Enabled) {
		f.announceStart()
	}
	if f.step.Form == ir.Root {
		f.announceEntry()
	}
	if err == nil && f.options.Enabled {
		err = f.start(ctx)
	}
	if err == nil && f.options.Enabled {
		err = f.attempts(ctx)
	}
	f.noteReached(ctx, err)
	result, err := f.conclude(ctx, failures, err)
	if !f.quiet() {
		e := event.Event{Kind: event.Finish, Level: event.Debug, Result: result, Duration: time.Since(began), Components: f.counts}
		if result == event.Failed {
			e.Cause = f.runner.secrets.Hide(err.Error())
		}
		f.emit(e)
	}
	f.probeVariables()
	f.leave()
	return result, err
}

func (f *frame) restore(record journal.Record, failures *tally) (event.Result, error) {
	if !f.quiet() {
		f.attempt = record.Attempt
		f.emit(event.Event{Kind: event.Finish, Level: event.Debug, Result: event.Restored})
	}
	if f.parts = record.Parts; record.Result != event.Failed {
		return record.Result, nil
	}
	err := &reported{fmt.Errorf("%s had failed in an earlier attempt", f.path())}
	if record.Counted {
		failures.add(err)
	}
	return event.Failed, err
}

// enter evaluates what must be known before the step is said to start.
func (f *frame) enter(record journal.Record) error {
	if record.AlwaysRun && record.Attempt > 0 {
		f.node.Renew()
	}
	f.node.Change(func(r *journal.Record) {
		r.Attempt, r.After = f.attempt, f.predecessors()
		r.Rerun = r.Rerun || r.Result != ""
		if f.iteration == 0 && !f.node.Passing() {
			r.Hash = f.runner.hashOfStep(f.step)
		}
	})
	if f.step.Form != ir.Root {
		return f.readOptions()
	}
	// A package's options see its declarations.
	f.options = defaultOptions()
	if err := f.openScope(); err != nil {
		return err
	}
	return f.readOptions()
}

func (f *frame) predecessors() (names []string) {
	if f.iteration > 0 {
		return nil
	}
	for _, c := range f.step.After {
		names = append(names, c.Step)
	}
	return names
}

func defaultOptions() *spec.Options {
	options, _ := spec.Fill[spec.Options](&ir.Instance{}, nil) // defaults alone cannot fail
	return options
}

func (f *frame) readOptions() (err error) {
	if f.iteration > 0 {
		f.options = defaultOptions()
		return nil
	}
	f.options, err = spec.Fill[spec.Options](&ir.Instance{Properties: f.step.Options}, f.view().Eval)
	f.tolerateNothingOnRoute()
	if level := f.options.LogLevel; level != nil && *level != "" {
		f.threshold = event.Level(*level)
	}
	if f.options.Transaction.Null {
		f.joined = nil
	}
	if f.options.AlwaysRun {
		f.node.Change(func(r *journal.Record) { r.AlwaysRun = true })
	}
	return err
}

func (f *frame) announceStart() {
	if f.started() {
		f.openLogs()
	}
	f.emit(event.Event{Kind: event.Start, Level: event.Debug})
	if f.started() {
		for _, notice := range f.runner.Notices {
			f.emit(notice)
		}
	}
}

func (f *frame) start(ctx context.Context) error {
	if f.step.Form != ir.Root {
		if err := f.openScope(); err != nil {
			return err
		}
	}
	if f.called() {
		f.openLogs()
	}
	return f.raise(ctx, heard{event: ir.OnStart})
}

// attempts runs the step's body until it succeeds, or has no retry left.
func (f *frame) attempts(ctx context.Context) error {
	const mostDoublings = 5
	for retry := int64(0); ; retry++ {
		err := f.attemptWithin(ctx)
		if err == nil {
			return nil
		}
		// An assign still has its turn if it was its transaction that failed.
		f.releaseAssignments()
		if ctx.Err() != nil || retry >= f.options.Retries {
			return err
		}
		delay := max(f.options.RetryDelay<<min(retry, mostDoublings), f.options.RetryDelay)
		f.warn(ctx, codeRetry, fmt.Sprintf("attempt %d failed, and the next is in %s: %v", f.attempt, delay, err))
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(delay):
		}
		f.nextAttempt()
		f.emit(event.Event{Kind: event.Retry, Level: event.Debug, Duration: delay, Components: f.counts})
		for _, c := range f.connections {
			c.renewable.Store(true)
		}
		if err := f.readOptions(); err != nil || !f.options.Enabled {
			return err
		}
	}
}

func (f *frame) attemptWithin(ctx context.Context) error {
	f.sets, f.parts = nil, nil
	limit := f.options.Timeout
	if limit == nil {
		return f.perform(ctx)
	}
	expired := plugin.Errorf(codeTimeout, "timed out after %s; raise its timeout if it needs longer", *limit)
	within, stop := context.WithTimeoutCause(ctx, *limit, expired)
	defer stop()
	err := f.perform(within)
	if err != nil && ctx.Err() == nil && within.Err() != nil {
		return expired
	}
	return err
}

func (f *frame) body(ctx context.Context) error {
	switch {
	case f.step.Form == ir.Task || f.step.Form == ir.Dataflow:
		return f.work(ctx)
	case !f.scoped:
		return f.loop(ctx)
	}
	return f.schedule(ctx)
}
