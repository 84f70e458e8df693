// Package tally adds up the counts of a run's steps, so that a step which ran again counts once.
package tally

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
)

// Attempt is what counts of one attempt at a step.
type Attempt struct {
	ID         int64
	Step       string
	Iterations []int
	Result     event.Result
	Components []event.Component
}

// Last holds the last attempt at each step in each iteration. Its zero value is ready.
type Last struct {
	places map[string]int
	all    []Attempt
}

// key is the same for the attempts that take one another's place.
func (a Attempt) key() string {
	// A handler runs anew for each event.
	if strings.Contains("/"+a.Step, "/"+string(ir.Handler)+" ") {
		return fmt.Sprint(a.ID)
	}
	return fmt.Sprint(a.Step, a.Iterations)
}

// Note takes the next attempt, and returns the one whose place it takes, if any. An attempt that only
// finishes the commits of the one before has no counts, and so keeps that one's.
func (l *Last) Note(a Attempt) (before, now Attempt) {
	key := a.key()
	i, known := l.places[key]
	if !known {
		if l.places == nil {
			l.places = map[string]int{}
		}
		i, l.places[key], l.all = len(l.all), len(l.all), append(l.all, Attempt{})
	}
	if before = l.all[i]; a.Components == nil && a.Result != event.Skipped && a.Result != event.Disabled {
		a.Components = before.Components
	}
	l.all[i] = a
	return before, a
}

// Find returns the attempt whose place another would take.
func (l *Last) Find(a Attempt) (before Attempt, known bool) {
	if i, known := l.places[a.key()]; known {
		return l.all[i], true
	}
	return before, false
}

// All returns the last attempts.
func (l *Last) All() []Attempt { return l.all }

// Add adds counts to a sum, by the components' names.
func Add(sum, more []event.Component) []event.Component {
	for _, c := range more {
		i := slices.IndexFunc(sum, func(s event.Component) bool { return s.Name == c.Name })
		if i < 0 {
			i, sum = len(sum), append(sum, event.Component{Name: c.Name, Class: c.Class})
		}
		s := &sum[i]
		s.Rows, s.Time, s.Done, s.Total = s.Rows+c.Rows, s.Time+c.Time, s.Done+c.Done, s.Total+c.Total
		s.Outputs, s.Notes = addCounts(s.Outputs, c.Outputs), addCounts(s.Notes, c.Notes)
	}
	return sum
}

func addCounts(sum, more []event.Count) []event.Count {
	for _, c := range more {
		if i := slices.IndexFunc(sum, func(s event.Count) bool { return s.Name == c.Name }); i >= 0 {
			sum[i].Value += c.Value
		} else {
			sum = append(sum, c)
		}
	}
	return sum
}
