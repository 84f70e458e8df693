package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

const (
	mostErrors    = 5
	mostChildren  = 6
	mostDataflows = 12
	mostDatasets  = 200
	mostProcesses = 20
	logTail       = 25
)

// runFacts is what every page of a run starts from.
type runFacts struct {
	catalog.Run
	processes []catalog.Process
	steps     []catalog.Step
	byPath    map[string]catalog.Step
	// errors are the first of the latest process.
	errors []catalog.Message
}

// endedRun names a run's steps until it is resumed.
type endedRun struct {
	id        string
	result    catalog.Result
	processes int
}

// took is a run's time so far. One from before the catalog has only its start and its end.
func took(r catalog.Run) time.Duration {
	if r.Duration == 0 && r.Result == catalog.Running {
		return time.Since(r.Started)
	}
	if r.Duration == 0 && !r.Ended.IsZero() {
		return r.Ended.Sub(r.Started)
	}
	return r.Duration
}

// runFacts takes the errors of one step, or of all for "".
func (s *Site) runFacts(r *http.Request, step string) (f *runFacts, err error) {
	ctx := r.Context()
	f = &runFacts{byPath: map[string]catalog.Step{}}
	if f.Run, err = s.catalog.Run(ctx, r.PathValue("run")); err != nil {
		return nil, err
	}
	if f.processes, err = s.catalog.Processes(ctx, f.Run); err != nil {
		return nil, err
	}
	sum := func() ([]catalog.Step, error) { return s.catalog.Steps(ctx, f.Run) }
	if f.Result == catalog.Running {
		f.steps, err = sum()
	} else {
		f.steps, err = remembered(s.steps, endedRun{f.ID, f.Result, len(f.processes)}, sum)
	}
	if err != nil {
		return nil, err
	}
	for _, step := range f.steps {
		f.byPath[step.Step] = step
	}
	if f.Errors > 0 || f.Result != event.Succeeded {
		filter := catalog.MessageFilter{Level: event.Critical, Step: step, Process: f.Latest().Number, Limit: mostErrors + 1}
		f.errors, err = s.catalog.Messages(ctx, f.Run, filter)
	}
	return f, err
}

// Latest is the run's last process, or the zero one if none was recorded.
func (f *runFacts) Latest() (p catalog.Process) {
	if len(f.processes) > 0 {
		p = f.processes[len(f.processes)-1]
	}
	return p
}

// Took counts a running process up to now.
func (f *runFacts) Took() time.Duration {
	if f.Result == catalog.Running && len(f.processes) > 0 {
		return f.elapsed(time.Now())
	}
	return took(f.Run)
}

func (f *runFacts) page(template, title string, body any) page {
	p := page{Template: template, Title: fmt.Sprintf("%s%s, run %d: %s", title, f.Package, f.Lineage, f.Result), Tab: "runs", Body: body}
	if f.Result == catalog.Running {
		p.Refresh = whileRunning
	}
	return p
}

// inside reports whether a path is that of a step, or of one within it.
func inside(path, step string) bool { return step == "" || strings.HasPrefix(path+"/", step+"/") }

// report is what the pages of a run and of one of its steps both show.
type report struct {
	*runFacts
	Step          string
	Faults        []fault
	MoreFaults    bool
	Figures       []figure
	Dataflows     []dataflow
	MoreDataflows bool
	Timeline      timeline
	Log           logLines
}

// Wide tells whether the pictures need the page's whole width.
func (r report) Wide() bool {
	return len(r.Figures) == 0 || slices.ContainsFunc(r.Figures, func(f figure) bool { return f.Wide })
}

// fault is an error beside its source line.
type fault struct {
	catalog.Message
	Lines []sourceLine
}

func (s *Site) report(ctx context.Context, f *runFacts, step string) (r report, err error) {
	r = report{runFacts: f, Step: step, Log: logLines{Lineage: f.Lineage}}
	r.Dataflows, r.MoreDataflows = cut(f.dataflows(step), mostDataflows)
	shown, more := cut(f.errors, mostErrors)
	r.MoreFaults = more
	for _, m := range shown {
		found := fault{Message: m}
		if src, err := s.source(ctx, m.Version); err == nil && src.Files[m.File] != nil {
			found.Lines = around(listing(m.File, src.Files[m.File]), m.Line)
		} else if err != nil && !errors.Is(err, catalog.ErrNotFound) {
			s.complain(err) // the error itself is still worth showing
		}
		r.Faults = append(r.Faults, found)
	}
	if r.Timeline, err = s.timeline(ctx, f, step); err != nil {
		return r, err
	}
	r.Figures = s.figures(ctx, f, step)
	r.Log.Messages, err = s.catalog.Messages(ctx, f.Run, catalog.MessageFilter{Level: event.Info, Step: step, Limit: logTail, Latest: true})
	return r, err
}

// figures draws a step, and then the packages that it calls, those that failed first.
func (s *Site) figures(ctx context.Context, f *runFacts, path string) (figures []figure) {
	add := func(version, caller, path, title string) {
		src, err := s.source(ctx, version)
		if err != nil {
			figures = append(figures, figure{ID: "graph:" + caller, Title: title, Refusal: err.Error()})
		} else if step := src.find(path); step != nil && (path == "" || step.Task == nil) {
			figures = append(figures, scene{src, f, caller}.draw(step, title))
		}
	}
	if version, caller, own := f.home(path); version != "" {
		add(version, caller, own, "Control flow and dataflows")
	}
	var failed, others []catalog.Step
	for _, step := range f.steps {
		switch {
		case step.Called == "" || step.Step == "" || !inside(step.Step, path):
		case isFailure(step.Result):
			failed = append(failed, step)
		default:
			others = append(others, step)
		}
	}
	callers, _ := cut(append(failed, others...), mostChildren)
	for _, step := range callers {
		add(step.Called, step.Step, "", "Called by "+step.Step)
	}
	return figures
}

// home returns the version that a step is written in, the task that called that, and the step's path in it.
func (f *runFacts) home(path string) (version, caller, own string) {
	for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if called := f.byPath[path[:end]].Called; called != "" {
			return called, path[:end], path[end+1:]
		}
	}
	return f.Version, "", path
}

type dataflow struct {
	catalog.Step
	Pace  *catalog.Pace
	Parts []part
}

type part struct {
	event.Component
	Share float64
}

// dataflows returns those within a step, the slowest first.
func (f *runFacts) dataflows(within string) (flows []dataflow) {
	for _, step := range f.steps {
		if len(step.Components) == 0 || !inside(step.Step, within) {
			continue
		}
		flow := dataflow{Step: step, Pace: catalog.PaceOf(step.Components)}
		var total time.Duration
		for _, c := range step.Components {
			total += c.Time
		}
		for _, c := range step.Components {
			flow.Parts = append(flow.Parts, part{c, float64(c.Time) / float64(max(total, 1))})
		}
		flows = append(flows, flow)
	}
	slices.SortStableFunc(flows, func(a, b dataflow) int { return cmp.Compare(b.Duration, a.Duration) })
	return flows
}

type runView struct {
	report
	Stored       *catalog.Version
	Resume       string
	Processes    []catalog.Process
	Datasets     []catalog.Dataset
	MoreDatasets string
}

func (s *Site) runPage(r *http.Request) (p page, err error) {
	ctx := r.Context()
	f, err := s.runFacts(r, "")
	if err != nil {
		return p, err
	}
	v := runView{Processes: f.processes[max(0, len(f.processes)-mostProcesses):]}
	if v.report, err = s.report(ctx, f, ""); err != nil {
		return p, err
	}
	if stored, err := s.catalog.Version(ctx, f.Version); err == nil {
		v.Stored = &stored
	} else if !errors.Is(err, catalog.ErrNotFound) {
		return p, err
	}
	if f.Resumable {
		v.Resume = console.Escape(console.Command(f.Latest().Command))
	}
	after, err := number(r, "after")
	if err != nil {
		return p, err
	}
	datasets, err := s.catalog.Datasets(ctx, f.Run, int(after)+mostDatasets+1)
	if err == nil {
		v.Datasets, v.MoreDatasets, err = paged(r, datasets, mostDatasets)
	}
	return f.page("run", "", v), err
}
