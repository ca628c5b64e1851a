// Package opencode runs agents with `opencode run`.
package opencode

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"

	"pablo/adapters/harness"
	"pablo/adapters/proc"
	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	program  = "opencode"
	maxTitle = 200
	// maxSystemPrompt keeps the configuration within what one environment variable can hold.
	maxSystemPrompt = 16 << 10
)

// Harness is OpenCode, with the user's own providers and models but none of a checkout's configuration.
type Harness struct{ stateDir string }

var _ agent.Harness = Harness{}

// New takes a private folder that all pablo processes share. It is made when first needed.
func New(stateDir string) Harness { return Harness{stateDir: stateDir} }

// Installed looks for OpenCode on PATH.
func (Harness) Installed(agent.Profile) error {
	_, err := find()
	return err
}

func find() (string, error) {
	path, err := proc.Find(program)
	if err != nil {
		return "", fmt.Errorf("%w: install it (npm install -g opencode-ai), or choose another agents.harness", err)
	}
	return path, nil
}

// Streams is true: OpenCode tells of each step.
func (Harness) Streams() bool { return true }

// Run runs one turn.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	path, err := find()
	if err != nil {
		return err
	}
	place, err := h.workplace(ctx, request, emit)
	if err != nil {
		return err
	}
	defer place.leave()
	request.Dir = place.dir

	start, err := invocation(request)
	if err != nil {
		return err
	}
	gate, err := h.enterGate(ctx, path)
	if err != nil {
		return err
	}
	defer gate.leave()

	turn := &turn{model: request.Profile.Model, started: func(session task.Session) error {
		gate.open()
		return place.remember(session)
	}}
	start.Stdout = func(emit func(agent.Event)) io.WriteCloser {
		turn.emit = emit
		return harness.JSONLines(emit, turn.read)
	}
	err = start.Run(ctx, request, emit)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return turn.outcome(err)
}

func invocation(request agent.Request) (harness.Program, error) {
	profile, prompt := request.Profile, request.Prompt
	// As a system prompt, the instructions are gone when a person reopens the session to make the fix.
	system, message := prompt.Instructions, prompt.Material
	if len(system) > maxSystemPrompt || strings.TrimSpace(message) == "" {
		system, message = "", prompt.String()
	}
	// OpenCode merges agents of the same name, and nobody can have written rules for this one.
	name := "pablo-" + strings.ToLower(rand.Text()[:8])
	config, err := configuration(os.Getenv(configVariable), name, system, request)
	if err != nil {
		return harness.Program{}, err
	}

	args := []string{"run", "--format", "json", "--dir", request.Dir, "--agent", name}
	args = appendFlag(args, "--model", profile.Model)
	args = appendFlag(args, "--variant", profile.Effort)
	args = appendFlag(args, "--session", string(request.Session))
	// A title spares a call to the model. It is joined to its flag since it may begin with a dash.
	args = append(args, "--title="+text.Cut(cmp.Or(text.Line(request.Title), string(request.Name)), maxTitle))

	start := harness.Program{
		Name: program, Args: args, Stdin: message,
		// A checkout's configuration could start servers, and loading it makes OpenCode write to the checkout.
		Env: []string{configVariable + "=" + config, "OPENCODE_DISABLE_PROJECT_CONFIG=1"},
	}
	// GitHub's models take the forge's token as their key. An agent with no shell cannot reach it.
	if profile.ReadOnly() && strings.HasPrefix(profile.Model, "github-") {
		start.Keep = []string{"GITHUB_TOKEN"}
	}
	return start, nil
}

func appendFlag(args []string, flag, value string) []string {
	if value == "" {
		return args
	}
	return append(args, flag, value)
}

// Reopen carries none of the run's configuration, so the session goes on with the person's own agent, which may edit.
func (h Harness) Reopen(profile agent.Profile, _ string, session task.Session) []string {
	// A session stays in the folder where it began, and edits made in a copy would be lost.
	if session == "" || h.copyOf(session) != "" {
		return appendFlag([]string{program}, "--model", profile.Model)
	}
	return []string{program, "--session", string(session)}
}
