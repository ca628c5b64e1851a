// Package pi runs agents with the pi coding agent.
package pi

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/catalog"
	"pablo/adapters/harness"
	"pablo/adapters/machine/files"
	"pablo/core/agent"
	"pablo/core/task"
)

const (
	program   = "pi"
	configDir = ".pi"
	// ownTools are pi's defaults. Unless it is given some, a recent pi goes on with those that the session had.
	ownTools = "read,bash,edit,write"
)

//go:embed guard.js
var guardHooks string

var toolNames = harness.ToolNames{Reading: []string{"read", "grep", "find", "ls"}, Writing: []string{"edit", "write", "bash"}}

// Harness is pi, with the user's own providers and models but nobody's extensions.
type Harness struct {
	harness.CLI
	copies harness.Copies
}

var _ agent.Harness = Harness{}

// Describe is the harness's entry in the catalog.
func Describe() catalog.Harness {
	return catalog.Harness{
		Name:     agent.Pi,
		Program:  catalog.Program{Name: program, Oldest: "0.67.4", Tested: "0.73", Variables: []string{"PI_CODING_AGENT_DIR"}},
		Open:     func(dir string) agent.Harness { return New(dir) },
		Check:    checkFlags,
		Sessions: openSessions,
	}
}

var cli = harness.CLI{Program: program, Package: "@earendil-works/pi-coding-agent"}

func checkFlags(ctx context.Context) error {
	return cli.Takes(ctx, "", func(request agent.Request) []string { return arguments(request, "instructions", "guard.js") })
}

// New takes a private folder that all pablo processes share. It is made when first needed.
func New(stateDir string) Harness {
	return Harness{
		CLI: cli,
		// No flag keeps pi from a checkout's settings, which can name a program to run and a folder to write to.
		copies: harness.Copies{StateDir: stateDir, Hazard: "pi settings", In: hasSettings, Without: []string{configDir}},
	}
}

func hasSettings(checkout string) bool {
	_, err := os.Lstat(filepath.Join(checkout, configDir))
	return err == nil
}

// Run runs one turn.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	if err := h.Installed(request.Profile); err != nil {
		return err
	}
	place, err := h.copies.Enter(ctx, request, emit)
	if err != nil {
		return err
	}
	defer place.Leave()
	request.Dir = place.Dir

	guard, err := harness.NewGuard(guardHooks, request)
	if err != nil {
		return err
	}
	defer guard.Remove()

	if err := harness.InstallStatus(h.copies.StateDir, statusHooks); err != nil {
		emit(agent.Logged{Line: "A session that you open will not show on the board: " + err.Error()})
	}
	steering, err := newSteering(guard.Dir())
	if err != nil {
		return err
	}
	defer steering.messages.Close()

	system, message := harness.SplitWithGuide(request)
	turn := &turn{place: place, steer: steering.send, calls: map[string]string{}}
	exit := harness.Program{
		Name: program, Args: append(arguments(request, system, guard.File), "--extension", steering.extension), Env: append(guard.Env, steering.variable()),
		Needs: needs(request, guard), Stdin: message, Stdout: harness.Reading(&turn.Turn, turn.read),
	}.Run(ctx, request, emit)
	if turn.refusal != nil {
		turn.Fail(turn.refusal)
	}
	return turn.Outcome(ctx, exit)
}

// arguments are the same for a session that goes on, since a session does not keep all of its restrictions.
func arguments(request agent.Request, system, extension string) []string {
	profile, tools := request.Profile, []string{"--no-tools"}
	if names := toolNames.For(profile); len(names) > 0 {
		tools = []string{"--tools", strings.Join(names, ",")}
	}
	return slices.Concat(
		// Unless it is offline, pi installs the packages that its settings name. It still reaches the model.
		[]string{"--print", "--mode", "json", "--offline"},
		[]string{"--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files", "--extension", extension},
		tools, harness.Flag("--append-system-prompt", system),
		harness.Flag("--model", profile.Model), harness.Flag("--thinking", profile.Effort), harness.Flag("--session", request.Session),
	)
}

// Reopen carries none of the run's restrictions.
func (h Harness) Reopen(profile agent.Profile, dir string, session task.Session) []string {
	start := append([]string{program}, statusFlags(h.copies.StateDir)...)
	switch {
	case session == "":
		return append(start, harness.Flag("--model", profile.Model)...)
	case h.copies.Of(session) != "" || !files.Exists(dir):
		// A session stays in the folder where it began, but a fork of it starts in the current one.
		return append(start, "--fork", string(session), "--tools", ownTools)
	default:
		return append(start, "--session", string(session), "--tools", ownTools)
	}
}
