// Package claude runs agents with Claude Code.
package claude

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/catalog"
	"pablo/adapters/harness"
	"pablo/adapters/harness/slash"
	"pablo/core/agent"
	"pablo/core/task"
)

const program = "claude"

var toolNames = harness.ToolNames{Reading: []string{"Read", "Grep", "Glob"}, Writing: []string{"Edit", "Write", "Bash"}}

// Harness is Claude Code, with the user's own login and settings but nobody's hooks, plugins or servers.
type Harness struct{ harness.CLI }

var _ agent.Harness = Harness{}

// Describe is the harness's entry in the catalog.
func Describe() catalog.Harness {
	return catalog.Harness{
		Name:     agent.Claude,
		Program:  catalog.Program{Name: program, Oldest: "2.1.257", Variables: []string{"CLAUDE_CONFIG_DIR"}},
		Open:     func(string) agent.Harness { return New() },
		Check:    checkFlags,
		Sessions: openSessions,
		Command:  slash.ForClaude,
	}
}

// openSessions reads what `claude agents --json` does, which costs a process and cannot tell pablo's runs from a person's.
func openSessions(_ string, getenv func(string) string) []task.OpenSession {
	home := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(getenv("HOME"), ".claude"))
	return harness.OpenSessions(agent.Claude, filepath.Join(home, "sessions"))
}

func checkFlags(ctx context.Context) error {
	return New().Takes(ctx, "", func(request agent.Request) []string { return arguments(request, "instructions") })
}

// New returns the Claude Code harness.
func New() Harness {
	return Harness{harness.CLI{Program: program, Package: "@anthropic-ai/claude-code"}}
}

// Run runs one turn.
func (h Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	if err := h.Installed(request.Profile); err != nil {
		return err
	}
	system, message := harness.SplitWithGuide(request)
	input, err := harness.NewInput()
	if err != nil {
		return err
	}
	defer input.Release()
	input.Send(userLine(message))
	if request.Session != "" {
		input.Send(costQuestion(beforeRun))
	}
	turn := newTurn(request, input)
	return turn.Outcome(ctx, harness.Program{
		Name: program, Args: arguments(request, system), Needs: needs(request),
		Input: input.File, Interrupt: true, Stdout: harness.Reading(&turn.Turn, turn.read),
	}.Run(ctx, request, emit))
}

// arguments are the same for a session that goes on, since a session keeps none of its restrictions.
func arguments(request agent.Request, system string) []string {
	profile := request.Profile
	args := slices.Concat(
		// Only the partial messages tell what a step has used.
		[]string{"--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"},
		// A message that comes in the middle of a turn is read after the current tool, and echoed then.
		[]string{"--input-format", "stream-json", "--replay-user-messages"},
		// With --print, Claude Code would trust the checkout's hooks and servers without asking.
		[]string{"--safe-mode", "--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands"},
		// A recorded system prompt would still bind the person who reopens the session.
		[]string{"--system-prompt-snapshot", "off"},
		harness.Flag("--append-system-prompt", system), harness.Flag("--name", harness.Title(request)),
		harness.Flag("--model", profile.Model), harness.Flag("--effort", profile.Effort), harness.Flag("--resume", request.Session),
		harness.Flag("--add-dir", request.EvidenceDir), permissions(profile),
	)
	// A step's cost is told late, so Claude Code keeps to the budget itself.
	if budget := profile.Limits.Budget; budget > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(float64(budget), 'f', -1, 64))
	}
	return args
}

func permissions(profile agent.Profile) []string {
	args := []string{"--tools", strings.Join(toolNames.For(profile), ",")}
	denied := []string{"--disallowedTools"}
	for _, name := range harness.SecretNames() {
		denied = append(denied, "Read(**/"+name+")")
	}
	if profile.ReadOnly() {
		return slices.Concat(args, []string{"--permission-mode", "dontAsk"}, denied)
	}
	return slices.Concat(args, []string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash"},
		denied, []string{"Bash(git push *)", "Bash(gh *)", "Bash(glab *)", "Bash(tea *)"})
}

// Reopen carries none of the run's restrictions.
func (Harness) Reopen(profile agent.Profile, _ string, session task.Session) []string {
	if session == "" {
		return append([]string{program}, harness.Flag("--model", profile.Model)...)
	}
	return []string{program, "--resume", string(session)}
}
