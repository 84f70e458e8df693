package control

import (
	"context"
	"fmt"
	"maps"
	goruntime "runtime"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
)

// child is a step of a container that is running.
type child struct {
	step *ir.Step
	// open counts its constraints that have no verdict yet; decided is set once it is
	// ready or skipped.
	open    int
	any     bool
	decided bool
	doomed  error
	waiters []waiter
}

type waiter struct {
	*child
	constraint ir.Constraint
}

type ending struct {
	*child
	result event.Result
}

// scheduler runs the children of one container. Only its own goroutine touches it.
type scheduler struct {
	*frame
	ready []*child
}

func (f *frame) schedule(ctx context.Context) error {
	s := &scheduler{frame: f}
	if next := f.nextOnRoute(); next != nil {
		s.ready = []*child{{step: next}}
	} else {
		s.link()
	}
	limit := int64(goruntime.NumCPU() + 2)
	if f.options.Parallel != nil {
		limit = *f.options.Parallel
	}
	failures := newTally(f.options.MaxErrors)
	ended := make(chan ending)
	for running := int64(0); ; running-- {
		for ; len(s.ready) > 0 && running < limit && ctx.Err() == nil; running++ {
			c := s.ready[0]
			s.ready = s.ready[1:]
			below := f.below(c.step, f.node.Child(c.step.Name))
			go func() {
				result, _ := below.run(ctx, failures, c.doomed)
				ended <- ending{c, result}
			}()
		}
		if running == 0 {
			break
		}
		if end := <-ended; ctx.Err() == nil {
			s.judge(end.child, end.result)
		}
	}
	f.countFailures(failures)
	return failures.verdict(ctx)
}

func (f *frame) countFailures(failures *tally) {
	if count := failures.count.Load(); count > 0 {
		f.parts = map[string]journal.Value{"failures": count64(count)}
	}
}

func count64(n int64) journal.Value {
	return journal.Value{Type: types.Of(types.Int), Value: types.Value{Int: n}}
}

func (s *scheduler) link() {
	children := make(map[string]*child, len(s.step.Steps))
	for _, step := range s.step.Steps {
		c := &child{step: step, open: len(step.After)}
		if start := ir.Find(step.Options, "start"); start != nil {
			value, _ := s.view().Eval(start.Value) // a literal
			c.any = value.Str == "any"
		}
		if children[step.Name] = c; c.open == 0 {
			s.ready = append(s.ready, c)
		}
	}
	for _, step := range s.step.Steps {
		for _, constraint := range step.After {
			first := children[constraint.Step]
			first.waiters = append(first.waiters, waiter{children[step.Name], constraint})
		}
	}
}

// judge gives a verdict on each constraint that waits for a step which has ended.
func (s *scheduler) judge(first *child, result event.Result) {
	for pending := []ending{{first, result}}; len(pending) > 0; pending = pending[1:] {
		end := pending[0]
		for _, w := range end.waiters {
			if w.decided {
				continue
			}
			holds := meets(end.result, w.constraint.Result)
			if holds && w.constraint.When != nil {
				holds, w.doomed = s.condition(end.step, w)
			}
			switch w.open--; {
			case w.doomed != nil, holds && (w.any || w.open == 0):
				w.decided, s.ready = true, append(s.ready, w.child)
			case !holds && (!w.any || w.open == 0):
				w.decided, pending = true, append(pending, ending{w.child, event.Skipped})
				s.below(w.step, nil).emit(event.Event{Kind: event.Finish, Level: event.Debug, Result: event.Skipped})
			}
		}
	}
}

func meets(result event.Result, wanted ir.Result) bool {
	switch result {
	case event.Succeeded, event.Disabled:
		return slices.Contains([]ir.Result{ir.Success, ir.Completion}, wanted)
	case event.Failed:
		return slices.Contains([]ir.Result{ir.Failure, ir.Completion}, wanted)
	default:
		return false
	}
}

// condition evaluates a `when` as its step ends, and keeps the verdict for a resumed run.
func (s *scheduler) condition(first *ir.Step, w waiter) (bool, error) {
	node, when := s.node.Child(first.Name), w.constraint.When
	key := w.step.Name + " " + s.runner.hashOfExpr(when)
	if holds, known := node.Record().Verdicts[key]; known {
		return holds, nil
	}
	value, err := s.view().Eval(when)
	if err != nil {
		return false, &placed{w.constraint.Pos, fmt.Errorf("the condition after %s: %w", first.Name, err)}
	}
	node.Change(func(r *journal.Record) {
		verdicts := map[string]bool{key: value.True()}
		maps.Copy(verdicts, r.Verdicts)
		r.Verdicts = verdicts
	})
	return value.True(), nil
}
