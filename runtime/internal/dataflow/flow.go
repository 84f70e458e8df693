package dataflow

import (
	"context"
	"errors"
	"io"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
)

// DefaultBatchRows keeps the columns of a batch of ordinary width in a core's own cache.
const DefaultBatchRows = 1024

// Scope is the running step, as one component sees it.
type Scope interface {
	plugin.Context
	Compile(e *ir.Expr, layout plugin.Layout) (plugin.Expression, error)
	Pin(value []byte) []byte
	ChangeFiles(folder spec.Path) (*plugin.FileChanges, error)
	Target(spec.Connection, plugin.Participant) (plugin.Target, error)
}

// Config is what the control flow gives a dataflow.
type Config struct {
	Registry *plugin.Registry
	// Scope is told whether the component is fed only by `.errors`.
	Scope func(c *ir.Component, onlyErrors bool) Scope
	// Conflict reports whether a source must end before another component is opened,
	// because the two cannot use their database at once.
	Conflict func(source, other *ir.Component) bool
	// Saved is asked about each source that feeds a reference. If its rows are to be kept for
	// a replay, it gives the start of their files' paths, and whether to read those already there.
	Saved func(source *ir.Component) (prefix string, reuse bool)
	// Show gives a file's path as messages do.
	Show      func(path string) string
	Memory    *spill.Budget
	RunFolder string
	BatchRows int
	Workers   int
}

// Flow is one attempt at a dataflow.
type Flow struct {
	Config
	nodes   []*node
	closers []io.Closer
	limits  map[string]*errorLimit // by the component, or the use of a subflow, that has them
	// hurried lets destinations write although a reference is still unread.
	hurried bool
	clock   clock
	// meter is for the work between pipelines.
	meter meter
}

// New prepares a dataflow.
func New(components []*ir.Component, config Config) *Flow {
	f := &Flow{Config: config, nodes: link(components), limits: map[string]*errorLimit{}}
	f.meter.clock = &f.clock
	if f.BatchRows == 0 {
		f.BatchRows = DefaultBatchRows
	}
	for _, source := range f.nodes {
		source.memory = f.Memory.Open()
		for _, other := range f.nodes {
			if source.Class == ir.ClassSource && other.Class != ir.ClassSource && f.mustPrecede(source, other) {
				other.after = append(other.after, source)
			}
		}
	}
	return f
}

// Run moves the rows. After a failure, salvaged tells whether the components that are fed
// only by `.errors` still received every row that had been sent there.
func (f *Flow) Run(ctx context.Context) (salvaged bool, err error) {
	if err = f.widen(); err == nil {
		err = f.restoreSaved()
	}
	if err == nil {
		err = f.schedule(ctx)
	}
	if err != nil && ctx.Err() == nil {
		salvaged = f.salvage(ctx, err)
	}
	for _, n := range f.nodes {
		for _, e := range n.inputs {
			e.dropSpool()
		}
	}
	for _, closer := range f.closers {
		if closeErr := closer.Close(); err == nil {
			err = closeErr
		}
	}
	for _, n := range f.nodes {
		n.memory.Close()
	}
	return salvaged, err
}

// Counts returns what each component has done so far. It is safe to call during Run.
func (f *Flow) Counts() []event.Component {
	counts := make([]event.Component, len(f.nodes))
	for i, n := range f.nodes {
		counts[i] = n.counts()
	}
	return counts
}

// salvage ends every ordinary component where it stands, and runs the others to their end.
func (f *Flow) salvage(ctx context.Context, cause error) bool {
	if failure, ok := errors.AsType[*Failure](cause); ok && failure.onlyErrors {
		return false
	}
	sent := false
	for _, n := range f.nodes {
		for _, e := range n.inputs {
			if n.onlyErrors && e.reference() && !e.from.finished {
				return false
			}
			sent = sent || n.onlyErrors && e.from.given[e.output].Load() > 0
		}
	}
	for _, n := range f.nodes {
		if !n.onlyErrors {
			n.finished, n.source, n.waiting = true, nil, nil
		}
	}
	return sent && f.schedule(ctx) == nil
}

func (f *Flow) open(n *node) (err error) {
	defer func() { err = n.blame(err) }()
	defer catchPanic(&err)
	defer f.meter.turnTo(f.meter.turnTo(n))
	n.opened = true
	view := &component{Scope: f.Scope(n.written, n.onlyErrors), flow: f, node: n}
	if err := f.limitErrors(n, view); err != nil {
		return err
	}
	if n.Class == ir.ClassSource {
		if n.source, err = f.Registry.OpenSource(view, n.Component); err != nil {
			return err
		}
		if closer, ok := n.source.(io.Closer); ok {
			f.closers = append(f.closers, closer)
		}
		if n.onDemand() {
			n.searched, _ = n.source.(plugin.Searchable)
			n.source = nil
		}
		return nil
	}
	if n.transform, err = f.Registry.OpenTransform(view, n.Component); err != nil {
		return err
	}
	n.source, _ = n.transform.(plugin.Source)
	if closer, ok := n.transform.(io.Closer); ok {
		f.closers = append(f.closers, closer)
	}
	if orderer, ok := n.transform.(plugin.InputOrderer); ok {
		n.waiting = orderer.InputOrder()
	}
	return nil
}
