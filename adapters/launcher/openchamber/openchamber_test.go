package openchamber_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/adapters/launcher/openchamber"
	"pablo/core/agent"
)

const (
	created  = `echo '{"status":"ok","sessionId":"ses_1","promptDispatched":true}'`
	answered = `echo '{"status":"ok","messages":[{"role":"assistant","completedAt":5,"text":"The kettle leaks."}]}'`
	silent   = `echo '{"status":"ok","messages":[]}'`
	busy     = `echo '{"status":"error","error":{"message":"Session did not become idle within 240 seconds"}}'; exit 1`
	slow     = `echo '{"status":"error","error":{"message":"Request to /api/openchamber/control timed out after 4000ms."}}'; exit 1`
)

type scene struct {
	launcher openchamber.Launcher
	request  agent.Request
	program  string
}

// standIn answers `session create` and `session messages` with the given shell.
func standIn(t *testing.T, create, messages string) scene {
	t.Helper()
	program := filepath.Join(t.TempDir(), openchamber.Program)
	script := "#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$0.args\"\ncase $2 in create) " + create + ";; messages) " + messages + ";; list) cat \"$0.sessions\";; esac\n"
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(program)+":"+os.Getenv("PATH"))
	evidence := t.TempDir()
	return scene{
		launcher: openchamber.Launcher{AgentsDir: filepath.Join(t.TempDir(), "agents"), EvidenceRoot: evidence, Pause: time.Millisecond},
		request: agent.Request{
			Title: "-why", Dir: t.TempDir(), EvidenceDir: evidence, Profile: agent.Profile{Harness: agent.OpenCode, Model: "mock/m1"},
			Prompt: agent.Prompt{Instructions: "Find the cause.", Material: "words of an outsider"},
		},
		program: program,
	}
}

func (s scene) run(t *testing.T) (events []agent.Event, err error) {
	t.Helper()
	host, _ := s.launcher.Host()
	err = host.Run(t.Context(), s.request, func(event agent.Event) { events = append(events, event) })
	return events, err
}

func TestASessionRunsAsTheReadOnlyAgent(t *testing.T) {
	s := standIn(t, created, `if [ -e "$0.begun" ]; then `+answered+`; else touch "$0.begun"; `+silent+`; fi`)
	events, err := s.run(t)
	if want := []agent.Event{agent.SessionStarted{Session: "ses_1"}, agent.Said{Text: "The kettle leaks."}}; err != nil || !slices.Equal(events, want) {
		t.Fatalf("events %v, error %v", events, err)
	}
	args, _ := os.ReadFile(s.program + ".args")
	name := strings.TrimSuffix(filepath.Base(s.launcher.AgentFile()), ".md")
	for _, want := range []string{"--agent=" + name + "\n", "--title=-why\n", "--model=mock/m1\n", "--prompt=Find the cause."} {
		if !strings.Contains(string(args), want) {
			t.Errorf("no %q in:\n%s", want, args)
		}
	}
	material, _ := os.ReadFile(filepath.Join(s.request.EvidenceDir, "material.md"))
	if strings.Contains(string(args), "outsider") || string(material) != "words of an outsider" {
		t.Errorf("the material is not in its file alone: %q", material)
	}
	if definition, _ := os.ReadFile(s.launcher.AgentFile()); !strings.Contains(string(definition), `permission: {"*":"deny"`) ||
		strings.Contains(string(definition), `"grep"`) || strings.Contains(string(definition), `"bash"`) {
		t.Errorf("agent definition:\n%s", definition)
	}
}

func TestOnlyATurnThatNeverBeganIsRefused(t *testing.T) {
	cases := map[string]struct {
		create, messages, want string
		refused                bool
	}{
		"no server":      {`echo '{"status":"error","error":{"message":"No server is running."}}'; exit 1`, silent, "No server is running.", true},
		"not dispatched": {`echo '{"status":"ok","sessionId":"ses_1","promptDispatched":false,"promptError":"It never appeared."}'`, silent, "It never appeared.", false},
		"slow to start":  {slow, answered, "may yet run it", false},
		"no answer":      {created, silent, "no answer", false},
		"server lost":    {created, `echo '{"status":"error","error":{"message":"Gone."}}'; exit 1`, "Gone.", false},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := standIn(t, c.create, c.messages).run(t)
			if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, agent.ErrRefused) != c.refused {
				t.Errorf("error %v, want %q and refused = %t", err, c.want, c.refused)
			}
		})
	}
}

func TestACheckoutWithPluginsIsRefused(t *testing.T) {
	s := standIn(t, created, answered)
	if err := os.MkdirAll(filepath.Join(s.request.Dir, ".opencode", "plugins"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := s.run(t); !errors.Is(err, agent.ErrRefused) {
		t.Errorf("error: %v", err)
	}
}

func TestASlowSessionIsFoundAndWaitedFor(t *testing.T) {
	s := standIn(t, slow, `echo >>"$0.looks"; if [ $(wc -l <"$0.looks") -gt 7 ]; then `+answered+`; else `+busy+`; fi`)
	const sessions = `{"status":"ok","sessions":[{"id":"ses_earlier","title":"-why","time":{"created":5}},
{"id":"ses_other","title":"Mine","time":{"created":9999999999999}},{"id":"ses_2","title":"-why","time":{"created":9999999999999}}]}`
	if err := os.WriteFile(s.program+".sessions", []byte(sessions), 0o600); err != nil {
		t.Fatal(err)
	}
	events, err := s.run(t)
	if want := []agent.Event{agent.SessionStarted{Session: "ses_2"}, agent.Said{Text: "The kettle leaks."}}; err != nil || !slices.Equal(events, want) {
		t.Errorf("events %v, error %v", events, err)
	}
}
