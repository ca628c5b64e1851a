//go:build realtools && linux

// Package measure takes the figures of docs/performance.md from the real binary and the real gh. See `make bench`.
package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/task"
)

const (
	repositories = 5
	checksEach   = 8
)

// computer is one user's home, with pull requests spread over five repositories.
type computer struct {
	b     *testing.B
	dir   string
	env   []string
	forge *githubtest.Server
	pulls []*githubtest.Pull
	// adopting is how long `adopt --all` took.
	adopting time.Duration
}

func newComputer(b *testing.B, pulls int) *computer {
	b.Helper()
	b.ReportMetric(0, "ns/op") // the figures are the metrics; the time includes making the machine
	m := &computer{b: b, dir: b.TempDir(), forge: githubtest.New(b)}
	m.env = append(m.forge.Env(), "HOME="+m.dir, "PABLO_HOME="+m.at("pablo"), "PATH="+m.at("bin")+":/usr/bin:/bin",
		"TERM=xterm-256color", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	build := exec.Command("make", "-C", "../../..", "build", "PROGRAM="+m.at("bin", "pablo"))
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	m.must(os.Symlink(filepath.Join(os.Getenv("PABLO_TOOLS"), "conda", "bin", "gh"), m.at("bin", "gh")))
	m.write(".gitconfig", fmt.Sprintf("[user]\nname = Dev\nemail = dev@example.com\n[url %q]\ninsteadOf = https://github.com/\n", m.at("forge")+"/"))
	for r := range repositories {
		m.addRepository(fmt.Sprintf("app%d", r), pulls/repositories)
	}
	m.configure("")
	m.agent("echo Looked.")
	m.adopting = medians(1, func() { m.run("pablo", "adopt", "--all") })[0]
	m.run("pablo", "--once")
	return m
}

func (m *computer) addRepository(name string, pulls int) {
	bare := m.at("forge", "acme", name+".git")
	repo := m.forge.AddRepo("acme/"+name, bare)
	m.run("git", "clone", "https://github.com/acme/"+name+".git", m.at("code", name))
	for n := range pulls {
		branch := fmt.Sprintf("topic-%d", n)
		commit := m.run("git", "-C", bare, "commit-tree", "-p", "main", "-m", branch, "main^{tree}")
		m.run("git", "-C", bare, "branch", branch, strings.TrimSpace(commit))
		pull := repo.AddPull(githubtest.NewPull{Branch: task.Branch(branch), Title: fmt.Sprintf("Make part %d of %s quicker", n, name)})
		pull.SetChecks(checks(task.CheckSuccess)...)
		m.pulls = append(m.pulls, pull)
	}
}

// grow commits many small files, and the others that are given, to the first repository's main.
func (m *computer) grow(files int, others map[string]string) {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 4\nGrow\nfrom refs/heads/main^0\n")
	add := func(path, content string) {
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	for path, content := range others {
		add(path, content)
	}
	for n := range files {
		add(fmt.Sprintf("part%d/file%d.txt", n%100, n), fmt.Sprintln("file", n))
	}
	fastImport := m.command("git", "-C", m.at("forge", "acme", "app0.git"), "fast-import", "--quiet")
	fastImport.Stdin = strings.NewReader(stream.String())
	m.must(fastImport.Run())
}

// checks has its first in the given state.
func checks(first task.CheckState) []githubtest.Check {
	all := make([]githubtest.Check, checksEach)
	for i := range all {
		all[i] = githubtest.Check{Name: fmt.Sprintf("job %d", i), State: task.CheckSuccess}
	}
	all[0].State, all[0].Log = first, "it went wrong"
	return all
}

func (m *computer) configure(more string) {
	config := fmt.Sprintf("%s\nagents.harness = \"command\"\nagents.command = [%q]\nnotify.enabled = false\nsandbox.enabled = false\n", more, m.at("bin", "agent"))
	for r := range repositories {
		config += fmt.Sprintf("projects.app%d.path = %q\n", r, m.at("code", fmt.Sprintf("app%d", r)))
	}
	m.write("pablo/pablo.toml", config)
}

func (m *computer) agent(script string) { m.write("bin/agent", "#!/bin/sh\n"+script+"\n") }

func (m *computer) at(parts ...string) string { return filepath.Join(m.dir, filepath.Join(parts...)) }

func (m *computer) write(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(m.at(name)), 0o700))
	m.must(os.WriteFile(m.at(name), []byte(content), 0o700))
}

func (m *computer) must(err error) {
	m.b.Helper()
	if err != nil {
		m.b.Fatal(err)
	}
}

func (m *computer) command(program string, args ...string) *exec.Cmd {
	if program != "git" {
		program = m.at("bin", program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = m.dir, m.env
	return cmd
}

func (m *computer) run(program string, args ...string) string {
	m.b.Helper()
	out, err := m.command(program, args...).CombinedOutput()
	if err != nil {
		m.b.Fatalf("%s %v: %v: %s", program, args, err, out)
	}
	return string(out)
}

func (m *computer) await(what string, done func() bool) {
	m.b.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.b.Fatalf("timed out waiting for %s", what)
		}
	}
}

// medians times the actions in turn, so that a busy moment weighs on all alike.
func medians(rounds int, actions ...func()) []time.Duration {
	samples := make([][]time.Duration, len(actions))
	for range rounds {
		for i, action := range actions {
			start := time.Now()
			action()
			samples[i] = append(samples[i], time.Since(start))
		}
	}
	middle := make([]time.Duration, len(actions))
	for i := range samples {
		middle[i] = median(samples[i])
	}
	return middle
}

func median[T time.Duration | float64](samples []T) T {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// memory is in MiB. Resident includes the pages of the program's file, which all pablo processes share; own does not.
type memory struct{ peak, resident, own float64 }

// memoryOf is what a process itself has now, and the most that it has had resident. It is zero once the process has ended.
func memoryOf(pid int) memory {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	field := func(name string) float64 {
		var kB float64
		_, rest, _ := strings.Cut(string(status), name)
		_, _ = fmt.Sscan(rest, &kB) // a process that has ended has no such line
		return kB / 1024
	}
	return memory{peak: field("VmHWM:"), resident: field("VmRSS:"), own: field("RssAnon:")}
}

// peakUntilEnd watches a process. The kernel's own account after an exit would include its children.
func (m *computer) peakUntilEnd(pid int) (peak memory) {
	m.await("a process to end", func() bool {
		now := memoryOf(pid)
		peak = memory{peak: max(peak.peak, now.peak), own: max(peak.own, now.own)}
		return now.resident == 0
	})
	return peak
}
