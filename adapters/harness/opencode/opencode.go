// Package opencode runs agents with `opencode run`.
package opencode

import (
	"context"
	"crypto/rand"
	_ "embed"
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

//go:embed guard.js
var guardHooks string

// noProjectConfig is needed since a checkout's configuration could start servers, and loading it makes OpenCode
// write to the checkout. In OpenCode 2 the second variable overrules the first.
var noProjectConfig = []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_CONFIG_PROJECT_DISABLE=1"}

// noNpmRetries is needed since OpenCode 1 waits for npm, which may be out of reach, before it loads a plugin.
const noNpmRetries = "npm_config_fetch_retries=0"

// Harness is OpenCode, with the user's own providers and models but none of a checkout's configuration.
type Harness struct {
	harness.CLI
	stateDir string
}

var _ agent.Harness = Harness{}

// Describe is the harness's entry in the catalog.
func Describe() catalog.Harness {
	return catalog.Harness{
		Name:     agent.OpenCode,
		Program:  catalog.Program{Name: program, Tested: "1.18", Variables: []string{extraConfig, "OPENCODE_CONFIG_DIR"}},
		Open:     func(dir string) agent.Harness { return New(dir) },
		Sessions: openSessions,
		Check:    checkFlags,
		Command:  slash.ForOpenCode,
	}
}

var cli = harness.CLI{Program: program, Package: "@opencode/cli"}

func checkFlags(ctx context.Context) error {
	version := majorVersionFor(ctx, agent.Request{Dir: "/"})
	return cli.Takes(ctx, "run", func(request agent.Request) []string { return version.arguments(request, "agent") })
}

// New takes a private folder that all pablo processes share. It is made when first needed.
func New(stateDir string) Harness {
	return Harness{CLI: cli, stateDir: stateDir}
}

// Run runs one turn.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	path, err := h.Find()
	if err != nil {
		return err
	}
	version := majorVersionFor(ctx, request)
	if err := h.installStatus(version); err != nil {
		return err
	}
	place, err := h.copies(version).Enter(ctx, request, emit)
	if err != nil {
		return err
	}
	defer place.Leave()
	request.Dir = place.Dir

	db, err := h.databaseFor(ctx, version, request, emit)
	if err != nil {
		return err
	}
	lock, err := h.lockFirstStart(ctx, path, db)
	if err != nil {
		return err
	}
	defer lock.release()
	if err := db.importKeys(ctx, request); err != nil {
		return err
	}
	if version == openCode2 {
		request.Profile = fitEffort(ctx, db, request, emit)
	}
	guard, err := harness.NewGuard(guardHooks, request)
	if err != nil {
		return err
	}
	defer guard.Remove()
	start, err := invocation(version, db, request, guard)
	if err != nil {
		return err
	}

	turn := &turn{model: request.Profile.Model}
	turn.started = func(session task.Session) {
		lock.markSetUp()
		if err := h.noteDatabase(session, db); err != nil {
			turn.Emit(agent.Logged{Line: err.Error()})
			return
		}
		place.Start(session, turn.Emit)
	}
	start.Stdout = harness.Reading(&turn.Turn, turn.read)
	return turn.Outcome(ctx, start.Run(ctx, request, emit))
}

func invocation(version majorVersion, db database, request agent.Request, guard harness.Guard) (harness.Program, error) {
	profile := request.Profile
	system, message := harness.Split(request.Prompt)
	// OpenCode merges agents of the same name, and nobody can have written rules for this one.
	name := "pablo-" + strings.ToLower(rand.Text()[:8])
	config, err := configuration(os.Getenv(configVariable), name, system, request, guard)
	if err != nil {
		return harness.Program{}, err
	}

	start := harness.Program{
		Name: program, Args: version.arguments(request, name), Stdin: message, Needs: db.needs(request, guard.Dir()),
		Env: slices.Concat([]string{configVariable + "=" + config}, noProjectConfig, db.env()),
		// OpenCode 2 takes a session that was ended in any other way for one to pick up again.
		Interrupt: version == openCode2,
	}
	if profile.ReadOnly() {
		// Pure mode would skip the guard.
		start.Env = slices.Concat(start.Env, guard.Env, []string{"OPENCODE_PURE=0", noNpmRetries})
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
	if session == "" || h.copies(openCode1).Of(session) != "" {
		return h.forPerson(nil, harness.Flag("--model", profile.Model))
	}
	return h.forPerson(h.databaseOf(session).env(), harness.Flag("--session", session))
}
