package sorting

import (
	"slices"
	"sync"
	"sync/atomic"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

// store holds a component's runs, and is the plugin.Source of their rows.
type store struct {
	*layout
	blockPool
	flow     plugin.Flow
	memory   *spill.Account
	distinct bool

	runBytes, pieceBytes int
	// fanIn is the most spooled runs that are read at once.
	fanIn   int
	workers atomic.Int32
	lanes   []lane

	spooled []*run // in the order of the input
	output  cutter
}

// lane is one goroutine's part in combining runs.
type lane struct {
	sorter
	piece  []byte
	blocks []block
}

func newStore(flow plugin.Flow, by spec.Keys, distinct bool) *store {
	s := &store{layout: newLayout(flow, by), flow: flow, memory: flow.Memory(), distinct: distinct}
	share := s.memory.Share()
	s.runBytes = int(min(max(share/128, 2<<10), 64<<20))
	s.blockBytes = int(min(max(share/1024, 1<<10), 128<<10))
	s.pieceBytes = min(flow.BatchRows()<<10, 8*s.blockBytes)
	s.fanIn = int(min(max(share/int64(8*s.blockBytes), 4), 64))
	return s
}

// combine merges runs into one in a file, on as many cores as the dataflow has workers.
func (s *store) combine(runs []*run) (*run, error) {
	merged := &run{spool: s.memory.NewFile(), level: runs[0].level + 1}
	c := cutter{s, slices.Clone(runs)}
	for len(s.lanes) < max(int(s.workers.Load()), 1) {
		s.lanes = append(s.lanes, lane{})
	}
	lanes := s.lanes
	for len(c.runs) > 0 {
		err := s.flow.Err()
		var sorting sync.WaitGroup
		for i := 0; i < len(lanes) && err == nil; i++ {
			lane := &lanes[i]
			lane.piece, err = c.cut(lane.piece)
			sorting.Go(func() { lane.blocks = s.makeBlocks(lane.sort(s.distinct, lane.piece)) })
		}
		sorting.Wait()
		for i := 0; i < len(lanes) && err == nil; i++ {
			err = merged.write(&s.blockPool, lanes[i].blocks)
		}
		if err != nil {
			return nil, err
		}
	}
	return merged, nil
}

func (s *store) combineLast(n int) error {
	first := len(s.spooled) - n
	merged, err := s.combine(s.spooled[first:])
	if err == nil {
		s.spooled = append(s.spooled[:first], merged)
	}
	return err
}

// add takes a spooled run. Merging as they come bounds the open files too.
func (s *store) add(r *run) error {
	s.spooled = append(s.spooled, r)
	for n := len(s.spooled); n >= s.fanIn && s.spooled[n-s.fanIn].level == s.spooled[n-1].level; n = len(s.spooled) {
		if err := s.combineLast(s.fanIn); err != nil {
			return err
		}
	}
	return nil
}

// finish readies the output: the spooled runs, and after them those in memory.
func (s *store) finish(inMemory []*run) error {
	for len(s.spooled) > s.fanIn {
		if err := s.combineLast(min(s.fanIn, len(s.spooled)-s.fanIn+1)); err != nil {
			return err
		}
	}
	s.output = cutter{s, slices.Concat(s.spooled, inMemory)}
	return nil
}

func (s *store) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &reader{store: s, out: out, unpacker: unpacker{layout: s.layout, batch: vec.NewBatch(s.columns)}}, nil
}

type reader struct {
	store    *store
	out      plugin.Output
	piece    []byte
	sorter   sorter
	unpacker unpacker
}

func (r *reader) Claim() (more bool, err error) {
	r.piece, err = r.store.output.cut(r.piece)
	return err == nil && len(r.piece) > 0, err
}

func (r *reader) Read() error {
	most := r.store.flow.BatchRows()
	for rows := r.sorter.sort(r.store.distinct, r.piece); len(rows) > 0; {
		b, err := r.unpacker.unpack(rows[:min(len(rows), most)])
		if err == nil {
			err = r.out.Emit(0, b)
		}
		if err != nil {
			return err
		}
		rows = rows[b.Len:]
	}
	return nil
}
