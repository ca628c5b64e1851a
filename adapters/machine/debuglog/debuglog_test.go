package debuglog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pablo/adapters/machine/proc"
)

func lineOf(call proc.Call) (line string) {
	var log Log
	log.Show(func(shown string) { line = shown })
	log.Record(call)
	return line
}

func TestALineHoldsNoSecretAndNoControlCharacter(t *testing.T) {
	t.Parallel()
	const secret = "x7Quince9orchard"
	token := "ghp_" + strings.Repeat("x7Quince", 5)
	for _, call := range []proc.Call{
		{Words: []string{"sh", "-c", "deploy " + secret}},
		{Words: []string{"claude", "--append-system-prompt", "first\n" + secret}},
		{Words: []string{"agent", "--api-key", secret}},
		{Words: []string{"agent", "--password=" + secret}},
		{Words: []string{"git", "clone", "https://me:" + secret + "@forge.test/app"}},
		{Words: []string{"xdg-open", "http://localhost:7777/?token=" + secret}},
		{Words: []string{"git", strings.Repeat("a", longestCommand-24), token}},
		{Words: []string{"git", "\x1b[2Ja\x07\u202e"}, Dir: "/a\nb/" + token, Stderr: "\x1b]0;title\x07one\r\n" + token + strings.Repeat(" more", 2000)},
	} {
		line := lineOf(call)
		if strings.Contains(line, "Quince") || strings.ContainsAny(strings.TrimSuffix(line, "\n"), "\n\r\x1b\x07\u202e") || len(line) > 2000 {
			t.Errorf("got %q", line)
		}
		if !strings.Contains(line, `command="`+call.Words[0]+" ") {
			t.Errorf("%q does not name the program", line)
		}
	}
}

func TestEachWayToEndIsNamed(t *testing.T) {
	var log Log
	var line string
	log.Show(func(shown string) { line = shown })
	proc.Observe(log.Record)
	sh := func(script string) proc.Command { return proc.Command{Name: "sh", Args: []string{"-c", script}} }
	expect := func(_ error, want string) {
		t.Helper()
		if !strings.HasSuffix(line, want+"\n") {
			t.Errorf("got %q, want it to end in %q", line, want)
		}
	}
	failing, slow := sh("echo no >&2; exit 3"), sh("sleep 60")
	slow.Timeout = time.Millisecond
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("the agent's words"))

	expect(sh("true").Run(t.Context()), `result=ok command="sh -c true"`)
	expect(failing.Run(t.Context()), `result="exit 3" command="sh -c [19 bytes]"`)
	failing.LogStderr = true
	expect(failing.Run(t.Context()), `result="exit 3" command="sh -c [19 bytes]" stderr=no`)
	expect(slow.Run(t.Context()), `result="timed out" command="sh -c [8 bytes]"`)
	expect(sh("true").Run(cancelled), `result=cancelled command="sh -c true"`)
	expect(proc.Command{Name: "no-such-program"}.Run(t.Context()), `result="not installed" command=no-such-program`)
	expect(proc.Command{Name: "true", Dir: "/"}.Detach(), `result=started command=true dir=/`)
	expect(proc.Command{Name: "false", Stdout: io.Discard}.Attach(), `result="exit 1" command=false`)
}

func TestWritersThatRotateAtOnceLoseNoLine(t *testing.T) {
	t.Parallel()
	const writers, each, width = 8, 90, 4096 // one and a half files
	path := Path(t.TempDir())
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for i := range each {
				appendCapped(path, fmt.Appendf(nil, "%*d\n", width-1, w*each+i))
			}
		})
	}
	writing.Wait()
	previous, _ := os.ReadFile(path + ".1")
	current, _ := os.ReadFile(path)
	seen := map[string]bool{}
	for line := range strings.Lines(string(previous) + string(current)) {
		seen[line] = true
	}
	if len(seen) != writers*each || len(previous) < rotateAt || len(previous)+len(current) != writers*each*width {
		t.Errorf("%d lines in %d and %d bytes", len(seen), len(previous), len(current))
	}
}

func TestTheFilesArePrivateAndBounded(t *testing.T) {
	t.Parallel()
	for _, rotatable := range []bool{true, false} {
		dir := t.TempDir()
		if !rotatable {
			if err := os.Mkdir(Path(dir)+".1", 0o700); err != nil {
				t.Fatal(err)
			}
		}
		line := make([]byte, rotateAt/8)
		for range 50 {
			appendCapped(Path(dir), line)
		}
		entries, _ := os.ReadDir(dir)
		if len(entries) != 2 {
			t.Fatalf("got %v", entries)
		}
		for _, entry := range entries {
			if info, _ := entry.Info(); info.Size() > 2*rotateAt || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has %d bytes and mode %s", info.Name(), info.Size(), info.Mode())
			}
		}
	}
}

func TestAMissingStateFolderIsNotMade(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "state")
	var log Log
	log.SaveIn(dir)
	log.Record(proc.Call{Words: []string{"git"}})
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
