package eval

import (
	"fmt"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// withoutIdleConversions strips the conversions that can neither change a value nor fail.
func withoutIdleConversions(e *ir.Expr) *ir.Expr {
	for e.Op == ir.Convert && isIdle(e.Args[0].Type, e.Type) {
		e = e.Args[0]
	}
	return e
}

func isIdle(from, to types.Type) bool {
	switch {
	case from.Kind != to.Kind, from.Nullable && !to.Nullable:
		return false
	case from.Kind == types.List:
		return isIdle(*from.Elem, *to.Elem)
	case from.Kind == types.Record:
		return from.NotNull().Equal(to.NotNull())
	}
	return from.Scale == to.Scale && from.Precision <= to.Precision &&
		(to.Length == 0 || from.Length > 0 && from.Length <= to.Length)
}

func (p *planner) planConvert(e *ir.Expr) node {
	if inner := withoutIdleConversions(e); inner != e {
		return p.plan(inner)
	}
	from, operand := e.Args[0].Type, p.plan(e.Args[0])
	converter, err := convert.New(from, e.Type)
	if err != nil {
		return p.fail(e, fmt.Errorf("%s: %w", e.Pos, err))
	}
	op := operator{kernel: func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
		converter.Convert(out, args[0], rows, faults)
	}}
	// Where nulls are allowed they pass through a word at a time; elsewhere the converter refuses them.
	op.seesNulls = !e.Type.Nullable
	if makesPaths(from, e.Type) {
		op.kernel = (&resolver{folder: p.env.Folder(e.Pos), from: from, convert: op.kernel}).compute
		return p.apply(e, op, operand)
	}
	if allConstant(operand) || !keepsCells(from, e.Type) {
		return p.apply(e, op, operand)
	}
	n := &relabel{operand: operand, to: e.Type}
	n.fallback = p.newApplication(e, op, []node{&n.source})
	return n
}

// keepsCells reports whether a conversion leaves all values but null as they are stored.
func keepsCells(from, to types.Type) bool {
	switch {
	case from.Kind == types.Int && to.Kind == types.Decimal:
		from = types.AsDecimal(from)
	case from.Kind == types.Path && to.Kind == types.String:
		from.Kind = types.String
	}
	return isIdle(from.NotNull(), to)
}

// relabel gives cells another type without copying them.
type relabel struct {
	operand node
	to      types.Type
	view    vec.Vector
	// fallback converts source, in a batch whose nulls must be refused.
	fallback node
	source   slot
}

func (n *relabel) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	source, rows := n.operand.eval(f, rows)
	if source.HasNulls && !n.to.Nullable {
		n.source.vector = source
		return n.fallback.eval(f, rows)
	}
	n.view = *source
	n.view.Type = n.to
	return &n.view, rows
}
