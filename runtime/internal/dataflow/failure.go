package dataflow

import (
	"errors"
	"fmt"
	"runtime/debug"

	"pkgflow/compiler/ir"
)

// Failure is an error that belongs to one component.
type Failure struct {
	Component string
	Pos       ir.Pos
	Err       error

	onlyErrors bool
}

func (f *Failure) Error() string { return f.Component + ": " + f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// blame gives an error to the node, unless it came up from another one below it.
func (n *node) blame(err error) error {
	if err == nil || errors.Is(err, errAbandoned) {
		return err
	}
	if _, ok := errors.AsType[*Failure](err); ok {
		return err
	}
	return &Failure{Component: n.Name, Pos: n.Pos, Err: err, onlyErrors: n.onlyErrors}
}

// errAbandoned ends a chunk that comes after one that failed.
var errAbandoned = errors.New("an earlier row failed")

// catchPanic turns a defect in a kind into a failure that still rolls back.
func catchPanic(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("internal error, please report it: %v\n%s", r, debug.Stack())
	}
}
