package matching

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// condition is a `match`, taken apart into what a hash table can answer and the rest.
type condition struct {
	// sides holds, for each of the two inputs, its side of every equality.
	sides [2][]*ir.Expr
	// nullMatches is set for an equality written with same().
	nullMatches []bool
	rest        *ir.Expr
	// bounds holds the parts of rest that compare with the low and the high end of a range.
	bounds [2]*bound
}

func splitCondition(match *ir.Expr) *condition {
	c := &condition{}
	c.add(match)
	return c
}

func (c *condition) add(e *ir.Expr) {
	if e.Op == ir.And {
		c.add(e.Args[0])
		c.add(e.Args[1])
		return
	}
	if (e.Op == ir.Equal || e.Op == ir.Same) && c.addEquality(e) {
		return
	}
	c.noteBound(e)
	if c.rest != nil {
		e = &ir.Expr{Op: ir.And, Type: types.Of(types.Bool).OrNull(), Args: []*ir.Expr{c.rest, e}, Pos: e.Pos}
	}
	c.rest = e
}

func (c *condition) addEquality(e *ir.Expr) bool {
	sides, ok := sidesOf(e)
	if ok {
		c.sides[0], c.sides[1] = append(c.sides[0], sides[0]), append(c.sides[1], sides[1])
		c.nullMatches = append(c.nullMatches, e.Op == ir.Same)
	}
	return ok
}

// sidesOf returns the operands of a comparison by input, in one type, if each reads one input.
func sidesOf(e *ir.Expr) (sides [2]*ir.Expr, ok bool) {
	first, second := e.Args[0], e.Args[1]
	if inputsRead(first) == secondInput {
		first, second = second, first
	}
	common, ok := types.Unify(first.Type, second.Type)
	if !ok || common.Kind >= types.List || inputsRead(first) != firstInput || inputsRead(second) != secondInput {
		return sides, false
	}
	for i, side := range []*ir.Expr{first, second} {
		if side.Type.Kind != common.Kind || side.Type.Scale != common.Scale {
			side = &ir.Expr{Op: ir.Convert, Type: common, Args: []*ir.Expr{side}, Pos: side.Pos}
		}
		sides[i] = side
	}
	return sides, true
}

func (c *condition) keyTypes() []types.Type {
	keyTypes := make([]types.Type, len(c.sides[1]))
	for i, side := range c.sides[1] {
		keyTypes[i] = side.Type
	}
	return keyTypes
}

const (
	firstInput = 1 << iota
	secondInput
)

func inputsRead(e *ir.Expr) (inputs int) {
	e.Walk(func(part *ir.Expr) {
		if part.Op == ir.Column && part.Input != ir.Above {
			inputs |= 1 << part.Input
		}
	})
	return inputs
}

// columnsRead returns the places of the columns of one input that the expressions read.
func columnsRead(input int, columns []types.Column, expressions ...*ir.Expr) []int {
	var places []int
	seen := map[string]bool{}
	for _, e := range expressions {
		e.Walk(func(part *ir.Expr) {
			if part.Op == ir.Column && part.Input == input && !seen[part.Name] {
				seen[part.Name] = true
				places = append(places, types.Index(columns, part.Name))
			}
		})
	}
	return places
}
