package convert

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

// children converts the steps of a container. If first is given, they all follow it.
func (s *site) children(first *block) []*block {
	blocks, _ := s.childrenOf(first, false)
	return blocks
}

// childrenOf leaves out the after lines of a plain chain, if the container may be a sequence.
func (s *site) childrenOf(first *block, maySequence bool) (blocks []*block, isSequence bool) {
	steps := s.siblings()
	isSequence = maySequence && len(steps) > 1 && len(s.guards) == 0 && isChain(steps) &&
		!slices.ContainsFunc(steps, func(c *child) bool { return s.countsErrorsOf(c.node) })
	if first != nil {
		blocks = append(blocks, first)
	}
	for _, c := range steps {
		at := newSite(s.pass, s, c.node)
		var waits []*block
		if first != nil && len(c.waits) == 0 {
			waits = append(waits, line("after %s", first.name()))
		} else if !isSequence {
			waits = at.constraints(c)
		}
		b := at.step(c.name, waits)
		if blocks = append(blocks, b); s.countsErrorsOf(c.node) {
			blocks = append(blocks, s.errorCount(at, b)...)
		}
	}
	return blocks, isSequence
}

func (b *block) name() string { return strings.TrimSuffix(strings.Fields(b.head)[1], ":") }

func isContainer(node *model.Node) bool {
	kind := strings.ToUpper(cmp.Or(node.Get("CreationName"), node.Get("ExecutableType")))
	return kind == "STOCK:SEQUENCE" || kind == "STOCK:FOREACHLOOP" || kind == "STOCK:FORLOOP"
}

// sparesParent is true of a step whose error handler stops the event, and so the count.
func sparesParent(node *model.Node) bool {
	return slices.ContainsFunc(node.All("EventHandler"), func(h *model.Node) bool { return h.Get("EventName") == "OnError" && !propagates(h) })
}

// countsErrorsOf is true where SSIS counts the errors that a container tolerates against those around it.
func (s *site) countsErrorsOf(node *model.Node) bool {
	if !isContainer(node) || node.Int("MaxErrorCount", 1) == 1 || sparesParent(node) {
		return false
	}
	for at := s; at != nil; at = at.parent {
		if at.node.Int("MaxErrorCount", 1) != 0 {
			return true
		}
	}
	return false
}

func (s *site) errorCount(tolerant *site, b *block) []*block {
	if len(tolerant.before)+len(tolerant.after)+len(tolerant.own) > 0 {
		tolerant.Differs("The errors that it tolerates do not count against the containers around it.")
		return nil
	}
	count := braces("task %s: fail", s.stepName(s.inner, b.name()+"_errors"))
	count.comment = []string{"SSIS counts tolerated errors against the containers around them."}
	count.add("after %s when %[1]s.failures > 0", b.name())
	count.set("message", quote("a step of "+b.name()+" failed"))
	return []*block{count}
}

// step converts the site, with the lines that say what it waits for.
func (s *site) step(name string, waits []*block) *block {
	options, origin := &block{}, s.unit.optionsOf(s.node)
	optionsErr := s.attempt(origin, func() { s.stepOptions(options) })
	// What takes more than one step of ours becomes a sequence, in which this is the main one.
	inner := s.stepName(s.inner, map[bool]string{true: "main", false: "run"}[isContainer(s.node)])
	var main *block
	if isContainer(s.node) {
		main = s.container(inner)
	} else {
		main = s.taskOrTodo(inner)
	}
	if err := cmp.Or(optionsErr, s.attempt(nil, func() { s.transaction(options) })); err != nil {
		options.body, s.before = nil, append(s.before, s.guard("options", err, ""))
	}
	for _, option := range options.body {
		option.origin = origin
	}
	outer := main
	if len(s.before)+len(s.after)+len(s.own) > 0 {
		outer = braces("sequence %s", name)
		outer.body = slices.Concat(s.own, s.before, []*block{main}, s.after)
	} else {
		main.head = strings.Replace(main.head, " "+inner, " "+name, 1)
	}
	outer.comment, outer.origin = s.description(), s.node
	outer.body = slices.Concat(waits, options.body, outer.body, s.handlers())
	s.report.Steps++
	return outer
}

func (s *site) container(name string) *block {
	var b *block
	var first, last *block
	err := s.attempt(s.node, func() {
		switch {
		case s.node.First("ForEachEnumerator") != nil:
			b, first = s.foreach(name)
		case strings.Contains(strings.ToUpper(s.node.Get("CreationName")), "LOOP"):
			b, last = s.forLoop(name)
		}
		s.checkExpressions()
	})
	if err != nil {
		b, first, last, s.before, s.items = nil, nil, nil, nil, nil
		s.guards = append(s.guards, s.guard("loop", err, s.node.First("ForEachEnumerator").Original()))
	}
	steps, isSequence := s.childrenOf(first, b == nil || last != nil)
	keyword := map[bool]string{true: "sequence", false: "group"}[isSequence]
	if last != nil { // a For Loop moves on however its steps end
		body := braces("%s %s", keyword, s.stepName(s.inner, "body"))
		if body.body = steps; len(steps) == 1 {
			body = steps[0]
		}
		last.body = slices.Insert(last.body, 0, line("after %s.completion", body.name()))
		steps = []*block{body, last}
	}
	isLoop := b != nil
	if !isLoop {
		b = braces("%s %s", keyword, name)
	}
	if limit := s.node.Int("MaxErrorCount", 1); limit < 0 {
		s.guards = append(s.guards, s.guard("options", errors.New("its MaximumErrorCount is below 0"), ""))
	} else if limit != 1 {
		b.add("max_errors = %d", limit)
		if isLoop && limit > 1 {
			s.Differs("MaximumErrorCount counts the iterations that fail, however many of their steps do.")
		}
	}
	if limit := s.root.node.Int("MaxConcurrentExecutables", -1); limit > 0 && !isLoop && !isSequence && len(steps) > limit {
		b.add("parallel = %d", limit)
	}
	b.body = slices.Concat(b.body, s.locals, s.guards, steps)
	return b
}
