package lint

import (
	"math/big"

	"pkgflow/compiler/ir"
)

// order is what the constraints of a container's children imply.
type order struct {
	children []*ir.Step
	index    map[string]int
	facts    []*facts
}

// facts hold whenever a step runs. Each is a set of the indexes of siblings.
type facts struct {
	succeeded, failed big.Int
	// follows has those that it waits for by any path.
	follows big.Int
	// guards has those, itself included, whose `when` must have held.
	guards big.Int
}

func (l *linter) orderOf(container *ir.Step) *order {
	if l.orders[container] == nil {
		o := &order{children: container.Steps, index: map[string]int{}, facts: make([]*facts, len(container.Steps))}
		for i, child := range container.Steps {
			o.index[child.Name] = i
		}
		l.orders[container] = o
	}
	return l.orders[container]
}

func startsOnAny(s *ir.Step) bool {
	start := option(s, "start")
	return start != nil && unconverted(start).Value.Str == "any"
}

func (o *order) of(s *ir.Step) *facts {
	own := o.index[s.Name]
	if o.facts[own] != nil {
		return o.facts[own]
	}
	f := &facts{}
	o.facts[own] = f
	for n, after := range s.After {
		i := o.index[after.Step]
		earlier := o.of(o.children[i])
		merge := func(into, from *big.Int, add bool) {
			if add {
				from = new(big.Int).SetBit(from, i, 1)
			}
			if n > 0 && startsOnAny(s) {
				into.And(into, from)
			} else {
				into.Or(into, from)
			}
		}
		merge(&f.succeeded, &earlier.succeeded, after.Result == ir.Success)
		merge(&f.failed, &earlier.failed, after.Result == ir.Failure)
		f.follows.SetBit(f.follows.Or(&f.follows, &earlier.follows), i, 1)
		if f.guards.Or(&f.guards, &earlier.guards); after.When != nil {
			f.guards.SetBit(&f.guards, own, 1)
		}
	}
	return f
}

// firstInBoth returns the least index that two sets share, or -1.
func firstInBoth(a, b *big.Int) int {
	both := new(big.Int).And(a, b)
	if both.Sign() == 0 {
		return -1
	}
	return int(both.TrailingZeroBits())
}

// mayOverlap reports whether two steps are known to be able to run at once. Two that each
// have a condition of their own may be alternatives, so they are not.
func (l *linter) mayOverlap(a, b *ir.Step) bool {
	lineA, lineB := l.ancestry(a), l.ancestry(b)
	for len(lineA) > 0 && len(lineB) > 0 && lineA[len(lineA)-1] == lineB[len(lineB)-1] {
		lineA, lineB = lineA[:len(lineA)-1], lineB[:len(lineB)-1]
	}
	if len(lineA) == 0 || len(lineB) == 0 || isHandled(lineA) || isHandled(lineB) {
		return false
	}
	a, b = lineA[len(lineA)-1], lineB[len(lineB)-1]
	container := l.parents[a]
	if parallel := option(container, "parallel"); parallel != nil && !isLoop(container) && (unconverted(parallel).Op != ir.Literal || unconverted(parallel).Value.Int == 1) {
		return false
	}
	o := l.orderOf(container)
	fa, fb := o.of(a), o.of(b)
	if fa.follows.Bit(o.index[b.Name]) == 1 || fb.follows.Bit(o.index[a.Name]) == 1 ||
		firstInBoth(&fa.succeeded, &fb.failed) >= 0 || firstInBoth(&fa.failed, &fb.succeeded) >= 0 {
		return false
	}
	guarded := func(line []*ir.Step, own, other *facts) bool {
		for i, s := range line {
			if option(s, "enabled") != nil || i < len(line)-1 && l.orderOf(l.parents[s]).of(s).guards.Sign() != 0 {
				return true
			}
		}
		return new(big.Int).AndNot(&own.guards, &other.guards).Sign() != 0 || new(big.Int).AndNot(&own.failed, &other.failed).Sign() != 0
	}
	return !guarded(lineA, fa, fb) || !guarded(lineB, fb, fa)
}

// ancestry returns a step and those around it, the package last.
func (l *linter) ancestry(s *ir.Step) (line []*ir.Step) {
	for ; s != nil; s = l.parents[s] {
		line = append(line, s)
	}
	return line
}

// isHandled reports whether an event, or a switch, keeps a step out of the ordinary flow.
func isHandled(line []*ir.Step) bool {
	for _, s := range line {
		if s.Form == ir.Handler || always(option(s, "enabled"), false) {
			return true
		}
	}
	return false
}

func isLoop(s *ir.Step) bool { return s.Form == ir.Foreach || s.Form == ir.While }
