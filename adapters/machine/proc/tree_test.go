package proc_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pablo/adapters/machine/proc"
)

const patience = 30 * time.Second

// The test binary doubles as a process that lingers: macOS has no setsid command.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != "linger" {
		os.Exit(m.Run())
	}
	file, habits := os.Args[2], os.Args[3]
	if strings.Contains(habits, "detach") {
		_, _ = syscall.Setsid()
	}
	if strings.Contains(habits, "stubborn") {
		signal.Ignore(syscall.SIGTERM)
	}
	held, err := os.Create(file)
	if err != nil || unix.Flock(int(held.Fd()), unix.LOCK_EX) != nil {
		os.Exit(1)
	}
	fmt.Fprint(held, os.Getpid())
	time.Sleep(2 * patience)
	held.Close()
}

// lingerer holds a lock for as long as it lives, which tells it from a zombie as a signal would not.
type lingerer struct {
	t    *testing.T
	file string
}

// linger makes a script in which "$@" starts the lingerer.
func linger(t *testing.T, script, habits string) (proc.Command, lingerer) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	l := lingerer{t, filepath.Join(t.TempDir(), "pid")}
	t.Cleanup(func() {
		if l.alive() {
			_ = syscall.Kill(l.pid(), syscall.SIGKILL)
		}
	})
	return sh(script, self, "linger", l.file, habits), l
}

// pid waits for the lingerer to have started.
func (l lingerer) pid() (pid int) {
	l.t.Helper()
	eventually(l.t, "it never started", func() bool {
		written, _ := os.ReadFile(l.file)
		pid, _ = strconv.Atoi(string(written))
		return pid > 0
	})
	return pid
}

func (l lingerer) alive() bool {
	file, err := os.Open(l.file)
	if err != nil {
		return false
	}
	defer file.Close()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil
}

func (l lingerer) ends() {
	l.t.Helper()
	eventually(l.t, "it is still running", func() bool { return !l.alive() })
}

func eventually(t *testing.T, otherwise string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal(otherwise)
		}
	}
}

// start runs the command until the returned function cancels it and gives its error.
func start(t *testing.T, c proc.Command) (cancel func(cause error) error) {
	ctx, stop := context.WithCancelCause(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- c.Run(ctx) }()
	return func(cause error) error {
		stop(cause)
		return <-ended
	}
}

func TestADeadlineIsNamed(t *testing.T) {
	t.Parallel()
	c := sh(`sleep 60`)
	c.Timeout = 100 * time.Millisecond
	if got := failure(t, c.Run(t.Context())); got.Timeout != c.Timeout || !strings.HasPrefix(got.Error(), "sh did not finish within 100ms") {
		t.Errorf("got %v", got)
	}
}

func TestACancelEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ script, habits, tag string }{
		"a child":                {`"$@" & wait`, "", ""},
		"an orphan in the group": {`("$@" &); sleep 60`, "", ""},
		"a child in its own session that ignores TERM": {`"$@" & wait`, "detach stubborn", ""},
		"a tagged orphan in its own session":           {`("$@" &); sleep 60`, "detach", rand.Text()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, child := linger(t, test.script, test.habits)
			c.Tag = test.tag
			cancel := start(t, c)
			child.pid()
			if cause := errors.New("enough"); !errors.Is(cancel(cause), cause) {
				t.Error("the error is not the context's cause")
			}
			child.ends()
		})
	}
}

func TestACancelledProcessMayTidyUpButHasNotSucceeded(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	c, child := linger(t, `trap 'echo tidied; exit 0' TERM; "$@" & while :; do wait; done`, "")
	c.Stdout = &out
	cancel := start(t, c)
	child.pid()
	if err := cancel(nil); !errors.Is(err, context.Canceled) || out.String() != "tidied\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestAGrandchildThatHoldsThePipeHoldsNothingUp(t *testing.T) {
	t.Parallel()
	c, child := linger(t, `"$@" & echo done`, "")
	got := output(t, c)
	child.pid()
	if got != "done\n" || !child.alive() {
		t.Errorf("got %q, and the grandchild lives: %t", got, child.alive())
	}
}

func TestKillTaggedEndsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	tag := rand.Text()
	detach := func(tag string) lingerer {
		c, child := linger(t, `"$@" &`, "detach")
		c.Tag = tag
		if err := c.Detach(); err != nil {
			t.Fatal(err)
		}
		child.pid()
		return child
	}
	own, other, untagged := detach(tag), detach(tag+"2"), detach("")
	if err := errors.Join(proc.KillTagged(tag), proc.KillTagged("")); err != nil {
		t.Fatal(err)
	}
	own.ends()
	if !other.alive() || !untagged.alive() {
		t.Error("it ended a process with another tag, or with none")
	}
}

func TestOnlyATerminalCommandSharesTheSession(t *testing.T) {
	t.Parallel()
	ours, _ := unix.Getsid(0)
	for _, terminal := range []bool{false, true} {
		c, child := linger(t, `exec "$@"`, "")
		c.Terminal, c.Stdout = terminal, io.Discard
		cancel := start(t, c)
		if session, err := unix.Getsid(child.pid()); err != nil || (session == ours) != terminal {
			t.Errorf("terminal %t: it is in session %d, and we in %d: %v", terminal, session, ours, err)
		}
		_ = cancel(nil)
		child.ends()
	}
}

func TestTerminateEndsOneProcess(t *testing.T) {
	t.Parallel()
	c, child := linger(t, `exec "$@"`, "")
	if err := c.Detach(); err != nil {
		t.Fatal(err)
	}
	if err := proc.Terminate(child.pid()); err != nil {
		t.Fatal(err)
	}
	child.ends()
}
