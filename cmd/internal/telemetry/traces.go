package telemetry

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
)

// The attributes that spans and metrics share.
const (
	packageKey   = attribute.Key("pkgflow.package")
	stepKey      = attribute.Key("pkgflow.step")
	formKey      = attribute.Key("pkgflow.form")
	resultKey    = attribute.Key("pkgflow.result")
	componentKey = attribute.Key("pkgflow.component")
	classKey     = attribute.Key("pkgflow.class")
)

const (
	longestMessage = 4096
	mostDatasets   = 32 // of one span
)

type traces struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
	exporter *countingExporter
	// outside has the span of the scheduler that started the run, if it gave one.
	outside context.Context
	open    map[int64]*step // by frame
	ended   int64
}

// step is one that is running.
type step struct {
	span trace.Span
	// began and counted frame the rows of the current attempt.
	began, counted time.Time
	touched        map[string][]event.Dataset // by component
	// failure has the attempt's errors, and those of the steps that failed inside it. code is the first's.
	code, failure string
}

func (s *step) failed(code, message string) {
	if len(s.failure) < longestMessage && !strings.Contains(s.failure, message) {
		s.code, s.failure = cmp.Or(s.code, code), strings.TrimPrefix(s.failure+"\n"+message, "\n")
	}
}

func newTraces(provider *sdktrace.TracerProvider, exporter *countingExporter) *traces {
	given := propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")}
	return &traces{
		provider: provider, tracer: provider.Tracer(scope), exporter: exporter, open: map[int64]*step{},
		outside: propagation.TraceContext{}.Extract(context.Background(), given),
	}
}

func (t *traces) hear(e event.Event) {
	s := t.open[e.Frame]
	if s == nil {
		if e.Kind != event.Start && e.Kind != event.Finish {
			return
		}
		s = t.start(e)
	}
	at := trace.WithTimestamp(e.Time)
	switch e.Kind {
	case event.Error:
		s.failed(e.Code, e.Message)
		s.span.AddEvent("exception", at, trace.WithAttributes(attribute.String("exception.type", e.Code),
			attribute.String("exception.message", cut(e.Message)), attribute.String("pkgflow.place", e.Place)))
	case event.Warning:
		s.span.AddEvent("warning", at, trace.WithAttributes(attribute.String("pkgflow.code", e.Code), attribute.String("pkgflow.message", cut(e.Message))))
	case event.Touch:
		if d, known := *e.Dataset, s.touched[e.Dataset.Component]; d.Name != "" && len(known) < mostDatasets && !slices.Contains(known, d) {
			s.touched[d.Component] = append(known, d)
		}
	case event.Counted:
		s.counted = e.Time
	case event.Retry:
		t.addComponents(s, e, e.Attempt-1, e.Time.Add(-e.Duration))
		s.began, s.counted, s.code, s.failure = e.Time, time.Time{}, "", ""
	case event.Finish:
		t.finish(s, e)
	default:
	}
}

func cut(message string) string {
	if len(message) <= longestMessage {
		return strings.ToValidUTF8(message, "\uFFFD") // protobuf refuses the whole batch otherwise
	}
	return strings.ToValidUTF8(message[:longestMessage], "") + "…"
}

func (t *traces) start(e event.Event) *step {
	within := t.outside
	if parent := t.open[e.Parent]; parent != nil {
		within = trace.ContextWithSpan(within, parent.span)
	}
	attributes := []attribute.KeyValue{packageKey.String(e.Package), formKey.String(e.Form), attribute.String("pkgflow.run_id", e.RunID)}
	if e.Step == "" {
		attributes = append(attributes, attribute.Int64("pkgflow.lineage", e.Lineage), attribute.String("user.name", cut(e.User)))
	} else {
		attributes = append(attributes, stepKey.String(e.Step))
	}
	if len(e.Iterations) > 0 {
		attributes = append(attributes, attribute.IntSlice("pkgflow.iterations", e.Iterations))
	}
	s := &step{began: e.Time, touched: map[string][]event.Dataset{}}
	_, s.span = t.tracer.Start(within, cmp.Or(e.Step, e.Package), trace.WithTimestamp(e.Time), trace.WithAttributes(attributes...))
	t.open[e.Frame] = s
	return s
}

func (t *traces) finish(s *step, e event.Event) {
	delete(t.open, e.Frame)
	t.addComponents(s, e, e.Attempt, e.Time)
	s.span.SetAttributes(append(datasets(s.touched[""]), resultKey.String(string(e.Result)), attribute.Int("pkgflow.attempt", e.Attempt))...)
	if e.Result == event.Failed || e.Result == event.Cancelled {
		s.span.SetStatus(codes.Error, cmp.Or(cut(s.failure), string(e.Result)))
		s.span.SetAttributes(attribute.String("error.type", cmp.Or(s.code, string(e.Result))))
	}
	if parent := t.open[e.Parent]; parent != nil && e.Result == event.Failed && e.Form != string(ir.Handler) {
		parent.failed(s.code, s.failure)
	}
	t.end(s.span, e.Time)
}

// addComponents gives each the time in which rows flowed, for they all work at once.
func (t *traces) addComponents(s *step, e event.Event, attempt int, ended time.Time) {
	for _, c := range e.Components {
		attributes := append(datasets(s.touched[c.Name]), packageKey.String(e.Package), stepKey.String(e.Step),
			componentKey.String(c.Name), classKey.String(c.Class), attribute.Int("pkgflow.attempt", attempt),
			attribute.Int64("pkgflow.rows", c.Rows), attribute.Float64("pkgflow.time", c.Time.Seconds()))
		for _, output := range c.Outputs {
			attributes = append(attributes, attribute.Int64("pkgflow.rows."+output.Name, output.Value))
		}
		for _, note := range c.Notes {
			attributes = append(attributes, attribute.Int64("pkgflow.count."+strings.ReplaceAll(note.Name, " ", "_"), note.Value))
		}
		_, span := t.tracer.Start(trace.ContextWithSpan(t.outside, s.span), e.Step+"/"+c.Name, trace.WithTimestamp(s.began), trace.WithAttributes(attributes...))
		t.end(span, cmp.Or(s.counted, ended))
		delete(s.touched, c.Name)
	}
}

func datasets(touched []event.Dataset) (attributes []attribute.KeyValue) {
	names := map[bool][]string{}
	for _, d := range touched {
		if d.Connection != "" {
			d.Name = d.Connection + ":" + d.Name
		}
		names[d.Written] = append(names[d.Written], cut(d.Name))
	}
	for written, key := range map[bool]string{false: "pkgflow.reads", true: "pkgflow.writes"} {
		if names[written] != nil {
			attributes = append(attributes, attribute.StringSlice(key, names[written]))
		}
	}
	return attributes
}

func (t *traces) end(span trace.Span, at time.Time) {
	if span.SpanContext().IsSampled() {
		t.ended++
	}
	span.End(trace.WithTimestamp(at))
}

func (t *traces) close(ctx context.Context) error {
	if err := t.provider.Shutdown(ctx); err != nil || t.exporter.offered.Load() == t.ended {
		return err
	}
	return errDropped
}
