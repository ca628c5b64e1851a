package handover

import (
	"context"
	"fmt"

	"pablo/core/task"
)

// Push is the push of a draft, for a send. It returns the commits that a lagging forge might still show as the head.
// The caller holds the task's lock.
func (d *Drafter) Push(ctx context.Context, t task.Task, head task.SHA) (before []task.SHA, _ error) {
	t, err := d.worktrees.Ensure(ctx, t) // the hooks run there
	if err == nil {
		t, err = d.followRemotes(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	return d.push(ctx, t, head, false)
}

// CheckPush refuses to replace remote with head if Push would. The task has its worktree.
func (d *Drafter) CheckPush(ctx context.Context, t task.Task, remote, head task.SHA) error {
	lost, err := d.lossOf(ctx, t, remote, head)
	if err != nil {
		return err
	}
	return d.mayReplace(ctx, t, remote, head, lost)
}

// followRemotes makes sure that there is a remote to push to.
func (d *Drafter) followRemotes(ctx context.Context, t task.Task) (task.Task, error) {
	t, err := d.worktrees.FollowRemotes(ctx, t)
	if push := t.Remotes.Push; err == nil && push.Name == "" {
		err = fmt.Errorf("no remote points to your fork %s; add one, and name it in `git config remote.pushDefault`", push.Repo)
	}
	return t, err
}
