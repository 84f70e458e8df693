package dataflow

import (
	"sync"
	"time"

	"pkgflow/runtime/internal/tally"
)

// clock divides a dataflow's time among its components. It runs at 1/n of real time while n
// goroutines are at work, so their charges add up to the whole. A component that the others
// wait for then has the time to itself, which adding up each worker's own time would not show.
type clock struct {
	lock    sync.Mutex
	atWork  int
	reading time.Duration
	readAt  time.Time
}

// read returns the time so far, and changes the number of goroutines at work.
func (c *clock) read(change int) time.Duration {
	c.lock.Lock()
	defer c.lock.Unlock()
	now := time.Now()
	if c.atWork > 0 {
		c.reading += now.Sub(c.readAt) / time.Duration(c.atWork)
	}
	c.readAt, c.atWork = now, c.atWork+change
	return c.reading
}

// meter charges one goroutine's time.
type meter struct {
	clock *clock
	node  *node // nil while it waits
	since time.Duration
}

// turnTo charges the time from now on to a node, or to none, and returns the one before.
func (m *meter) turnTo(n *node) (before *node) {
	if !tally.Recorded {
		return nil
	}
	change := 0
	if n != nil {
		change++
	}
	if m.node != nil {
		change--
	}
	now := m.clock.read(change)
	if m.node != nil {
		m.node.time.Add(int64(now - m.since))
	}
	before, m.node, m.since = m.node, n, now
	return before
}
