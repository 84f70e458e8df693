package rowkinds

import (
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

// mostHeldBytes is about the most that one worker holds of a chunk.
const mostHeldBytes = 8 << 20

// inOrder is a transform whose step sees every batch in row order, and one at a time. Workers
// keep their batches until their turn, so that all that is above still runs side by side.
type inOrder struct {
	columns []types.Column
	step    func(b *vec.Batch, out plugin.Output) error
}

func (t inOrder) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	decoder := spill.NewDecoder(t.columns)
	return &holder{out: out, release: func(block []byte) error {
		return eachBatch(decoder, block, func(b *vec.Batch) error { return t.step(b, out) })
	}}, nil
}

func eachBatch(decoder *spill.Decoder, block []byte, take func(*vec.Batch) error) error {
	decoder.Start(block)
	for {
		b, err := decoder.Next()
		if b == nil || err != nil {
			return err
		}
		if err := take(b); err != nil {
			return err
		}
	}
}

// holder is a worker that releases its rows, as one block, in its turn.
type holder struct {
	out     plugin.Output
	block   []byte
	release func(block []byte) error
}

func (h *holder) Process(b *vec.Batch) error {
	if h.block = spill.Encode(h.block, b); len(h.block) < mostHeldBytes {
		return nil
	}
	if err := h.out.AwaitTurn(); err != nil {
		return err
	}
	return h.Flush()
}

func (h *holder) Flush() error {
	block := h.block
	if h.block = h.block[:0]; len(block) == 0 {
		return nil
	}
	return h.release(block)
}

// spooler is the first half of a transform that gives its rows only once it has them all.
type spooler struct{ spool *spill.Spool }

func (s spooler) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	return &holder{out: out, release: s.spool.Write}, nil
}

// sift hands the good rows of b to pass and rejects the others, in row order, so that the rows
// before a fatal one get as far at any batch size. The worker must be a plugin.Flusher, for
// which Reject fails at once.
func sift(out plugin.Output, b *vec.Batch, faults vec.Faults, pass func(rows []int32) error) error {
	rows := b.Rows
	for len(faults) > 0 {
		good, _ := slices.BinarySearch(rows, faults[0].Row)
		bad := 1
		for bad < len(faults) && faults[bad].Row == rows[good+bad] {
			bad++
		}
		if err := pass(rows[:good]); err != nil {
			return err
		}
		if err := out.Reject(b, faults[:bad]); err != nil {
			return err
		}
		rows, faults = rows[good+bad:], faults[bad:]
	}
	return pass(rows)
}

// emitSifted is sift for a result that has the same cells as b.
func emitSifted(out plugin.Output, b, result *vec.Batch, faults vec.Faults) error {
	part := *result
	return sift(out, b, faults, func(rows []int32) error {
		part.Rows = rows
		return out.Emit(0, &part)
	})
}
