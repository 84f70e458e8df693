package cmd_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	metricservice "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	traceservice "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// collector writes what it has been sent since the script last removed each file: `spans` has
// their tree, `metrics` a line for each point, and `requests` the keys and the resources.
type collector struct {
	ts      *testscript.TestScript
	refuses bool

	mu    sync.Mutex
	spans []*tracepb.Span
}

// serveOTLP takes the options grpc, and refusing, with which it repeats the key in its refusal.
func serveOTLP(ts *testscript.TestScript, listener net.Listener, options []string) {
	c := &collector{ts: ts, refuses: slices.Contains(options, "refusing")}
	if !slices.Contains(options, "grpc") {
		go func() { _ = http.Serve(listener, c) }()
		return
	}
	server := grpc.NewServer()
	traceservice.RegisterTraceServiceServer(server, traceService{collector: c})
	metricservice.RegisterMetricsServiceServer(server, metricService{collector: c})
	ts.Defer(server.Stop)
	go func() { _ = server.Serve(listener) }()
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	ctx := metadata.NewIncomingContext(r.Context(), metadata.Pairs("x-key", r.Header.Get("X-Key")))
	var spans traceservice.ExportTraceServiceRequest
	var metrics metricservice.ExportMetricsServiceRequest
	switch {
	case err == nil && r.URL.Path == "/v1/traces" && proto.Unmarshal(body, &spans) == nil:
		_, err = traceService{collector: c}.Export(ctx, &spans)
	case err == nil && r.URL.Path == "/v1/metrics" && proto.Unmarshal(body, &metrics) == nil:
		_, err = metricService{collector: c}.Export(ctx, &metrics)
	default:
		http.NotFound(w, r)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
	}
}

func (c *collector) admit(ctx context.Context, signal string, resource []*commonpb.KeyValue) error {
	key := strings.Join(metadata.ValueFromIncomingContext(ctx, "x-key"), "")
	if c.refuses {
		return status.Error(codes.Unauthenticated, "wrong key "+key)
	}
	return appendFile(c.ts.MkAbs("requests"), fmt.Sprintln(signal, "key="+key+attributeText(resource)))
}

type traceService struct {
	traceservice.UnimplementedTraceServiceServer
	*collector
}

func (c traceService) Export(ctx context.Context, r *traceservice.ExportTraceServiceRequest) (*traceservice.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.admit(ctx, "traces", r.ResourceSpans[0].Resource.Attributes); err != nil {
		return nil, err
	}
	if _, err := os.Stat(c.ts.MkAbs("spans")); err != nil {
		c.spans = nil
	}
	c.spans = append(c.spans, r.ResourceSpans[0].ScopeSpans[0].Spans...)
	children, known := map[string][]*tracepb.Span{}, map[string]bool{}
	for _, s := range c.spans {
		children[string(s.ParentSpanId)], known[string(s.SpanId)] = append(children[string(s.ParentSpanId)], s), true
	}
	var text strings.Builder
	for _, s := range c.spans {
		if !known[string(s.ParentSpanId)] {
			if len(s.ParentSpanId) > 0 {
				fmt.Fprintf(&text, "within %x %x\n", s.TraceId, s.ParentSpanId)
			}
			writeSpan(&text, s, s, "", children)
		}
	}
	return &traceservice.ExportTraceServiceResponse{}, os.WriteFile(c.ts.MkAbs("spans"), []byte(text.String()), 0o666)
}

func writeSpan(w io.Writer, s, parent *tracepb.Span, indent string, children map[string][]*tracepb.Span) {
	fmt.Fprint(w, indent, s.Name, attributeText(s.Attributes, "package", "step", "component"))
	if s.Status.GetCode() == tracepb.Status_STATUS_CODE_ERROR {
		fmt.Fprintf(w, " ERROR %q", s.Status.Message)
	}
	if !slices.IsSorted([]uint64{parent.StartTimeUnixNano, s.StartTimeUnixNano, s.EndTimeUnixNano, parent.EndTimeUnixNano}) || !slices.Equal(s.TraceId, parent.TraceId) {
		fmt.Fprint(w, " OUTSIDE ITS PARENT")
	}
	fmt.Fprintln(w)
	for _, e := range s.Events {
		fmt.Fprint(w, indent, "  * ", e.Name, attributeText(e.Attributes), "\n")
	}
	for _, child := range children[string(s.SpanId)] {
		writeSpan(w, child, s, indent+"  ", children)
	}
}

// attributeText leaves out the prefix pkgflow., and the values that differ from run to run.
func attributeText(attributes []*commonpb.KeyValue, without ...string) string {
	var pairs []string
	for _, a := range attributes {
		key := strings.TrimPrefix(a.Key, "pkgflow.")
		if slices.Contains([]string{"run_id", "time", "user.name"}, key) {
			pairs = append(pairs, " "+key)
		} else if !slices.Contains(without, key) {
			pairs = append(pairs, " "+key+"="+valueText(a.Value))
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, "")
}

func valueText(v *commonpb.AnyValue) string {
	switch v := v.Value.(type) {
	case *commonpb.AnyValue_StringValue:
		return v.StringValue
	case *commonpb.AnyValue_IntValue:
		return fmt.Sprint(v.IntValue)
	}
	var items []string
	for _, item := range v.GetArrayValue().GetValues() {
		items = append(items, valueText(item))
	}
	return strings.Join(items, ",")
}

type metricService struct {
	metricservice.UnimplementedMetricsServiceServer
	*collector
}

func (c metricService) Export(ctx context.Context, r *metricservice.ExportMetricsServiceRequest) (*metricservice.ExportMetricsServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.admit(ctx, "metrics", r.ResourceMetrics[0].Resource.Attributes); err != nil {
		return nil, err
	}
	var lines []string
	for _, scope := range r.ResourceMetrics[0].ScopeMetrics {
		for _, m := range scope.Metrics {
			for _, p := range m.GetSum().GetDataPoints() {
				lines = append(lines, fmt.Sprintf("%s%s: %d\n", m.Name, attributeText(p.Attributes), p.GetAsInt()))
			}
			for _, p := range m.GetHistogram().GetDataPoints() {
				lines = append(lines, fmt.Sprintf("%s%s: %d in %s\n", m.Name, attributeText(p.Attributes), p.Count, m.Unit))
			}
		}
	}
	slices.Sort(lines)
	return &metricservice.ExportMetricsServiceResponse{}, os.WriteFile(c.ts.MkAbs("metrics"), []byte(strings.Join(lines, "")), 0o666)
}
