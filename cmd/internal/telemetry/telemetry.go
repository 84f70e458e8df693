// Package telemetry turns the events of a run into OpenTelemetry's traces and metrics, and sends
// them over OTLP. Nothing here waits for the collector but Close.
package telemetry

import (
	"context"
	"os"
	"sync"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"pkgflow/runtime/event"
)

const scope = "pkgflow"

// Exporter hears one run.
type Exporter struct {
	warn    func(message string)
	traces  *traces
	metrics *metrics
}

// FromEnvironment returns nil unless OpenTelemetry's variables name a collector. warn hears of
// every trouble, from any goroutine.
func FromEnvironment(version string, warn func(message string)) *Exporter {
	x := &Exporter{warn: warn}
	forTraces, err := protocolOf("TRACES")
	x.misconfigured(err)
	forMetrics, err := protocolOf("METRICS")
	x.misconfigured(err)
	if forTraces == off && forMetrics == off {
		return nil
	}
	// The SDK has no other way to report, and would print to stderr.
	otel.SetErrorHandler(otel.ErrorHandlerFunc(x.failed))
	otel.SetLogger(logr.New(complaints{x}))

	ctx := context.Background()
	origin, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithHost(),
		resource.WithAttributes(attribute.String("service.name", scope), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		warn("OpenTelemetry leaves out a part of OTEL_RESOURCE_ATTRIBUTES; write it as key=value,key=value")
	}
	if forTraces != off {
		x.misconfigured(x.startTraces(ctx, forTraces, origin))
	}
	if forMetrics != off {
		x.misconfigured(x.startMetrics(ctx, forMetrics, origin))
	}
	return x
}

func (x *Exporter) startTraces(ctx context.Context, p protocol, origin *resource.Resource) error {
	const longestQueue = 1 << 14 // a quick loop fills the usual 2,048 while a connection opens
	exporter, err := p.spanExporter(ctx)
	if err != nil {
		return err
	}
	var options []sdktrace.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		options = append(options, sdktrace.WithMaxQueueSize(longestQueue))
	}
	counted := &countingExporter{SpanExporter: exporter}
	x.traces = newTraces(sdktrace.NewTracerProvider(sdktrace.WithResource(origin), sdktrace.WithBatcher(counted, options...)), counted)
	return nil
}

func (x *Exporter) startMetrics(ctx context.Context, p protocol, origin *resource.Resource) error {
	const mostSeries = 2000 // of each metric
	exporter, err := p.metricExporter(ctx)
	if err != nil {
		return err
	}
	x.metrics, err = newMetrics(sdkmetric.NewMeterProvider(sdkmetric.WithResource(origin),
		sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter)), sdkmetric.WithCardinalityLimit(mostSeries)))
	return err
}

// Hear is the event.Subscriber.
func (x *Exporter) Hear(e event.Event) {
	if x.traces != nil {
		x.traces.hear(e)
	}
	if x.metrics != nil {
		x.metrics.hear(e)
	}
}

// Close sends what is left, until ctx ends.
func (x *Exporter) Close(ctx context.Context) {
	var closing sync.WaitGroup
	if x.traces != nil {
		closing.Go(func() { x.failed(x.traces.close(ctx)) })
	}
	if x.metrics != nil {
		closing.Go(func() { x.failed(x.metrics.provider.Shutdown(ctx)) })
	}
	// A reader that is in the middle of an export takes no notice of ctx.
	closed := make(chan struct{})
	go func() {
		closing.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-ctx.Done():
		x.failed(ctx.Err())
	}
}
