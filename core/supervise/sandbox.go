package supervise

import (
	"context"
	"slices"

	"pablo/core/agent"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// checkSandbox fails a job that would come to need a sandbox which cannot start, before its first agent costs anything.
func (s *running) checkSandbox(ctx context.Context, project settings.Project) error {
	if !project.Sandbox.Enabled || s.run.Flow != nil && s.runsNothing(project) {
		return nil
	}
	return s.shell.CheckSandbox(ctx)
}

// runsNothing reports whether no agent of the workflow has a shell. Gates only ever judge one that has.
func (s *running) runsNothing(project settings.Project) bool {
	w, err := gated.Find(s.run.Name)
	if err != nil {
		return false
	}
	profiles, err := w.Check(project.FlowStart(s.task, *s.run.Flow))
	return err == nil && !slices.ContainsFunc(profiles, agent.Profile.HasShell)
}

// seal comes before anything that is confined can write in a scratch worktree.
func (s *running) seal(ctx context.Context, scratch task.Scratch) error {
	if !s.ledger.Project(s.task).Sandbox.Enabled {
		return nil
	}
	return s.git.Seal(ctx, scratch.Path, s.checkouts.Clone(s.task))
}
