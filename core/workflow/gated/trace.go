package gated

import (
	"encoding/json"
	"io"
	"strings"
	"sync"
	"time"

	"pablo/core/text"
)

// Tracer writes a run's events, one JSON object a line. No run depends on it, so it never fails.
type Tracer struct {
	file io.Writer
	now  func() time.Time

	mu sync.Mutex
	// current is the latest attempt, which an agent's events belong to.
	current Event
	// agentBytes is how many bytes of agents' events the file has.
	agentBytes int
}

// NewTracer appends to a file.
func NewTracer(file io.Writer, now func() time.Time) *Tracer { return &Tracer{file: file, now: now} }

// Trace appends an event.
func (t *Tracer) Trace(event Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if event.Kind == AttemptBegan {
		t.current = event
	}
	t.write(event)
}

func (t *Tracer) write(event Event) {
	line, _ := json.Marshal(event) // it is plain data
	_, _ = t.file.Write(append(line, '\n'))
}

// AgentLog traces each line of the agents' log that is written to it, up to a size that leaves the file readable.
func (t *Tracer) AgentLog() io.Writer {
	const longestLine, most = 4 << 10, 8 << 20
	return text.NewLines(longestLine, func(line []byte) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.agentBytes += len(line)
		if t.agentBytes <= most {
			event := t.current
			event.At, event.Kind, event.Text = t.now(), AgentActed, strings.TrimSpace(string(line))
			t.write(event)
		}
		return nil
	})
}
