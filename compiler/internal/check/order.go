package check

import (
	"math/big"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// link is a constraint. line is nil for one that a sequence implies.
type link struct {
	step   *step
	result ir.Result
	line   *syntax.Statement
}

var results = []string{string(ir.Success), string(ir.Failure), string(ir.Completion)}

// linkConstraints resolves the `after` lines of a container's children.
func (c *checker) linkConstraints(container *step) {
	before := c.faults
	if len(container.children) > maxSteps {
		c.errorf(limitExceeded, container.children[maxSteps].stmt.KeywordSpan, "gather the steps in groups, or use a loop",
			"a container holds at most %d steps", maxSteps)
	}
	for i, s := range container.children {
		for _, line := range s.afterLines {
			c.linkAfter(s, line)
		}
		if container.Form != ir.Sequence || i == 0 || len(s.afterLines) > 0 {
			continue
		}
		above := container.children[i-1]
		if above.conditional(link.conditional) {
			c.errorf(missingAfter, s.stmt.Name.Span,
				"write `after "+above.Name+"` to be skipped with it, or name an earlier step to run either way",
				"%q is conditional, so the step below it must say what it follows", above.Name)
		}
		s.follows = append(s.follows, link{step: above, result: ir.Success})
	}
	for _, s := range container.children {
		c.findCycles(s, nil)
	}
	container.disordered = container.disordered || c.faults > before
}

func (c *checker) linkAfter(s *step, line *syntax.Statement) {
	if line.Broken || len(line.Refs) == 0 {
		c.faults++
		return
	}
	ref, result := line.Refs[0], ir.Success
	if outcome := ref.Member; outcome.Text != "" {
		if !slices.Contains(results, outcome.Text) {
			c.errorf(unknownMember, outcome.Span, c.choose(outcome.Text, results), "a step cannot wait for %q", outcome.Text)
			return
		}
		result = ir.Result(outcome.Text)
	}
	switch sym := s.parent.names[ref.Name.Text]; {
	case sym != nil && sym.sort == stepSort:
		s.follows = append(s.follows, link{sym.step, result, line})
	case sym != nil && (sym.sort == unknownSort || sym.ambiguous):
		c.faults++
	default:
		remedy := c.suggest(ref.Name.Text, func() []string {
			var names []string
			for _, sibling := range s.parent.children {
				if sibling != s {
					names = append(names, sibling.Name)
				}
			}
			return names
		}, "name a step of the same container; to wait for one outside, put the line in the container")
		c.errorf(unknownName, ref.Name.Span, remedy, "no step beside %q is called %q", s.Name, ref.Name.Text)
	}
}

func (l link) conditional() bool {
	return l.result == ir.Failure || l.line != nil && l.line.Value != nil
}

func (s *step) startsOnAny() bool {
	start, ok := s.property("start").(*syntax.String)
	return ok && start.Value == "any"
}

// conditional reports whether the step depends on links that may not hold.
func (s *step) conditional(doubtful func(link) bool) bool {
	if len(s.follows) > 1 && s.startsOnAny() {
		return !slices.ContainsFunc(s.follows, func(l link) bool { return !doubtful(l) })
	}
	return slices.ContainsFunc(s.follows, doubtful)
}

// findCycles is given the last written line on the way to s, since every cycle has one.
func (c *checker) findCycles(s *step, written *syntax.Statement) {
	if s.ordering == underWay {
		c.errorf(cycle, written.Refs[0].Span, "remove one of the constraints; to repeat steps, use a loop",
			"%q waits for itself through this line, so it could never start", s.Name)
	}
	if s.ordering != unvisited {
		return
	}
	s.ordering = underWay
	for _, l := range s.follows {
		if l.line != nil {
			c.findCycles(l.step, l.line)
		} else {
			c.findCycles(l.step, written)
		}
	}
	s.mayBeSkipped = s.conditional(func(l link) bool { return l.conditional() || l.step.mayBeSkipped })
	s.ordering = done
}

// endedEarlier returns the set of siblings that are certain to have ended when s starts.
func (s *step) endedEarlier() *big.Int {
	if s.earlier != nil {
		return s.earlier
	}
	s.earlier = new(big.Int)
	anyOne := s.startsOnAny()
	for i, l := range s.follows {
		through := new(big.Int).SetBit(l.step.endedEarlier(), l.step.index, 1)
		if anyOne && i > 0 {
			s.earlier.And(s.earlier, through)
		} else {
			s.earlier.Or(s.earlier, through)
		}
	}
	return s.earlier
}

// hearsEnd reports whether s is a handler that runs only once its step has ended.
func (s *step) hearsEnd() bool {
	return (s.Event == ir.OnFinish || s.Event == ir.OnFailure) && !s.hearsBelow()
}

// hearsBelow reports whether a handler also hears the steps below its own.
func (s *step) hearsBelow() bool {
	descendants, _ := s.property("descendants").(*syntax.Bool)
	return bubbles(s.Event) || descendants != nil && descendants.Value
}

// bubbles is true of an event that always reaches the handlers of the steps around its own.
func bubbles(event string) bool {
	return event != ir.OnStart && event != ir.OnFinish && event != ir.OnFailure
}

// hasEnded reports whether a step has always ended when an expression is evaluated.
func (e env) hasEnded(target *step) bool {
	sibling, below := e.reader, (*step)(nil)
	for sibling != nil && sibling.parent != target.parent {
		sibling, below = sibling.parent, sibling
	}
	switch {
	case sibling == nil:
		return false
	case sibling.Form == ir.Handler:
		return sibling.hearsEnd()
	case target.parent.disordered:
		return true
	case sibling == target:
		return below != nil && below.hearsEnd()
	case sibling == e.reader && e.after != nil:
		return e.after == target || e.after.endedEarlier().Bit(target.index) == 1
	}
	return sibling.endedEarlier().Bit(target.index) == 1
}

// requireEnded reports whether the outcome of a step may be read.
func (c *checker) requireEnded(e env, target *step, at diag.Span) bool {
	if e.reader == nil {
		if !slices.Contains(e.uses.steps, target) {
			e.uses.steps = append(e.uses.steps, target)
		}
		return true
	}
	if e.hasEnded(target) {
		return true
	}
	remedy := "read it in a step that has `after " + target.Name + "` or `after " + target.Name + ".completion`, or in a finish handler"
	if e.after != nil {
		remedy = "this condition is evaluated when " + e.after.Name + " ends; move it to a line `after " + target.Name + "`"
	}
	c.errorf(notEnded, at, remedy, "this reads an outcome of %q, which may not have ended yet", target.Name)
	return false
}
