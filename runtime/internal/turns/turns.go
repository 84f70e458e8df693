// Package turns queues the steps that need the same thing, such as a session or a database
// with a single writer, and refuses a wait that could never end.
package turns

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Owner is a step. It cannot end, and so keeps what it holds, while a step below it waits.
type Owner struct {
	Parent *Owner
	Name   string
}

func (o *Owner) within(other *Owner) bool {
	for ; o != nil; o = o.Parent {
		if o == other {
			return true
		}
	}
	return false
}

// Need is a claim on something. Claims on one Key exclude each other unless both are Shared.
type Need struct {
	Key    string
	Shared bool
	// What names the thing in a message.
	What string
}

type claim struct {
	owner *Owner
	needs []Need
	// granted is closed once the claim is held.
	granted chan struct{}
}

// Queue hands out turns. Its zero value is ready.
type Queue struct {
	lock          sync.Mutex
	held, waiting []*claim
}

// Deadlock is a wait that could never end.
type Deadlock struct {
	What, Holder string
	// Crossed is set if the holder is not around the step, but waits for one that is.
	Crossed bool
}

func (d *Deadlock) Error() string {
	if d.Crossed {
		return fmt.Sprintf("the step needs %s, which the transaction of %s holds while it waits for the transaction around this step; "+
			"order the two with `after`, or give them retries", d.What, d.Holder)
	}
	return fmt.Sprintf("the step needs %s, which the transaction of %s holds until this step has ended; "+
		"let the step join that transaction, or move it after it", d.What, d.Holder)
}

// Take waits until it can have all the needs at once, so their order does not matter.
func (q *Queue) Take(ctx context.Context, owner *Owner, needs []Need) (release func(), err error) {
	if len(needs) == 0 {
		return func() {}, nil
	}
	c := &claim{owner: owner, needs: needs, granted: make(chan struct{})}
	release = sync.OnceFunc(func() { q.withdraw(c) })
	held, err := q.enter(c)
	switch {
	case err != nil:
		return nil, err
	case held:
		return release, nil
	}
	select {
	case <-c.granted:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, context.Cause(ctx)
	}
}

// enter grants a claim or queues it. Only a new waiter can close a ring: a step takes its
// turn before anything below it starts, so nothing waits below a new holder.
func (q *Queue) enter(c *claim) (held bool, err error) {
	q.lock.Lock()
	defer q.lock.Unlock()
	if q.grant(c) {
		return true, nil
	}
	q.waiting = append(q.waiting, c)
	if deadlock := q.deadlock(c, c, map[*claim]bool{}); deadlock != nil {
		q.waiting = without(q.waiting, c)
		return false, deadlock
	}
	return false, nil
}

func (q *Queue) grant(c *claim) bool {
	if slices.ContainsFunc(q.held, func(h *claim) bool { return c.clash(h) != nil }) {
		return false
	}
	q.held = append(q.held, c)
	close(c.granted)
	return true
}

// withdraw ends a claim, held or waiting, and hands on what it held to those that came first.
func (q *Queue) withdraw(c *claim) {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.held = without(q.held, c)
	stillWaiting := q.waiting[:0]
	for _, w := range q.waiting {
		if w != c && !q.grant(w) {
			stillWaiting = append(stillWaiting, w)
		}
	}
	q.waiting = stillWaiting
}

func without(claims []*claim, c *claim) []*claim {
	return slices.DeleteFunc(claims, func(other *claim) bool { return other == c })
}

func (c *claim) clash(other *claim) *Need {
	for i, a := range c.needs {
		for _, b := range other.needs {
			if a.Key == b.Key && (!a.Shared || !b.Shared) {
				return &c.needs[i]
			}
		}
	}
	return nil
}

// deadlock looks for a chain of holders, each waiting on the next, from c back to first.
func (q *Queue) deadlock(first, c *claim, seen map[*claim]bool) *Deadlock {
	seen[c] = true
	for _, holder := range q.held {
		need := c.clash(holder)
		if need == nil {
			continue
		}
		for _, w := range q.waiting {
			if w.owner.within(holder.owner) && (w == first || !seen[w] && q.deadlock(first, w, seen) != nil) {
				return &Deadlock{What: need.What, Holder: holder.owner.Name, Crossed: w != first}
			}
		}
	}
	return nil
}
