package control

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/internal/dataflow"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// The codes of the failures that the control flow itself finds.
const (
	codeFailed     = "failed"
	codeCancelled  = "cancelled"
	codeProperty   = "property"
	codeTimeout    = "timeout"
	codeRetry      = "retry"
	codeHandler    = "handler"
	codeWarning    = "warning"
	codeDeadlock   = "deadlock"
	codeRecursion  = "recursion"
	codeParameter  = "parameter"
	codeState      = "state"
	codeCheckpoint = "checkpoint"
	codeQueue      = "queue"
	codeLog        = "log"
)

// endsRun reports whether a failure ends the whole run, whatever tolerates it.
func endsRun(code string) bool { return code == codeState || code == codeRecursion }

// reported is the failure of a container for what a step inside has already raised.
type reported struct{ first error }

func (r *reported) Error() string { return r.first.Error() }
func (r *reported) Unwrap() error { return r.first }

func isReported(err error) bool {
	_, ok := errors.AsType[*reported](err)
	return ok
}

// placed is an error at a place in the package's text.
type placed struct {
	pos ir.Pos
	err error
}

func (p *placed) Error() string { return p.err.Error() }
func (p *placed) Unwrap() error { return p.err }

func errorAt(pos ir.Pos, format string, args ...any) error {
	return &placed{pos, fmt.Errorf(format, args...)}
}

func positionOf(err error, otherwise ir.Pos) ir.Pos {
	if e, ok := errors.AsType[*spec.PropertyError](err); ok {
		return e.Pos
	}
	if e, ok := errors.AsType[*placed](err); ok {
		return e.pos
	}
	if e, ok := errors.AsType[*dataflow.Failure](err); ok {
		return e.Pos
	}
	return otherwise
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*plugin.Error](err); ok {
		return e.Code
	}
	if _, ok := errors.AsType[*turns.Deadlock](err); ok {
		return codeDeadlock
	}
	if _, ok := errors.AsType[*spec.PropertyError](err); ok {
		return codeProperty
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, errAborted) {
		return codeCancelled
	}
	return codeFailed
}

// catchPanic turns a defect in a kind into a failure that still rolls back.
func catchPanic(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("internal error, please report it: %v\n%s", r, debug.Stack())
	}
}
