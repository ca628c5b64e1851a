package export_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"pgregory.net/rapid"

	"pablo/adapters/export"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline/timelinetest"
)

// readBack exports the runs, and has OpenTelemetry's own decoder read them.
func readBack(t rapid.TB, runs ...query.RunView) (spans []ptrace.Span) {
	t.Helper()
	var out bytes.Buffer
	if err := export.OTLP(&out, runs, "1.2.3"); err != nil {
		t.Fatal(err)
	}
	traces, err := (&ptrace.JSONUnmarshaler{DisallowUnknownFields: true}).UnmarshalTraces(out.Bytes())
	if err != nil || bytes.Count(out.Bytes(), []byte("\n")) != 1 {
		t.Fatalf("%v in\n%s", err, &out)
	}
	resource := traces.ResourceSpans().At(0)
	if service := resource.Resource().Attributes().AsRaw(); service["service.name"] != "pablo" || service["service.version"] != "1.2.3" {
		t.Fatalf("the service is %v", service)
	}
	for _, span := range resource.ScopeSpans().At(0).Spans().All() {
		spans = append(spans, span)
	}
	return spans
}

func TestARunIsATraceOfPhasesAttemptsAndGates(t *testing.T) {
	t.Parallel()
	spans, depths, got := readBack(t, delivery(), failure()), map[pcommon.SpanID]int{}, "\n"
	for _, span := range spans {
		depths[span.SpanID()] = depths[span.ParentSpanID()] + 1
		line := fmt.Sprintf("%s%s %v-%v %s %s", strings.Repeat("  ", depths[span.SpanID()]-1), span.Name(),
			span.StartTimestamp().AsTime().Sub(start).Seconds(), span.EndTimestamp().AsTime().Sub(start).Seconds(), span.Status().Code(), span.Status().Message())
		got += strings.TrimRight(strings.ReplaceAll(line, "`", ""), " ") + "\n"
	}
	const want = `
sdlc 0-300 Ok
  scout 0-30 Ok
    attempt 1 0-30 Ok
  plan 30-90 Ok
    attempt 1 30-90 Ok
  build 1 90-230 Ok
    attempt 1 90-170 Error go test ./... is red
      gate go vet ./... 160-162 Ok
      gate go test ./... 162-170 Error --- FAIL: TestQuoting
    attempt 2 170-230 Ok
      gate go vet ./... 221-223 Ok
      gate go test ./... 223-230 Ok
  review 230-299 Ok
    attempt 1 230-299 Ok
  land 299-300 Ok
ci-analyst 3600-3620 Error it ran out of steps
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	build := spans[5].Attributes().AsRaw()
	if build["pablo.tokens"] != int64(75_000) || build["pablo.cost_usd"] != 0.375 || build["gen_ai.request.model"] != "maker/model-1" {
		t.Errorf("the build has %v", build)
	}
	if spans[0].TraceID() != spans[14].TraceID() || spans[0].TraceID() == spans[15].TraceID() {
		t.Error("a trace is not one run")
	}
}

func TestASpanIsExportedOnceItHasEndedAndKeepsItsIDs(t *testing.T) {
	t.Parallel()
	early, late := readBack(t, underWay(task.RunRunning)), readBack(t, delivery())
	if len(early) != 4 {
		t.Fatalf("%d spans for two phases of one attempt", len(early))
	}
	for i, span := range early {
		if same := late[i+1]; span.TraceID() != same.TraceID() || span.SpanID() != same.SpanID() || span.ParentSpanID() != same.ParentSpanID() {
			t.Errorf("the ids of %s have changed", span.Name())
		}
	}
	elsewhere := inShop(timelinetest.Delivery(1, 1, start.Add(time.Second)))
	if readBack(t, elsewhere)[0].TraceID() == late[0].TraceID() {
		t.Error("another home's first run has the same trace")
	}
}

func TestAnyRunIsReadBack(t *testing.T) {
	t.Parallel()
	if spans := readBack(t); len(spans) > 0 {
		t.Errorf("%d spans without a run", len(spans))
	}
	rapid.Check(t, func(t *rapid.T) {
		seen := map[pcommon.SpanID]bool{}
		for _, span := range readBack(t, inShop(timelinetest.Any(t, start))) {
			if seen[span.SpanID()] || span.EndTimestamp() < span.StartTimestamp() || span.EndTimestamp().AsTime().Year() != start.Year() {
				t.Fatalf("%s has id %s and lasts from %s to %s", span.Name(), span.SpanID(), span.StartTimestamp(), span.EndTimestamp())
			}
			seen[span.SpanID()] = true
		}
	})
}
