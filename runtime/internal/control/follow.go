package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// sending is one body while a queue has it.
type sending struct {
	*frame
	*Sender
	id, queue string
	priority  int
	turns     []turns.Need

	// catching also guards brief, once handlers may run.
	catching sync.Mutex
	brief    brief

	// taken is set once a worker may have it, and worker is the latest that has said so.
	taken     bool
	worker    string
	heardUpTo int64
	// numbers turns the worker's frames into ours, and open has the starts of its steps that have not ended.
	numbers map[int64]int64
	open    []event.Event
	outcome *outcome
	answers sync.WaitGroup
}

const (
	// lookAtLeast is how often the notes are read although nothing said that there are new ones.
	lookAtLeast = time.Second
	probeEvery  = 2 * time.Second
)

// follow sends the work, relays what its workers tell, and returns the error of the body.
func (s *sending) follow(ctx context.Context) error {
	poked, forget := s.watch(s.runner.lifetime, s.id)
	defer forget()
	following, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer s.answers.Wait()
	given := make(chan error, 1)
	go func(unsent bool) { given <- s.await(following, unsent) }(!s.taken)

	ticker := time.NewTicker(lookAtLeast)
	defer ticker.Stop()
	cancelled, since, probed := ctx.Done(), time.Now(), time.Now()
	for ended, verdict := false, error(nil); ; {
		select {
		case <-poked:
		case <-ticker.C:
		case verdict = <-given:
			ended = true
		case <-cancelled:
			reason := stop{Interrupted: s.runner.interrupt.Err() != nil, Cause: s.runner.sendError(context.Cause(ctx))}
			if recalled, err := s.Held.Stop(s.id, encode(reason)); recalled || err != nil {
				return errors.Join(s.runner.stored(err), context.Cause(ctx))
			}
			cancelled, s.taken = nil, true
		}
		if err := s.hear(ctx); err != nil {
			return s.runner.stored(err)
		}
		switch {
		case s.outcome != nil && s.outcome.Error != nil && s.outcome.Error.Code == codeCancelled && ctx.Err() != nil:
			return context.Cause(ctx)
		case s.outcome != nil:
			return s.outcome.Error.err()
		case ended && ctx.Err() != nil:
			return context.Cause(ctx)
		case ended:
			return s.explain(verdict)
		case time.Since(probed) < probeEvery:
			continue
		}
		// With no worker left to stop, there is nothing to wait for.
		if probed = time.Now(); !s.probe(following, since) && ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}

// await outlasts the times when Temporal cannot be reached.
func (s *sending) await(ctx context.Context, unsent bool) (err error) {
	for {
		if err = nil; unsent {
			err = s.Queues.Send(ctx, s.id, s.queue, s.priority)
		}
		if err == nil && unsent {
			crash.Point("sent")
		}
		// Most work is done before this pause is, and then costs no more calls.
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lookAtLeast):
		}
		if unsent = unsent && err != nil; err == nil {
			err = s.Queues.Wait(ctx, s.id)
		}
		if !errors.Is(err, ErrUnreachable) || ctx.Err() != nil {
			return err
		}
		if s.newOutage() {
			s.emit(event.Event{Kind: event.Warning, Level: event.Warn, Code: codeQueue, Message: fmt.Sprintf("%v; the run waits for it", err)})
		}
	}
}

func (s *sending) explain(verdict error) error {
	switch {
	case errors.Is(verdict, ErrUnsent):
		return verdict
	case verdict == nil:
		return plugin.Errorf(codeQueue, "a worker of the queue %s did not find the work in its state store; give every worker the same --state as the run", s.queue)
	}
	return plugin.Errorf(codeQueue, "the queue %s has given the work up: %w", s.queue, verdict)
}

// probe reports whether a worker has the work, and warns of a queue that has none.
func (s *sending) probe(ctx context.Context, since time.Time) (started bool) {
	if s.taken {
		ctx, stop := context.WithTimeout(ctx, probeEvery)
		defer stop()
		started, _ = s.Queues.Started(ctx, s.id) // await says when Temporal cannot be reached
	}
	if started {
		s.noteServed(s.queue)
	} else if warning := s.drought(s.queue, since); warning != "" {
		s.emit(event.Event{Kind: event.Warning, Level: event.Warn, Code: codeQueue, Message: warning})
	}
	return started
}

// hear reads the new notes. A question stays in the store until it is answered, and the outcome
// until the work is taken back, so a submitter that dies meanwhile finds them again.
func (s *sending) hear(ctx context.Context) error {
	const notesAtOnce = 100
	for {
		notes, err := s.Held.Notes(context.Background(), s.id, s.heardUpTo, notesAtOnce)
		if err != nil || len(notes) == 0 {
			return err
		}
		s.noteServed(s.queue)
		var relayed []int64
		for _, stored := range notes {
			var n note
			if err := json.Unmarshal(stored.Body, &n); err != nil {
				return s.Held.Explain(fmt.Errorf("%w: a worker's note: %w", state.ErrDamaged, err))
			}
			switch s.heardUpTo = stored.ID; {
			case n.Outcome != nil:
				s.outcome = n.Outcome
			case n.Abort != nil:
				s.runner.abort(n.Abort.err())
			case n.Events == nil:
				s.answers.Go(func() { s.answer(ctx, stored.ID, n) })
			default:
				s.relay(n.Events)
				relayed = append(relayed, stored.ID)
			}
		}
		if len(relayed) > 0 && s.Held.BeforeSync != nil {
			s.Held.BeforeSync() // the catalog takes what it must not lose before the notes go
		}
		if len(relayed) > 0 && s.outcome == nil {
			err = s.Held.DropNotes(relayed)
		}
		if err != nil || len(notes) < notesAtOnce {
			return err
		}
	}
}
