package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"pablo/core/fault"
	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

func (b *Branches) fetchBase(ctx context.Context, s lookup.Repository, base task.Branch) (task.SHA, error) {
	if base == "" {
		return "", fmt.Errorf("%s has no default branch; push a first commit, or name one with --base", s.Remotes.Upstream.Repo)
	}
	tip, err := b.git.Fetch(ctx, s.Clone, s.Remotes.Upstream, base)
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("%s has no branch %s to start from; push it, or name another branch or an open task with --base", s.Remotes.Upstream.Repo, base)
	}
	return tip, err
}

// parentOf finds the task that child builds on by way of a branch. live are the tasks that are not archived.
func (b *Branches) parentOf(child task.Task, branch task.Branch, live []task.Task) (task.Task, bool) {
	if i := slices.IndexFunc(live, func(t task.Task) bool { return t.IsBaseOf(child, branch) }); i >= 0 {
		return live[i], true
	}
	if child.ForkPoint.Parent == 0 || child.ForkPoint.Base != branch {
		return task.Task{}, false
	}
	archived, err := b.ledger.Task(child.ForkPoint.Parent)
	return archived, err == nil
}

// ForkPointOn finds where a new task begins: on a branch of the remote, or on the open task that is named.
// A branch on the remote outranks a task's id, key or pull request of the same name.
func (b *Branches) ForkPointOn(ctx context.Context, s lookup.Repository, name task.Branch, remote map[task.Branch]task.SHA) (task.ForkPoint, error) {
	tasks, err := b.ledger.Tasks()
	if err != nil {
		return task.ForkPoint{}, err
	}
	i := slices.IndexFunc(tasks, func(t task.Task) bool {
		if remote[name] != "" {
			return t.IsBaseOf(task.Task{Project: s.Name, Workplace: task.Workplace{Remotes: s.Remotes}}, name)
		}
		return t.Open() && t.Project == s.Name && (strconv.Itoa(int(t.ID)) == string(name) || lookup.AnswersTo(t, string(name)))
	})
	if i < 0 {
		tip, err := b.fetchBase(ctx, s, name)
		return task.ForkPoint{Base: name, Commit: tip}, err
	}
	parent, err := b.worktrees.FollowRename(ctx, tasks[i])
	if err != nil {
		return task.ForkPoint{}, err
	}
	parent.Clone = s.Clone
	return rebase.ForkPointOn(ctx, b.Lander(parent.Project), parent)
}

// PullBase is the branch that a new pull request of the task goes onto.
func (b *Branches) PullBase(ctx context.Context, t task.Task) (task.Branch, error) {
	tasks, err := b.ledger.Tasks()
	if err != nil {
		return "", err
	}
	return rebase.PullBase(ctx, syncHost{host{b, t.Project}, tasks}, b.git, t)
}
