package harness

import (
	"encoding/json"
	"io"
	"strings"
	"unicode/utf8"

	"pablo/core/agent"
	"pablo/core/text"
)

const (
	// stringEnd is how much is kept of each end of a long string.
	stringEnd   = 64 << 10
	maxJSONLine = 8 << 20
	// cutMark is as it stands within a JSON string.
	cutMark = `\n[… cut …]\n`
)

// JSONLines decodes a stream of one JSON value a line, and logs the lines that are something else.
// One line may hold a whole tool result, so long strings lose their middle on the way in: memory is bounded,
// and the event is still read.
func JSONLines[T any](emit func(agent.Event), each func(T)) io.WriteCloser {
	return &jsonLines{each: func(line []byte) {
		var value T
		if json.Unmarshal(line, &value) == nil {
			each(value)
		} else if other := strings.TrimSpace(string(line)); other != "" {
			emit(agent.Logged{Line: text.Cut(other, MaxLine)})
		}
	}}
}

type jsonLines struct {
	each func(line []byte)
	line []byte
	open *openString
}

// openString is the string that the line has so far ended in. Its offsets are into the line, and zero until reached.
type openString struct {
	start, headEnd, tailStart int
	// escaping counts the bytes that are still to come of an escape sequence.
	escaping int
}

func (j *jsonLines) Write(p []byte) (int, error) {
	for _, b := range p {
		switch {
		case b == '\n':
			j.flush()
		case len(j.line) < maxJSONLine:
			j.track(b)
			j.line = append(j.line, b)
		}
	}
	return len(p), nil
}

func (j *jsonLines) Close() error {
	j.flush()
	return nil
}

func (j *jsonLines) flush() {
	j.each(j.line)
	j.line, j.open = j.line[:0], nil
}

func (j *jsonLines) track(b byte) {
	switch s := j.open; {
	case s == nil:
		if b == '"' {
			j.open = &openString{start: len(j.line)}
		}
	case s.escaping > 0:
		s.escaping--
		if b == 'u' {
			s.escaping = len("0000")
		}
	case b == '"':
		j.open = nil
	case utf8.RuneStart(b):
		j.shorten()
		if b == '\\' {
			s.escaping = 1
		}
	}
}

// shorten is called between two characters of a string, the only place where it can be cut.
func (j *jsonLines) shorten() {
	switch s, end := j.open, len(j.line); {
	case s.headEnd == 0:
		if end-s.start >= stringEnd {
			s.headEnd = end
		}
	case s.tailStart == 0:
		if end-s.headEnd >= stringEnd {
			s.tailStart = end
		}
	case end-s.tailStart >= stringEnd:
		j.line = append(append(j.line[:s.headEnd], cutMark...), j.line[s.tailStart:]...)
		s.tailStart = len(j.line)
	}
}
