//go:build linux

// Package chaos takes tasks through their whole life with the real binary and real git, and does harm
// at every step. docs/reliability.md says what must hold. It needs Linux to find and confine processes.
package chaos

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	_ "pablo/cmd/cli"
	"pablo/core/storage"
	"pablo/store"
)

const (
	// binaryVariable names the pablo under test, which is built when first needed.
	binaryVariable = "PABLO_CHAOS_BINARY"
	// patience is far beyond what anything takes, so that only a stuck lock exhausts it.
	patience = 2 * time.Minute
)

func TestMain(m *testing.M) {
	githubtest.RunAsStandIn()
	if os.Getenv(binaryVariable) != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "pablo-chaos-")
	if err = cmp.Or(err, os.Setenv(binaryVariable, filepath.Join(dir, "pablo"))); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	if _, err := os.Stat(os.Getenv(binaryVariable)); err == nil {
		return nil, nil
	}
	return exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", os.Getenv(binaryVariable), "pablo/cmd/pablo").CombinedOutput()
})

func binary(t *testing.T) string {
	if out, err := build(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return os.Getenv(binaryVariable)
}

// machine is one user's home with a clone in it. The forge and the agent's diary lie outside, out of harm's way.
type machine struct {
	*testing.T
	home, outside string
	env           []string
	forge         *githubtest.Server
	repo          *githubtest.Repo
	// story is what has been run since the last check, for the report of a failure.
	story []string
}

func newMachine(t *testing.T, home string) *machine {
	m := &machine{T: t, home: home, outside: t.TempDir(), forge: githubtest.New(t)}
	bin := filepath.Join(m.outside, "bin")
	m.env = append(m.forge.Env(), "HOME="+home, m.mark(), "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+m.at("tmp"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_TEMPLATE_DIR=", "GIT_TEST_FSYNC=0")
	m.write(filepath.Join(bin, "agent"), fmt.Sprintf("#!/bin/sh\necho $PABLO_TASK $PABLO_AGENT >>%q\ncat >/dev/null\nsleep 0.02\necho Looked.\n", m.diary()))
	m.must(errors.Join(os.Symlink(binary(t), filepath.Join(bin, "pablo")), os.Symlink(githubtest.StandIn(t), m.gh()), os.Mkdir(m.at("tmp"), 0o700)))
	m.write(m.at(".gitconfig"), fmt.Sprintf(
		"[user]\nname = dev\nemail = dev@example.com\n[maintenance]\nauto = false\n[receive]\nautoGC = false\n[url %q]\ninsteadOf = https://github.com/\n", m.outside+"/"))
	m.write(m.at("pablo", "pablo.toml"), fmt.Sprintf(`notify.enabled = false
sandbox.enabled = false
ci.settle = "0s"
agents = { harness = "command", command = ["agent"] }
projects.app = { path = %q, copy = [".env"] }
`, m.clone()))

	m.repo = m.forge.AddRepo("acme/app", m.bare())
	m.git(home, "clone", "https://github.com/acme/app.git", m.clone())
	for n := range 12 { // enough that a checkout and a removal can be caught halfway
		m.write(filepath.Join(m.clone(), "src", strconv.Itoa(n), "part.txt"), strings.Repeat(fmt.Sprintln("line of part", n), 300*n))
	}
	m.write(filepath.Join(m.clone(), ".gitignore"), ".env\n*.local\n")
	m.write(filepath.Join(m.clone(), ".env"), "KEY=made-up\n")
	m.git(m.clone(), "add", "--all")
	m.git(m.clone(), "commit", "--message", "Add the parts")
	m.git(m.clone(), "push")
	t.Cleanup(m.cutPower)
	return m
}

func (m *machine) at(parts ...string) string { return filepath.Join(m.home, filepath.Join(parts...)) }

func (m *machine) clone() string { return m.at("app") }

func (m *machine) bare() string { return filepath.Join(m.outside, "acme", "app.git") }

func (m *machine) diary() string { return filepath.Join(m.outside, "diary") }

func (m *machine) gh() string { return filepath.Join(m.outside, "bin", "gh") }

// mark is in the environment of every process that this machine has started, and of no other.
func (m *machine) mark() string { return "PABLO_HOME=" + m.at("pablo") }

func (m *machine) failf(format string, args ...any) {
	m.Helper()
	m.Fatalf("%s\nafter:\n%s", fmt.Sprintf(format, args...), strings.Join(m.story, "\n"))
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.failf("%v", err)
	}
}

func (m *machine) notef(format string, args ...any) {
	m.story = append(m.story, "  "+fmt.Sprintf(format, args...))
}

func (m *machine) write(file, content string) {
	m.Helper()
	m.must(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o700)))
}

func (m *machine) git(dir string, args ...string) string {
	m.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, m.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.failf("git %s: %v: %s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// process is a pablo that has been started.
type process struct {
	*exec.Cmd
	said  bytes.Buffer
	ended chan struct{}
}

func (m *machine) prepare(args ...string) *process {
	ctx, cancel := context.WithTimeout(m.Context(), patience)
	m.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, binary(m.T), args...), ended: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = m.home, m.env, &p.said, &p.said
	return p
}

func (p *process) begin() error {
	err := p.Start()
	if err == nil {
		go func() { _ = p.Wait(); close(p.ended) }()
	}
	return err
}

func (m *machine) spawn(args ...string) *process {
	m.Helper()
	p := m.prepare(args...)
	m.must(p.begin())
	return p
}

// outcome is how a pablo ended. Status is -1 if it was killed.
type outcome struct {
	status int
	said   string
}

func (m *machine) wait(p *process) outcome {
	m.Helper()
	<-p.ended
	o := outcome{p.ProcessState.ExitCode(), p.said.String()}
	m.notef("pablo %s: %d: %.600s", strings.Join(p.Args[1:], " "), o.status, strings.TrimSpace(o.said))
	if o.status > 1 || strings.Contains(o.said, "goroutine ") {
		m.failf("pablo crashed, or took the trouble for bad usage")
	}
	return o
}

func (m *machine) pablo(args ...string) outcome {
	m.Helper()
	return m.wait(m.spawn(args...))
}

func (m *machine) succeeds(args ...string) {
	m.Helper()
	if m.pablo(args...).status != 0 {
		m.failf("pablo %s failed", strings.Join(args, " "))
	}
}

// blames checks that a failure names its cause.
func (m *machine) blames(o outcome, causes ...string) {
	m.Helper()
	for _, cause := range causes {
		if o.status == 1 && strings.Contains(strings.ToLower(o.said), cause) {
			return
		}
	}
	m.failf("pablo should have failed, and named one of %q", causes)
}

// processes lists this machine's own whose command line holds the words.
func (m *machine) processes(words string) (pids []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		environ, _ := os.ReadFile(dir + "/environ") // it may have just ended
		if !bytes.Contains(environ, []byte(m.mark()+"\x00")) {
			continue
		}
		if line, _ := os.ReadFile(dir + "/cmdline"); bytes.Contains(line, []byte(words)) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (m *machine) kill(words string) (killed int) {
	for _, pid := range m.processes(words) {
		if syscall.Kill(pid, syscall.SIGKILL) == nil {
			killed++
		}
	}
	return killed
}

// cutPower kills pablo together with its supervisors, agents, gits and ghs.
func (m *machine) cutPower() {
	for m.kill("") > 0 {
		time.Sleep(time.Millisecond)
	}
}

func (m *machine) await(what string, done func() bool) {
	m.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.failf("timed out waiting for %s", what)
		}
	}
}

func (m *machine) quiet() {
	m.Helper()
	m.await("every process to end", func() bool { return len(m.processes("")) == 0 })
}

func stored[T any](m *machine, get func(storage.Reader) (T, error)) (value T) {
	m.Helper()
	m.must(store.New(m.at("pablo", "state")).View(func(r storage.Reader) (err error) {
		value, err = get(r)
		return err
	}))
	return value
}
