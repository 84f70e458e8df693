package control

import (
	"context"
	"fmt"
	"slices"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
)

// relay says a worker's events as the run's own. A worker numbers the frame of its body 1.
func (s *sending) relay(events []sentEvent) {
	own := s.speaker()
	number := func(theirs int64) int64 {
		if theirs <= 1 {
			return own.number
		}
		if s.numbers == nil {
			s.numbers = map[int64]int64{}
		}
		if s.numbers[theirs] == 0 {
			s.numbers[theirs] = s.runner.frames.Add(1)
		}
		return s.numbers[theirs]
	}
	for _, sent := range events {
		e := sent.event()
		if e.Kind == event.Taken {
			s.hearTaken(e)
			continue
		}
		if e.Frame, e.Parent = number(e.Frame), number(e.Parent); e.Frame == own.number {
			e.Parent = own.parent.speaker().number
		}
		switch e.Kind {
		case event.Error:
			if !s.firstOfItsKind(e.Code) {
				continue
			}
		case event.Start:
			s.open = append(s.open, e)
		case event.Finish:
			s.open = slices.DeleteFunc(s.open, func(start event.Event) bool { return start.Frame == e.Frame })
			delete(s.numbers, sent.Frame)
		case event.Enter:
			pkg, err := s.runner.load(e.File)
			if err != nil {
				continue // it has gone since an earlier process gave it to the worker
			}
			s.runner.entered.LoadOrStore(e.File, pkg)
		}
		s.runner.emit(e)
	}
}

func (s *sending) hearTaken(e event.Event) {
	s.endOpenSteps()
	if s.worker != "" {
		s.emit(event.Event{
			Kind: event.Warning, Level: event.Warn, Code: codeQueue,
			Message: fmt.Sprintf("the worker %s was lost, and %s goes on from its last checkpoint", s.worker, e.Worker),
		})
	}
	if s.taken, s.worker = true, e.Worker; s.iteration == 0 {
		s.emit(e)
	}
}

// endOpenSteps ends those of a worker that was lost.
func (s *sending) endOpenSteps() {
	for _, e := range slices.Backward(s.open) {
		e.Kind, e.Result, e.Duration, e.Time = event.Finish, event.Interrupted, max(time.Since(e.Time), 0), time.Time{}
		s.runner.emit(e)
	}
	s.open, s.numbers = nil, nil
}

func (s *sending) answer(ctx context.Context, id int64, question note) {
	var a answer
	var err error
	if question.Handle != nil {
		err = s.runHandler(ctx, question.Handle)
	} else {
		a, err = s.describeChild(question.Load, question.Unset)
	}
	a.Error = s.runner.sendError(err)
	s.catching.Lock()
	defer s.catching.Unlock()
	newBrief := ""
	if question.Handle != nil {
		s.brief.surroundings = s.surroundings()
		a.After, newBrief = &s.brief.surroundings, encode(s.brief)
	}
	_ = s.runner.stored(s.Held.Answer(s.id, id, encode(a), newBrief)) // the run says so as it ends
}

func (s *sending) runHandler(ctx context.Context, call *handlerCall) error {
	if err := s.runner.stored(s.catchUp(false)); err != nil {
		return err
	}
	chain := s.chain()
	scope := chain[min(max(call.Scope, 0), len(chain)-1)]
	i := slices.IndexFunc(scope.step.Handlers, func(h *ir.Step) bool { return h.Name == call.Handler })
	if i < 0 {
		return fmt.Errorf("internal error, please report it: a worker asked for the handler %q of %q", call.Handler, scope.path())
	}
	handler := s.handlerFrame(scope, scope.step.Handlers[i], heard{
		event: call.Event, source: call.Source, message: call.Message, code: call.Code, succeeded: call.Succeeded, then: s.valuesOf(call.Then),
	})
	handler.iterations, handler.lentTurns = call.Iterations, s.turns
	switch call.Event {
	case ir.OnFinish:
		ctx = context.WithoutCancel(ctx)
	case ir.OnError, ir.OnFailure:
		ctx = s.runner.interrupt
	}
	return handler.handle(ctx, call.FailsStep)
}

func (f *frame) valuesOf(assignments []journal.Assignment) map[*journal.Variable]types.Value {
	values := map[*journal.Variable]types.Value{}
	for _, set := range f.runner.Journal.Sets(assignments) {
		values[set.Variable] = set.Value
	}
	return values
}

func (s *sending) describeChild(file string, unset []string) (a answer, _ error) {
	pkg, err := s.runner.load(file)
	if err != nil {
		return a, err
	}
	if a.Hash, err = s.publish(file, pkg); err != nil || unset == nil || s.runner.Configure == nil {
		return a, err
	}
	settings, err := s.runner.Configure(pkg, unset)
	a.Settings = map[string]journal.Value{}
	for _, v := range pkg.Root.Variables {
		if setting, ok := settings[v.Name]; ok {
			a.Settings[v.Name] = journal.Value{Type: v.Type, Value: setting.Value}
		}
	}
	return a, err
}
