package control

import (
	"context"
	"errors"
	"fmt"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
)

// conclude records how the step ended, and lets the handlers hear of it.
func (f *frame) conclude(ctx context.Context, failures *tally, err error) (event.Result, error) {
	if err == nil {
		var result event.Result
		if result, err = f.succeed(ctx); err == nil {
			return result, nil
		}
	}
	f.node.Change(func(r *journal.Record) { r.Parts = f.parts })
	// Handlers of a failure outlast a timeout and fail_package, but not Ctrl-C.
	aftermath := f.runner.interrupt
	result, code := event.Cancelled, codeCancelled
	if !f.cancelled(ctx, err) {
		result, code = event.Failed, codeOf(err)
		f.fail(ctx, aftermath, failures, err)
	}
	_ = f.raise(context.WithoutCancel(ctx), heard{event: ir.OnFinish, code: code, message: err.Error()})
	return result, err
}

// cancelled tells a step that was cut short from one that failed.
func (f *frame) cancelled(ctx context.Context, err error) bool {
	switch {
	case ctx.Err() == nil, endsRun(codeOf(err)):
		return false
	case errors.Is(context.Cause(ctx), errAborted):
		// The package has failed, and so has each container that counted the failure.
		return !f.started() && !isReported(err)
	}
	return true
}

func (f *frame) succeed(ctx context.Context) (event.Result, error) {
	result := event.Succeeded
	if !f.options.Enabled {
		result = event.Disabled
	}
	if f.called() {
		f.collectOutputs()
	}
	f.forgetProgress(ctx)
	changed := f.node.Apply(f.sets, func(r *journal.Record) {
		r.Result, r.Parts, r.Unit = result, f.parts, false
		if f.options.Transaction.Name == "" {
			r.Seal = nil
		}
	})
	f.releaseAssignments()
	if err := f.checkpoint(); err != nil {
		return result, err
	}
	crash.Point("done")
	for _, v := range changed {
		_ = f.raise(ctx, heard{event: ir.OnChange, variable: v})
	}
	if result == event.Succeeded {
		_ = f.raise(context.WithoutCancel(ctx), heard{event: ir.OnFinish, succeeded: true})
	}
	return result, nil
}

// checkpoint stores the journal. Only a step that may have changed something outside the run
// is worth a sync, and so only such a step is worth a write of its own.
func (f *frame) checkpoint() error {
	switch {
	case f.node.Passing() && len(f.sets) == 0:
		return nil
	case f.step.Form == ir.Task && !f.assignsOnly(), f.step.Form == ir.Dataflow, f.options.Transaction.Name != "":
		return f.runner.stored(f.runner.Journal.Sync())
	}
	return f.runner.stored(f.runner.Journal.Save())
}

func (f *frame) fail(ctx, aftermath context.Context, failures *tally, err error) {
	counted := f.options.FailParent || f.options.FailPackage
	fatal := counted && failures.add(err)
	if f.options.FailPackage {
		fatal = true
		f.runner.abort(fmt.Errorf("%w: %s: %v", errAborted, f.path(), err))
	}
	// Under a cancelled run, a container's failure is not final: its other steps were cut short.
	if ctx.Err() == nil || f.options.FailPackage {
		f.node.Change(func(r *journal.Record) { r.Result, r.Counted, r.Fatal = event.Failed, counted, fatal })
	}
	h := heard{event: ir.OnError, code: codeOf(err), message: err.Error()}
	if !isReported(err) && !errors.Is(err, errAborted) && f.firstOfItsKind(h.code) {
		f.emit(event.Event{
			Kind: event.Error, Level: event.Critical, Code: h.code, Message: h.message, Place: f.place(positionOf(err, f.step.Pos)),
		})
		_ = f.raise(aftermath, h)
	}
	if storeErr := f.checkpoint(); storeErr != nil && f.firstOfItsKind(codeState) {
		f.emit(event.Event{Kind: event.Error, Level: event.Critical, Code: codeState, Message: storeErr.Error()})
	}
	h.event = ir.OnFailure
	_ = f.raise(aftermath, h)
}

// firstOfItsKind keeps every step from repeating what has ended the run.
func (f *frame) firstOfItsKind(code string) bool {
	if !endsRun(code) {
		return true
	}
	_, said := f.runner.said.LoadOrStore(code, true)
	return !said
}

// warn raises a warning outside any task or dataflow.
func (f *frame) warn(ctx context.Context, code, message string) {
	f.emit(event.Event{Kind: event.Warning, Level: event.Warn, Code: code, Message: message, Place: f.place(f.step.Pos)})
	_ = f.raise(ctx, heard{event: ir.OnWarning, code: code, message: message})
}
