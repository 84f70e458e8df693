package control

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/dataflow"
	"pkgflow/runtime/internal/eval"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

const progressInterval = 250 * time.Millisecond

func (a *attempt) runDataflow() (salvaged bool, err error) {
	f := a.frame
	// A replay must compute the rows that were committed, so it keeps the first attempt's now().
	f.node.Change(func(record *journal.Record) {
		record.Now = cmp.Or(record.Now, a.view.now)
		a.view.now = record.Now
	})
	return a.runComponents(f.step.Components)
}

func defaultWorkers() int {
	if cores := goruntime.GOMAXPROCS(0); cores > 1 {
		return cores + 1 // one more keeps the cores busy while another waits for its turn
	}
	return 1
}

func (a *attempt) runComponents(components []*ir.Component) (salvaged bool, err error) {
	f, r := a.frame, a.frame.runner
	workers := int64(defaultWorkers())
	if f.options.Threads != nil {
		workers = min(workers, *f.options.Threads)
	}
	flow := dataflow.New(components, dataflow.Config{
		Registry: r.Registry, Conflict: a.conflict, Saved: a.saved, Memory: r.Budget,
		RunFolder: r.Identity.Folder, BatchRows: r.BatchRows, Workers: int(workers),
		Show:  func(path string) string { return a.Show(spec.Path(path)) },
		Scope: func(c *ir.Component, onlyErrors bool) dataflow.Scope { return &componentScope{a, c, onlyErrors} },
	})
	stop := a.reportProgress(flow)
	salvaged, err = flow.Run(a)
	stop()
	f.counts = flow.Counts()
	parts := map[string]journal.Value{}
	for _, c := range f.counts {
		parts[c.Name+".rows"] = count64(c.Rows)
		for _, output := range c.Outputs {
			parts[c.Name+"."+output.Name+".rows"] = count64(output.Value)
		}
	}
	if a.offer(parts); err == nil {
		f.emit(event.Event{Kind: event.Counted, Level: event.Debug, Components: slices.Clone(f.counts)})
		a.notices.add(progress(f.counts))
	}
	return salvaged, err
}

// chargeDestinations shares the time that commits and syncs took among the destinations that had rows.
func (f *frame) chargeDestinations(since time.Time) {
	var writers []*event.Component
	for i, c := range f.counts {
		if c.Class == string(ir.ClassDestination) && c.Rows > 0 {
			writers = append(writers, &f.counts[i])
		}
	}
	took := time.Since(since)
	for _, c := range writers {
		c.Time += took / time.Duration(len(writers))
	}
}

func (a *attempt) reportProgress(flow *dataflow.Flow) (stop func()) {
	return every(progressInterval, func() {
		counts := flow.Counts()
		a.frame.emit(event.Event{Kind: event.Progress, Level: event.Info, Components: counts})
		a.notices.add(progress(counts))
	})
}

func progress(counts []event.Component) heard {
	var parts []string
	for _, c := range counts {
		if c.Class != string(ir.ClassTransform) {
			parts = append(parts, fmt.Sprintf("%s %d rows", c.Name, c.Rows))
		}
	}
	return heard{event: ir.OnProgress, code: ir.OnProgress, message: strings.Join(parts, ", ")}
}

func (a *attempt) databasesOf(c *ir.Component, each func(*connection, use) bool) bool {
	return slices.ContainsFunc(a.uses, func(u use) bool {
		found, err := a.frame.database(u.ref)
		return u.component == c && err == nil && each(found, u)
	})
}

func (a *attempt) conflict(source, other *ir.Component) bool {
	return a.databasesOf(source, func(read *connection, reading use) bool {
		return a.databasesOf(other, func(c *connection, u use) bool {
			return a.frame.sessionKey(read, reading) == a.frame.sessionKey(c, u)
		})
	})
}

// saved keeps a reference that the dataflow's own commits may change before a replay.
func (a *attempt) saved(source *ir.Component) (prefix string, reuse bool) {
	f := a.frame
	written := map[ir.Ref]bool{}
	for _, u := range a.uses {
		if u.writes {
			written[u.ref] = true
		}
	}
	commitsInParts := len(written) > 1 || slices.ContainsFunc(f.step.Components, commitsEarly)
	if !commitsInParts || f.node.Passing() || !a.databasesOf(source, func(c *connection, _ use) bool { return f.writesTo(c) }) {
		return "", false
	}
	record := f.node.Record()
	name := digest(fmt.Append(nil, f.node.Key(), record.Generation, hashIR(source)))
	return filepath.Join(f.runner.Identity.Folder, name), record.Committed != ""
}

// componentScope is an attempt as one component sees it.
type componentScope struct {
	*attempt
	component  *ir.Component
	onlyErrors bool
}

func (s *componentScope) Compile(e *ir.Expr, layout plugin.Layout) (plugin.Expression, error) {
	return eval.Compile(s.view, e, layout)
}

func (s *componentScope) Session(ref spec.Connection) (dialect.Database, dialect.Session, error) {
	return s.sessionFor(ref, s.component)
}

func (s *componentScope) Pin(value []byte) []byte {
	s.frame.node.Change(func(r *journal.Record) {
		if earlier := r.Pinned[s.component.Name]; earlier != nil && (r.Committed != "" || len(r.Progress) > 0) {
			value = earlier
			return
		}
		pinned := map[string][]byte{}
		maps.Copy(pinned, r.Pinned)
		pinned[s.component.Name], r.Pinned = value, pinned
	})
	return value
}

func (s *componentScope) Target(ref spec.Connection, p plugin.Participant) (plugin.Target, error) {
	return s.join(ref, s.component, p)
}

func (s *componentScope) CreateFile(o plugin.FileOptions) (io.Writer, error) {
	return s.createFile(o, s.component.Name, s.onlyErrors)
}

func (s *componentScope) ChangeFiles(folder spec.Path) (*plugin.FileChanges, error) {
	return s.changeFiles(folder, s.component.Name)
}
