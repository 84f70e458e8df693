package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/tally"
)

// AttemptFilter picks attempts. Its zero value picks all.
type AttemptFilter struct {
	// Step is a path; the package's own is "".
	Step    *string
	Results []Result
	// After is an ID that the attempts must be above.
	After int64
	Limit int
}

// Attempts returns those of a run in the order in which they started.
func (c *Catalog) Attempts(ctx context.Context, r Run, f AttemptFilter) (all []Attempt, err error) {
	err = c.eachAttempt(ctx, r, f, func(a *Attempt) { all = append(all, *a) })
	return all, err
}

func (c *Catalog) eachAttempt(ctx context.Context, r Run, f AttemptFilter, visit func(*Attempt)) error {
	var q query
	q.need(true, "lineage =", r.Lineage)
	q.need(f.After > 0, "id >", f.After)
	if f.Step != nil {
		q.need(true, "step =", *f.Step)
	}
	status := "status"
	if r.Result != Running {
		status = "replace(status, 'running', 'interrupted')"
	}
	needOneOf(&q, status, f.Results)
	now := time.Now()
	return state.Each(ctx, c.store, func(a *Attempt) []any {
		return []any{
			&a.ID, &a.Process, &a.Step, &a.Form, (*state.JSON[int])(&a.Iterations), &a.Attempt, &a.Result, &a.Started, &a.Duration, &a.Called, &a.Worker,
			(*state.JSON[event.Parameter])(&a.Parameters), (*state.JSON[event.Component])(&a.Components),
		}
	}, func(a *Attempt) {
		if a.Result == Running {
			a.Duration = max(a.Duration, now.Sub(a.Started))
		}
		visit(a)
	}, "SELECT id, process, step, form, iterations, attempt, "+status+", started, duration, called, worker, parameters, components FROM attempt"+
		q.where()+" ORDER BY id"+limited(f.Limit), q.args...)
}

// fromWorst orders the results of a step's iterations.
var fromWorst = []Result{Running, Interrupted, event.Failed, event.Cancelled, event.Undone, event.Succeeded, event.Disabled, event.Skipped}

// Steps sums up the attempts of a run by step, in the order in which the steps first started.
func (c *Catalog) Steps(ctx context.Context, r Run) ([]Step, error) {
	var steps []Step
	var last tally.Last
	places := map[string]int{}
	err := c.eachAttempt(ctx, r, AttemptFilter{}, func(a *Attempt) {
		if _, known := places[a.Step]; !known {
			places[a.Step], steps = len(steps), append(steps, Step{Step: a.Step, Form: a.Form, Result: event.Skipped, Started: a.Started})
		}
		last.Note(tally.Attempt{ID: a.ID, Step: a.Step, Iterations: a.Iterations, Result: a.Result, Components: a.Components})
		s := &steps[places[a.Step]]
		if a.Result == event.Restored {
			return
		}
		if a.Result != event.Skipped && a.Result != event.Disabled {
			s.Attempts++
		}
		if a.Worker != "" && !slices.Contains(s.Workers, a.Worker) {
			s.Workers = append(s.Workers, a.Worker)
		}
		if a.Result == event.Failed {
			s.Failures++
		}
		if ended := a.Started.Add(a.Duration); ended.After(s.Ended) {
			s.Ended = ended
		}
		s.Duration, s.Called = s.Duration+a.Duration, cmp.Or(a.Called, s.Called)
	})
	for _, a := range last.All() {
		s, result := &steps[places[a.Step]], a.Result
		// Its process died between its checkpoint and the record of its end.
		if result == event.Restored || result == Interrupted && r.Result == event.Succeeded {
			result = event.Succeeded
		}
		if slices.Index(fromWorst, result) < slices.Index(fromWorst, s.Result) {
			s.Result = result
		}
		s.Components = tally.Add(s.Components, a.Components)
	}
	return steps, err
}

// Pace says where a dataflow's time went.
type Pace struct {
	// Slowest is the component with the most time, and SlowestShare its share, from 0 to 1.
	Slowest      string  `json:"slowest"`
	SlowestShare float64 `json:"slowest_share"`
	// HeldBackBy is "source", "transforms" or "destination", whichever took the most time, and Share its share.
	HeldBackBy string  `json:"held_back_by"`
	Share      float64 `json:"share"`
}

// PaceOf returns nil for components that have taken no time.
func PaceOf(components []event.Component) *Pace {
	var total time.Duration
	byClass := map[string]time.Duration{}
	for _, c := range components {
		total += c.Time
		byClass[c.Class] += c.Time
	}
	if total <= 0 {
		return nil
	}
	slowest := slices.MaxFunc(components, func(a, b event.Component) int { return cmp.Compare(a.Time, b.Time) })
	class := slices.MaxFunc([]string{"source", "transform", "destination"}, func(a, b string) int { return cmp.Compare(byClass[a], byClass[b]) })
	pace := &Pace{slowest.Name, slowest.Time.Seconds() / total.Seconds(), class, byClass[class].Seconds() / total.Seconds()}
	if class == "transform" {
		pace.HeldBackBy = "transforms"
	}
	return pace
}
