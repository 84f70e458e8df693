package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
)

const lowestPriority = 5

// queue returns the step's `queue`, or nil if it has none or null.
func (s *step) queue() *ir.Expr {
	given := ir.Find(s.Options, "queue")
	if given == nil {
		return nil
	}
	e := given.Value
	for e.Op == ir.Convert && e.Args[0].Type.Kind == e.Type.Kind {
		e = e.Args[0]
	}
	if e.Op == ir.Literal && e.Value.Null {
		return nil
	}
	return e
}

func (b *body) checkQueueOptions(s *step) {
	if queue := s.queue(); queue != nil && queue.Op == ir.Literal && queue.Value.Str == "" {
		b.c.errorf(badQueue, b.spanOf("queue"), "name the queue, or give null for none", "a queue's name cannot be empty")
	}
	given := ir.Find(s.Options, "priority")
	if given == nil {
		return
	}
	if priority, known := b.c.constant(given.Value); !b.Given("queue") {
		b.c.errorf(badQueue, b.spanOf("priority"), "add `queue = \"NAME\"`, or remove it", "priority orders the work in a queue, and this step has none")
	} else if known && priority.Int > lowestPriority {
		b.c.errorf(badQueue, b.spanOf("priority"), "give 1 for the work that goes first, up to 5", "a priority is at most %d", lowestPriority)
	}
}

// checkQueues refuses what could not be done if the queued steps ran on other machines.
func (c *checker) checkQueues() {
	var borders []*step
	c.root.walk(func(s *step) {
		if s.queue() != nil && c.checkQueued(s) {
			borders = append(borders, s)
		}
	})
	if len(borders) > 0 {
		c.checkCrossings(borders)
	}
}

// checkQueued checks where a queued step stands, and reports whether its body may leave the
// machine of the steps around it.
func (c *checker) checkQueued(s *step) bool {
	refuse := func(format string, args ...any) diag.Diagnostic {
		return diag.Errorf(badQueue, s.property("queue").Span(), format, args...)
	}
	if s.Form == ir.Task && !c.mayCallPackage(s) {
		c.report(refuse("only a loop, a dataflow or a child package can go to a queue, and this is a task of the kind %s", s.Task.Kind).
			WithRemedy("move the queue to a loop around the task, or the task to a child package"))
		return false
	}
	queue, leaves := s.queue(), true
	for at := s; at != nil; at = at.parent {
		transaction, outer := ir.Find(at.Options, "transaction"), at.queue()
		switch shares := transaction != nil && transaction.Value.Op == ir.Connect; {
		case at.Form == ir.Handler:
			c.report(refuse("a handler's steps cannot go to a queue, since they have no checkpoints").
				WithRemedy("remove the queue, or move the step out of the handler"))
		case shares && at == s && s.isLoop():
			c.report(refuse("iterations on different workers cannot share the loop's transaction").
				WithRemedy("remove the queue, or move the transaction to a step inside the loop").WithNote(at.property("transaction").Span(), "it starts here"))
		case shares && at != s:
			c.report(refuse("the transaction around this step cannot reach a worker").
				WithRemedy("remove the queue, or move the step out of that transaction").WithNote(at.property("transaction").Span(), "it starts here"))
		case at == s || outer == nil || outer.Op != ir.Literal:
			continue
		case queue.Op == ir.Literal && queue.Value.Str != outer.Value.Str:
			c.report(refuse("this step is inside %q, which runs on the queue %q, and a worker sends no work on", at.Name, outer.Value.Str).
				WithRemedy("remove one of the two queues").WithNote(at.property("queue").Span(), "the other is here"))
		default:
			leaves = false
			continue
		}
		return false
	}
	return leaves
}

func (c *checker) mayCallPackage(s *step) bool {
	kind := c.catalog.Kind(ir.ClassTask, s.Task.Kind)
	return kind == nil || slices.ContainsFunc(kind.Properties, func(p spec.Property) bool { return p.Form == spec.FormArguments })
}
