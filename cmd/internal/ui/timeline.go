package ui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

const (
	mostTimelineRows = 250
	// mostBars is how many attempts are drawn one by one. Past it, each step is one bar.
	mostBars = 400
)

type timeline struct {
	Lineage      int64
	Rows         []timelineRow
	Middle, Span time.Duration
	// Omitted counts the steps that the page has no room for.
	Omitted int64
}

type timelineRow struct {
	catalog.Step
	Name  string
	Depth int
	Bars  []timeBar
}

// timeBar has its place in percent.
type timeBar struct {
	X, Width string
	Result   catalog.Result
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

// elapsed is how long the run had worked at an instant. It leaves out the time between its processes.
func (f *runFacts) elapsed(at time.Time) (sum time.Duration) {
	for i, p := range f.processes {
		since := max(0, at.Sub(p.Started))
		if i < len(f.processes)-1 && !at.Before(f.processes[i+1].Started) {
			since = p.Duration
		}
		sum += since
	}
	return sum
}

// timeline lists the steps within one, each container before what it holds.
func (s *Site) timeline(ctx context.Context, f *runFacts, within string) (t timeline, _ error) {
	children := map[string][]catalog.Step{}
	var all int64
	start, end := f.elapsed(f.byPath[within].Started), time.Duration(0)
	for _, step := range f.steps {
		if all += max(1, step.Attempts); inside(step.Step, within) {
			end = max(end, f.elapsed(step.Ended))
		}
		if step.Step != "" {
			children[parentOf(step.Step)] = append(children[parentOf(step.Step)], step)
		}
	}
	t = timeline{Lineage: f.Lineage, Span: max(end-start, 1)}
	t.Middle = t.Span / 2
	bar := func(from, to time.Time, result catalog.Result) timeBar {
		const thinnest = 0.5
		share := func(at time.Time) float64 { return 100 * float64(f.elapsed(at)-start) / float64(t.Span) }
		x := min(max(0, share(from)), 100-thinnest)
		return timeBar{fmt.Sprintf("%.2f%%", x), fmt.Sprintf("%.2f%%", max(thinnest, min(100, share(to))-x)), result}
	}
	bars := map[string][]timeBar{}
	if all <= mostBars {
		attempts, err := s.catalog.Attempts(ctx, f.Run, catalog.AttemptFilter{Limit: 4 * mostBars})
		if err != nil {
			return t, err
		}
		for _, a := range attempts {
			if len(attempts) < 4*mostBars && a.Result != event.Skipped && a.Result != event.Disabled && a.Result != event.Restored {
				bars[a.Step] = append(bars[a.Step], bar(a.Started, a.Started.Add(a.Duration), a.Result))
			}
		}
	}
	var list func(parent string, depth int)
	list = func(parent string, depth int) {
		for _, step := range children[parent] {
			// What went wrong, or is going on, has room of its own.
			if room := mostTimelineRows - len(t.Rows); room > 0 || room > -mostTimelineRows && (isFailure(step.Result) || step.Result == catalog.Running) {
				row := timelineRow{step, strings.TrimPrefix(step.Step, parent+"/"), min(depth, 12), bars[step.Step]}
				if row.Bars == nil && step.Attempts > 0 {
					row.Bars = []timeBar{bar(step.Started, step.Ended, step.Result)}
				}
				t.Rows = append(t.Rows, row)
			} else {
				t.Omitted++
			}
			list(step.Step, depth+1)
		}
	}
	list(within, 0)
	return t, nil
}
