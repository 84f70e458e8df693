package control

import (
	"context"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// CodeOnly is that of the warnings about a step that runs alone.
const CodeOnly = "only"

// placeOnRoute returns the index of the frame's step in Route, or -1. A package that calls itself
// runs whole.
func (f *frame) placeOnRoute() int {
	if f.unit.prefix != "" {
		return -1
	}
	return slices.Index(f.runner.Route, f.step)
}

// nextOnRoute returns the one child that is to run, or nil if the frame is to run as always.
func (f *frame) nextOnRoute() *ir.Step {
	if i := f.placeOnRoute(); i >= 0 && i+1 < len(f.runner.Route) {
		return f.runner.Route[i+1]
	}
	return nil
}

// tolerateNothingOnRoute makes the step's result that of the run.
func (f *frame) tolerateNothingOnRoute() {
	if f.placeOnRoute() >= 0 {
		f.options.FailParent = true
	}
	if f.nextOnRoute() != nil && f.options.MaxErrors != 1 {
		f.options.MaxErrors, f.options.KeepGoing = 1, true
	}
}

func (f *frame) replacement(v *ir.Variable) (value types.Value, ok bool) {
	value, ok = f.runner.Variables[ir.Ref{Scope: f.step.Path, Name: v.Name}]
	return value, ok && f.placeOnRoute() >= 0
}

func itemOf(loop *ir.Step) *ir.Variable {
	if i := slices.IndexFunc(loop.Variables, func(v *ir.Variable) bool { return v.Role == ir.Item }); i >= 0 {
		return loop.Variables[i]
	}
	return nil
}

// onlyIteration is for a loop around the step that runs alone: a foreach that is given its item, or
// a while, which might never end without its other steps.
func (f *frame) onlyIteration() next {
	if f.nextOnRoute() == nil {
		return nil
	}
	if item := itemOf(f.step); item != nil {
		if _, given := f.replacement(item); !given {
			return nil
		}
	}
	return func(number int) (types.Value, bool, error) { return types.Value{}, number == 1, nil }
}

// noteReached warns, at the package's end, if the step that was asked for has done nothing.
func (f *frame) noteReached(ctx context.Context, err error) {
	r := f.runner
	switch place := f.placeOnRoute(); {
	case place < 0 || err != nil:
	case !f.options.Enabled:
		r.reached.Store(true)
		f.warn(ctx, CodeOnly, "it is not enabled, so nothing runs")
	case place == len(r.Route)-1:
		r.reached.Store(true)
	case f.step.Form == ir.Foreach && f.iteration == 0 && !r.reached.Load() && !hasBegun(f.node):
		r.reached.Store(true)
		f.warn(ctx, CodeOnly, fmt.Sprintf("its list is empty, so nothing runs; give an item with --var %s=…", itemOf(f.step).Name))
	}
}
