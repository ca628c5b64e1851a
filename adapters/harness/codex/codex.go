// Package codex runs agents with `codex exec`.
package codex

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/catalog"
	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/sandbox"
	"pablo/core/task"
)

const program = "codex"

// scope is needed because a run's instructions stay in the session's history, and Codex takes no new ones.
const scope = "\n\nAll of the above holds while you run unattended, with an approval policy of never. " +
	"Once Codex itself changes that policy, the developer has reopened the session: do as they ask, edits included."

// Harness is Codex, with the user's own login and models. It has no tool that only reads files,
// so every agent has a shell, within the sandbox that Codex asks of the operating system.
type Harness struct{ harness.CLI }

var _ agent.Harness = Harness{}

// Describe is the harness's entry in the catalog.
func Describe() catalog.Harness {
	return catalog.Harness{
		Name:     agent.Codex,
		Program:  catalog.Program{Name: program, Tested: "0.177", Variables: []string{"CODEX_HOME"}},
		Open:     func(string) agent.Harness { return New() },
		Check:    checkFlags,
		Sessions: new(watcher).open,
	}
}

func checkFlags(ctx context.Context) error {
	return New().Takes(ctx, "exec", func(request agent.Request) []string { return arguments(request, []string{"-c", "key=value"}) })
}

// New returns the Codex harness.
func New() Harness { return Harness{harness.CLI{Program: program, Package: "@openai/codex"}} }

// home is where Codex keeps its configuration and its sessions.
func home() string { return homeIn(os.Getenv) }

func homeIn(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_HOME"), filepath.Join(getenv("HOME"), ".codex"))
}

// Run runs one turn.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	if err := h.Installed(request.Profile); err != nil {
		return err
	}
	if err := awaitRelease(ctx, request.Session, emit); err != nil {
		return err
	}
	// A writer may write to its temporary folder, so that must not be the one that others use.
	temporary, err := os.MkdirTemp("", "pablo-codex-")
	if err != nil {
		return fmt.Errorf("preparing to start Codex: %w", err)
	}
	defer os.RemoveAll(temporary)

	system, message := harness.SplitWithGuide(request)
	overrides, err := configuration(ctx, request, system+scope)
	if err != nil {
		return err
	}
	own, err := newOwnSessions(request)
	if err != nil {
		return err
	}
	turn := newTurn(request, own)
	defer func() { own.leave(turn.journal.session) }()
	return turn.Outcome(ctx, harness.Program{
		Name: program, Args: arguments(request, overrides), Needs: needs(own),
		OwnSandbox: func(layout sandbox.Layout) []string {
			return arguments(request, slices.Concat(overrides, within(layout, request)))
		},
		Env: []string{"TMPDIR=" + temporary}, Stdin: message, Stdout: turn.follow,
	}.Run(ctx, request, emit))
}

func arguments(request agent.Request, overrides []string) []string {
	return slices.Concat(
		// A rule of the user's could let a command out of the sandbox.
		[]string{"exec", "--json", "--ignore-rules", "--skip-git-repo-check", "--cd", request.Dir},
		harness.Flag("--model", request.Profile.Model), overrides, harness.Flag("resume", request.Session), []string{"-"},
	)
}

// Reopen undoes the restrictions that Codex has saved with the session.
func (Harness) Reopen(profile agent.Profile, _ string, session task.Session) []string {
	if session == "" {
		return append([]string{program}, harness.Flag("--model", profile.Model)...)
	}
	return []string{program, "resume", "--sandbox", "workspace-write", "--ask-for-approval", "on-request", string(session)}
}
