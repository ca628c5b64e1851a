package notify

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/core/machine"
)

var (
	_ machine.Notifier = (*Notifier)(nil)

	alert = machine.Alert{Title: "-u $(echo x) \"q\"\x1b[2J", Text: `<b>a</b> & c\n`, Env: []string{"PABLO_TASK=7"}}
)

const title = `-u $(echo x) "q"`

func notifier(system string, env map[string]string) *Notifier {
	n := New(func(name string) string { return env[name] })
	n.system = system
	return n
}

// tool makes a script the only program on PATH, and returns what it has left in $0.seen.
func tool(t *testing.T, name, script string) (seen func() string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(path))
	return func() string {
		content, _ := os.ReadFile(path + ".seen")
		return string(content)
	}
}

func TestACommandGetsTheWordsAsData(t *testing.T) {
	t.Parallel()
	seen := filepath.Join(t.TempDir(), "seen")
	command := `{ printf '%s\n' "$PABLO_TASK" "$PABLO_TITLE" "$PABLO_MESSAGE"; cat; } >'` + seen + `'`
	if err := notifier("linux", nil).Notify(t.Context(), machine.NotifySettings{Command: command}, alert); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(seen); string(got) != "7\n"+strings.Repeat(title+"\n"+alert.Text+"\n", 2) {
		t.Errorf("%q", got)
	}
}

func TestACommandThatFailsOrHangsIsNamed(t *testing.T) {
	t.Parallel()
	n := notifier("linux", nil)
	err := n.Notify(t.Context(), machine.NotifySettings{Command: "echo refused >&2; exit 4"}, alert)
	if err == nil || errors.Is(err, machine.ErrNoDesktop) || !strings.Contains(err.Error(), "notify.command failed: sh exited with status 4: refused") {
		t.Error(err)
	}
	n.timeout = 50 * time.Millisecond
	if err := n.Notify(t.Context(), machine.NotifySettings{Command: "sleep 600"}, alert); err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Error(err)
	}
}

func TestNotifySendFromATimer(t *testing.T) {
	seen := tool(t, "notify-send", `printf '[%s]' "$DBUS_SESSION_BUS_ADDRESS" "$@" >"$0.seen"`)
	bus := filepath.Join(t.TempDir(), "bus")
	if err := os.WriteFile(bus, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	err := notifier("linux", map[string]string{"XDG_RUNTIME_DIR": filepath.Dir(bus)}).Notify(t.Context(), machine.NotifySettings{}, alert)
	if want := "[unix:path=" + bus + "][--app-name=pablo][--][" + title + `][&lt;b&gt;a&lt;/b&gt; &amp; c\\n]`; err != nil || seen() != want {
		t.Errorf("%q, %v", seen(), err)
	}
}

func TestOsascriptGetsTheWordsAfterItsScript(t *testing.T) {
	seen := tool(t, "osascript", `printf '[%s]' "$@" >"$0.seen"`)
	err := notifier("darwin", nil).Notify(t.Context(), machine.NotifySettings{}, alert)
	if err != nil || !strings.HasSuffix(seen(), "[end run][--]["+title+"]["+alert.Text+"]") {
		t.Errorf("%q, %v", seen(), err)
	}
}

func TestNoDesktop(t *testing.T) {
	for name, c := range map[string]struct {
		tool, script string
		env          map[string]string
	}{
		"no tool":            {tool: "other"},
		"nothing to show it": {tool: "notify-send", script: "exit 1"},
		"over ssh":           {tool: "notify-send", env: map[string]string{"SSH_CONNECTION": "s"}},
	} {
		tool(t, c.tool, c.script)
		if err := notifier("linux", c.env).Notify(t.Context(), machine.NotifySettings{}, alert); !errors.Is(err, machine.ErrNoDesktop) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
