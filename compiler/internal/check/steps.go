package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/lang/syntax"
)

func (c *checker) checkStep(s *step) {
	c.checkConstraints(s)
	c.checkOptions(s)
	switch s.Form {
	case ir.Task, ir.Dataflow:
		c.checkWork(s)
	case ir.While:
		if !s.stmt.Broken {
			s.Loop = c.condition(c.around(s), s.stmt.Value).Expr
		}
	case ir.Handler:
		c.checkEvent(s)
	default:
	}
	for _, sym := range s.declared {
		c.checkDeclaration(sym)
	}
	for _, inner := range slices.Concat(s.children, s.handlers) {
		c.checkStep(inner)
	}
	parametersFirst(s.Variables)
}

func (c *checker) checkConstraints(s *step) {
	for _, l := range s.follows {
		constraint := ir.Constraint{Step: l.step.Name, Result: l.result, Pos: s.Pos}
		if l.line != nil {
			constraint.Pos = c.pos(l.line.Span)
			if l.line.Value != nil {
				e := c.around(s)
				e.after = l.step
				constraint.When = c.condition(e, l.line.Value).Expr
			}
		}
		s.After = append(s.After, constraint)
	}
}

func (c *checker) checkDeclaration(sym *symbol) {
	e := c.startOf(sym.home)
	switch sym.sort {
	case stepSort:
	case schemaSort:
		c.checkSchema(sym)
	case connectionSort:
		sym.home.Connections = append(sym.home.Connections, c.plainInstance(e, sym.stmt))
	case logSort:
		e.parametersOnly = true
		sym.home.Logs = append(sym.home.Logs, c.plainInstance(e, sym.stmt))
	default:
		c.resolve(sym, sym.name.Span)
	}
}

func (c *checker) plainInstance(e env, s *syntax.Statement) *ir.Instance {
	b := c.newBody(e, s, c.kindOf(s))
	b.check(s.Body)
	return b.instance
}

// checkWork checks the body of a task or a dataflow, and reports whether its outcomes are known.
func (c *checker) checkWork(s *step) bool {
	if s.work == unvisited {
		s.work = underWay
		lines := slices.DeleteFunc(slices.Clone(s.lines), func(line *syntax.Statement) bool { return c.isOption(s, line) })
		if s.Form == ir.Dataflow {
			c.checkDataflow(s, lines)
		} else {
			b := c.newBody(c.around(s), s.stmt, c.kindOf(s.stmt))
			b.step, b.alsoTakes = s, optionNames(s.Form)
			s.unsure = b.kind == nil
			b.check(lines)
			s.Task = b.instance
		}
		s.work = done
	}
	return s.work == done
}

func (c *checker) checkEvent(handler *step) {
	line := handler.stmt
	switch watched := line.Item; {
	case line.Broken:
	case !slices.Contains(events, handler.Event):
		c.errorf(unknownName, line.Name.Span, c.choose(handler.Event, events), "there is no event %q", handler.Event)
	case handler.Event != ir.OnChange:
		if watched.Text != "" {
			c.errorf(misplaced, watched.Span, "write `on "+handler.Event+"` alone", "only a change handler names a variable")
		}
	case watched.Text == "":
		c.errorf(missingProperty, line.Name.Span, "write `on change(VARIABLE)`", "a change handler names the variable that it watches")
	default:
		changes := func(s sort) bool { return s == varSort || s == outputSort }
		if sym := c.find(handler.outer, watched, "var or output", changes); sym != nil {
			handler.Watched = sym.ref()
		}
	}
}
