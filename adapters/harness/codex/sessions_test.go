package codex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

// hold locks a session as Codex does.
func hold(t *testing.T, home, id string) (release func()) {
	harnesstest.Write(t, home, map[string]string{"thread-writer-locks/.coordination.lock": "", "thread-writer-locks/" + id + ".lock": ""})
	lock, err := os.Open(filepath.Join(home, "thread-writer-locks", id+".lock"))
	if err != nil || syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) != nil {
		t.Fatal("cannot lock", err)
	}
	t.Cleanup(func() { lock.Close() })
	return func() { _ = syscall.Flock(int(lock.Fd()), syscall.LOCK_UN) }
}

func TestARunWaitsForASessionThatAPersonHolds(t *testing.T) {
	release := hold(t, filepath.Join(harnesstest.Home(t), ".codex"), "kettle")
	request := subject.Request(t, "")
	request.Session = "kettle"
	waited := false
	err := subject.New(t).Run(t.Context(), request, func(event agent.Event) {
		if logged, is := event.(agent.Logged); is && strings.HasPrefix(logged.Line, "Waiting") {
			waited = true
			release()
		}
	})
	if err != nil || !waited {
		t.Errorf("waited: %v, %v", waited, err)
	}
}

func TestAPersonsSessionIsSeenWhileCodexHoldsIt(t *testing.T) {
	const (
		id    = "01a2ca53-cdce-76a2-8abd-93d6c5a071d4" // made on 2026-12-31, in UTC
		file  = "sessions/2026/12/30/rollout-2026-12-30T20-20-19-" + id + ".jsonl"
		ended = `{"type":"event_msg","payload":{"type":"task_complete"}}` + "\n"
	)
	turn := func(trigger, permissions string, in time.Duration) string {
		return fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":{"type":"task_started","turn_attribution":{"turn_trigger":%q}}}
{"type":"turn_context","payload":{"cwd":"/work","active_permission_profile":{"id":%q}}}
`, time.Now().Add(in).Format(time.RFC3339), trigger, permissions)
	}
	output := strings.Repeat(`{"type":"response_item","payload":{"output":"`+strings.Repeat("x", 9000)+`"}}`+"\n", 40)
	reopened := `{"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":{"cwd":"/other"}}}` + "\n"

	home := t.TempDir()
	harnesstest.Write(t, home, map[string]string{"sessions/2027/01/01/other": ""})
	release := hold(t, home, id)

	watching, journal := codex.Describe(), ""
	expect := func(when, want string) {
		t.Helper()
		getenv := func(name string) string { return map[string]string{"CODEX_HOME": home}[name] }
		if got, fresh := fmt.Sprint(watching.Sessions("", getenv)), fmt.Sprint(codex.Describe().Sessions("", getenv)); got != want || fresh != want {
			t.Errorf("%s: %s, and at a first look %s; want %s", when, got, fresh, want)
		}
	}
	expect("with no journal", "[]")
	for _, step := range []struct{ when, added, want string }{
		{"in pablo's run", turn("exec", "pablo-reader", -time.Hour), "[]"},
		{"reopened after that was killed", reopened, "[{codex /other false false}]"},
		{"in a long turn", turn("user", ":workspace", time.Hour) + output, "[{codex /work true false}]"},
		{"after it", ended, "[{codex /work false false}]"},
		{"with pablo's permissions", turn("user", "pablo-reader", time.Hour), "[{codex /work true false}]"},
		{"interrupted", `{"type":"event_msg","payload":{"type":"turn_aborted"}}` + "\n", "[{codex /work false false}]"},
	} {
		journal += step.added
		harnesstest.Write(t, home, map[string]string{file: journal})
		expect(step.when, step.want)
	}
	release()
	expect("once Codex has ended", "[]")
}
