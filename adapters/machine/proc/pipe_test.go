package proc_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// stalling is a writer that is held up once, as by a busy store, while the process goes on to its end.
type stalling struct {
	got     bytes.Buffer
	release string
}

func (s *stalling) Write(p []byte) (int, error) {
	if s.got.Len() == 0 {
		if err := os.WriteFile(s.release, nil, 0o600); err != nil {
			return 0, err
		}
		time.Sleep(1500 * time.Millisecond)
	}
	return s.got.Write(p)
}

func TestASlowWriterStillGetsTheLastWords(t *testing.T) {
	t.Parallel()
	out := &stalling{release: filepath.Join(t.TempDir(), "release")}
	c := sh(`echo thinking; until [ -e "$1" ]; do sleep 0.01; done; echo the answer`, out.release)
	c.Stdout = out
	if err := c.Run(t.Context()); err != nil || out.got.String() != "thinking\nthe answer\n" {
		t.Errorf("got %q, %v", out.got.String(), err)
	}
}
