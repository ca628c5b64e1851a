package export

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pablo/core/text"
)

// exposition gathers metrics, and writes them in Prometheus's text format.
type exposition struct {
	families []*family
	// known are the values that each label has had.
	known map[string][]string
}

type family struct {
	of               *exposition
	name, kind, help string
	labels           []string
	// bounds are a histogram's upper bounds.
	bounds []float64
	// series are keyed by their label pairs, as written.
	series map[string]*series
}

type series struct {
	sum     float64
	count   int
	buckets []int
}

func (e *exposition) add(kind, name, help string, labels []string) *family {
	f := &family{of: e, name: name, kind: kind, help: help, labels: labels, series: map[string]*series{}}
	e.families = append(e.families, f)
	return f
}

func (e *exposition) gauge(name, help string, labels ...string) *family {
	return e.add("gauge", name, help, labels)
}

func (e *exposition) counter(name, help string, labels ...string) *family {
	return e.add("counter", name, help, labels)
}

func (e *exposition) histogram(name, help string, bounds []float64, labels ...string) *family {
	f := e.add("histogram", name, help, labels)
	f.bounds = bounds
	return f
}

// add adds to a gauge or counter, or is one observation of a histogram.
func (f *family) add(amount float64, values ...string) {
	pairs := make([]string, len(values))
	for i, v := range values {
		// With no control character left, these two are all that needs escaping.
		escaped := strings.ReplaceAll(strings.ReplaceAll(f.of.bounded(f.labels[i], v), `\`, `\\`), `"`, `\"`)
		pairs[i] = f.labels[i] + `="` + escaped + `"`
	}
	key := strings.Join(pairs, ",")
	s := f.series[key]
	if s == nil {
		s = &series{buckets: make([]int, len(f.bounds))}
		f.series[key] = s
	}
	s.sum, s.count = s.sum+amount, s.count+1
	for i, bound := range f.bounds {
		if amount <= bound {
			s.buckets[i]++
		}
	}
}

// bounded keeps a label's first values, so that a series stays what it was as the record grows.
func (e *exposition) bounded(label, value string) string {
	const mostValues, longestValue = 50, 100
	value = text.Cut(text.Line(value), longestValue)
	switch known := e.known[label]; {
	case slices.Contains(known, value):
	case len(known) < mostValues:
		e.known[label] = append(known, value)
	default:
		return "other"
	}
	return value
}

func (e *exposition) write(to io.Writer) error {
	out := bufio.NewWriter(to)
	sample := func(name, pairs string, amount float64) {
		pairs = strings.TrimPrefix(pairs, ",")
		if pairs != "" {
			name += "{" + pairs + "}"
		}
		fmt.Fprintln(out, name, number(amount))
	}
	for _, f := range e.families {
		fmt.Fprintf(out, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
		for _, pairs := range slices.Sorted(maps.Keys(f.series)) {
			s := f.series[pairs]
			if f.bounds == nil {
				sample(f.name, pairs, s.sum)
				continue
			}
			for i, bound := range f.bounds {
				sample(f.name+"_bucket", pairs+`,le="`+number(bound)+`"`, float64(s.buckets[i]))
			}
			sample(f.name+"_bucket", pairs+`,le="+Inf"`, float64(s.count))
			sample(f.name+"_sum", pairs, s.sum)
			sample(f.name+"_count", pairs, float64(s.count))
		}
	}
	return out.Flush()
}

// number has too few digits to show the rounding errors of a sum.
func number(amount float64) string { return strconv.FormatFloat(amount, 'g', 13, 64) }
