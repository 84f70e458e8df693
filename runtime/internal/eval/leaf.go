package eval

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// column is a place in the batch.
type column int

func (c column) eval(f *frame, rows []int32) (*vec.Vector, []int32) { return f.columns[c], rows }

// slot is a vector that a node further up provides.
type slot struct{ vector *vec.Vector }

func (s *slot) eval(_ *frame, rows []int32) (*vec.Vector, []int32) { return s.vector, rows }

// constant is the same value, or the same fault, for every row.
type constant struct {
	value  types.Value
	fault  *vec.Fault
	out    vec.Vector
	filled int // cells that hold the value, in or past out's length
}

func newConstant(t types.Type, value types.Value) *constant {
	return &constant{value: value, out: vec.Vector{Type: t}}
}

func (c *constant) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	switch {
	case c.fault != nil:
		c.out.Reset(f.size)
		for _, i := range rows {
			f.faults.Add(i, c.fault.Code, c.fault.Message)
		}
		return &c.out, nil
	case f.size == c.out.Len():
	case f.size > c.filled || c.value.Null: // Resize forgets nulls
		c.out.Fill(f.size, c.value)
		c.filled = f.size
	default:
		c.out.Resize(f.size)
	}
	return &c.out, rows
}

// known returns the value of a constant that does not fail, or nil.
func known(n node) *types.Value {
	if c, ok := n.(*constant); ok && c.fault == nil {
		return &c.value
	}
	return nil
}

func allConstant(nodes ...node) bool {
	for _, n := range nodes {
		if _, ok := n.(*constant); !ok {
			return false
		}
	}
	return true
}

// fold computes a node that reads no column.
func fold(n node, t types.Type) *constant {
	if c, ok := n.(*constant); ok {
		return c
	}
	f := frame{size: 1}
	result, good := n.eval(&f, vec.AllRows(1))
	if len(good) == 0 {
		return &constant{fault: &f.faults[0], out: vec.Vector{Type: t}}
	}
	return newConstant(t, result.Value(0))
}
