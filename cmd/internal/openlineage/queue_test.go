package openlineage

import (
	"context"
	"strings"
	"testing"
)

func TestAFullQueueDropsAndDoesNotWait(t *testing.T) {
	warnings := make(chan string, 10)
	stuck := &transport{lanes: 1, send: func(ctx context.Context, _ []byte) error {
		<-ctx.Done()
		return ctx.Err()
	}}
	q := newQueue(stuck, func(message string) { warnings <- message })
	for range longestQueue + 2 {
		q.add(&letter{compose: func() *runEvent { return &runEvent{} }, done: make(chan struct{})})
	}
	if warning := <-warnings; !strings.Contains(warning, errDropped.Error()) {
		t.Error(warning)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	q.close(ended, nil)
}
