// Package openchamber runs analysts as sessions of the OpenChamber app, which fronts an OpenCode of its own.
package openchamber

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pablo/adapters/catalog"
	"pablo/adapters/harness/opencode"
	"pablo/adapters/machine/owned"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/supervisor"
	"pablo/core/agent"
	"pablo/core/machine"
	"pablo/core/task"
)

// Program is OpenChamber's CLI, a client of the running app.
const Program = "openchamber"

const (
	callTimeout = time.Minute
	// oneWait is in seconds. The CLI would take a day, but Node's fetch gives up on an answer after 300.
	oneWait = "240"
	// The CLI gives up on a new session after four seconds, while the app goes on to start it.
	lateTries = 15
	// A session also reads as idle just before it begins, so one with no answer is asked again.
	idleTries = 5
)

// Launcher keeps a headless supervisor beside each session, which records how it ends.
type Launcher struct {
	supervisor.Headless
	// AgentsDir is where the user's OpenCode looks for agents.
	AgentsDir string
	// EvidenceRoot holds every run's evidence folder.
	EvidenceRoot string
	// Pause is the wait between looks at an idle session.
	Pause time.Duration
}

var _ machine.SessionManager = Launcher{}

// Describe is the launcher's entry in the catalog.
func Describe() catalog.Launcher {
	return catalog.Launcher{
		Name:    agent.OpenChamber,
		Program: catalog.Program{Name: Program, Oldest: "1.17"},
		Open:    func(home catalog.Home) machine.Launcher { return open(home) },
		Leaves:  func(home catalog.Home) []string { return []string{open(home).AgentFile()} },
	}
}

func open(home catalog.Home) Launcher {
	return Launcher{Headless: home.Headless(), AgentsDir: opencode.AgentsDir(home.Getenv), EvidenceRoot: home.Runs}
}

// Host runs the turn in the app.
func (l Launcher) Host() (agent.Harness, bool) { return session{l}, true }

// AgentFile is where the read-only agent is defined. OpenCode merges agents of one name, so the
// name is one that no repository will have.
func (l Launcher) AgentFile() string { return filepath.Join(l.AgentsDir, l.agentName()+".md") }

func (l Launcher) agentName() string {
	return fmt.Sprintf("pablo-analyst-%.4x", sha256.Sum256([]byte(l.EvidenceRoot)))
}

type session struct{ Launcher }

func (session) Installed(profile agent.Profile) error {
	if profile.Harness != agent.OpenCode {
		return fmt.Errorf("it runs only OpenCode, and the harness is %s", profile.Harness)
	}
	_, err := proc.Find(Program)
	return err
}

func (session) Streams() bool { return false }

// Reopen is left to OpenCode, which shares its sessions with the app.
func (session) Reopen(agent.Profile, string, task.Session) []string { return nil }

type reply struct {
	Status           string
	Error            struct{ Message string }
	SessionID        task.Session `json:"sessionId"`
	PromptDispatched bool
	PromptError      string
	Messages         []struct {
		Text        string
		CompletedAt int64
	}
	Sessions []struct {
		ID    task.Session
		Title string
		Time  struct{ Created int64 }
	}
}

func (s session) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	id, err := s.create(ctx, request)
	if err != nil {
		return err
	}
	emit(agent.SessionStarted{Session: id})
	for looks := 0; looks < idleTries; {
		answer, err := call(ctx, 0, "messages", "--session="+string(id), "--dir="+request.Dir, "--wait", "--timeout="+oneWait, "--last-assistant")
		switch {
		case says(err, "did not become idle"): // the run's own timeout ends this
		case err != nil:
			return err
		case len(answer.Messages) > 0 && answer.Messages[0].CompletedAt != 0:
			emit(agent.Said{Text: answer.Messages[0].Text})
			return nil
		default:
			looks++
		}
		if err := s.pause(ctx); err != nil {
			return err
		}
	}
	return errors.New("the session ended with no answer; look at it in OpenChamber")
}

func (s session) pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(cmp.Or(s.Pause, time.Second)):
		return nil
	}
}

func says(err error, phrase string) bool { return err != nil && strings.Contains(err.Error(), phrase) }

// findLate looks for the session that the app has made since the CLI gave up on it.
func (s session) findLate(ctx context.Context, request agent.Request, asked time.Time) (task.Session, error) {
	for range lateTries {
		listed, _ := call(ctx, callTimeout, "list", "--dir="+request.Dir) // an app that is still starting times this out too
		for _, found := range listed.Sessions {
			if found.Title == strings.TrimSpace(request.Title) && found.Time.Created >= asked.UnixMilli() {
				return found.ID, nil
			}
		}
		if err := s.pause(ctx); err != nil {
			return "", err
		}
	}
	return "", errors.New("OpenChamber was slow to start the session, and may yet run it; look for it in the app")
}

// create wraps agent.ErrRefused wherever it is certain that no model has been asked.
func (s session) create(ctx context.Context, request agent.Request) (task.Session, error) {
	refused := func(err error) (task.Session, error) { return "", fmt.Errorf("%w: %w", agent.ErrRefused, err) }
	if opencode.RunsPlugins(request.Dir) {
		return refused(errors.New("the checkout has OpenCode plugins, which the app would run"))
	}
	// The prompt is an argument, which others can see and in which the app expands #snippets, so outside text goes in a file.
	material := filepath.Join(request.EvidenceDir, "material.md")
	if err := errors.Join(owned.Write(s.AgentFile(), opencode.AnalystFile(s.EvidenceRoot)), os.WriteFile(material, []byte(request.Prompt.Material), 0o600)); err != nil {
		return refused(err)
	}
	args := []string{"--dir=" + request.Dir, "--title=" + request.Title, "--agent=" + s.agentName(),
		"--prompt=" + request.Prompt.Instructions + "\n\nThe task and its material are in " + material + ". Read all of that file first."}
	if model := request.Profile.Model; model != "" {
		args = append(args, "--model="+model)
	}
	if effort := request.Profile.Effort; effort != "" {
		args = append(args, "--variant="+effort)
	}
	asked := time.Now()
	created, err := call(ctx, callTimeout, "create", args...)
	if failure, ran := errors.AsType[*proc.Error](err); ran && failure.Timeout > 0 || ctx.Err() != nil {
		return "", cmp.Or(err, context.Cause(ctx))
	}
	switch {
	case says(err, "timed out after"):
		return s.findLate(ctx, request, asked)
	case err != nil:
		return refused(err)
	case !created.PromptDispatched:
		return "", fmt.Errorf("OpenChamber made a session but did not start it: %s", cmp.Or(created.PromptError, "it gave no reason"))
	}
	return created.SessionID, nil
}

func call(ctx context.Context, timeout time.Duration, action string, args ...string) (reply, error) {
	out, err := proc.Command{Name: Program, Args: append([]string{"session", action, "--json"}, args...), Timeout: timeout}.Output(ctx)
	var answer reply
	switch {
	case json.Unmarshal(out, &answer) != nil:
		return answer, cmp.Or(err, errors.New("OpenChamber's answer was not JSON"))
	case answer.Status == "error":
		return answer, errors.New(answer.Error.Message)
	}
	return answer, err
}
