package control

import (
	"context"
	"slices"
	"sync"

	"pkgflow/compiler/ir"
)

// notices takes the warnings and the progress of a task or a dataflow to the handlers, beside
// the step: a handler may have to wait for a database that the step holds.
type notices struct {
	frame   *frame
	ctx     context.Context
	lock    sync.Mutex
	pending []heard
	busy    bool
	runner  sync.WaitGroup
}

func (n *notices) add(h heard) {
	n.lock.Lock()
	defer n.lock.Unlock()
	if h.event == ir.OnProgress {
		// A slow handler hears only the latest.
		n.pending = slices.DeleteFunc(n.pending, func(old heard) bool { return old.event == ir.OnProgress })
	}
	if n.pending = append(n.pending, h); !n.busy {
		n.busy = true
		n.runner.Go(n.deliver)
	}
}

func (n *notices) deliver() {
	for {
		n.lock.Lock()
		if n.busy = len(n.pending) > 0; !n.busy {
			n.lock.Unlock()
			return
		}
		h := n.pending[0]
		n.pending = n.pending[1:]
		n.lock.Unlock()
		_ = n.frame.raise(n.ctx, h) // only a start handler gives an error
	}
}

func (n *notices) wait() { n.runner.Wait() }
