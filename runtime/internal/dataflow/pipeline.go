package dataflow

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"pkgflow/runtime/plugin"
)

// pipeline takes the chunks of one source through all that streams below it.
type pipeline struct {
	flow   *Flow
	start  start
	source plugin.Source
	// streaming is fixed before the workers start, since they add spools as they go.
	streaming map[*edge]bool
	workers   sync.WaitGroup

	claiming sync.Mutex
	claimed  int64
	started  int
	drained  bool

	turns   sync.Mutex
	turned  sync.Cond
	current int64 // the chunk whose turn it is
	err     error // of the first chunk that failed
}

func (p *pipeline) run(ctx context.Context) error {
	p.turned.L = &p.turns
	p.streaming = map[*edge]bool{}
	for _, n := range p.flow.nodes {
		for _, e := range n.inputs {
			p.streaming[e] = e.streams()
		}
	}
	p.started = 1
	p.work(ctx)
	p.workers.Wait()
	return p.err
}

// worker is one goroutine's copy of the pipeline.
type worker struct {
	pipeline *pipeline
	reader   plugin.Reader
	head     *stage
	flushers []*stage // each before those that it feeds
	chunk    int64
	hasTurn  bool
	meter
}

func (p *pipeline) work(ctx context.Context) {
	w := &worker{pipeline: p, meter: meter{clock: &p.flow.clock}}
	for {
		more, err := w.claim(ctx)
		if !more {
			return
		}
		if err == nil {
			err = w.read()
		}
		if !w.endChunk(ctx, err) {
			return
		}
		for _, s := range w.flushers {
			if err := s.useLull(); err != nil {
				p.wake(0, err)
				return
			}
		}
	}
}

// wake passes the turn on by so many chunks, or stops the workers with an error.
func (p *pipeline) wake(chunks int64, err error) {
	p.turns.Lock()
	defer p.turns.Unlock()
	p.current, p.err = p.current+chunks, cmp.Or(p.err, err)
	p.turned.Broadcast()
}

// claim takes the next chunk. A failure to do so counts as a chunk, and so waits its turn.
func (w *worker) claim(ctx context.Context) (more bool, err error) {
	p := w.pipeline
	p.claiming.Lock()
	defer p.claiming.Unlock()
	if p.drained {
		return false, nil
	}
	if more, err = w.claimFromSource(ctx); !more || err != nil {
		p.drained = true
	}
	if !more && err == nil {
		return false, nil
	}
	w.chunk, w.hasTurn = p.claimed, false
	p.claimed++
	// Workers are added one at a time, so that a small file pays for few.
	if p.started < p.flow.Workers && !p.drained {
		p.started++
		p.workers.Go(func() { p.work(ctx) })
	}
	return true, p.start.node.blame(err)
}

func (w *worker) claimFromSource(ctx context.Context) (more bool, err error) {
	defer catchPanic(&err)
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	defer w.turnTo(w.turnTo(w.pipeline.start.node))
	if w.reader == nil {
		w.head = &stage{worker: w, node: w.pipeline.start.node}
		if w.reader, err = w.pipeline.source.NewReader(w.head); err != nil {
			return false, err
		}
	}
	if more, err = w.reader.Claim(); more && err == nil && w.head.outputs == nil {
		err = w.head.connectHead()
	}
	return more, err
}

func (w *worker) read() (err error) {
	defer func() { err = w.head.node.blame(err) }()
	defer catchPanic(&err)
	defer w.turnTo(w.turnTo(w.head.node))
	return w.head.settle(w.reader.Read())
}

// endChunk flushes in the chunk's turn and passes the turn on. After a bad row it still
// flushes, so that the rows before it get as far as they would in a smaller batch.
func (w *worker) endChunk(ctx context.Context, err error) (goOn bool) {
	if w.awaitTurn() != nil {
		return false
	}
	for _, s := range w.flushers {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
			break
		}
		if flushErr := s.flush(); flushErr != nil && (err == nil || s.node.onlyErrors) {
			err = errors.Join(flushErr, err)
		}
	}
	w.pipeline.wake(1, err)
	return err == nil
}

func (w *worker) awaitTurn() error {
	if w.hasTurn {
		return nil
	}
	defer w.turnTo(w.turnTo(nil))
	p := w.pipeline
	p.turns.Lock()
	defer p.turns.Unlock()
	for p.current != w.chunk && p.err == nil {
		p.turned.Wait()
	}
	if p.err != nil {
		return errAbandoned
	}
	w.hasTurn = true
	return nil
}
