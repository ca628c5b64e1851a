package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"pablo/core/board"
	"pablo/core/task"
)

// Retargeter is a Forge that can change the base of an open pull request.
type Retargeter interface {
	Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error
}

// parentOf finds the task that child builds on by way of a branch. live are the tasks that are not archived.
func (o *operation) parentOf(child task.Task, branch task.Branch, live []task.Task) (task.Task, bool) {
	if i := slices.IndexFunc(live, func(t task.Task) bool { return t.Carries(child, branch) }); i >= 0 {
		return live[i], true
	}
	if child.Footing.Parent == 0 || child.Footing.Base != branch {
		return task.Task{}, false
	}
	archived, err := o.task(child.Footing.Parent)
	return archived, err == nil
}

// footingOn finds where a new task begins: on a branch of the remote, or on the open task that is named.
// A branch on the remote outranks a task's id, key or pull request of the same name.
func (o *operation) footingOn(ctx context.Context, s site, name task.Branch, remote map[task.Branch]task.SHA) (task.Footing, error) {
	tasks, err := read(o.Store, Reader.Tasks)
	if err != nil {
		return task.Footing{}, err
	}
	i := slices.IndexFunc(tasks, func(t task.Task) bool {
		if remote[name] != "" {
			return t.Carries(task.Task{Project: s.Name, Workplace: task.Workplace{Remotes: s.remotes}}, name)
		}
		return t.Open() && t.Project == s.Name && (strconv.Itoa(int(t.ID)) == string(name) || answersTo(t, string(name)))
	})
	if i < 0 {
		tip, err := o.fetchBase(ctx, s, name)
		return task.Footing{Base: name, Commit: tip}, err
	}
	parent, err := o.followRename(ctx, tasks[i])
	if err != nil {
		return task.Footing{}, err
	}
	footing := task.Footing{Base: parent.RemoteBranch(), Parent: parent.ID}
	branches, err := o.Git.Branches(ctx, s.clone)
	if err != nil {
		return footing, err
	}
	var pushed task.SHA
	if parent.Remotes.Push.Name != "" {
		if pushed, err = o.lander().RemoteTip(ctx, o.located(parent)); err != nil {
			return footing, err
		}
	}
	// Its commits that are not pushed count, unless the local branch is only behind.
	footing.Commit = branches[parent.Branch]
	behind := footing.Commit == ""
	if !behind && pushed != "" {
		behind, err = o.Git.Contains(ctx, s.clone, pushed, footing.Commit)
	}
	if behind {
		footing.Commit = pushed
	}
	if err == nil && footing.Commit == "" {
		err = fmt.Errorf("task %d has no branch to build on; `pablo path %d` makes it again", parent.ID, parent.ID)
	}
	return footing, err
}

// pullBase is the branch that a task's new pull request goes onto: its parent's, or what that has gone into.
func (o *operation) pullBase(ctx context.Context, t task.Task) (task.Branch, error) {
	tasks, err := read(o.Store, Reader.Tasks)
	if err != nil {
		return "", err
	}
	base, child := t.Base, t
	for range len(tasks) + 1 {
		parent, stacked := o.parentOf(child, base, tasks)
		switch {
		case !stacked:
			return base, nil
		// A pull request cannot go onto a branch of a fork.
		case !parent.Open(), parent.PR != nil && parent.PR.State == task.PullMerged, !parent.Remotes.Push.Repo.Is(t.Remotes.Upstream.Repo):
			base, child = parent.Base, parent
			continue
		}
		pushed, err := o.lander().RemoteTip(ctx, o.located(parent))
		if err == nil && pushed == "" {
			err = fmt.Errorf("task %d builds on task %d, which is not pushed yet; `pablo draft %d` first", t.ID, parent.ID, parent.ID)
		}
		return parent.RemoteBranch(), err
	}
	return base, nil
}

// card is a task's card, with its place in a stack among the tasks given.
func (o *operation) card(t task.Task, tasks []task.Task) board.Card {
	card := board.NewCard(o.subject(t))
	card.Stack = board.StackOf(t, tasks)
	return card
}
