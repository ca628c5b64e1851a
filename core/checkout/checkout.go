// Package checkout looks at the folders where a task's work lives: where they are, what they hold, and
// which secrets are in them. It changes none of them.
package checkout

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/text"
)

// Files is what the looking needs of the disk.
type Files interface {
	machine.Disk
	machine.SecretFiles
}

// Checkouts answers for all tasks.
type Checkouts struct {
	ledger *ledger.Reader
	git    git.Reader
	files  Files
}

// New makes the Checkouts of one call.
func New(ledger *ledger.Reader, git git.Reader, files Files) *Checkouts {
	return &Checkouts{ledger: ledger, git: git, files: files}
}

// AllGone reports whether neither the repository nor the worktree is there any more.
func (c *Checkouts) AllGone(t task.Task) bool {
	return !c.files.Exists(c.Clone(t)) && !c.files.Exists(t.Worktree)
}

// Located is the task with its clone where that is now.
func (c *Checkouts) Located(t task.Task) task.Task {
	t.Clone = c.Clone(t)
	return t
}

// ScratchEnv is the task's variables, with the scratch worktree's folder and ports in place of its own.
func (c *Checkouts) ScratchEnv(t task.Task, scratch task.Scratch) []string {
	t.Worktree, t.Port = scratch.Path, scratch.Port
	return append(c.Env(t), "PABLO_SCRATCH="+scratch.Name)
}

// HeldHead reports whether the task's local branch has ever held the pull request's head.
func (c *Checkouts) HeldHead(ctx context.Context, t task.Task, pull task.PullRequest) (bool, error) {
	if has, err := c.git.HasCommit(ctx, c.Clone(t), pull.Head); err != nil || !has {
		return false, err
	}
	return c.git.EverHeld(ctx, c.Clone(t), t.Branch, pull.Head)
}

// Masker knows the .env files of the user's own checkout and of the task's.
func (c *Checkouts) Masker(t task.Task) *text.Masker {
	contents := c.files.FindEnvFiles(c.Clone(t))
	if t.Worktree != "" && !t.Untrusted { // a stranger could hide their code from its reviewer by calling it a secret
		contents = slices.Concat(contents, c.files.FindEnvFiles(t.Worktree), c.files.EnvFiles(t.Worktree, t.Copied))
	}
	return text.NewMasker(contents...)
}

// Clone follows the configuration if the user has moved the repository.
func (c *Checkouts) Clone(t task.Task) string {
	if project, configured := c.ledger.Settings.Project(t.Project); configured && !c.files.Exists(t.Clone) {
		return project.Path
	}
	return t.Clone
}

// Env is the task's variables, for scripts and agents.
func (c *Checkouts) Env(t task.Task) []string {
	return []string{
		"PABLO_TASK=" + strconv.Itoa(int(t.ID)),
		"PABLO_BY=pablo", // whatever a command of the user's has handed down
		"PABLO_BRANCH=" + string(t.Branch),
		"PABLO_WORKTREE=" + t.Worktree,
		"PABLO_REPO=" + c.Clone(t),
		"PABLO_PORT=" + strconv.Itoa(t.Port),
	}
}

// HasWorktree tells the task's worktree from a folder in its place, such as a server leaves by writing its log.
func (c *Checkouts) HasWorktree(t task.Task) bool {
	return t.PendingWorktree == nil && c.IsCheckout(t.Worktree)
}

// IsCheckout reports whether a folder is the top of one.
func (c *Checkouts) IsCheckout(dir string) bool {
	return dir != "" && c.files.Exists(filepath.Join(dir, ".git"))
}

// A project may be one folder of a monorepo. A worktree is still of the whole repository, and the
// project's files and commands belong in that folder of it.

// FolderOf is the project's path from the top of its repository, or empty if it is the top.
func (c *Checkouts) FolderOf(ctx context.Context, project settings.Project, clone string) string {
	if project.Path == clone || project.Path == "" {
		return ""
	}
	location, _ := c.git.Locate(ctx, project.Path) // a project that is gone has no folder
	return location.Folder
}

// CommandDir is where the project's setup, teardown and gates run in one of the task's worktrees.
func (c *Checkouts) CommandDir(ctx context.Context, t task.Task, worktree string) string {
	return filepath.Join(worktree, c.FolderOf(ctx, c.ledger.Project(t), t.Clone))
}
