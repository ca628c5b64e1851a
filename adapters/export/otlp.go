package export

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"time"
)

// These types are OTLP's JSON encoding, in which ids are hexadecimal and 64-bit numbers are strings.

type traces struct {
	ResourceSpans []resourceSpans `json:"resourceSpans"`
}

type resourceSpans struct {
	Resource   resource     `json:"resource"`
	ScopeSpans []scopeSpans `json:"scopeSpans"`
}

type resource struct {
	Attributes attributes `json:"attributes"`
}

type scopeSpans struct {
	Scope scope  `json:"scope"`
	Spans []span `json:"spans"`
}

type scope struct {
	Name string `json:"name"`
}

type span struct {
	Trace      string     `json:"traceId"`
	ID         string     `json:"spanId"`
	Parent     string     `json:"parentSpanId,omitempty"`
	Name       string     `json:"name"`
	Kind       int        `json:"kind"`
	Start      int64      `json:"startTimeUnixNano,string"`
	End        int64      `json:"endTimeUnixNano,string"`
	Attributes attributes `json:"attributes,omitempty"`
	Status     status     `json:"status"`
}

type status struct {
	Code    statusCode `json:"code,omitempty"`
	Message string     `json:"message,omitempty"`
}

type statusCode int

const (
	statusOK    statusCode = 1
	statusError statusCode = 2

	kindInternal = 1
)

type attribute struct {
	Key   string `json:"key"`
	Value value  `json:"value"`
}

type value struct {
	Text   string  `json:"stringValue,omitempty"`
	Whole  string  `json:"intValue,omitempty"`
	Number float64 `json:"doubleValue,omitempty"`
}

// attributes leave out what is empty or zero.
type attributes []attribute

func (a attributes) with(key string, v value) attributes {
	if v == (value{}) || v.Whole == "0" {
		return a
	}
	return append(a, attribute{key, v})
}

func (a attributes) text(key, text string) attributes { return a.with(key, value{Text: text}) }

func (a attributes) whole(key string, n int) attributes {
	return a.with(key, value{Whole: strconv.Itoa(n)})
}

const traceIDBytes, spanIDBytes = 16, 8

func hashID(size int, of string) string {
	sum := sha256.Sum256([]byte(of))
	return hex.EncodeToString(sum[:size])
}

// rootSpan begins a trace. Its ids follow from identity alone, as do those of all spans below it.
func rootSpan(identity, name string, start, end time.Time) span {
	root := span{Trace: hashID(traceIDBytes, identity)}
	return root.child(0, name, start, end)
}

func (s span) child(position int, name string, start, end time.Time) span {
	if end.Before(start) {
		end = start
	}
	return span{
		Trace: s.Trace, Parent: s.ID, ID: hashID(spanIDBytes, fmt.Sprintf("%s/%s/%d", s.Trace, s.ID, position)),
		Name: name, Kind: kindInternal, Start: start.UnixNano(), End: end.UnixNano(),
	}
}

func writeSpans(to io.Writer, spans []span, version string) error {
	return writeJSON(to, traces{[]resourceSpans{{
		Resource:   resource{attributes{}.text("service.name", "pablo").text("service.version", version)},
		ScopeSpans: []scopeSpans{{Scope: scope{"pablo"}, Spans: spans}},
	}}})
}
