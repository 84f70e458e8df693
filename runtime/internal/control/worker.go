package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
)

// Worker runs the bodies that submitters send. It is safe for concurrent use.
type Worker struct {
	Name     string
	Registry *plugin.Registry
	Store    *state.Store
	Memory   *spill.Budget
	// Source gives the version with a hash.
	Source func(ctx context.Context, hash string) (*bundle.Bundle, error)
	// Secrets gives values to secret parameters, of the package that was started or of a child.
	Secrets func(pkg *ir.Package, names []string, started bool) (map[string]Setting, error)
	// Hear, if set, hears the events of all that the worker runs.
	Hear event.Subscriber

	prepare  sync.Once
	turns    turns.Queue
	versions *lru.Cache[string, *bundle.Bundle]
	answers  *lru.Cache[string, answer]
}

// mostTakers stops work that kills each worker which takes it.
const mostTakers = 25

// Do runs the work with an id, and stores its outcome. After an error it is for another to take over.
func (w *Worker) Do(id string, epoch int) error {
	w.prepare.Do(func() {
		const remembered = 256 // New refuses only a size below 1
		w.versions, _ = lru.New[string, *bundle.Bundle](remembered)
		w.answers, _ = lru.New[string, answer](remembered)
	})
	lease, err := w.Store.Take(context.Background(), id, epoch)
	if lease == nil {
		return err
	}
	crash.Point("taken")
	g := &guest{Worker: w, lease: lease}
	lease.BeforeSave = g.takeNotes
	g.runner = New(Config{Registry: w.Registry, Spread: true, Identity: Identity{ID: lease.Run.ID, Lineage: lease.Lineage, Started: lease.Started}})
	o, err := g.run()
	if err != nil {
		return err
	}
	crash.Point("worked")
	return lease.Finish(encode(note{Outcome: o}))
}

// guest is one piece of work on a worker.
type guest struct {
	*Worker
	lease  *state.Lease
	brief  brief
	runner *Runner
	// frames are the stand-ins of the brief's.
	frames   []*frame
	files    sync.Map // absolute path → []byte
	children sync.Map // *ir.Package → its file

	lock   sync.Mutex
	events []sentEvent
	notes  []string
}

func (g *guest) run() (*outcome, error) {
	r := g.runner
	interrupt, stopAll := context.WithCancelCause(context.Background())
	defer stopAll(nil)
	ctx, cancel := context.WithCancelCause(interrupt)
	defer cancel(nil)
	r.guest, r.interrupt, r.turns, r.Budget = g, interrupt, &g.turns, g.Memory
	r.Load, r.Configure, r.Subscribers = g.loadChild, g.configure, []event.Subscriber{g.hear}
	r.abort = func(cause error) {
		g.tell(note{Abort: r.sendError(cause)})
		cancel(cause)
	}
	var err error
	if r.Journal, err = journal.Borrow(ctx, g.lease, g.lease.Step); err != nil {
		return nil, err
	}
	g.hear(event.Event{Kind: event.Taken, Level: event.Debug, Time: time.Now().UTC(), Worker: g.Name, RunID: g.lease.Run.ID, Package: g.lease.Package, Step: g.lease.Step})
	g.checkIn(cancel, stopAll)
	defer every(200*time.Millisecond, func() { g.checkIn(cancel, stopAll) })()
	defer g.closeConnections()
	f, err := g.rebuild(ctx)
	if errors.Is(err, errStore) {
		return nil, err
	}
	if err != nil {
		return &outcome{Error: r.sendError(plugin.Errorf(codeQueue, "the worker %s refuses the work: %w", g.Name, err))}, nil
	}
	if g.lease.Takers > 1 {
		f.nextAttempt()
	}
	o := &outcome{Error: r.sendError(f.transact(ctx))}
	o.Parts, o.Assigned, o.Counts = f.parts, journal.Assignments(f.sets), f.counts
	return o, r.Journal.Save()
}

// errStore marks a failure that is the worker's own, and that another may not have.
var errStore = errors.New("the worker cannot read the work")

func (g *guest) readBrief() error {
	var header struct{ Version int }
	if err := json.Unmarshal([]byte(g.lease.Brief), &header); err == nil && header.Version != briefVersion {
		return fmt.Errorf("it was sent in format %d, and this release reads %d; give the run and the workers the same release", header.Version, briefVersion)
	}
	if g.lease.Takers > mostTakers {
		return fmt.Errorf("%d workers before it were lost with it; look in their logs, and at the memory that it needs", mostTakers)
	}
	return json.Unmarshal([]byte(g.lease.Brief), &g.brief)
}

// checkIn stores what there is to tell, and obeys a request to stop.
func (g *guest) checkIn(cancel, interrupt context.CancelCauseFunc) {
	reason, err := g.lease.Tell()
	var s stop
	switch {
	case err != nil:
		interrupt(err)
	case reason == "" || json.Unmarshal([]byte(reason), &s) != nil:
	case s.Interrupted:
		interrupt(s.Cause.err())
	default:
		cancel(s.Cause.err())
	}
}

func (g *guest) hear(e event.Event) {
	if g.Hear != nil {
		g.Hear(e)
	}
	g.lock.Lock()
	defer g.lock.Unlock()
	const eventsInNote = 1000
	if g.events = append(g.events, sendEvent(e)); len(g.events) >= eventsInNote {
		g.closeNote()
	}
}

func (g *guest) closeNote() {
	if len(g.events) > 0 {
		g.notes, g.events = append(g.notes, encode(note{Events: g.events})), nil
	}
}

func (g *guest) tell(n note) {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.closeNote()
	g.notes = append(g.notes, encode(n))
}

func (g *guest) takeNotes() (notes []string) {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.closeNote()
	notes, g.notes = g.notes, nil
	return notes
}

// confirm fails once the work is no longer this worker's. Without workers there is nothing to ask.
func (r *Runner) confirm() error {
	if r.guest == nil {
		return nil
	}
	_, err := r.guest.lease.Tell()
	return r.stored(err)
}
