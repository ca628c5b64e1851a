//go:build realtools

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// screen is the real program in a tmux of its own, with a home of its own and a gh that never answers.
type screen struct {
	t   *testing.T
	dir string
	env []string
}

func newScreen(t *testing.T, program string) *screen {
	t.Helper()
	dir, err := os.MkdirTemp("", "cockpit") //nolint:usetesting // a socket's path has to be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &screen{t: t, dir: dir, env: []string{
		"HOME=" + dir, "PABLO_HOME=" + filepath.Join(dir, "home"), "TMPDIR=" + dir, "LANG=C.UTF-8", "SHELL=/bin/sh", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + strings.Join([]string{dir, filepath.Dir(program), os.Getenv("PATH")}, string(os.PathListSeparator)),
	}}
	s.write("gh", "#!/bin/sh\necho $$ >> \"$HOME/gh.pid\"\nexec sleep 120\n")
	s.run("git", "init", "-q", "shop")
	s.run("git", "-C", "shop", "remote", "add", "origin", "https://github.com/acme/shop.git")
	return s
}

func (s *screen) write(name, content string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o700); err != nil {
		s.t.Fatal(err)
	}
}

func (s *screen) run(name string, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (s *screen) tmux(args ...string) string {
	s.t.Helper()
	return s.run("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(s.dir, "tmux")}, args...)...)
}

// open runs a command line in the repository, and shows its exit status afterwards.
func (s *screen) open(line string) {
	s.t.Helper()
	s.write("launch", "#!/bin/sh\necho $$ > \"$HOME/pablo.pid\"\nexec "+line+"\n")
	s.tmux("new-session", "-d", "-x", "120", "-y", "40", "-c", filepath.Join(s.dir, "shop"), `trap : INT; launch; echo "exit status $?"; sleep 120`)
	s.t.Cleanup(func() {
		s.tmux("kill-server")
		s.gone("pablo.pid")
	})
}

func (s *screen) until(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s\n%s", what, s.tmux("capture-pane", "-p"))
		}
	}
}

func (s *screen) sees(text string) {
	s.t.Helper()
	s.until(text, func() bool { return strings.Contains(s.tmux("capture-pane", "-p"), text) })
}

func (s *screen) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

// pids waits for the processes that note their ids in a file.
func (s *screen) pids(file string) (pids []int) {
	s.t.Helper()
	s.until(file, func() bool {
		noted, _ := os.ReadFile(filepath.Join(s.dir, file))
		for word := range strings.FieldsSeq(string(noted)) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
		return len(pids) > 0
	})
	return pids
}

// gone counts a process that only waits to be reaped as gone.
func (s *screen) gone(file string) {
	s.t.Helper()
	for _, pid := range s.pids(file) {
		s.until("the end of "+file, func() bool {
			state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
			return err != nil || strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
		})
	}
}

func TestRealCockpit(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "pablo")
	if out, err := exec.Command("go", "build", "-o", program, "pablo/cmd/pablo").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	play := func(name, line string, steps func(*screen)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScreen(t, program)
			s.open(line)
			steps(s)
		})
	}

	for name, leave := range map[string]func(*screen){
		"q":       func(s *screen) { s.press("q") },
		"SIGTERM": func(s *screen) { _ = syscall.Kill(s.pids("pablo.pid")[0], syscall.SIGTERM) },
		"SIGHUP":  func(s *screen) { _ = syscall.Kill(s.pids("pablo.pid")[0], syscall.SIGHUP) },
	} {
		play(name+" restores the terminal and leaves no gh", "pablo", func(s *screen) {
			s.sees("Looking for your issues")
			s.pids("gh.pid")
			leave(s)
			s.sees("exit status 0")
			s.gone("gh.pid")
			if modes := s.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"); modes != "001\n" {
				s.t.Errorf("alternate screen, mouse and cursor are %q", modes)
			}
		})
	}

	play("closing the pane leaves no gh", "pablo", func(s *screen) {
		s.pids("gh.pid")
		s.tmux("new-window", "sleep 120", ";", "kill-window", "-t", ":0")
		s.gone("gh.pid")
	})

	play("an edited configuration applies at once", "pablo", func(s *screen) {
		s.sees("as project shop")
		s.write("home/pablo.toml", "[keys]\nexit = \"w\"\n")
		s.sees("pablo.toml:2: keys.exit")
		s.write("home/pablo.toml", "[keys]\nnew = \"w\"\n")
		s.sees("w new")
	})

	play("inside tmux it copies to a buffer and reuses its window", "pablo demo", func(s *screen) {
		s.sees("in-progress")
		s.press("P")
		s.sees("Copied the Slack message")
		if copied := s.tmux("show-buffer"); !strings.Contains(copied, "Waiting for review") {
			s.t.Errorf("the buffer holds %q", copied)
		}
		for range 2 {
			s.press("t")
			s.until("the shell's window", func() bool { return s.tmux("display", "-p", "#{window_index}/#{session_windows}") == "1/2\n" })
			s.tmux("select-window", "-t", ":0")
			s.sees("Opened the shell")
		}
	})

	play("outside tmux a shell takes its place and gives it back", "env -u TMUX pablo demo", func(s *screen) {
		s.sees("in-progress")
		s.press("t")
		s.until("the shell", func() bool { return s.tmux("display", "-p", "#{alternate_on}") == "0\n" })
		s.press("echo $((6 * 7)) trees", "Enter")
		s.sees("42 trees")
		s.press("exit", "Enter")
		s.sees("in-progress")
		s.until("the mouse", func() bool { return s.tmux("display", "-p", "#{mouse_any_flag}") == "1\n" })
		s.press("q")
		s.sees("exit status 0")
	})
}
