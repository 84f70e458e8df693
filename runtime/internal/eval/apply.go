package eval

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// operator is whatever evaluates all its operands and then computes from them.
type operator struct {
	kernel plugin.Kernel
	// dense, if set, is tried first when many cells are live. It computes every cell, null
	// or not, and reports false if any of them might need the kernel's care.
	dense     func(out, a, b *vec.Vector) bool
	seesNulls bool
}

// denseShare is the inverse of the share of live cells from which computing them all is quicker.
const denseShare = 4

// application is the node of an operator.
type application struct {
	operator
	args []node
	// conceal names the operation if its faults must not show values.
	conceal string

	operands      []*vec.Vector
	out           vec.Vector
	nulls         []uint64
	present, good []int32
}

// apply plans an operator, and folds it if its operands are constant.
func (p *planner) apply(e *ir.Expr, op operator, args ...node) node {
	n := p.newApplication(e, op, args)
	if allConstant(args...) {
		return fold(n, e.Type)
	}
	return n
}

func (p *planner) newApplication(e *ir.Expr, op operator, args []node) *application {
	n := &application{operator: op, args: args, operands: make([]*vec.Vector, len(args)), out: vec.Vector{Type: e.Type}}
	if p.secretLocals > 0 || touchesSecret(e) {
		n.conceal = operationName(e)
	}
	return n
}

func (n *application) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	for i, arg := range n.args {
		n.operands[i], rows = arg.eval(f, rows)
	}
	out, before := &n.out, len(f.faults)
	out.Reset(f.size)
	hasNulls := !n.seesNulls && n.mergeNulls()
	if n.dense == nil || len(rows)*denseShare < f.size || !n.computeDense() {
		present := rows
		if hasNulls {
			n.present = selectByBit(n.present, rows, n.nulls, 0)
			present = n.present
		}
		if len(present) > 0 {
			n.kernel(out, n.operands, present, &f.faults)
		}
	}
	if hasNulls {
		out.HasNulls = true
		orWords(out.NullWords(), n.nulls)
	}
	if n.conceal != "" {
		conceal(f.faults[before:], n.conceal)
	}
	return out, f.survivors(before, rows, &n.good)
}

func (n *application) computeDense() bool {
	a, b := n.operands[0], n.operands[1]
	// A bare null has no cells of the other operand's storage.
	return a.Type.Kind == b.Type.Kind && n.dense(&n.out, a, b)
}

// mergeNulls finds the cells in which an operand is null, and reports false if there are none.
func (n *application) mergeNulls() (found bool) {
	for _, v := range n.operands {
		switch {
		case !v.HasNulls:
		case found:
			orWords(n.nulls, v.NullWords())
		default:
			n.nulls, found = append(n.nulls[:0], v.NullWords()...), true
		}
	}
	return found
}

func orWords(dst, src []uint64) {
	for w := range dst {
		dst[w] |= src[w]
	}
}

// selectByBit overwrites dst with the rows whose bit in words is want.
func selectByBit(dst, rows []int32, words []uint64, want uint64) []int32 {
	dst = room(dst, len(rows))
	count := 0
	for _, i := range rows {
		dst[count] = i
		count += int(words[i>>6]>>(uint(i)&63)&1 ^ want ^ 1)
	}
	return dst[:count]
}

// room returns n cells, in buffer's memory if they fit.
func room(buffer []int32, n int) []int32 { return slices.Grow(buffer[:0], n)[:n] }

// bit compiles to no branch.
func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
