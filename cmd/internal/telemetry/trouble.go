package telemetry

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func (x *Exporter) misconfigured(err error) {
	if err != nil {
		x.warn(fmt.Sprintf("OpenTelemetry is not sent: %v", err))
	}
}

func (x *Exporter) failed(err error) {
	if err != nil {
		x.warn(fmt.Sprintf("the OpenTelemetry collector does not get all of this run: %s; check it, and the OTEL_EXPORTER_OTLP variables", cause(err)))
	}
}

var errDropped = errors.New("spans came faster than it took them")

// cause repeats neither the URL nor the collector's answer, for either may hold a key.
func cause(err error) string {
	var answer interface{ GRPCStatus() *status.Status }
	isGRPC := errors.As(err, &answer)
	request, isHTTP := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, errDropped):
		return err.Error()
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled), isHTTP && request.Timeout(),
		isGRPC && slices.Contains([]codes.Code{codes.DeadlineExceeded, codes.Canceled}, answer.GRPCStatus().Code()):
		return "it did not answer in time"
	case isHTTP:
		return request.Err.Error()
	case isGRPC && strings.HasPrefix(answer.GRPCStatus().Message(), "connection error"):
		return answer.GRPCStatus().Message()
	case isGRPC:
		return "it answered " + answer.GRPCStatus().Code().String()
	}
	if match := regexp.MustCompile(`: (\d{3})[\w ]* \(body: `).FindStringSubmatch(err.Error()); match != nil {
		return "it answered " + match[1]
	}
	return "it refused some of the data"
}

// countingExporter lets us notice that the queue has dropped spans, which it does silently.
type countingExporter struct {
	sdktrace.SpanExporter
	offered atomic.Int64
}

func (c *countingExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	c.offered.Add(int64(len(spans)))
	return c.SpanExporter.ExportSpans(ctx, spans)
}

// complaints is the SDK's log, where it says that it passes over a variable.
type complaints struct{ x *Exporter }

func (c complaints) Error(_ error, action string, _ ...any) {
	c.x.warn(fmt.Sprintf("OpenTelemetry passes over a setting, for it cannot %s; check the OTEL variables", action))
}

func (complaints) Init(logr.RuntimeInfo)            {}
func (complaints) Enabled(int) bool                 { return false }
func (complaints) Info(int, string, ...any)         {}
func (c complaints) WithValues(...any) logr.LogSink { return c }
func (c complaints) WithName(string) logr.LogSink   { return c }
