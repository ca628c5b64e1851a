package agent

import (
	"bytes"
	"fmt"
	"strings"
)

// maxScannedLine is how much of one line an excerpter looks at.
const maxScannedLine = 64 << 10

// Excerpter takes a diff of any size, in bounded memory. String is the part that is worth a place in a prompt.
// The text must already be cleaned and masked, since cutting it could leave half a secret.
type Excerpter struct {
	digest  diffHead
	partial []byte
}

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
	return strings.TrimRight(e.digest.excerpt(), "\n")
}

func (e *Excerpter) flush() {
	e.digest.take(string(e.partial))
	e.partial = e.partial[:0]
}

func linesLeftOut(n int) string { return "[… " + count(n, "line") + " left out …]\n" }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
