package agent

import (
	"bytes"
	"strings"

	"pablo/core/english"
	"pablo/core/text"
)

const (
	// maxScannedLine is how much of one line an excerpter looks at.
	maxScannedLine = 64 << 10
	// maxDiffLine keeps a minified file from using up the excerpt. With room for over 1 MiB, lines may be as much longer.
	maxDiffLine = 1000
)

// Excerpter takes a diff of any size, in bounded memory. String is the part that is worth a place in a prompt.
// The text must already be cleaned and masked, since cutting it could leave half a secret.
type Excerpter struct {
	limit, lines int
	partial      []byte
	// head is the first lines, up to just past the limit.
	head, laterFiles []string
	size, laterSize  int
}

// NewHeadExcerpter keeps the start of a diff, and names the files that come after it, in at most limit bytes.
func NewHeadExcerpter(limit int) *Excerpter { return &Excerpter{limit: limit} }

func (e *Excerpter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		content, whole := bytes.CutSuffix(piece, []byte("\n"))
		e.partial = append(e.partial, content[:min(len(content), maxScannedLine-len(e.partial))]...)
		if whole {
			e.flush()
		}
	}
	return len(p), nil
}

func (e *Excerpter) String() string {
	if len(e.partial) > 0 {
		e.flush()
	}
	return strings.TrimRight(e.excerpt(), "\n")
}

func (e *Excerpter) flush() {
	line := text.Cut(string(e.partial), max(maxDiffLine, e.limit>>10)) + "\n"
	e.partial = e.partial[:0]
	e.lines++
	switch {
	case e.size <= e.limit:
		e.head = append(e.head, line)
		e.size += len(line)
	case startsFile(line) && e.laterSize+len(line) <= e.limit/4:
		e.laterFiles = append(e.laterFiles, line)
		e.laterSize += len(line)
	}
}

func (e *Excerpter) excerpt() string {
	if e.size <= e.limit {
		return strings.Join(e.head, "")
	}
	kept, size, files := len(e.head), e.size, strings.Join(e.laterFiles, "")
	for kept > 0 && size+len(linesLeftOut(e.lines))+len(files) > e.limit {
		kept--
		size -= len(e.head[kept])
		if startsFile(e.head[kept]) {
			files = e.head[kept] + files
		}
	}
	return text.Cut(strings.Join(e.head[:kept], "")+linesLeftOut(e.lines-kept)+files, e.limit)
}

func startsFile(line string) bool { return strings.HasPrefix(line, "diff --git ") }

func linesLeftOut(n int) string { return "[… " + english.Count(n, "line") + " left out …]\n" }
