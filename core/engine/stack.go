package engine

import (
	"context"
	"slices"
	"strconv"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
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
	parent.Clone = s.clone
	return rebase.FootingOn(ctx, o.lander(), parent)
}

func (o *operation) pullBase(ctx context.Context, t task.Task) (task.Branch, error) {
	tasks, err := read(o.Store, Reader.Tasks)
	if err != nil {
		return "", err
	}
	return rebase.PullBase(ctx, syncHost{host{o}, tasks}, o.Git, t)
}

// card is a task's card, with its place in a stack among the tasks given.
func (o *operation) card(t task.Task, tasks []task.Task) board.Card {
	card := board.NewCard(o.subject(t))
	card.Stack = board.StackOf(t, tasks)
	return card
}
