package control

import (
	"context"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/turns"
)

// heard is an event, as a handler reads it.
type heard struct {
	event                 string
	source, message, code string
	succeeded             bool
	variable              *journal.Variable
	// then holds the variables as they were at the event, for a handler that was put off.
	then map[*journal.Variable]types.Value
}

func (h *heard) value(name string) types.Value {
	switch name {
	case "source":
		return types.Value{Str: h.source}
	case "message":
		return types.Value{Str: h.message}
	case "code":
		return types.Value{Str: h.code}
	}
	return types.BoolValue(h.succeeded)
}

// ofLifecycle reports whether only the step's own handlers hear the event unasked.
func (h *heard) ofLifecycle() bool {
	return h.event == ir.OnStart || h.event == ir.OnFinish || h.event == ir.OnFailure
}

// isFor reports whether a handler, which sees the names of scope, waits for such an event.
func (h *heard) isFor(handler *ir.Step, scope *frame) bool {
	if handler.NeedsIteration && scope.iteration == 0 {
		return false
	}
	if handler.Event != h.event || h.event != ir.OnChange {
		return handler.Event == h.event
	}
	watched, _ := scope.variable(handler.Watched) // one without a value has not changed
	return watched == h.variable
}

// raise takes an event of f's to the handlers, from f outwards. Only a failing start
// handler gives an error.
func (f *frame) raise(ctx context.Context, h heard) error {
	if h.ofLifecycle() && (f.iteration > 0 || f.step.Form == ir.Handler) {
		return nil
	}
	// The handlers of a loop see the iteration that the event came through.
	var through *frame
	for at := f; at != nil; through, at = at, at.parent {
		if at.iteration == 0 && len(at.step.Handlers) > 0 {
			scope := at
			if through != nil && through.iteration > 0 {
				scope = through
			}
			if goesOn, err := f.visit(ctx, at, scope, h); err != nil || !goesOn {
				return err
			}
		}
		// A called package starts and ends as its task does, and a handler's steps are its own affair.
		if h.ofLifecycle() && (f.called() || at.step.Form == ir.Handler) {
			break
		}
	}
	return nil
}

// visit runs the handlers of one step that hear the event.
func (f *frame) visit(ctx context.Context, at, scope *frame, h heard) (goesOn bool, err error) {
	if at.options != nil && !at.options.Handlers || at.nextOnRoute() != nil {
		return true, nil
	}
	h.source, h.message = f.path(), f.runner.secrets.Hide(h.message)
	if h.source == "" {
		h.source = f.unit.pkg.Name
	}
	goesOn = true
	for _, step := range at.step.Handlers {
		if !h.isFor(step, scope) || slices.Contains(f.hearing, step) {
			continue
		}
		handler := f.handlerFrame(scope, step, h)
		// A bad option is reported as the handler runs.
		if bad := handler.readOptions(); bad == nil && !handler.options.Enabled {
			continue
		}
		if h.ofLifecycle() && at != f && !handler.options.Descendants {
			continue
		}
		goesOn = goesOn && handler.options.Propagate
		if handler.putOff(ctx) {
			continue
		}
		if err := handler.handle(ctx, h.event == ir.OnStart); err != nil {
			return false, err
		}
	}
	return goesOn, nil
}

func (f *frame) handlerFrame(scope *frame, step *ir.Step, h heard) *frame {
	handler := scope.below(step, scope.node.Handler(step.Name))
	handler.heard, handler.hearing = &h, append(slices.Clip(f.hearing), step)
	handler.joined, handler.enclosing, handler.iterations = nil, f.enclosing, f.iterations
	handler.lentTurns = f.lentTurns
	// Whatever waits for the step that raised the event waits for the handler too.
	handler.owner = &turns.Owner{Parent: f.owner, Name: handler.path()}
	return handler
}

func (f *frame) handle(ctx context.Context, failsStep bool) error {
	if f.parent.standsIn {
		return f.runner.guest.handleThere(ctx, f, failsStep)
	}
	// A handler has no checkpoint that would stop a worker whose work has been taken over.
	if err := f.runner.confirm(); err != nil {
		return err
	}
	result, err := f.run(ctx, newTally(1), nil)
	switch {
	case failsStep && result == event.Failed:
		return &reported{err}
	case failsStep:
		return err
	case result == event.Failed:
		f.warn(ctx, codeHandler, fmt.Sprintf("the handler failed: %v", err))
	}
	return nil
}
