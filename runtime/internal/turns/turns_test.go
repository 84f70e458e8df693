package turns

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func exclusive(keys ...string) (needs []Need) {
	for _, key := range keys {
		needs = append(needs, Need{Key: key, What: key})
	}
	return needs
}

func shared(key string) []Need { return []Need{{Key: key, Shared: true, What: key}} }

// request is a Take in the background.
type request struct {
	done    atomic.Bool
	release func()
	err     error
}

// ask returns once the request has been granted or refused, or is waiting.
func ask(ctx context.Context, q *Queue, owner *Owner, needs []Need) *request {
	r := &request{}
	go func() {
		r.release, r.err = q.Take(ctx, owner, needs)
		r.done.Store(true)
	}()
	synctest.Wait()
	return r
}

func (r *request) expect(t *testing.T, want string) *request {
	t.Helper()
	synctest.Wait()
	got := "waiting"
	if r.done.Load() {
		if got = "granted"; r.err != nil {
			got = "refused"
		}
	}
	if got != want {
		t.Fatalf("the request is %s, want %s", got, want)
	}
	return r
}

func TestReadersShareAndWritersWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, ctx := &Queue{}, t.Context()
		first := ask(ctx, q, &Owner{}, shared("a")).expect(t, "granted")
		second := ask(ctx, q, &Owner{}, shared("a")).expect(t, "granted")
		writer := ask(ctx, q, &Owner{}, exclusive("a"))
		first.release()
		first.release() // a second call frees nothing more
		writer.expect(t, "waiting")
		second.release()
		writer.expect(t, "granted")
		reader := ask(ctx, q, &Owner{}, shared("a")).expect(t, "waiting")
		writer.release()
		reader.expect(t, "granted")
	})
}

func TestAWaiterHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, ctx := &Queue{}, t.Context()
		b := ask(ctx, q, &Owner{}, exclusive("b"))
		both := ask(ctx, q, &Owner{}, exclusive("a", "b"))
		a := ask(ctx, q, &Owner{}, exclusive("a")).expect(t, "granted")
		b.release()
		both.expect(t, "waiting")
		a.release()
		both.expect(t, "granted")
	})
}

func TestCancellationEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, cause := &Queue{}, errors.New("timed out")
		ctx, cancel := context.WithCancelCause(t.Context())
		holder := ask(ctx, q, &Owner{}, exclusive("a"))
		waiter := ask(ctx, q, &Owner{}, exclusive("a"))
		cancel(cause)
		if err := waiter.expect(t, "refused").err; !errors.Is(err, cause) {
			t.Fatalf("got %v, want the cause", err)
		}
		holder.release()
		ask(t.Context(), q, &Owner{}, exclusive("a")).expect(t, "granted")
	})
}

// In a ring, a step below each holder asks for what the next one holds. A ring of one waits
// for its own transaction.
func TestTheWaitThatClosesARingIsRefused(t *testing.T) {
	for size := 1; size <= 4; size++ {
		synctest.Test(t, func(t *testing.T) {
			q, ctx := &Queue{}, t.Context()
			var owners []*Owner
			var holders, waiters []*request
			for i := range size {
				owners = append(owners, &Owner{Name: fmt.Sprint("holder ", i)})
				holders = append(holders, ask(ctx, q, owners[i], exclusive(fmt.Sprint(i))))
			}
			for i, owner := range owners {
				waiters = append(waiters, ask(ctx, q, &Owner{Parent: &Owner{Parent: owner}}, exclusive(fmt.Sprint((i+1)%size))))
			}
			got, _ := errors.AsType[*Deadlock](waiters[size-1].expect(t, "refused").err)
			if want := (Deadlock{What: "0", Holder: "holder 0", Crossed: size > 1}); got == nil || *got != want {
				t.Fatalf("got %#v, want %#v", got, want)
			}
			for i := size - 1; i > 0; i-- {
				waiters[i-1].expect(t, "waiting")
				holders[i].release()
				waiters[i-1].expect(t, "granted")
			}
		})
	}
}

func TestTurnsExcludeEachOther(t *testing.T) {
	const keys, workers, rounds = 3, 6, 200
	var q Queue
	var counts [keys]int // guarded by the turns alone
	var running sync.WaitGroup
	for w := range workers {
		running.Go(func() {
			a, b := w%keys, (w+1)%keys
			for range rounds {
				release, err := q.Take(t.Context(), &Owner{}, exclusive(fmt.Sprint(a), fmt.Sprint(b)))
				if err != nil {
					t.Error(err)
					return
				}
				counts[a]++
				counts[b]++
				release()
			}
		})
	}
	running.Wait()
	if each := 2 * workers * rounds / keys; counts != [keys]int{each, each, each} {
		t.Fatalf("got %v, want %d each", counts, each)
	}
}

func TestWaitersAreServedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		var line []*request
		for range 50 {
			line = append(line, ask(t.Context(), &q, &Owner{}, exclusive("a")))
		}
		for _, r := range line {
			r.expect(t, "granted").release()
		}
	})
}
