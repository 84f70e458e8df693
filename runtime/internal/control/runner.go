// Package control runs the control flow of a package: its steps in the order of their
// constraints, with their handlers, transactions and checkpoints.
//
// A frame is one step while it runs. What it has done goes into its node of the journal, so
// a retry and a resumed run are the same thing: the frame is entered again, and the steps
// whose nodes have a result are passed over.
package control

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/mask"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
)

// Config is one process's part in a run.
type Config struct {
	Registry *plugin.Registry
	Package  *ir.Package
	// File is the package's absolute path, and Load compiles the packages that it calls.
	File        string
	Load        func(path string) (*ir.Package, error)
	Bundled     map[string][]byte
	Parameters  map[string]types.Value
	Configure   func(child *ir.Package, unset []string) (map[string]Setting, error)
	Logs        []*ir.Instance
	Subscribers []event.Subscriber
	BatchRows   int
	Force       bool
	// Route, if set, leads from the package to the one step that is to run, or to be previewed.
	// Variables then replaces first values, and gives loops their one item.
	Route     []*ir.Step
	Variables map[ir.Ref]types.Value
	Probe     Probe

	Identity Identity
	// Budget is a run's; a preview makes its own, of Memory bytes.
	Budget *spill.Budget
	Memory int64
	// Sender is set if queued steps go to workers. Spread is set if any have, or if this is a worker.
	Sender  *Sender
	Spread  bool
	Journal *journal.Journal
	// Machine and User are this process's.
	Machine, User string
	// Notices are said as the package starts.
	Notices []event.Event
}

// Identity is what all the processes of a run have in common.
type Identity struct {
	ID      string
	Lineage int64
	Started time.Time
	// Folder is for the files that a resumed run needs.
	Folder string
}

// Runner is a run in this process.
type Runner struct {
	Config
	// interrupt ends on Ctrl-C alone; abort also ends the run for fail_package.
	interrupt context.Context
	abort     context.CancelCauseFunc

	// lifetime ends once the run has.
	lifetime context.Context
	// guest is set on a worker, whose runs share their turns.
	guest   *guest
	turns   *turns.Queue
	reaches sync.Map // *ir.Step → *reach
	secrets mask.Secrets
	hashes  sync.Map // *ir.Step or *ir.Expr → string
	called  sync.Map // path → func() (*ir.Package, error)
	entered sync.Map // path → *ir.Package
	// recursions counts the calls under way to a package that is among its own callers.
	recursions atomic.Int64
	unguarded  sync.Once
	// runaway is set once recursion has been refused.
	runaway atomic.Bool
	// reached is set once the step at the end of Route has run.
	reached atomic.Bool
	said    sync.Map // the codes of the failures that have ended the run

	frames   atomic.Int64
	speaking sync.Mutex
	logs     []*logTarget
}

// New prepares a run.
func New(config Config) *Runner {
	return &Runner{Config: config, turns: &turns.Queue{}}
}

// errAborted cancels what is running when a failure ends the whole run.
var errAborted = errors.New("a step has failed the run")

// Run runs the package to its end.
func (r *Runner) Run(ctx context.Context) event.Result {
	root := r.root(ctx)
	lifetime, end := context.WithCancel(context.Background())
	defer end()
	r.lifetime = lifetime
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)
	result, _ := root.run(ctx, newTally(1), nil)
	return result
}

func (r *Runner) root(interrupt context.Context) *frame {
	r.interrupt = interrupt
	u := &unit{pkg: r.Package, dir: filepath.Dir(r.File), file: r.File, arguments: map[string]argument{}}
	for name, value := range r.Parameters {
		u.arguments[name] = argument{compute: func() (types.Value, error) { return value, nil }}
	}
	root := &frame{runner: r, unit: u, step: r.Package.Root, node: r.Journal.Root(), scoped: true, number: r.frames.Add(1)}
	root.owner = &turns.Owner{Name: "the package"}
	return root
}

// failRun cancels every step, and makes the run fail.
func (r *Runner) failRun() { r.abort(errAborted) }

// stored passes on an error of the state store, which ends the run: without its
// checkpoints, whatever else it did could be repeated.
func (r *Runner) stored(err error) error {
	if err == nil {
		return nil
	}
	r.failRun()
	return &plugin.Error{Code: codeState, Err: err}
}

// emit sends an event to every subscriber, without its secrets.
func (r *Runner) emit(e event.Event) {
	e.Message = r.secrets.Hide(e.Message)
	e.RunID, e.Lineage, e.Machine, e.User = r.Identity.ID, r.Identity.Lineage, r.Machine, r.User
	r.speaking.Lock()
	defer r.speaking.Unlock()
	if r.guest != nil {
		e.Worker = r.guest.Name
	}
	if e.Time.IsZero() { // a worker's has its own
		e.Time = time.Now().UTC()
	}
	for _, hear := range r.Subscribers {
		hear(e)
	}
	for i := 0; i < len(r.logs) && e.Kind.Logged(); i++ {
		r.logs[i].offer(e)
	}
}

// Loaded returns the package in a file that the run has entered.
func (r *Runner) Loaded(file string) *ir.Package {
	pkg, _ := r.entered.Load(file)
	return pkg.(*ir.Package)
}

// StoreFailed reports whether the run has said that the state store failed.
func (r *Runner) StoreFailed() bool {
	_, said := r.said.Load(codeState)
	return said
}

// load compiles a called package once for the run.
func (r *Runner) load(path string) (*ir.Package, error) {
	if r.Load == nil {
		return nil, errors.New("this program cannot compile child packages; give run.Options a Load function")
	}
	once, _ := r.called.LoadOrStore(path, sync.OnceValues(func() (*ir.Package, error) { return r.Load(path) }))
	pkg, err := once.(func() (*ir.Package, error))()
	if err != nil {
		// It may be there, or be mended, by the time of a retry.
		r.called.Delete(path)
	}
	return pkg, err
}
