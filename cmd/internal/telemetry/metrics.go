package telemetry

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"pkgflow/runtime/event"
)

// metrics are labelled only by names from the package's text, never by a run, an iteration or a file.
type metrics struct {
	provider            *sdkmetric.MeterProvider
	runs, rows, retries metric.Int64Counter
	runTime, stepTime   metric.Float64Histogram
}

func newMetrics(provider *sdkmetric.MeterProvider) (*metrics, error) {
	meter := provider.Meter(scope)
	var mistakes error
	counter := func(name, unit, doc string) metric.Int64Counter {
		made, err := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(doc))
		mistakes = errors.Join(mistakes, err)
		return made
	}
	timer := func(name, doc string) metric.Float64Histogram {
		made, err := meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(doc),
			metric.WithExplicitBucketBoundaries(0.01, 0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600, 4*3600, 12*3600))
		mistakes = errors.Join(mistakes, err)
		return made
	}
	m := &metrics{
		provider: provider,
		runs:     counter("pkgflow.runs", "{run}", "Runs that have ended."),
		rows:     counter("pkgflow.rows", "{row}", "Rows that a component gave on an output, or that a destination took."),
		retries:  counter("pkgflow.retries", "{attempt}", "Attempts that followed a failed one."),
		runTime:  timer("pkgflow.run.duration", "How long a run took."),
		stepTime: timer("pkgflow.step.duration", "How long a step took, with its retries."),
	}
	return m, mistakes
}

func (m *metrics) hear(e event.Event) {
	ctx, pkg, step, result := context.Background(), packageKey.String(e.Package), stepKey.String(e.Step), resultKey.String(string(e.Result))
	switch {
	case e.Kind == event.Retry:
		m.retries.Add(ctx, 1, metric.WithAttributes(pkg, step))
	case e.Kind != event.Finish || e.Result == event.Skipped || e.Result == event.Restored:
	case e.Step == "":
		m.runs.Add(ctx, 1, metric.WithAttributes(pkg, result))
		m.runTime.Record(ctx, e.Duration.Seconds(), metric.WithAttributes(pkg, result))
	case e.Result != event.Disabled:
		m.stepTime.Record(ctx, e.Duration.Seconds(), metric.WithAttributes(pkg, step, formKey.String(e.Form), result))
		for _, c := range e.Components {
			for _, output := range append([]event.Count{{Name: "main", Value: c.Rows}}, c.Outputs...) {
				m.rows.Add(ctx, output.Value, metric.WithAttributes(pkg, step, result,
					componentKey.String(c.Name), classKey.String(c.Class), attribute.String("pkgflow.output", output.Name)))
			}
		}
	}
}
