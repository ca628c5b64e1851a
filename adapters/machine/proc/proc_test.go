package proc_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/machine/proc"
)

func sh(script string, args ...string) proc.Command {
	return proc.Command{Name: "sh", Args: append([]string{"-c", script, "sh"}, args...)}
}

func output(t *testing.T, c proc.Command) string {
	t.Helper()
	out, err := c.Output(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func failure(t *testing.T, err error) *proc.Error {
	t.Helper()
	failed, ok := errors.AsType[*proc.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *proc.Error", err)
	}
	return failed
}

func TestArgumentsAndInputArriveAsTheyAre(t *testing.T) {
	t.Parallel()
	c := sh(`printf '%s|' "$@"; cat`, "$HOME", "a 'b' *", "")
	if got := output(t, c); got != "$HOME|a 'b' *||" {
		t.Errorf("with no input: got %q", got)
	}
	c.Stdin = strings.NewReader("input")
	if got := output(t, c); !strings.HasSuffix(got, "|input") {
		t.Errorf("got %q", got)
	}
}

func TestTheEnvironment(t *testing.T) {
	for _, name := range []string{"PROC_KEPT", "PROC_ONE", "PROC_ONE_MORE", "PROC_ALL_A", "PROC_ALL_B", "PROC_SET"} {
		t.Setenv(name, "old")
	}
	c := sh(`echo "$PROC_KEPT,$PROC_ONE,$PROC_ONE_MORE,$PROC_ALL_A,$PROC_ALL_B,$PROC_SET,$PABLO_RUN_TAG,$PWD"`)
	c.Unset, c.Env, c.Tag, c.Dir = []string{"PROC_ONE", "PROC_ALL_*"}, []string{"PROC_ALL_B=new", "PROC_SET=new"}, "tag", t.TempDir()
	if got, want := output(t, c), "old,,old,,new,new,tag,"+c.Dir+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailureHasItsStatusAndTheEndOfStderr(t *testing.T) {
	t.Parallel()
	out, err := sh(`echo partial; echo oops >&2; exit 3`).Output(t.Context())
	if string(out) != "partial\n" || failure(t, err).Code != 3 || err.Error() != "sh exited with status 3: oops" {
		t.Errorf("got %q, %v", out, err)
	}
	noisy := sh(`cat >&2; echo the cause >&2; exit 1`)
	noisy.Stdin = strings.NewReader(strings.Repeat("noise\n", 100_000))
	if got := failure(t, noisy.Run(t.Context())).Stderr; len(got) > 8<<10 || !strings.HasSuffix(got, "noise\nthe cause") {
		t.Errorf("got %d bytes", len(got))
	}
	if got := failure(t, sh(`kill -KILL $$`).Run(t.Context())); got.Code != -1 || got.Error() != "sh was killed" {
		t.Errorf("got %v", got)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestStdoutAndStderr(t *testing.T) {
	t.Parallel()
	var both, out, diagnostics bytes.Buffer
	c := sh(`echo 1; echo 2 >&2; echo 3`)
	c.Stdout, c.Stderr = &both, &both
	if err := c.Run(t.Context()); err != nil || both.String() != "1\n2\n3\n" {
		t.Errorf("one writer: got %q, %v", &both, err)
	}
	c.Stdout, c.Stderr = writerFunc(out.Write), writerFunc(diagnostics.Write)
	if err := c.Run(t.Context()); err != nil || out.String() != "1\n3\n" || diagnostics.String() != "2\n" {
		t.Errorf("two writers: got %q, %q, %v", &out, &diagnostics, err)
	}
}

func TestEndlessOutputIsAnError(t *testing.T) {
	t.Parallel()
	out, err := proc.Command{Name: "cat", Args: []string{"/dev/zero"}}.Output(t.Context())
	if out != nil || fmt.Sprint(err) != "cat printed more than 64 MiB" {
		t.Errorf("got %d bytes, %v", len(out), err)
	}
}

func TestWhatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"pablo-no-such-program", filepath.Join(dir, "gone")} {
		c := proc.Command{Name: name}
		_, notFound := proc.Find(name)
		for _, err := range []error{notFound, c.Run(t.Context()), c.Detach(), c.Attach()} {
			if !errors.Is(err, proc.ErrNotInstalled) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	plain := filepath.Join(dir, "plain")
	if err := os.WriteFile(plain, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]proc.Command{
		"a folder that is not there": {Name: "sh", Dir: filepath.Join(dir, "gone")},
		"permission denied":          {Name: plain},
	} {
		if err := c.Run(t.Context()); errors.Is(err, proc.ErrNotInstalled) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAttachHandsOverTheStreams(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	c := sh(`cat; exit 4`)
	c.Stdin, c.Stdout = strings.NewReader("typed"), &out
	if err := c.Attach(); failure(t, err).Code != 4 || out.String() != "typed" {
		t.Errorf("got %q, %v", &out, err)
	}
}
