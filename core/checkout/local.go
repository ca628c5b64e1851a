package checkout

import (
	"context"
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// Comparer finds what the forge cannot know to stand in the way of a merge. It asks git once for each
// repository, and once more for each branch that has moved.
type Comparer struct {
	checkouts *Checkouts
	byBranch  map[task.Branch][]*task.Task
	branches  map[string]map[task.Branch]task.SHA
}

// Comparer begins comparing local branches. The tasks are those that may be parents in a stack.
func (c *Checkouts) Comparer(tasks []task.Task) *Comparer {
	v := &Comparer{checkouts: c, byBranch: map[task.Branch][]*task.Task{}, branches: map[string]map[task.Branch]task.SHA{}}
	for i := range tasks {
		v.Add(&tasks[i])
	}
	return v
}

// Add makes another task a possible parent.
func (v *Comparer) Add(t *task.Task) {
	if t.IsReview() {
		return
	}
	branch := t.RemoteBranch()
	if t.PR != nil {
		branch = t.PR.Branch
	}
	v.byBranch[branch] = append(v.byBranch[branch], t)
}

// Local is for a task with an open pull request.
func (v *Comparer) Local(ctx context.Context, t task.Task) task.Local {
	local := t.Local
	local.Parent, local.Uncounted = v.Parent(t), false
	switch tip := v.Tip(ctx, t); {
	case tip == "", tip == t.PR.Head:
		return task.Local{Parent: local.Parent}
	case tip == local.Tip && t.PR.Head == local.Head:
	default:
		if count, err := v.unpushed(ctx, t, tip); err == nil {
			local.Unpushed, local.Tip, local.Head = count, tip, t.PR.Head
		}
	}
	return local
}

// unpushed fetches nothing. If the head was pushed from elsewhere, or the forge lags, it goes by the remote's branch as last seen.
func (v *Comparer) unpushed(ctx context.Context, t task.Task, tip task.SHA) (int, error) {
	git, clone, head := v.checkouts.git, v.checkouts.Clone(t), t.PR.Head
	has, err := git.HasCommit(ctx, clone, head)
	if err == nil && (!has || slices.Contains(t.CI.Superseded, head)) {
		head, err = git.Tracking(ctx, clone, t.Remotes.Push, t.RemoteBranch())
	}
	if err != nil {
		return 0, err
	}
	return git.Unpushed(ctx, clone, tip, head)
}

// SettledAsides lists the work that waits no longer: the task's branch has its commits, or its own branch is gone.
func (v *Comparer) SettledAsides(ctx context.Context, t task.Task) []task.Aside {
	return lists.Filter(t.Asides, func(aside task.Aside) bool {
		clone, tip := v.checkouts.Clone(t), v.Tip(ctx, t)
		work := v.branches[clone][aside.Branch]
		if tip == "" || work == "" {
			return tip != "" // without the task's own branch, git may have failed
		}
		missing, err := v.checkouts.git.Unpushed(ctx, clone, work, tip)
		return err == nil && missing == 0
	})
}

// HeadIsPushed reports whether the remote's branch, as last seen, is at the head that the forge shows.
func (v *Comparer) HeadIsPushed(ctx context.Context, t task.Task) bool {
	tip, err := v.checkouts.git.Tracking(ctx, v.checkouts.Clone(t), t.Remotes.Push, t.RemoteBranch())
	return err == nil && tip == t.PR.Head
}

// Parent is the task under one with an open pull request. It does not ask git.
func (v *Comparer) Parent(t task.Task) task.Parent {
	base, known := t.PR.Base, t.Local.Parent
	if base == v.checkouts.ledger.Project(t).Base || t.PR.Rules.Shared() {
		return task.Parent{}
	}
	for _, other := range v.byBranch[base] {
		if other.IsBaseOf(t, base) || other.ID == known.ID {
			return task.Parent{ID: other.ID, Branch: base, Merged: other.PR != nil && other.PR.State == task.PullMerged}
		}
	}
	if known.Branch == base { // it has been archived
		return known
	}
	return task.Parent{}
}

// Tip is where the task's local branch is, or empty if it has none.
func (v *Comparer) Tip(ctx context.Context, t task.Task) task.SHA {
	clone := v.checkouts.Clone(t)
	if _, asked := v.branches[clone]; !asked {
		v.branches[clone], _ = v.checkouts.git.Branches(ctx, clone) // a repository that is gone must not stop the poll
	}
	return v.branches[clone][t.Branch]
}
