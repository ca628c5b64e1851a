package engine

import (
	"fmt"
	"strings"
)

// tail keeps the end of a script's output.
type tail struct{ kept []byte }

const tailSize = 4 << 10

func newTail() *tail { return &tail{kept: make([]byte, 0, 2*tailSize)} }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-tailSize):]...)
	t.kept = t.kept[:copy(t.kept, t.kept[max(0, len(t.kept)-tailSize):])]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }

// explain adds the script's last words to its error.
func (t *tail) explain(err error) error {
	output := t.String()
	if output == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, output[strings.LastIndexByte(output, '\n')+1:])
}
