package harnesstest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/expect"
)

// Subject is a harness whose program can be replaced by a shell script.
type Subject struct {
	New func(t *testing.T) agent.Harness
	// Install makes the executable at path the harness's program.
	Install func(t *testing.T, path string) agent.Profile
	// Answer is shell that ends a run well, with $answer, a line that needs no escaping, as its report.
	Answer string
	// JSONInput is set for a program whose prompt is the first line of JSON on an input that stays open.
	JSONInput bool
}

// Contract tests what every harness promises. It sets environment variables, so it cannot run in parallel.
func Contract(t *testing.T, subject Subject) {
	for name, test := range map[string]func(*testing.T, Subject){
		"answers in its folder":              answers,
		"says when its program is missing":   missing,
		"fails with the program's words":     fails,
		"need not read its prompt":           ignoresPrompt,
		"takes a line of any length":         longLine,
		"leaves no process behind":           endsChildren,
		"ends its processes when cancelled":  cancels,
		"has the task's variables, no login": environment,
		"commits but cannot push":            cannotPush,
		"reopens as a person":                reopens,
	} {
		t.Run(name, func(t *testing.T) {
			Home(t)
			test(t, subject)
		})
	}
}

// Request installs a script that goes on to answer, unless it exits first.
func (s Subject) Request(t *testing.T, script string) agent.Request {
	dir := t.TempDir()
	Write(t, dir, map[string]string{"stand-in": "#!/bin/sh\nanswer='It is the kettle.'\n" + script + "\n" + s.Answer + "\n"})
	return NewRequest(t, s.Install(t, filepath.Join(dir, "stand-in")))
}

// Succeed runs a request that must end well.
func (s Subject) Succeed(t *testing.T, request agent.Request) Result {
	t.Helper()
	result := Run(t.Context(), s.New(t), request)
	if result.Err != nil {
		t.Fatalf("%v\n%.6000s", result.Err, result.Log)
	}
	return result
}

func answers(t *testing.T, s Subject) {
	read := "cat"
	if s.JSONInput {
		read = "head -n 1"
	}
	request := s.Request(t, read+` > prompt; echo "$@" > arguments; echo warming up >&2`)
	request.Prompt.Material = "$(touch expanded) `id` \"quoted\" {env:HOME}\nsecond line"
	if err := s.New(t).Installed(request.Profile); err != nil {
		t.Error(err)
	}
	result := s.Succeed(t, request)
	if result.Report() != "It is the kettle." || result.Session() == "" {
		t.Errorf("report %q, session %q", result.Report(), result.Session())
	}
	want := request.Prompt.Material
	if s.JSONInput {
		want = encode(want)
	}
	expect.Contains(t, Read(t, request.Dir, "prompt"), want)
	expect.Lacks(t, Read(t, request.Dir, "arguments"), "second line")
	expect.Contains(t, result.Log, "warming up")
}

func missing(t *testing.T, s Subject) {
	t.Setenv("PATH", t.TempDir())
	request := NewRequest(t, s.Install(t, filepath.Join(t.TempDir(), "absent")))
	for _, err := range []error{s.New(t).Installed(request.Profile), Run(t.Context(), s.New(t), request).Err} {
		if !errors.Is(err, proc.ErrNotInstalled) {
			t.Errorf("got %v", err)
		}
	}
}

func fails(t *testing.T, s Subject) {
	result := Run(t.Context(), s.New(t), s.Request(t, "echo no such flavour >&2; exit 3"))
	expect.Contains(t, fmt.Sprint(result.Err), "status 3", "no such flavour")
}

func ignoresPrompt(t *testing.T, s Subject) {
	request := s.Request(t, "")
	request.Prompt.Material = strings.Repeat("more than a pipe holds\n", 50_000)
	expect.Contains(t, s.Succeed(t, request).Report(), "kettle")
}

func longLine(t *testing.T, s Subject) {
	report := s.Succeed(t, s.Request(t, `answer="first$(head -c 1000000 /dev/zero | tr '\0' x)last"`)).Report()
	if !strings.HasPrefix(report, "first") || !strings.HasSuffix(report, "last") || len(report) > 64<<10 {
		t.Errorf("a report of %d bytes: %.40s", len(report), report)
	}
}

// orphan leaves a process whose parent has ended.
const orphan = `(sleep 300 </dev/null >/dev/null 2>&1 & echo $! > orphan)`

func endsChildren(t *testing.T, s Subject) {
	request := s.Request(t, orphan)
	s.Succeed(t, request)
	ExpectEnded(t, Read(t, request.Dir, "orphan"))
}

func cancels(t *testing.T, s Subject) {
	request, reason := s.Request(t, orphan+"; echo ready >&2; sleep 300"), errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	err := s.New(t).Run(ctx, request, func(event agent.Event) {
		if event == (agent.Logged{Line: "ready"}) {
			cancel(reason)
		}
	})
	if !errors.Is(err, reason) {
		t.Errorf("got %v", err)
	}
	ExpectEnded(t, Read(t, request.Dir, "orphan"))
}

// ExpectEnded fails the test if the process with that id is still running.
func ExpectEnded(t *testing.T, id string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(id))
	if err != nil {
		t.Fatal(err)
	}
	// A process that nobody has reaped yet still takes signals, so its state has to be read.
	state, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		state, _ = proc.Command{Name: "ps", Args: []string{"-o", "stat=", "-p", strconv.Itoa(pid)}}.Output(t.Context())
	}
	if len(state) > 0 && !strings.Contains(string(state), "Z") {
		t.Errorf("process %d is still there: %s", pid, state)
	}
}

func environment(t *testing.T, s Subject) {
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "SSH_AUTH_SOCK", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GIT_EDITOR"} {
		t.Setenv(name, "the-user's-own")
	}
	t.Setenv("MODEL_API_KEY", "made-up")
	request := s.Request(t, `env | grep -e ^PABLO_ -e ^MODEL_ -e own$ > env
ls -A "$GH_CONFIG_DIR" > logins || exit; $GIT_EDITOR x && $EDITOR x || exit`)
	request.Env, request.Session = []string{"PABLO_TASK=7"}, "earlier"
	s.Succeed(t, request)
	env := Read(t, request.Dir, "env")
	expect.Contains(t, env, "PABLO_AGENT=ci-analyst\n", "PABLO_SESSION=earlier\n", "PABLO_TASK=7\n", "MODEL_API_KEY=made-up\n")
	expect.Lacks(t, env, "the-user's-own")
	if logins := Read(t, request.Dir, "logins"); logins != "" {
		t.Errorf("gh has %s", logins)
	}
}

func cannotPush(t *testing.T, s Subject) {
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "user.name")
	t.Setenv("GIT_CONFIG_VALUE_0", "dev-from-the-environment")
	request := s.Request(t, `git commit --quiet --allow-empty --message Fix || exit
git push origin HEAD:refs/heads/by-name; git push "$(git config remote.origin.url)" HEAD:refs/heads/by-address
printf 'url=https://forge.invalid\n\n' | git credential fill > credentials`)
	remote := t.TempDir()
	Git(t, remote, "init", "--quiet", "--bare")
	Commit(t, request.Dir, map[string]string{"README.md": "Kettle\n"})
	Git(t, request.Dir, "remote", "add", "origin", remote)
	Git(t, request.Dir, "config", "credential.helper", "!echo username=dev; echo password=made-up; :")

	expect.Contains(t, s.Succeed(t, request).Log, "agents-may-not-push")
	expect.Lacks(t, Git(t, remote, "for-each-ref"), "refs/")
	expect.Lacks(t, Read(t, request.Dir, "credentials"), "made-up")
	expect.Contains(t, Git(t, request.Dir, "log", "-1", "--format=%s by %an"), "Fix by dev-from-the-environment")
}

func reopens(t *testing.T, s Subject) {
	request, harness := s.Request(t, ""), s.New(t)
	again := harness.Reopen(request.Profile, request.Dir, "earlier")
	expect.Contains(t, strings.Join(again, " "), "earlier")
	expect.Lacks(t, strings.Join(again, " "), "PABLO_AGENT")
	if fresh := harness.Reopen(request.Profile, request.Dir, ""); len(fresh) == 0 || slices.Contains(fresh, "") {
		t.Errorf("with no session: %q", fresh)
	}
}
