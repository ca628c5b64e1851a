package rebase

import (
	"cmp"
	"context"
	"fmt"

	"pablo/core/task"
	"pablo/core/workflow"
)

// ForkPointOn is where a task begins that builds on another. The parent's commits that are not pushed
// count, unless its local branch is only behind.
func ForkPointOn(ctx context.Context, lander workflow.Lander, parent task.Task) (task.ForkPoint, error) {
	forkPoint := task.ForkPoint{Base: parent.RemoteBranch(), Parent: parent.ID}
	branches, err := lander.Git.Branches(ctx, parent.Clone)
	if err != nil {
		return forkPoint, err
	}
	var pushed task.SHA
	if parent.Remotes.Push.Name != "" {
		pushed, err = lander.RemoteTip(ctx, parent)
		if err != nil {
			return forkPoint, err
		}
	}
	forkPoint.Commit, err = newer(ctx, lander.Git, parent, branches[parent.Branch], pushed)
	if err == nil && forkPoint.Commit == "" {
		err = fmt.Errorf("task %d has no branch to build on; `pablo path %[1]d` makes it again", parent.ID)
	}
	return forkPoint, err
}

// PullBase is the branch that a task's new pull request goes onto: its parent's, or what that has gone into.
func PullBase(ctx context.Context, host Host, git workflow.Git, t task.Task) (task.Branch, error) {
	base := t.Base
	for _, parent := range ancestors(host, t) {
		if merged(parent) {
			if lasts, err := outlivesMerge(ctx, host, parent); err != nil || lasts {
				return parent.PR.Branch, err
			}
		}
		// A pull request cannot go onto a branch of a fork.
		base = parent.Base
		if !parent.Open() || merged(parent) || !parent.PushesToUpstreamOf(t) {
			continue
		}
		pushed, err := workflow.Lander{Host: host, Git: git}.RemoteTip(ctx, parent)
		if err == nil && pushed == "" {
			err = fmt.Errorf("task %d builds on task %d, which is not pushed yet; `pablo draft %[2]d` first", t.ID, parent.ID)
		}
		return parent.RemoteBranch(), err
	}
	return base, nil
}

// outlivesMerge reports whether a merged parent's branch stays the base, as develop does after a release.
func outlivesMerge(ctx context.Context, host Host, parent task.Task) (bool, error) {
	use, err := host.BranchUse(ctx, parent.Remotes.Upstream.Repo, parent.PR.Branch)
	if err != nil {
		return false, workflow.Obstaclef("the forge could not say whether %s is still in use after its merge: %s", parent.PR.Branch, host.Brief(err))
	}
	// A branch that was made for a task ends with it, even if a colleague has built on it.
	return use.Default || !parent.Owned && (use.Protected || len(use.BaseOf) > 0), nil
}

// newer picks the tip that holds all of a task's work: the local one, unless that is only behind.
func newer(ctx context.Context, git workflow.Git, t task.Task, local, pushed task.SHA) (task.SHA, error) {
	if local == "" || pushed == "" || local == pushed {
		return cmp.Or(local, pushed), nil
	}
	// A worktree that could not follow pablo's own push is only behind as well.
	if last := t.Sync.Last; last != nil && last.Pushed && last.From == local {
		if followed, err := git.Contains(ctx, t.Clone, pushed, last.To); err != nil || followed {
			return pushed, err
		}
	}
	behind, err := git.Contains(ctx, t.Clone, pushed, local)
	if behind {
		return pushed, err
	}
	return local, err
}
