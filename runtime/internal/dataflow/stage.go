package dataflow

import (
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// These bound what a Flusher holds when a chunk multiplies, as it can in a join.
const (
	mostHeldRows  = 1 << 17
	mostHeldBytes = 8 << 20
)

// stage is one worker's part of a node, and the plugin.Output that it is given.
type stage struct {
	worker  *worker
	node    *node
	outputs [][]*stage
	// relays is set at the head of a spool's pipeline, and spools at the end of an edge
	// that waits. Neither counts rows.
	relays, spools bool

	processor plugin.Worker
	flusher   plugin.Flusher
	held      int // rows since the last flush
	heldBytes int // their weight
	broken    bool

	rejects *rejects
	doom    *doom
}

// connectHead builds the stages below the start of the pipeline.
func (s *stage) connectHead() error {
	e := s.worker.pipeline.start.spooled
	if e == nil {
		return s.connect()
	}
	next, err := s.worker.stageFor(e)
	s.relays, s.outputs = true, [][]*stage{{next}}
	return err
}

func (s *stage) connect() error {
	w := s.worker
	s.outputs = make([][]*stage, len(s.node.outputs))
	for i, edges := range s.node.outputs {
		for _, e := range edges {
			switch {
			case e.to.finished:
			case w.pipeline.streaming[e]:
				next, err := w.stageFor(e)
				if err != nil {
					return err
				}
				s.outputs[i] = append(s.outputs[i], next)
			default:
				writer := &spoolWriter{edge: e}
				next := &stage{worker: w, node: e.to, spools: true, processor: writer, flusher: writer}
				w.flushers = append(w.flushers, next)
				s.outputs[i] = append(s.outputs[i], next)
			}
		}
	}
	return nil
}

func (w *worker) stageFor(e *edge) (*stage, error) {
	s := &stage{worker: w, node: e.to}
	var err error
	if s.processor, err = e.to.transform.NewWorker(e.input, s); err != nil {
		return nil, e.to.blame(err)
	}
	if flusher, ok := s.processor.(plugin.Flusher); ok {
		s.flusher = flusher
		w.flushers = append(w.flushers, s)
	}
	return s, s.connect()
}

// weight estimates, from a sample of the rows, what a copy of their strings and lists takes.
// Multiplied rows share those until they are copied.
func weight(b *vec.Batch) (bytes int) {
	const stride, itemBytes = 16, 16
	for _, v := range b.Cols {
		storage := vec.StorageOf(v.Type.Kind)
		for k := 0; k < len(b.Rows) && (storage == vec.InStrs || storage == vec.InItems); k += stride {
			switch i, alike := b.Rows[k], min(stride, len(b.Rows)-k); {
			case v.IsNull(i):
			case storage == vec.InStrs:
				bytes += alike * len(v.Strs[i])
			default:
				bytes += alike * len(v.Items[i]) * itemBytes
			}
		}
	}
	return bytes
}

func (s *stage) takeHalves(b *vec.Batch) error {
	half, middle := *b, len(b.Rows)/2
	half.Rows = b.Rows[:middle:middle]
	if err := s.take(&half); err != nil {
		return err
	}
	half.Rows = b.Rows[middle:]
	return s.take(&half)
}

func (s *stage) take(b *vec.Batch) error {
	defer s.worker.turnTo(s.worker.turnTo(s.node))
	if s.flusher != nil {
		bytes := weight(b)
		if bytes > mostHeldBytes && len(b.Rows) > 1 {
			return s.takeHalves(b)
		}
		s.heldBytes += bytes
	}
	if !s.spools {
		s.node.taken.Add(int64(len(b.Rows)))
	}
	// It stays broken through an error or a panic: what it holds may then have a gap.
	s.broken = true
	if err := s.settle(s.processor.Process(b)); err != nil {
		return s.node.blame(err)
	}
	s.broken = false
	if s.held += len(b.Rows); s.flusher == nil || s.held < mostHeldRows && s.heldBytes < mostHeldBytes {
		return nil
	}
	if err := s.AwaitTurn(); err != nil {
		return err
	}
	return s.flush()
}

func (s *stage) flush() (err error) {
	if s.held == 0 || s.broken {
		return nil
	}
	defer func() { s.broken, err = err != nil, s.node.blame(err) }()
	defer catchPanic(&err)
	defer s.worker.turnTo(s.worker.turnTo(s.node))
	s.held, s.heldBytes = 0, 0
	return s.flusher.Flush()
}

func (s *stage) useLull() (err error) {
	settler, ok := s.flusher.(plugin.Settler)
	if !ok {
		return nil
	}
	defer func() { err = s.node.blame(err) }()
	defer catchPanic(&err)
	defer s.worker.turnTo(s.worker.turnTo(s.node))
	settler.Settle()
	return nil
}

// AwaitTurn is plugin.Output's.
func (s *stage) AwaitTurn() error { return s.worker.awaitTurn() }

// Emit is plugin.Output's.
func (s *stage) Emit(output int, b *vec.Batch) error {
	if s.doom == nil {
		return s.send(output, b)
	}
	if slices.Contains(s.doom.served, output) {
		return s.doom.err
	}
	s.doom.served = append(s.doom.served, output)
	return s.send(output, s.doom.before(b))
}

func (s *stage) send(output int, b *vec.Batch) error {
	if len(b.Rows) == 0 {
		return nil
	}
	if !s.relays {
		s.node.given[output].Add(int64(len(b.Rows)))
	}
	for _, next := range s.outputs[output] {
		if err := next.take(b); err != nil {
			return err
		}
	}
	return nil
}

// settle returns the error of a call into the component, or else that of its bad row.
func (s *stage) settle(err error) error {
	if err == nil && s.doom != nil {
		return s.doom.err
	}
	return err
}
