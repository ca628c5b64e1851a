package web

import (
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/text"
)

// logShown is how much of a log's end a page begins with.
const logShown = 32 << 10

// logPart is a writer that keeps what a page lacks of a log: its end, or for a page that is open already, all that has been added.
type logPart struct {
	// from is the place in the log up to which the page has it, or negative for a new page.
	from, size int
	tail       *text.Tail
	added      strings.Builder
}

func newLogPart(from int) *logPart { return &logPart{from: from, tail: text.NewTail(logShown)} }

func (l *logPart) Write(p []byte) (int, error) {
	before := l.size
	l.size += len(p)
	if l.from < 0 {
		return l.tail.Write(p)
	}
	l.added.Write(p[max(0, min(l.from-before, len(p))):])
	return len(p), nil
}

func (r runView) log(l *logPart, err error) g.Node {
	kept := l.added.String()
	if l.from < 0 {
		kept = l.tail.Lines()
	}
	// A line that is still being written may end in half a letter, or half a secret.
	whole, from := strings.LastIndexByte(kept, '\n')+1, l.size-len(kept)
	body := div("log", h.ID("log-view"), h.TabIndex("0"), h.Role("region"), h.Aria("label", "Log"), h.Pre(
		h.Span(h.ID("log-lines"), h.Data("from", fmt.Sprint(from)), h.Data("to", fmt.Sprint(from+whole)), g.Text(text.MaskSecrets(kept[:whole]))),
		h.Span(g.Text(text.MaskSecrets(kept[whole:]))),
	))
	switch {
	case err != nil:
		body = para("muted", prose(err.Error()))
	case l.size == 0:
		body = para("muted", g.Text("The log is empty."))
	}
	return box("log", h.H2(g.Text("Log "), g.If(l.size > logShown, h.Span(prose(fmt.Sprintf("`pablo logs %d` prints it from the start", r.ID))))), body)
}
