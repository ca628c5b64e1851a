//go:build realtools

package harnesstest

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pablo/adapters/catalog"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

// SeesSessions has a person reopen a confined agent's session in a terminal, ask for more, and leave. trust settles what
// the program would otherwise ask about a new user and a new folder. The model first gives the refusals, for the program to retry.
func SeesSessions(t *testing.T, tool Tool, described catalog.Harness, profile agent.Profile, trust func(dir string), refusals ...Reply) {
	state, request, answer := t.TempDir(), NewRequest(t, profile), make(chan struct{})
	standing := func() string {
		switch open := described.Sessions(state, os.Getenv); {
		case len(open) == 0:
			return "closed"
		case len(open) > 1 || open[0].Dir != request.Dir:
			return "astray"
		case open[0].Working:
			return "working"
		}
		return "waiting"
	}
	ownRun := Reply{Text: "It is the kettle.", Before: func() {
		if got := standing(); got != "closed" {
			t.Errorf("pablo's own run is taken for a session that is %s", got)
		}
	}}
	var asked atomic.Bool
	last := Reply{Text: "Still the kettle.", Before: func() { <-answer; asked.Store(true) }}
	for i := range refusals {
		refusals[i].Before = func() { <-answer }
	}
	tool.Offline(t, slices.Concat([]Reply{ownRun}, refusals, []Reply{last})...)
	release := sync.OnceFunc(func() { close(answer) })
	defer release()
	Commit(t, request.Dir, map[string]string{"README.md": "boils water"})
	harness := described.Open(state)
	request.Sandbox = sandbox.Policy{Settings: sandbox.Settings{Enabled: true}, Role: profile.Role(), Project: "kettle", State: state}
	result := Run(t.Context(), harness, request)
	if result.Err != nil {
		t.Fatal(result.Err)
	}

	trust(request.Dir)
	private := t.TempDir()
	tmux := func(args ...string) string {
		out, _ := proc.Command{Name: "tmux", Args: append([]string{"-f", os.DevNull, "-S", "socket"}, args...), Dir: private}.Output(context.Background())
		return string(out)
	}
	await := func(want, shown string) {
		t.Helper()
		for deadline := time.Now().Add(patience); standing() != want || !strings.Contains(tmux("capture-pane", "-p"), shown); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the session is %s, and should be %s with %q in\n%s", standing(), want, shown, tmux("capture-pane", "-p"))
			}
		}
	}
	defer tmux("kill-server")
	tmux(append([]string{"new-session", "-d", "-x", "120", "-y", "50", "-c", request.Dir, "--"}, harness.Reopen(profile, request.Dir, result.Session())...)...)
	await("waiting", "It is the kettle.")
	tmux("send-keys", "-l", "Are you sure?")
	await("waiting", "Are you sure?")
	time.Sleep(time.Second) // Codex takes an Enter that follows at once for part of a paste
	tmux("send-keys", "Enter")
	await("working", "")
	release()
	await("waiting", "")
	if !asked.Load() {
		t.Error("the session is said to wait for the person before it has its answer")
	}
	await("waiting", "Still the kettle.")
	// The program writes to its home until it has ended, which the pane stays to show.
	tmux("set-option", "-w", "remain-on-exit", "on")
	tmux("run-shell", "kill -HUP -#{pane_pid}")
	await("closed", "")
	for deadline := time.Now().Add(patience); tmux("display-message", "-p", "#{pane_dead}") == "0\n"; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the program outlasts a hangup")
		}
	}
}
