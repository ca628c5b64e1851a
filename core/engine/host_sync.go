package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// syncHost is the engine as a sync sees it.
type syncHost struct {
	host
	// tasks are as they were when the sync began.
	tasks []task.Task
}

func (h syncHost) ChangeEach(ids []task.ID, edit func(*lifecycle.Step)) error {
	return h.changeEach(ids, edit)
}

func (h syncHost) Parent(child task.Task, branch task.Branch) (task.Task, bool) {
	parent, found := h.parentOf(child, branch, h.tasks)
	return h.located(parent), found
}

func (h syncHost) Merged(ctx context.Context, repo task.Repo, branch task.Branch) (task.PullRequest, bool, error) {
	probed, err := task.Only(h.Forge.Probe(ctx, repo.Host, []forge.Probe{{Repo: repo, Branch: branch}}))
	i := slices.IndexFunc(probed.Candidates, func(pull task.PullSummary) bool {
		return repo.Is(task.Repo{Host: repo.Host, Owner: pull.HeadOwner, Name: repo.Name})
	})
	if err != nil || i < 0 || probed.Candidates[i].State != task.PullMerged {
		return task.PullRequest{}, false, err
	}
	pull, err := h.fetchPull(ctx, probed.Candidates[i].Ref)
	return pull, err == nil, err
}

// BranchUse finds no use of a branch on a remote that is on no forge.
func (h host) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error) {
	if repo == (task.Repo{}) {
		return task.BranchUse{}, nil
	}
	return h.Forge.BranchUse(ctx, repo, branch)
}

func (h syncHost) FollowBase(ctx context.Context, t task.Task) (task.Task, error) {
	followed, err := h.followBase(ctx, t)
	if errors.Is(err, fault.ErrNotFound) {
		return t, nil
	}
	return h.located(followed), err
}

func (h syncHost) Busy(id task.ID) (task.Agent, error) {
	active, err := storage.Read(h.Store, storage.Reader.ActiveRuns)
	for _, run := range active {
		if run.Task == id {
			return run.Name, err
		}
	}
	return "", err
}

func (h syncHost) CheckResolver(t task.Task) error {
	if _, err := h.harness(h.project(t).Agents.Profiles[task.Resolver]); err != nil {
		return workflow.Obstaclef("resolve it yourself, since there is no agent to: %s", fault.Brief(err))
	}
	return nil
}

func (h syncHost) QueueResolver(ctx context.Context, id task.ID, resolution task.Resolution, cause task.Cause) (task.RunID, error) {
	_, err := h.changeWith(id, func(w storage.Writer, s *lifecycle.Step) error {
		run, err := h.queueRun(w, s, task.Resolver, cause)
		resolution.Run, s.Task.Sync.Resolution = run.ID, &resolution
		return err
	})
	if err != nil {
		return 0, err
	}
	return resolution.Run, h.dispatch(ctx)
}

// parentOf finds the task that child builds on by way of a branch. live are the tasks that are not archived.
func (o *operation) parentOf(child task.Task, branch task.Branch, live []task.Task) (task.Task, bool) {
	if i := slices.IndexFunc(live, func(t task.Task) bool { return t.IsBaseOf(child, branch) }); i >= 0 {
		return live[i], true
	}
	if child.ForkPoint.Parent == 0 || child.ForkPoint.Base != branch {
		return task.Task{}, false
	}
	archived, err := o.task(child.ForkPoint.Parent)
	return archived, err == nil
}

// forkPointOn finds where a new task begins: on a branch of the remote, or on the open task that is named.
// A branch on the remote outranks a task's id, key or pull request of the same name.
func (o *operation) forkPointOn(ctx context.Context, s site, name task.Branch, remote map[task.Branch]task.SHA) (task.ForkPoint, error) {
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return task.ForkPoint{}, err
	}
	i := slices.IndexFunc(tasks, func(t task.Task) bool {
		if remote[name] != "" {
			return t.IsBaseOf(task.Task{Project: s.Name, Workplace: task.Workplace{Remotes: s.remotes}}, name)
		}
		return t.Open() && t.Project == s.Name && (strconv.Itoa(int(t.ID)) == string(name) || answersTo(t, string(name)))
	})
	if i < 0 {
		tip, err := o.fetchBase(ctx, s, name)
		return task.ForkPoint{Base: name, Commit: tip}, err
	}
	parent, err := o.followRename(ctx, tasks[i])
	if err != nil {
		return task.ForkPoint{}, err
	}
	parent.Clone = s.clone
	return rebase.ForkPointOn(ctx, o.lander(), parent)
}

func (o *operation) pullBase(ctx context.Context, t task.Task) (task.Branch, error) {
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return "", err
	}
	return rebase.PullBase(ctx, syncHost{host{o}, tasks}, o.Git, t)
}
