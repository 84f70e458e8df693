package openlineage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

const longestQueue = 4096

var (
	errLate    = errors.New("it did not answer in time")
	errDropped = errors.New("events came faster than it took them")
)

// letter is an event that waits for its turn. It is composed then, away from the event stream.
type letter struct {
	compose func() *runEvent
	// after is a letter that must be delivered first, or nil.
	after *letter
	done  chan struct{}
}

type queue struct {
	*transport
	warn    func(message string)
	letters chan *letter
	ctx     context.Context
	abandon context.CancelFunc
	working sync.WaitGroup
}

func newQueue(t *transport, warn func(string)) *queue {
	q := &queue{transport: t, warn: warn, letters: make(chan *letter, longestQueue)}
	q.ctx, q.abandon = context.WithCancel(context.Background())
	for range t.lanes {
		q.working.Go(func() {
			for l := range q.letters {
				q.deliver(l)
			}
		})
	}
	return q
}

func (q *queue) failed(err error) {
	q.warn(fmt.Sprintf("the OpenLineage backend does not get all of this run: %v; check it, and the OPENLINEAGE variables", err))
}

// add never waits.
func (q *queue) add(l *letter) {
	select {
	case q.letters <- l:
	default:
		close(l.done)
		go q.failed(errDropped)
	}
}

func (q *queue) deliver(l *letter) {
	defer close(l.done)
	defer func() { // composing calls the Lineage method of every kind, also of a user's own
		if cause := recover(); cause != nil {
			q.warn(fmt.Sprintf("an OpenLineage event is left out, for tracing its columns failed: %v; report this as a bug", cause))
		}
	}()
	if l.after != nil {
		<-l.after.done // it left the queue earlier
	}
	if q.ctx.Err() != nil {
		return
	}
	event, err := json.Marshal(l.compose())
	if err == nil {
		err = q.send(q.ctx, event)
	}
	if err != nil && q.ctx.Err() == nil {
		q.failed(err)
	}
}

// close delivers what is left and then the last letter, until ctx ends. The last one does not
// wait for a long queue, for without it the run would seem to go on for ever.
func (q *queue) close(ctx context.Context, last *letter) {
	defer q.abandon()
	close(q.letters)
	drained, finished := make(chan struct{}), make(chan struct{})
	go func() {
		q.working.Wait()
		close(drained)
	}()
	go func() {
		deadline, _ := ctx.Deadline()
		select {
		case <-drained:
		case <-time.After(time.Until(deadline) / 2):
		}
		if last != nil {
			q.deliver(last)
		}
		<-drained
		close(finished)
	}()
	select {
	case <-finished:
	case <-ctx.Done():
		q.failed(errLate)
	}
}
