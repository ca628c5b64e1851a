package checkout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// Current is where a task's files are as they are now.
type Current struct {
	Dir string
	// Commit is empty for the working files of Dir.
	Commit task.SHA
	// Tip is the commit that they rest on.
	Tip task.SHA
}

// Current is the worktree's files if the task has one, else the pull request's head. A reviewer's own edits are
// left out, since they are no part of the pull request.
func (c *Checkouts) Current(ctx context.Context, t task.Task) (Current, error) {
	clone := c.Clone(t)
	if head := t.Reviewing.Head; head != "" {
		return Current{clone, head, head}, c.FetchHead(ctx, t, head)
	}
	worktrees, err := c.git.Worktrees(ctx, clone)
	if err != nil {
		return Current{}, err
	}
	dir := git.CheckoutOf(worktrees, t.Branch)
	for _, worktree := range worktrees {
		if dir != "" && worktree.Path == dir {
			return Current{Dir: dir, Tip: worktree.Head}, nil
		}
	}
	if t.PR == nil {
		return Current{}, fmt.Errorf("%s is not checked out, and has no %s", t.Branch, t.Words().Pull)
	}
	head := t.PR.Head
	has, err := c.git.HasCommit(ctx, clone, head)
	if !has && err == nil {
		head, err = c.git.FetchPull(ctx, clone, t.Remotes.Upstream, *t.PR)
	}
	return Current{clone, head, head}, err
}

// WriteWhole writes what has changed since the branch left base.
func (c *Checkouts) WriteWhole(ctx context.Context, now Current, base task.SHA, w io.Writer) error {
	return c.git.Diff(ctx, now.Dir, base, now.Commit, w)
}

// WriteSince writes what has changed since an earlier commit of the branch, without what came with its base.
func (c *Checkouts) WriteSince(ctx context.Context, now Current, base, earlier task.SHA, w io.Writer) error {
	old, err := c.git.OnSameBase(ctx, now.Dir, base, earlier, now.Tip)
	if err != nil {
		return err
	}
	return c.git.Patch(ctx, now.Dir, old, now.Commit, w)
}

// Pushed is the remote's branch as it was last seen here. It is empty if there is none.
func (c *Checkouts) Pushed(ctx context.Context, t task.Task) task.SHA {
	if t.Remotes.Push.Name == "" {
		return ""
	}
	pushed, _ := c.git.Tracking(ctx, c.Clone(t), t.Remotes.Push, t.RemoteBranch())
	return pushed
}

// WriteUnpushed leaves out what others have pushed, which the branch has yet to take in.
func (c *Checkouts) WriteUnpushed(ctx context.Context, t task.Task, now Current, base, pushed task.SHA, w io.Writer) error {
	held, err := c.git.EverHeld(ctx, now.Dir, t.Branch, pushed)
	switch {
	case err != nil:
		return err
	case held:
		return c.WriteSince(ctx, now, base, pushed, w)
	default:
		return c.WriteWhole(ctx, now, pushed, w)
	}
}

// Shifts says where the lines of a commit are now. It has no text, so nothing in it needs masking.
func (c *Checkouts) Shifts(ctx context.Context, now Current, from task.SHA) ([]git.FilePatch, error) {
	if from == now.Commit {
		return nil, nil
	}
	var patch strings.Builder
	err := c.git.Patch(ctx, now.Dir, from, now.Commit, &patch)
	files := git.ParsePatch(patch.String())
	for _, file := range files {
		for i := range file.Lines {
			file.Lines[i].Text = ""
		}
	}
	return files, err
}

// Generated goes by the base and the user's own checkout, since the change may be a stranger's.
func (c *Checkouts) Generated(ctx context.Context, t task.Task, base task.SHA, files []git.FilePatch) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = cmp.Or(file.New, file.Old)
	}
	generated, _ := c.git.Generated(ctx, c.Clone(t), base, paths) // they are then shown like any other
	return generated
}
