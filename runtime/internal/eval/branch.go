package eval

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// choice is ir.If.
type choice struct {
	condition, then, otherwise node

	out           vec.Vector
	yes, no, good []int32
}

func (p *planner) planIf(e *ir.Expr) node {
	condition := p.plan(e.Args[0])
	if c, ok := condition.(*constant); ok {
		switch {
		case c.fault != nil:
			return failing(c, e.Type)
		case c.value.True():
			return p.planAs(e.Args[1], e.Type)
		}
		return p.planAs(e.Args[2], e.Type)
	}
	return &choice{
		condition: condition, then: p.planAs(e.Args[1], e.Type), otherwise: p.planAs(e.Args[2], e.Type),
		out: vec.Vector{Type: e.Type},
	}
}

// failing passes on the fault of a constant operand.
func failing(operand *constant, t types.Type) node {
	return &constant{fault: operand.fault, out: vec.Vector{Type: t}}
}

func (n *choice) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	condition, rows := n.condition.eval(f, rows)
	n.yes, n.no = partition(n.yes, n.no, rows, condition, 1)
	switch {
	case len(n.no) == 0:
		return n.then.eval(f, rows)
	case len(n.yes) == 0:
		return n.otherwise.eval(f, rows)
	}
	before := len(f.faults)
	n.out.Reset(f.size)
	then, good := n.then.eval(f, n.yes)
	n.out.Gather(good, then, good)
	otherwise, good := n.otherwise.eval(f, n.no)
	n.out.Gather(good, otherwise, good)
	return &n.out, f.survivors(before, rows, &n.good)
}

// partition overwrites hits with the rows in which a bool is want, and rest with the others.
func partition(hits, rest, rows []int32, v *vec.Vector, want int64) (_, _ []int32) {
	hits, rest = room(hits, len(rows)), room(rest, len(rows))
	cells, count := v.Ints, 0
	if v.HasNulls {
		nulls := v.NullWords()
		for k, i := range rows {
			hits[count], rest[k-count] = i, i
			count += int(bit(cells[i] == want) &^ int64(nulls[i>>6]>>(uint(i)&63)))
		}
	} else {
		for k, i := range rows {
			hits[count], rest[k-count] = i, i
			count += int(bit(cells[i] == want))
		}
	}
	return hits[:count], rest[:len(rows)-count]
}

// logic is ir.And or ir.Or.
type logic struct {
	left, right node
	decisive    int64 // the operand's value that settles the result

	out                 vec.Vector
	settled, open, good []int32
}

func (p *planner) planLogic(e *ir.Expr) node {
	left, decisive := p.planAs(e.Args[0], e.Type), bit(e.Op == ir.Or)
	if c, ok := left.(*constant); ok && (c.fault != nil || !c.value.Null && c.value.Int == decisive) {
		return c
	}
	right := p.planAs(e.Args[1], e.Type)
	if v := known(left); v != nil && !v.Null {
		return right
	}
	n := &logic{left: left, right: right, decisive: decisive, out: vec.Vector{Type: e.Type}}
	if allConstant(left, right) {
		return fold(n, e.Type)
	}
	return n
}

func (n *logic) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	left, rows := n.left.eval(f, rows)
	n.settled, n.open = partition(n.settled, n.open, rows, left, n.decisive)
	if len(n.open) == 0 {
		return left, rows
	}
	before := len(f.faults)
	right, good := n.right.eval(f, n.open)
	out := &n.out
	out.Reset(f.size)
	copy(out.Ints, left.Ints)
	for _, i := range good {
		out.Ints[i] = right.Ints[i]
	}
	if left.HasNulls || right.HasNulls {
		for _, i := range good {
			if right.IsNull(i) || left.IsNull(i) && right.Ints[i] != n.decisive {
				out.SetNull(i)
			}
		}
	}
	return out, f.survivors(before, rows, &n.good)
}

// coalesce is ir.Coalesce.
type coalesce struct {
	first, fallback node

	out           vec.Vector
	missing, good []int32
}

func (p *planner) planCoalesce(e *ir.Expr) node {
	first := p.planAs(e.Args[0], e.Type)
	if c, ok := first.(*constant); ok {
		if c.fault != nil || !c.value.Null {
			return c
		}
		return p.planAs(e.Args[1], e.Type)
	}
	return &coalesce{first: first, fallback: p.planAs(e.Args[1], e.Type), out: vec.Vector{Type: e.Type}}
}

func (n *coalesce) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	first, rows := n.first.eval(f, rows)
	if !first.HasNulls {
		return first, rows
	}
	if n.missing = selectByBit(n.missing, rows, first.NullWords(), 1); len(n.missing) == 0 {
		return first, rows
	}
	before := len(f.faults)
	fallback, good := n.fallback.eval(f, n.missing)
	copyCells(&n.out, first)
	n.out.Gather(good, fallback, good)
	return &n.out, f.survivors(before, rows, &n.good)
}

// copyCells resets out to the cells of src, but not its nulls.
func copyCells(out, src *vec.Vector) {
	out.Reset(src.Len())
	if src.Wide {
		out.Widen()
		copy(out.High, src.High)
	}
	copy(out.Ints, src.Ints)
	copy(out.Floats, src.Floats)
	copy(out.Strs, src.Strs)
	copy(out.Items, src.Items)
}

// attempt is ir.Try.
type attempt struct {
	operand node
	out     vec.Vector
}

func (p *planner) planTry(e *ir.Expr) node {
	n := &attempt{operand: p.planAs(e.Args[0], e.Type), out: vec.Vector{Type: e.Type}}
	if allConstant(n.operand) {
		return fold(n, e.Type)
	}
	return n
}

func (n *attempt) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	before := len(f.faults)
	result, good := n.operand.eval(f, rows)
	if len(f.faults) == before {
		return result, rows
	}
	n.out.Reset(f.size)
	n.out.Gather(good, result, good)
	for _, fault := range f.faults[before:] {
		n.out.SetNull(fault.Row)
	}
	f.faults = f.faults[:before]
	return &n.out, rows
}

// binding is ir.Bind.
type binding struct {
	value, body node
	local       slot
}

func (p *planner) planBind(e *ir.Expr) node {
	value := p.plan(e.Args[0])
	if c, ok := value.(*constant); ok {
		if c.fault != nil {
			return failing(c, e.Type)
		}
		return p.planWith(e.Name, c, e.Args[0].Type, e.Args[1])
	}
	n := &binding{value: value}
	n.body = p.planWith(e.Name, &n.local, e.Args[0].Type, e.Args[1])
	return n
}

func (n *binding) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	n.local.vector, rows = n.value.eval(f, rows)
	return n.body.eval(f, rows)
}

func not(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	result, cells := out.Ints, args[0].Ints
	for _, i := range rows {
		result[i] = cells[i] ^ 1
	}
}

func isNull(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
	if !args[0].HasNulls {
		clear(out.Ints)
		return
	}
	result, nulls := out.Ints, args[0].NullWords()
	for _, i := range rows {
		result[i] = int64(nulls[i>>6] >> (uint(i) & 63) & 1)
	}
}
