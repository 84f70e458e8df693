package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

type protocol string

const (
	off      protocol = ""
	overGRPC protocol = "grpc"
	overHTTP protocol = "http/protobuf"
)

// setting returns the variable that decides something for a signal, and its value.
func setting(signal, what string) (name, value string) {
	for _, name = range []string{"OTEL_EXPORTER_OTLP_" + signal + "_" + what, "OTEL_EXPORTER_OTLP_" + what} {
		if value = strings.TrimSpace(os.Getenv(name)); value != "" {
			break
		}
	}
	return name, value
}

// protocolOf tells how TRACES or METRICS are sent. The exporters read the rest for themselves,
// but would fall back on localhost for an endpoint that is missing or wrong.
func protocolOf(signal string) (protocol, error) {
	variable, endpoint := setting(signal, "ENDPOINT")
	chooser := "OTEL_" + signal + "_EXPORTER"
	exporters := strings.FieldsFunc(strings.ToLower(os.Getenv(chooser)), func(r rune) bool { return r == ',' || r == ' ' })
	switch {
	case endpoint == "" || strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true") || slices.Contains(exporters, "none"):
		return off, nil
	case len(exporters) > 0 && !slices.Contains(exporters, "otlp"):
		return off, fmt.Errorf("%s names an exporter that pkgrun lacks; give otlp or none", chooser)
	}
	if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return off, fmt.Errorf("%s is no URL; start it with http:// or https://", variable)
	}
	variable, given := setting(signal, "PROTOCOL")
	if p := cmp.Or(protocol(given), overHTTP); p == overHTTP || p == overGRPC {
		return p, nil
	}
	return off, fmt.Errorf("%s names a protocol that pkgrun lacks; give grpc or http/protobuf", variable)
}

// briefly is how a refused request is repeated. The usual pause is longer than the wait at exit.
var briefly = otlptracegrpc.RetryConfig{
	Enabled: true, InitialInterval: 50 * time.Millisecond, MaxInterval: 100 * time.Millisecond, MaxElapsedTime: 250 * time.Millisecond,
}

// No exporter connects before it has something to send.

func (p protocol) spanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	if p == overGRPC {
		return otlptracegrpc.New(ctx, otlptracegrpc.WithRetry(briefly))
	}
	return otlptracehttp.New(ctx, otlptracehttp.WithRetry(otlptracehttp.RetryConfig(briefly)))
}

func (p protocol) metricExporter(ctx context.Context) (sdkmetric.Exporter, error) {
	if p == overGRPC {
		return otlpmetricgrpc.New(ctx, otlpmetricgrpc.WithRetry(otlpmetricgrpc.RetryConfig(briefly)))
	}
	return otlpmetrichttp.New(ctx, otlpmetrichttp.WithRetry(otlpmetrichttp.RetryConfig(briefly)))
}
