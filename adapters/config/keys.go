package config

import (
	"maps"
	"math"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// This file is the schema. A new key is a line here and a row in docs/configuration.md.

const unbounded = math.MaxInt32

func (l *loader) topKeys() schema {
	return slices.Concat(schema{
		{name: "theme", read: l.readTheme},
		{name: "keys." + anyName, read: l.readBinding},
		{name: "commands", read: l.readCommands},
		{name: "poll.interval", read: l.readInterval},
		into("notify.enabled", &l.settings.Notify.Enabled, boolean),
		into("notify.command", &l.settings.Notify.Command, script),
	}, l.sharedKeys(l.top), l.projectsKeys())
}

func (l *loader) readInterval(n node) (err error) {
	l.settings.ExactInterval = true
	l.settings.PollInterval, err = duration(100 * time.Millisecond)(n)
	return err
}

// projectsKeys come last, so that a project starts from all that the top level says.
func (l *loader) projectsKeys() schema {
	return schema{{name: "projects." + anyName, open: l.openProject}}
}

func (l *loader) projectKeys(s *scope) schema {
	return append(schema{
		into("path", &s.Path, l.path),
		into("forge", &s.Forge, oneOf(l.choices.Forges...)),
		into("repo", &s.Repo, repo),
		into("base", &s.Base, branch),
		into("tracker", &s.Tracker, oneOf(with(l.choices.Trackers, task.NoTracker)...)),
		into("keys", &s.Keys, list(word)),
		into("branch", &s.BranchPattern, branchPattern),
		into("worktrees", &s.Worktrees, l.path),
		into("copy", &s.Copy, list(glob)),
		into("setup", &s.Setup, line),
		into("teardown", &s.Teardown, line),
		into("gates", &s.Gates, list(phrase)),
		into("protect", &s.Workflows.Protect, protection),
		into("bounds", &s.Workflows.Bounds, list(bound)),
		into("brief", &s.Workflows.Brief, line),
		into("hold_after", &s.Workflows.HoldAfter, list(oneOf(gated.Holdable()...))),
	}, l.sharedKeys(s)...)
}

// sharedKeys can be set at the top and overridden by a project.
func (l *loader) sharedKeys(s *scope) schema {
	ci, review, qa, autonomy := &s.Rules.CI, &s.Rules.Review, &s.Rules.QA, &s.Rules.Autonomy
	level := oneOf(lifecycle.Do, lifecycle.Tell, lifecycle.Ask, lifecycle.Never)
	return append(schema{
		into("ci.ignore_checks", &ci.IgnoreChecks, list(phrase)),
		into("ci.settle", &ci.Settle, duration(0)),
		into("ci.stuck_after", &ci.StuckAfter, duration(0)),
		into("ci.log_command", &s.LogCommand, line),
		into("ci.auto_fix", &s.autoFix, boolean),

		into("review.allow_bots", &review.AllowBots, list(login)),
		into("review.ignore", &review.Ignore, list(login)),
		into("review.min_approvals", &review.MinApprovals, count(1, unbounded)),
		into("review.rerequest", &review.Rerequest, boolean),
		into("review.nudge_after", &review.NudgeAfter, duration(0)),
		into("review.compliance", &s.Workflows.Compliance.Enabled, boolean),
		into("review.compliance_model", &s.Workflows.Compliance.Model, line),
		into("review.code", &s.Workflows.Code.Enabled, boolean),
		into("review.code_model", &s.Workflows.Code.Model, line),

		into("qa.failed_label", &qa.FailedLabel, noting(&qa.Configured, line)),
		into("qa.failed_comment", &qa.FailedComment, noting(&qa.Configured, line)),
		into("qa.failed_status", &qa.FailedStatus, noting(&qa.Configured, list(phrase))),
		into("qa.passed_label", &qa.PassedLabel, noting(&qa.Configured, line)),
		into("qa.passed_status", &qa.PassedStatus, noting(&qa.Configured, list(phrase))),

		into("merge.hold_labels", &s.Rules.Merge.HoldLabels, list(phrase)),

		into("sync.every", &s.Sync.Every, duration(0)),
		into("sync.auto_apply", &s.Sync.AutoApply, boolean),
		into("sync.only_conflicts", &s.Sync.OnlyConflicts, boolean),

		into("sandbox.enabled", &s.Sandbox.Enabled, boolean),
		into("sandbox.read", &s.Sandbox.Read, list(l.path)),
		into("sandbox.write", &s.Sandbox.Write, list(l.path)),
		into("sandbox.env", &s.Sandbox.Env, list(phrase)),

		into("autonomy.write", &autonomy.Write, level),
		into("autonomy.act", &autonomy.Act, level),
		into("autonomy.delete", &autonomy.Delete, level),

		{name: "states." + anyName, open: s.openState},
		{name: "rosters." + anyName, open: func(n node) (schema, error) { return l.openRoster(s, n) }},
	}, under("agents", l.agentsKeys(s))...)
}

// agentsKeys go from the general to the particular, so the particular wins.
func (l *loader) agentsKeys(s *scope) schema {
	keys := append(l.runKeys(&s.everyAgent),
		into("max_parallel", &s.Agents.MaxParallel, count(1, unbounded)),
		into("budget_usd.day", &s.Agents.DayBudget, dollars),
		into("budget_tokens.day", &s.Agents.DayTokens, count(0, unbounded)),
	)
	for _, name := range slices.Sorted(maps.Keys(s.profiles)) {
		keys = append(keys, l.runKeys(s.profiles[name])...)
	}
	for _, name := range task.Analysts() {
		keys = append(keys, into("analyst_model", &s.profiles[name].Model, line))
	}
	return append(keys, key{name: anyName, open: func(n node) (schema, error) { return l.openAgent(s, n) }})
}

// runKeys can be set for all agents and for one.
func (l *loader) runKeys(p *profile) schema {
	return schema{
		into("harness", &p.Harness, located(&p.harnessAt, oneOf(with(l.choices.Harnesses, agent.NoHarness)...))),
		into("launcher", &p.Launcher, oneOf(with(l.choices.Launchers, agent.Headless)...)),
		into("model", &p.Model, line),
		into("effort", &p.Effort, line),
		into("command", &p.Command, l.command),
		into("timeout", &p.Limits.Timeout, duration(0)),
		into("silence", &p.Limits.Silence, duration(0)),
		into("max_steps", &p.Limits.MaxSteps, count(0, unbounded)),
		into("max_tokens", &p.Limits.MaxTokens, count(0, unbounded)),
		into("max_attempts", &p.Limits.MaxAttempts, count(1, 5)),
		into("budget_usd.run", &p.Limits.Budget, dollars),
		into("budget_tokens.run", &p.Limits.TokenBudget, count(0, unbounded)),
	}
}

func (l *loader) agentKeys(name task.Agent, p *profile) schema {
	return append(l.runKeys(p),
		into("prompt", &p.Instructions, l.prompt),
		into("tools", &p.Tools, list(phrase)),
		into("writes", &p.Writes, writesOf(name)),
	)
}

func stateKeys(r *row) schema {
	return schema{
		into("emoji", &r.Emoji, emoji),
		into("your_turn", &r.YourTurn, boolean),
		into("on_enter", &r.OnEnter, list(action)),
		into("checks", &r.Checks, noting(&r.ownChecks, list(check))),
		into("then", &r.Then, as[task.State](line)),
	}
}

func checkKeys(c *lifecycle.Check) schema {
	return schema{
		into("when", &c.When, spelled(lifecycle.ParseCondition)),
		into("goto", &c.Goto, as[task.State](phrase)),
	}
}
