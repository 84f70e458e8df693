package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/tally"
)

// The limits of one process of a run. Errors have a limit apart from other messages.
const (
	mostMessages   = 100_000
	mostDatasets   = 1_000_000
	longestMessage = 64 << 10
)

type attempt struct {
	tally.Attempt
	form, worker string
	number       int
	started      time.Time
	duration     time.Duration
	// called is the package that the step has entered, and units are all that lead here.
	called     *unit
	units      []*unit
	parameters []event.Parameter
	pending    bool
}

type message struct {
	id int64
	event.Event
	units []*unit // in which its place may be
}

type dataset struct {
	step string
	event.Dataset
}

// Hear is the event.Subscriber.
func (r *Recorder) Hear(e event.Event) {
	r.lock.Lock()
	defer r.lock.Unlock()
	a := r.open[e.Frame]
	switch e.Kind {
	case event.Error, event.Warning, event.Message:
		r.hearMessage(e, a)
	case event.Touch:
		r.hearTouch(dataset{e.Step, *e.Dataset})
	case event.Undo:
		r.undo(e)
	case event.Start:
		r.begin(e)
	case event.Finish:
		r.finish(e, a)
	default:
		if a != nil {
			r.hearOf(a, e)
		}
	}
}

func (r *Recorder) hearOf(a *attempt, e event.Event) {
	switch e.Kind {
	case event.Enter:
		if a.called = r.units[e.File]; a.called == nil {
			a.called = &unit{file: e.File}
			r.units[e.File], r.pending.units = a.called, append(r.pending.units, a.called)
		}
		a.units = append(slices.Clip(a.units), a.called)
		a.parameters, r.urgent = e.Parameters, r.urgent || a == r.root
		r.touch(a)
	case event.Taken:
		if a.worker != "" {
			r.end(a, event.Interrupted, e.Time)
			e.Attempt = a.number + 1
			a = r.begin(e)
		}
		a.worker = e.Worker
		r.touch(a)
	case event.Retry:
		a.Components = e.Components
		r.end(a, event.Failed, e.Time.Add(-e.Duration))
		next := r.begin(e)
		if a.form == string(ir.Root) {
			next.called, next.units, next.parameters = a.called, a.units, a.parameters
		}
	default:
		a.Components, r.urgent = e.Components, r.urgent || e.Kind == event.Counted
		r.touch(a)
	}
}

func (r *Recorder) begin(e event.Event) *attempt {
	r.attemptID++
	a := &attempt{
		Attempt: tally.Attempt{ID: r.attemptID, Step: e.Step, Iterations: e.Iterations, Result: state.Running},
		form:    e.Form, number: e.Attempt, started: e.Time, worker: e.Worker,
	}
	if parent := r.open[e.Parent]; parent != nil {
		a.units = parent.units
	}
	if e.Parent == 0 {
		r.root = a
	}
	r.open[e.Frame] = a
	r.touch(a)
	return a
}

func (r *Recorder) finish(e event.Event, a *attempt) {
	defer delete(r.open, e.Frame)
	if a == nil {
		before, known := r.last.Find(tally.Attempt{Step: e.Step, Iterations: e.Iterations})
		if e.Result == event.Restored && known && before.Result != state.Interrupted {
			return // its end is on record
		}
		a = r.begin(e)
		a.started = e.Time.Add(-e.Duration) // a worker's may have started under an earlier process
	}
	if step, known := r.erring[e.Cause]; a == r.root && known {
		r.totals.firstError = withStep(step, e.Cause) // those before it were tolerated
	}
	a.Components = e.Components
	r.end(a, e.Result, e.Time)
}

func (r *Recorder) end(a *attempt, result event.Result, at time.Time) {
	a.Result, a.duration = result, at.Sub(a.started)
	r.touch(a)
	if _, known := r.last.Find(a.Attempt); known || a.Components != nil {
		r.totals.replace(r.last.Note(a.Attempt))
	}
	r.totals.addSpills(a.Components)
}

func (r *Recorder) undo(e event.Event) {
	if a, known := r.last.Find(tally.Attempt{Step: e.Step, Iterations: e.Iterations}); known && a.Result == event.Succeeded {
		a.Result, r.pending.undone = event.Undone, append(r.pending.undone, a.ID)
		r.totals.replace(r.last.Note(a))
	}
}

func (r *Recorder) touch(a *attempt) {
	if !a.pending {
		a.pending, r.pending.attempts = true, append(r.pending.attempts, a)
	}
}

func (r *Recorder) hearMessage(e event.Event, a *attempt) {
	if len(e.Message) > longestMessage {
		e.Message = strings.ToValidUTF8(e.Message[:longestMessage], "") + fmt.Sprintf("… [%d more bytes are not stored]", len(e.Message)-longestMessage)
	}
	heard := &r.totals.others
	switch e.Kind {
	case event.Error:
		heard = &r.totals.errors
		r.totals.firstError = cmp.Or(r.totals.firstError, withStep(e.Step, e.Message))
		if _, known := r.erring[e.Message]; !known && len(r.erring) < mostMessages {
			r.erring[e.Message] = e.Step
		}
	case event.Warning:
		r.totals.warnings++
	}
	if *heard++; *heard > mostMessages {
		r.unstoredMessages++
		return
	}
	r.addMessage(e, a)
}

func withStep(step, message string) string { return strings.TrimPrefix(step+": "+message, ": ") }

func (r *Recorder) addMessage(e event.Event, a *attempt) {
	r.messageID++
	m := message{id: r.messageID, Event: e}
	if a != nil && e.Place != "" {
		m.units = a.units
	}
	r.pending.messages = append(r.pending.messages, m)
}

func (r *Recorder) hearTouch(d dataset) {
	switch {
	case r.touched[d]:
	case len(r.touched) >= mostDatasets:
		r.unstoredDatasets++
	default:
		r.touched[d], r.pending.datasets, r.urgent = true, append(r.pending.datasets, d), true
	}
}

func (r *Recorder) noteUnstored() {
	r.lock.Lock()
	defer r.lock.Unlock()
	for what, count := range map[string]int64{"messages": r.unstoredMessages, "uses of files and tables": r.unstoredDatasets} {
		if count > 0 {
			r.addMessage(event.Event{
				Level: event.Warn, Code: Code, Time: time.Now(), Message: fmt.Sprintf("%d more %s were past the catalog's limit, and are not stored", count, what),
			}, nil)
		}
	}
}

// Code is that of the warnings about the catalog.
const Code = "catalog"
