//go:build realtools

package desk

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// server is a tmux of the test's own.
type server struct {
	*testing.T
	socket string
}

func startTmux(t *testing.T) (server, *Desk) {
	t.Helper()
	dir, err := os.MkdirTemp("", "tmux") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	s := server{T: t, socket: filepath.Join(dir, "socket")}
	t.Cleanup(func() { s.run("kill-server"); os.RemoveAll(dir) })
	pane := s.run("-f", os.DevNull, "new-session", "-d", "-s", "mine", "-x", "200", "-P", "-F", "#{pane_id}", "cat")
	s.run("new-session", "-d", "-s", "other", "cat")
	env := variables{"TMUX": s.socket + ",0,0", "TMUX_PANE": pane, "PABLO_HOME": "/another home"}
	return s, New(func(name string) string { return env[name] })
}

func (s server) run(args ...string) string {
	s.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-S", s.socket}, args...)...).CombinedOutput()
	if err != nil {
		s.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s server) until(want string, args ...string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.run(args...), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("never saw %q in %q", want, s.run(args...))
		}
	}
}

func (s server) open(d *Desk, name, dir string, words ...string) {
	s.Helper()
	if opened, err := d.Window(s.Context(), name, dir, words); !opened || err != nil {
		s.Fatalf("%t, %v", opened, err)
	}
}

func (s server) show(format string) string {
	return s.run("display-message", "-p", "-t", "mine:", format)
}

func TestRealCopyFillsABuffer(t *testing.T) {
	t.Parallel()
	s, d := startTmux(t)
	const text = "cd '/a b' && run #{x};\n在庫"
	if via, err := d.Copy(t.Context(), text); via != "tmux" || s.run("show-buffer") != text {
		t.Errorf("%q, %v: %q", via, err, s.run("show-buffer"))
	}
}

func TestRealWindowKeepsTextAsTextAndIsFoundAgain(t *testing.T) {
	t.Parallel()
	s, d := startTmux(t)
	const name = `-#12 #{pane_id} "it's";`
	dir := filepath.Join(t.TempDir(), `#S 'a' "b";`)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	s.open(d, name, dir, "sh", "-c", `printf '[%s]' "${PWD##*/}" "$@"; cat`, "sh", ";", `a\;`, "#S", "", "{")
	s.until(`[#S 'a' "b";][;][a\;][#S][][{]`, "capture-pane", "-p", "-t", "mine:")
	window := s.show("#{window_id}")
	if got := s.show("#{window_name}"); got != name {
		t.Errorf("named %q", got)
	}

	s.run("rename-window", "-t", window, "renamed")
	s.open(d, "another", dir, "cat")
	s.open(d, name, dir, "cat")
	if got := s.show("#{window_id} of #{session_windows}"); got != window+" of 3" {
		t.Errorf("shows %s, want %s of 3", got, window)
	}
}

func TestRealWindowStaysOnlyForAQuickFailure(t *testing.T) {
	t.Parallel()
	s, d := startTmux(t)
	count := []string{"display-message", "-p", "-t", "mine:", "#{session_windows}"}
	s.open(d, "a", t.TempDir(), "no-such-program")
	s.until("status 127", "capture-pane", "-p", "-t", "mine:")
	s.run("send-keys", "-t", "mine:", "Enter")
	s.until("1", count...)
	s.open(d, "a", t.TempDir(), "true")
	s.until("1", count...)
}

func TestRealWindowHasThisPablosHome(t *testing.T) {
	t.Parallel()
	s, d := startTmux(t)
	s.open(d, "a", t.TempDir(), "sh", "-c", `echo "[$PABLO_HOME]"; cat`)
	s.until("[/another home]", "capture-pane", "-p", "-t", "mine:")
}
