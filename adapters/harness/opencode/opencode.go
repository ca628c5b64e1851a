// Package opencode runs agents with `opencode run`.
package opencode

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"

	"pablo/adapters/catalog"
	"pablo/adapters/harness"
	"pablo/adapters/harness/slash"
	"pablo/core/agent"
	"pablo/core/task"
)

const program = "opencode"

// Harness is OpenCode, with the user's own providers and models but none of a checkout's configuration.
type Harness struct {
	harness.CLI
	stateDir string
}

var _ agent.Harness = Harness{}

// Describe is the harness's entry in the catalog.
func Describe() catalog.Harness {
	return catalog.Harness{
		Name:    agent.OpenCode,
		Program: catalog.Program{Name: program, Tested: "1.18", Variables: []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"}},
		Open:    func(dir string) agent.Harness { return New(dir) },
		Command: slash.ForOpenCode,
	}
}

// New takes a private folder that all pablo processes share. It is made when first needed.
func New(stateDir string) Harness {
	return Harness{CLI: harness.CLI{Program: program, Package: "opencode-ai"}, stateDir: stateDir}
}

// Run runs one turn.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	path, err := h.Find()
	if err != nil {
		return err
	}
	place, err := h.copies().Enter(ctx, request, emit)
	if err != nil {
		return err
	}
	defer place.Leave()
	request.Dir = place.Dir

	start, err := invocation(request)
	if err != nil {
		return err
	}
	gate, err := h.enterGate(ctx, path)
	if err != nil {
		return err
	}
	defer gate.leave()

	turn := &turn{model: request.Profile.Model}
	turn.started = func(session task.Session) {
		gate.open()
		place.Start(session, turn.Emit)
	}
	start.Stdout = harness.Reading(&turn.Turn, turn.read)
	return turn.Outcome(ctx, start.Run(ctx, request, emit))
}

func invocation(request agent.Request) (harness.Program, error) {
	profile := request.Profile
	system, message := harness.Split(request.Prompt)
	// OpenCode merges agents of the same name, and nobody can have written rules for this one.
	name := "pablo-" + strings.ToLower(rand.Text()[:8])
	config, err := configuration(os.Getenv(configVariable), name, system, request)
	if err != nil {
		return harness.Program{}, err
	}

	args := slices.Concat(
		[]string{"run", "--format", "json", "--dir", request.Dir, "--agent", name},
		harness.Flag("--model", profile.Model), harness.Flag("--variant", profile.Effort), harness.Flag("--session", request.Session),
	)
	// A title spares a call to the model. It is joined to its flag since it may begin with a dash.
	args = append(args, "--title="+harness.Title(request))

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

// Reopen carries none of the run's configuration, so the session goes on with the person's own agent, which may edit.
func (h Harness) Reopen(profile agent.Profile, _ string, session task.Session) []string {
	// A session stays in the folder where it began, and edits made in a copy would be lost.
	if session == "" || h.copies().Of(session) != "" {
		return append([]string{program}, harness.Flag("--model", profile.Model)...)
	}
	return []string{program, "--session", string(session)}
}
