// Package agent says what an agent is told and how far it may go: prompts, evidence and rails.
package agent

import (
	"time"

	"pablo/core/task"
)

// The harnesses that configuration can name.
const (
	OpenCode  task.Harness = "opencode"
	Claude    task.Harness = "claude"
	Pi        task.Harness = "pi"
	Codex     task.Harness = "codex"
	Command   task.Harness = "command"
	NoHarness task.Harness = "none"
)

// Launcher names a place where runs happen.
type Launcher string

// The launchers that configuration can name. Headless runs happen in a detached process.
const (
	Headless    Launcher = "headless"
	Tmux        Launcher = "tmux"
	OpenChamber Launcher = "openchamber"
	Orca        Launcher = "orca"
)

// Settings are one project's agents.
type Settings struct {
	// Default is what [agents] says, with nothing of any one agent's.
	Default Profile
	// Profiles holds every agent, built in or the user's, with all overrides applied.
	Profiles    map[task.Agent]Profile
	MaxParallel int
	// DayBudget is what all runs together may cost in a day. Zero is no limit.
	DayBudget task.USD
	// DayTokens is the same for the tokens that have no known cost.
	DayTokens int
}

// Profile is how one agent runs.
type Profile struct {
	Harness  task.Harness
	Launcher Launcher
	// Model and Effort are empty for the harness's own default.
	Model, Effort string
	// Command is what the command harness runs.
	Command []string
	// Instructions is the content of the user's prompt file. Empty means the built-in prompt.
	Instructions string
	// Tools narrows the harness's tools, by the harness's own names.
	Tools []string
	// Writes are the globs that the agent may change. With none it is read-only.
	Writes []string
	Limits Limits
}

// Limits are one run's rails. Zero is no limit.
type Limits struct {
	Timeout time.Duration
	// Silence is how long a harness with an event stream may say nothing.
	Silence   time.Duration
	MaxSteps  int
	MaxTokens int
	Budget    task.USD
	// TokenBudget stands in for Budget where the harness tells no cost.
	TokenBudget int
	// MaxAttempts is how often an agent may try to pass the gates, from 1 to 5.
	MaxAttempts int
}

// DefaultSettings are the agents where nothing is configured.
func DefaultSettings() Settings {
	profile := Profile{
		Harness:  OpenCode,
		Launcher: Headless,
		Limits:   Limits{Timeout: 15 * time.Minute, Silence: 5 * time.Minute, MaxSteps: 40, MaxTokens: 600_000, Budget: 2, TokenBudget: 3_000_000, MaxAttempts: 3},
	}
	settings := Settings{Default: profile, Profiles: map[task.Agent]Profile{}, MaxParallel: 3, DayBudget: 10, DayTokens: 15_000_000}
	for _, name := range task.Analysts() {
		settings.Profiles[name] = profile
	}
	for _, name := range PhaseAgents() {
		settings.Profiles[name] = phaseProfile(name, profile)
	}
	settings.Profiles[task.CommitWriter] = profile
	// Each conflicting commit takes several steps, and each step pays for the conversation so far.
	profile.Writes, profile.Limits.MaxSteps, profile.Limits.MaxTokens = []string{"**"}, 120, 3_000_000
	settings.Profiles[task.Resolver] = profile
	return settings
}
