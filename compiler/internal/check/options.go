package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/syntax"
)

var stepOptions, _ = spec.PropertiesOf[spec.Options]() // spec.Fill reports the same error

func takesOption(form ir.Form, option *spec.Property) bool {
	return len(option.On) == 0 || slices.ContainsFunc(option.On, func(on string) bool {
		switch on {
		case "step":
			return form != ir.Root && form != ir.Handler
		case "container":
			return form != ir.Task && form != ir.Dataflow
		case "loop":
			return form == ir.Foreach || form == ir.While
		}
		return on == string(form)
	})
}

func optionNames(form ir.Form) []string {
	var names []string
	for i := range stepOptions {
		if takesOption(form, &stepOptions[i]) {
			names = append(names, stepOptions[i].Name)
		}
	}
	return names
}

// isOption tells the lines of a step from those of its kind, which win a shared name.
func (c *checker) isOption(s *step, line *syntax.Statement) bool {
	if line.Keyword != syntax.Property || s.Form != ir.Task {
		return line.Keyword == syntax.Property
	}
	kind := c.catalog.Kind(ir.ClassTask, s.stmt.Kind.Text)
	return spec.Find(stepOptions, line.Name.Text) != nil && (kind == nil || spec.Find(kind.Properties, line.Name.Text) == nil)
}

func (c *checker) checkOptions(s *step) {
	e := c.around(s)
	if s.Form == ir.Root {
		e.scope, e.parametersOnly = s, true
	}
	b := c.newBody(e, s.stmt, nil)
	for _, line := range s.lines {
		if !c.isOption(s, line) || !b.first(line) {
			continue
		}
		option := spec.Find(stepOptions, line.Name.Text)
		if option == nil || !takesOption(s.Form, option) {
			b.unknownProperty(line, "a "+describeForm(s.Form), optionNames(s.Form))
			continue
		}
		if option.Form == spec.FormExpr {
			b.itemOption(s, option, line)
		} else {
			b.property(option, line)
		}
	}
	s.Options = b.instance.Properties
	if len(s.Options) > 0 {
		_, err := spec.Fill[spec.Options](b.instance, c.literals)
		b.reportFill(err)
		b.checkOptionsTogether(s)
		b.checkQueueOptions(s)
		b.checkWaits(s)
	}
}

func (b *body) checkOptionsTogether(s *step) {
	transaction := ir.Find(s.Options, "transaction")
	if b.Given("isolation") && (!b.Given("transaction") || transaction != nil && transaction.Value.Op != ir.Connect) {
		b.Errorf("isolation", "add `transaction = CONNECTION`, or remove it", "isolation applies to a transaction that starts here, and none does")
	}
	if s.Form == ir.While && s.runsInParallel() {
		b.Errorf("parallel", "remove it, or use a foreach", "each iteration of a while decides on the next, so they cannot run at once")
	}
	if ir.Find(s.Options, "descendants") != nil && bubbles(s.Event) && slices.Contains(events, s.Event) {
		b.Errorf("descendants", "remove it", "a handler of %s always hears the steps below its own", s.Event)
	}
}
