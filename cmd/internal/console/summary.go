package console

import (
	"slices"
	"strings"
	"time"

	"pkgflow/runtime/event"
)

// maxSummarySteps bounds the summary of packages that call themselves, whose steps have
// ever new paths.
const maxSummarySteps = 20_000

// summary folds all the runs of a step, in however many iterations, into one tally.
type summary struct {
	run      event.Event // the package's Finish
	top      tally
	byPath   map[string]*tally
	unlisted int64
}

type tally struct {
	Step       string            `json:"step"`
	Results    []event.Count     `json:"results"`
	Duration   time.Duration     `json:"duration_ns"`
	Components []event.Component `json:"components,omitempty"`

	children []*tally // in the order in which they first came up
}

func (s *summary) add(e event.Event) {
	switch {
	case e.Kind != event.Start && e.Kind != event.Finish:
	case e.Step == "":
		s.run = e
	case e.Form == "package": // the task that called it has the line
	case e.Kind == event.Start:
		s.tallyOf(e.Step)
	default:
		if t := s.tallyOf(e.Step); t != nil {
			t.add(e)
		} else {
			s.unlisted++
		}
	}
}

// tallyOf returns nil if the summary is full.
func (s *summary) tallyOf(path string) *tally {
	if t := s.byPath[path]; t != nil || len(s.byPath) >= maxSummarySteps {
		return t
	}
	if s.byPath == nil {
		s.byPath = map[string]*tally{}
	}
	parent := &s.top
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		parent = s.tallyOf(path[:i])
	}
	t := &tally{Step: path}
	s.byPath[path], parent.children = t, append(parent.children, t)
	return t
}

func (t *tally) add(finish event.Event) {
	t.Results = addCounts(t.Results, event.Count{Name: string(finish.Result), Value: 1})
	t.Duration += finish.Duration
	for _, c := range finish.Components {
		i := slices.IndexFunc(t.Components, func(known event.Component) bool { return known.Name == c.Name })
		if i < 0 {
			i = len(t.Components)
			t.Components = append(t.Components, event.Component{Name: c.Name, Class: c.Class})
		}
		sum := &t.Components[i]
		sum.Rows += c.Rows
		sum.Outputs, sum.Notes = addCounts(sum.Outputs, c.Outputs...), addCounts(sum.Notes, c.Notes...)
	}
}

func addCounts(sums []event.Count, more ...event.Count) []event.Count {
	for _, count := range more {
		if i := slices.IndexFunc(sums, func(sum event.Count) bool { return sum.Name == count.Name }); i >= 0 {
			sums[i].Value += count.Value
		} else {
			sums = append(sums, count)
		}
	}
	return sums
}

// steps lists the steps that finished, each container before its children.
func (s *summary) steps() []*tally { return s.top.appendTo([]*tally{}) }

func (t *tally) appendTo(list []*tally) []*tally {
	if len(t.Results) > 0 {
		list = append(list, t)
	}
	for _, child := range t.children {
		list = child.appendTo(list)
	}
	return list
}
