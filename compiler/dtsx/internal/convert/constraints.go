package convert

import (
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

// child is a step among its siblings.
type child struct {
	node  *model.Node
	name  string
	waits []link
}

// link is a precedence constraint.
type link struct {
	node *model.Node
	from *child
}

// The values of EvalOp, and of a constraint's Value and ForceExecutionResult.
const (
	byExpression, byOutcome, byBoth, byEither = 1, 2, 3, 4
	onSuccess, onFailure, onCompletion        = 0, 1, 2
	notForced                                 = -1
)

func (l link) isPlain() bool {
	return l.node.Int("EvalOp", byOutcome) == byOutcome && l.node.Int("Value", onSuccess) == onSuccess && !l.from.isForcedToSucceed()
}

func (c *child) isForcedToSucceed() bool {
	return c.node.Int("ForceExecutionResult", notForced) == onSuccess
}

// siblings returns the steps of the container, each after those that it waits for.
func (s *site) siblings() (ordered []*child) {
	var all []*child
	for _, node := range s.node.All("Executable") {
		all = append(all, &child{node: node, name: s.stepName(s.inner, Snake(node.Name(), "step"))})
	}
	find := func(reference string) *child {
		if at := slices.IndexFunc(all, func(c *child) bool { return c.node.Answers(reference) }); at >= 0 {
			return all[at]
		}
		return nil
	}
	for _, node := range s.node.All("PrecedenceConstraint") {
		from, to := find(node.Get("From")), find(node.Get("To"))
		for _, end := range node.All("Executable") {
			if end.Is("IsFrom", false) {
				from = find(end.Get("IDREF"))
			} else {
				to = find(end.Get("IDREF"))
			}
		}
		if from == nil || to == nil {
			s.guards = append(s.guards, s.guard("constraint", errors.New("a precedence constraint joins steps that are not in its container"), node.Original()))
			continue
		}
		to.waits = append(to.waits, link{node, from})
	}
	placed := map[*child]bool{}
	var place func(c *child)
	place = func(c *child) {
		if !placed[c] {
			placed[c] = true
			for _, l := range c.waits {
				place(l.from)
			}
			ordered = append(ordered, c)
		}
	}
	for _, c := range all {
		place(c)
	}
	return ordered
}

// follows reports whether a step is another, or waits for it.
func (c *child) follows(other *child, seen map[*child]bool) bool {
	if seen[c] {
		return false
	}
	seen[c] = true
	return c == other || slices.ContainsFunc(c.waits, func(l link) bool { return l.from.follows(other, seen) })
}

func isChain(steps []*child) bool {
	for i, c := range steps[1:] {
		if len(c.waits) != 1 || c.waits[0].from != steps[i] || !c.waits[0].isPlain() {
			return false
		}
	}
	return len(steps[0].waits) == 0
}

func (s *site) constraints(c *child) (lines []*block) {
	for _, l := range c.waits {
		var after *block
		if l.from.follows(c, map[*child]bool{}) {
			s.before = append(s.before, s.guard("cycle", fmt.Errorf("it and %s wait for each other", l.from.name), l.node.Original()))
			continue
		}
		if err := s.attempt(l.node, func() { after = s.constraint(l) }); err != nil {
			s.before = append(s.before, s.guard("condition", fmt.Errorf("its condition for following %s is left out: %w", l.from.name, err), l.node.Original()))
			after = line("after %s.completion", l.from.name)
		}
		after.origin, lines = l.node, append(lines, after)
	}
	if len(lines) > 1 && !c.waits[0].node.Is("LogicalAnd", false) {
		lines = append(lines, line(`start = "any"`))
	}
	return lines
}

func (s *site) constraint(l link) *block {
	outcome, how, from := l.node.Int("Value", onSuccess), l.node.Int("EvalOp", byOutcome), l.from.name
	if l.from.isForcedToSucceed() && how != byExpression {
		if outcome == onFailure {
			s.failf("it waits for a failure that ForceExecutionResult rules out")
		}
		outcome = onCompletion
	}
	suffix := map[int]string{onFailure: ".failure", onCompletion: ".completion"}[outcome]
	if how == byOutcome || how == byEither && outcome == onCompletion {
		return line("after %s%s", from, suffix)
	}
	// The expression sees the variables around the step, and not its own.
	condition := s.parent.translate(l.node.Get("Expression"), flagType)
	s.check(s.parent.err)
	s.parent.err = nil
	switch how {
	case byExpression:
		suffix = ".completion"
	case byEither:
		ended := map[int]string{onSuccess: ".succeeded", onFailure: ".failed"}[outcome]
		suffix, condition = ".completion", expression.Or(plain(from+ended, condition.Type.Kind), condition)
	}
	return line("after %s%s when %s", from, suffix, condition.Text)
}
