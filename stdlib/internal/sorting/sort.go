package sorting

import (
	"sync"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type sortProperties struct {
	By       spec.Keys `is:"required,ordered" doc:"The columns to order by; desc(column) puts the largest first."`
	Distinct bool      `default:"false" doc:"Of the rows with equal keys, only the first is kept."`
}

func (p *sortProperties) Traits(known func(string) bool) spec.Traits {
	if p.Distinct || !known("distinct") {
		return spec.Traits{ReadsNamed: true}
	}
	return spec.Traits{ReadsNamed: true, Clause: "order by"}
}

var sortKind = plugin.NewTransform(spec.Def[sortProperties]{
	About: spec.About{
		Name: "sort", Blocking: true,
		Doc:   "Orders rows. Those with equal keys keep their order, and null is the smallest value.",
		Holds: []spec.Holding{{What: "every row", Past: spec.Spills}},
	},
	Check: func(p *sortProperties, c spec.Checker) { checkKeys(p.By, c) },
	Outputs: func(_ *sortProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: c.Inputs()[0].Columns}}
	},
}, openSort)

func openSort(flow plugin.Flow, p *sortProperties) (plugin.Transform, error) {
	return &sortTransform{store: newStore(flow, p.By, p.Distinct)}, nil
}

// sortTransform gathers rows in the order of the input, and cuts them into loads.
type sortTransform struct {
	*store
	gathered []byte
	count    int
	loads    []*load
	buffers  sync.Pool // of *[]byte, for gathered
}

// load is rows that become a run in memory. It takes its place in a turn, and is sorted after it,
// so that other workers need not wait.
type load struct {
	run
	unsorted []byte
	once     sync.Once
}

func (t *sortTransform) settle(l *load, s *sorter) {
	l.once.Do(func() {
		buffer := l.unsorted[:0]
		l.blocks, l.unsorted = t.makeBlocks(s.sort(t.distinct, l.unsorted)), nil
		t.buffers.Put(&buffer)
	})
}

// seal makes a load of what is gathered, and reports whether the budget had room for it.
func (t *sortTransform) seal() (l *load, fits bool) {
	l = &load{unsorted: t.gathered, run: run{held: int64(len(t.gathered) + offsetBytes*t.count + t.blockBytes/2)}}
	if fits = t.memory.Take(l.held); !fits {
		t.memory.Force(l.held)
	}
	t.loads, t.gathered, t.count = append(t.loads, l), nil, 0
	if buffer, ok := t.buffers.Get().(*[]byte); ok {
		t.gathered = *buffer
	}
	return l, fits
}

// takeRuns returns the loads, all sorted.
func (t *sortTransform) takeRuns(s *sorter) []*run {
	runs := make([]*run, len(t.loads))
	for i, l := range t.loads {
		t.settle(l, s)
		runs[i] = &l.run
	}
	t.loads = nil
	return runs
}

func (t *sortTransform) EndInput(int) error {
	t.seal()
	t.gathered = nil
	return t.finish(t.takeRuns(&sorter{}))
}

func (t *sortTransform) NewWorker(int, plugin.Output) (plugin.Worker, error) {
	t.workers.Add(1)
	return &sortWorker{shared: t}, nil
}

type sortWorker struct {
	shared *sortTransform
	packed []byte
	count  int
	sealed *load
	sorter sorter
}

// Settle is plugin.Settler's.
func (w *sortWorker) Settle() {
	if w.sealed != nil {
		w.shared.settle(w.sealed, &w.sorter)
		w.sealed = nil
	}
}

func (w *sortWorker) Process(b *vec.Batch) error {
	w.Settle() // after a flush in the middle of a chunk
	w.packed, w.count = w.shared.pack(w.packed, b), w.count+len(b.Rows)
	return nil
}

func (w *sortWorker) Flush() error {
	t := w.shared
	t.gathered, t.count = append(doubled(t.gathered, len(w.packed)), w.packed...), t.count+w.count
	w.packed, w.count = w.packed[:0], 0
	if len(t.gathered) < t.runBytes {
		return nil
	}
	var fits bool
	if w.sealed, fits = t.seal(); fits {
		return nil
	}
	spilled, err := t.combine(t.takeRuns(&w.sorter))
	if err != nil {
		return err
	}
	return t.add(spilled)
}
