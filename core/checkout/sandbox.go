package checkout

import (
	"pablo/core/sandbox"
	"pablo/core/task"
)

// Sandbox is how a program is confined in one of the task's worktrees.
func (c *Checkouts) Sandbox(t task.Task, role sandbox.Role, worktree string) sandbox.Policy {
	all := c.ledger.Settings
	hidden := []string{all.Folders.Config, c.Clone(t), t.Worktree, all.Defaults.Worktrees}
	for _, project := range all.Projects {
		hidden = append(hidden, project.Path, project.Worktrees)
	}
	return sandbox.Policy{Settings: c.ledger.Project(t).Sandbox, Role: role, Project: t.Project, Worktree: worktree, State: all.Folders.State, Hidden: hidden}
}
