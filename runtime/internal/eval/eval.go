// Package eval runs typed expressions a column at a time.
//
// An expression is planned as a tree of nodes, each of which owns the vector that it fills.
// A node is given the rows that reach it and returns those that did not fail, so a branch
// sees only the rows that take it, and a row that has failed goes no further. What reads
// no column is computed while planning. A control-flow expression is a batch of one row.
package eval

import (
	"errors"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Env is the step in which an expression runs.
type Env interface {
	// Value gives an ir.Read, Outcome, System or Event, which is fixed for the step.
	Value(e *ir.Expr) (types.Value, error)
	Connection(ir.Ref) (plugin.Connection, error)
	Registry() *plugin.Registry
	// Folder returns the absolute folder of the file, for relative paths.
	Folder(ir.Pos) string
	Now() time.Time
	// Once shares a constant spec.PerStep call between a step's workers.
	Once(e *ir.Expr, compute func() (types.Value, error)) (types.Value, error)
}

// Value evaluates an expression that reads no column. A fault is a *plugin.Error.
func Value(env Env, e *ir.Expr) (types.Value, error) {
	switch e = withoutIdleConversions(e); e.Op {
	case ir.Literal:
		return e.Value, nil
	case ir.Read, ir.Outcome, ir.System, ir.Event:
		return env.Value(e)
	}
	p := planner{env: env}
	root := p.plan(e)
	if p.err != nil {
		return types.Value{}, p.err
	}
	result := fold(root, e.Type)
	if result.fault != nil {
		return types.Value{}, &plugin.Error{Code: result.fault.Code, Err: errors.New(result.fault.Message)}
	}
	return result.value, nil
}

// Compile prepares a row expression for one worker.
func Compile(env Env, e *ir.Expr, layout plugin.Layout) (plugin.Expression, error) {
	p := planner{env: env, layout: layout}
	root := p.plan(e)
	if p.err != nil {
		return nil, p.err
	}
	return &expression{root: root}, nil
}

type expression struct {
	root  node
	frame frame
}

func (x *expression) Eval(b *vec.Batch, faults *vec.Faults) (*vec.Vector, []int32) {
	f := &x.frame
	f.columns, f.size, f.faults = b.Cols, b.Len, f.faults[:0]
	result, good := x.root.eval(f, b.Rows)
	if len(f.faults) > 0 {
		*faults = append(*faults, f.faults.Sorted()...)
	}
	return result, good
}

// node computes one operator. Both results last until its next call.
type node interface {
	eval(f *frame, rows []int32) (result *vec.Vector, good []int32)
}

// frame is the batch that is being evaluated.
type frame struct {
	columns []*vec.Vector
	size    int
	faults  vec.Faults
}

// survivors returns the rows that have gained no fault since there were `before` of them.
func (f *frame) survivors(before int, rows []int32, buffer *[]int32) []int32 {
	if len(f.faults) == before {
		return rows
	}
	added := f.faults[before:].Sorted()
	f.faults = f.faults[:before+len(added)]
	*buffer = added.Without((*buffer)[:0], rows)
	return *buffer
}
