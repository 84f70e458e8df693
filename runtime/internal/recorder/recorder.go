// Package recorder writes a run's events to the catalog's tables. Hearing an event only notes it;
// what has changed is written a few times a second, and before the run commits rows, so that a
// row's lineage is stored no later than the row.
package recorder

import (
	"context"
	"sync"
	"time"

	"pkgflow/compiler/bundle"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/tally"
)

const interval = 250 * time.Millisecond

// Config is what a run knows beside its events.
type Config struct {
	Held *state.Held
	// Folder is that of the package which was started, where the places of errors start.
	Folder string
	// Snapshot gives the version of the package in a file. It is optional.
	Snapshot func(file string) (*bundle.Bundle, error)
	// Command resumes the run.
	Command       []string
	Machine, User string
}

// Recorder records one process's part in a run.
type Recorder struct {
	Config
	earlier
	began     time.Time
	cpuBefore time.Duration

	lock    sync.Mutex
	open    map[int64]*attempt // by event.Event's Frame
	units   map[string]*unit   // by file
	root    *attempt
	pending batch
	// urgent is set while pending has what a commit must not outlive.
	urgent  bool
	renewed time.Time
	last    tally.Last
	totals  totals
	// unstored counts the messages and the datasets that were past the limits.
	unstoredMessages, unstoredDatasets int64
	// erring has the step in which each error first arose.
	erring  map[string]string
	touched map[dataset]bool

	flushing sync.Mutex
	ticker   sync.WaitGroup
	done     chan struct{}
	// failure is the first thing that was not recorded.
	failure error
}

// Start begins to record. A resumed run goes on from what its earlier processes recorded.
func Start(ctx context.Context, config Config, resumed bool) (*Recorder, error) {
	r := &Recorder{
		Config: config, began: time.Now(), done: make(chan struct{}),
		open: map[int64]*attempt{}, units: map[string]*unit{}, touched: map[dataset]bool{}, erring: map[string]string{},
	}
	r.cpuBefore, _ = usage()
	if resumed {
		if err := r.resume(ctx); err != nil {
			return nil, err
		}
	}
	r.Held.BeforeSync = func() {
		r.lock.Lock()
		urgent := r.urgent
		r.lock.Unlock()
		if urgent {
			r.flush("")
		}
	}
	r.ticker.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-r.done:
				return
			case <-ticks:
				r.touchOpen()
				r.flush("")
			}
		}
	})
	return r, nil
}

// Finish writes what is left. Its error says what the catalog lacks; the run is none the worse.
func (r *Recorder) Finish(result event.Result) error {
	close(r.done)
	r.ticker.Wait()
	r.noteUnstored()
	r.flush(result)
	r.flushing.Lock()
	defer r.flushing.Unlock()
	return r.failure
}
