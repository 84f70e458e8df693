// Package openlineage turns the events of a run into those of OpenLineage, and sends them. Each
// package is a job, and so is each of its dataflows, and each task that touches data.
package openlineage

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
)

// Options is what an Exporter needs of the command.
type Options struct {
	Version string
	Catalog *spec.Catalog
	// Load returns the package that the run has entered by a file. It is called from other goroutines, as is Warn.
	Load func(file string) lineage.Package
	Warn func(message string)
}

// Exporter hears one run.
type Exporter struct {
	Options
	queue               *queue
	namespace, producer string
	// scheduler is the job that started pkgrun, or nil.
	scheduler *job
	open      map[int64]*step // by frame
	last      *letter
	flows     flows
}

// job is one run of a package or of a step.
type job struct {
	identity
	kind   string
	parent *job
	tags   []tag
	start  *letter
}

// unit is a package that has been entered.
type unit struct {
	*job
	file string
	// prefix is the path of the task that called it.
	prefix string
}

// step is one that is running.
type step struct {
	began event.Event
	// in is the package that it is written in, and entered the one that it is, or has called.
	in, entered *unit
	// job is nil until it is known to touch data.
	job     *job
	touched touched
	// failure has the attempt's errors, and those of the steps that failed inside it.
	failure string
}

func (s *step) failed(message string) {
	const enough = 4096
	if len(s.failure) < enough && !strings.Contains(s.failure, message) {
		s.failure = strings.TrimPrefix(s.failure+"\n"+message, "\n")
	}
}

// FromEnvironment returns nil unless OpenLineage's variables name a backend.
func FromEnvironment(o Options) *Exporter {
	t, err := transportFromEnvironment()
	if err != nil {
		o.Warn(fmt.Sprintf("OpenLineage is not sent: %v", err))
	}
	if t == nil {
		return nil
	}
	x := &Exporter{
		Options: o, queue: newQueue(t, o.Warn), open: map[int64]*step{}, flows: flows{byFile: map[string]map[string]func() *flow{}},
		namespace: cmp.Or(variable("NAMESPACE"), "default"), producer: "pkg:generic/pkgflow@" + url.QueryEscape(o.Version),
	}
	if given := variable("PARENT_ID"); given != "" {
		if x.scheduler = parseParent(given); x.scheduler == nil {
			o.Warn("OpenLineage leaves out OPENLINEAGE_PARENT_ID; write it as NAMESPACE/JOB/UUID")
		}
	}
	return x
}

// parseParent reads from the right, for a namespace may be a URL.
func parseParent(text string) *job {
	parts := strings.Split(text, "/")
	last := len(parts) - 1
	id, err := uuid.Parse(parts[last])
	if err != nil || last < 2 {
		return nil
	}
	return &job{identity: identity{runRef{id.String()}, name{strings.Join(parts[:last-1], "/"), parts[last-1]}}}
}

// Hear is the event.Subscriber.
func (x *Exporter) Hear(e event.Event) {
	if e.Kind == event.Start {
		x.open[e.Frame] = &step{began: e}
		if parent := x.open[e.Parent]; parent != nil {
			x.open[e.Frame].in = cmp.Or(parent.entered, parent.in)
		}
	}
	s := x.open[e.Frame]
	switch {
	case s == nil:
	case e.Kind == event.Enter:
		x.enter(s, e)
	case e.Kind == event.Start && e.Form == string(ir.Dataflow):
		x.startStep(s)
	case e.Kind == event.Touch && e.Dataset.Kind != event.Hidden:
		if x.startStep(s); !s.touched.add(*e.Dataset) {
			go x.Warn(fmt.Sprintf("OpenLineage is told of only the first %d files or tables of a task or a component, and %s has more", mostDatasets, e.Step))
		}
	case e.Kind == event.Error:
		s.failed(e.Message)
	case e.Kind == event.Retry:
		if s.in != nil && s.entered != nil { // the package will be called again
			x.queue.add(x.ending(s.entered.job, event.Failed, e.Time.Add(-e.Duration), s.failure, nil))
			s.entered = nil
		}
		s.failure = ""
	case e.Kind == event.Finish:
		x.finish(s, e)
	}
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

func (x *Exporter) enter(s *step, e event.Event) {
	id, parent, at := newID(), x.scheduler, e.Time
	if s.in != nil {
		parent = s.in.job
	} else if at = s.began.Time; s.began.Attempt <= 1 {
		id = e.RunID // a run of OpenLineage ends once, so a resumed one needs another
	}
	s.entered = &unit{x.start(identity{runRef{id}, name{x.namespace, e.Package}}, "PACKAGE", parent, e, at), e.File, s.began.Step}
}

// path is the step's within its own package.
func (s *step) path() string {
	return strings.TrimPrefix(strings.TrimPrefix(s.began.Step, s.in.prefix), "/")
}

func (x *Exporter) startStep(s *step) {
	if s.job == nil && s.in != nil {
		called := name{x.namespace, s.in.Job.Name + "." + strings.ReplaceAll(s.path(), "/", ".")}
		s.job = x.start(identity{runRef{newID()}, called}, strings.ToUpper(s.began.Form), s.in.job, s.began, s.began.Time)
	}
}

func (x *Exporter) start(id identity, kind string, parent *job, e event.Event, at time.Time) *job {
	j := &job{identity: id, kind: kind, parent: parent, tags: []tag{{"pkgflow.run_id", e.RunID}, {"pkgflow.lineage", strconv.FormatInt(e.Lineage, 10)}}}
	j.start = &letter{done: make(chan struct{}), compose: func() *runEvent { return x.newEvent(j, "START", at) }}
	if parent != nil {
		j.start.after = parent.start
	}
	x.queue.add(j.start)
	return j
}

func (x *Exporter) finish(s *step, e event.Event) {
	delete(x.open, e.Frame)
	if parent := x.open[e.Parent]; parent != nil && e.Result == event.Failed && e.Form != string(ir.Handler) {
		parent.failed(s.failure)
	}
	if s.job != nil {
		x.queue.add(x.ending(s.job, e.Result, e.Time, s.failure, func(made *runEvent) { x.addDatasets(made, s, e) }))
	}
	if s.entered == nil {
		return
	}
	if ending := x.ending(s.entered.job, e.Result, e.Time, s.failure, nil); s.in == nil {
		x.last = ending
	} else {
		x.queue.add(ending)
	}
}

func (x *Exporter) ending(j *job, result event.Result, at time.Time, failure string, complete func(*runEvent)) *letter {
	return &letter{after: j.start, done: make(chan struct{}), compose: func() *runEvent {
		made := x.newEvent(j, cmp.Or(map[event.Result]string{event.Failed: "FAIL", event.Cancelled: "ABORT"}[result], "COMPLETE"), at)
		if result == event.Failed && failure != "" {
			made.Run.Facets.Error = &errorFacet{x.facet("1-0-1", "ErrorMessageRunFacet"), failure, "pkgflow"}
		}
		if complete != nil {
			complete(made)
		}
		return made
	}}
}

func (x *Exporter) newEvent(j *job, kind string, at time.Time) *runEvent {
	made := &runEvent{Type: kind, Time: at, Producer: x.producer, SchemaURL: eventSchema}
	made.Run.runRef, made.Job.name = j.Run, j.Job
	made.Run.Facets.Engine = engineFacet{x.facet("1-1-1", "ProcessingEngineRunFacet"), "pkgflow", x.Version}
	made.Run.Facets.Tags = tagsFacet{x.facet("1-0-0", "TagsRunFacet"), j.tags}
	made.Job.Facets.Type = jobTypeFacet{x.facet("2-0-4", "JobTypeJobFacet"), "BATCH", "PKGFLOW", j.kind}
	if root := j.parent; root != nil {
		for root.parent != nil {
			root = root.parent
		}
		made.Run.Facets.Parent = &parentFacet{x.facet("1-2-0", "ParentRunFacet"), j.parent.identity, root.identity}
	}
	return made
}

// Close sends what is left, until the deadline of ctx.
func (x *Exporter) Close(ctx context.Context) { x.queue.close(ctx, x.last) }
