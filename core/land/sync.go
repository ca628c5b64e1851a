package land

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// syncHost is what a sync may ask for.
type syncHost struct {
	host
	// tasks are as they were when the sync began.
	tasks []task.Task
}

func (h syncHost) ChangeEach(ids []task.ID, edit func(*lifecycle.Step)) error {
	return h.ledger.ChangeEach(ids, edit)
}

func (h syncHost) Parent(child task.Task, branch task.Branch) (task.Task, bool) {
	parent, found := h.parentOf(child, branch, h.tasks)
	return h.checkouts.Located(parent), found
}

func (h syncHost) Merged(ctx context.Context, repo task.Repo, branch task.Branch) (task.PullRequest, bool, error) {
	probed, err := task.Only(h.forge(h.name, repo.Host).Probe(ctx, repo.Host, []forge.Probe{{Repo: repo, Branch: branch}}))
	i := slices.IndexFunc(probed.Candidates, func(pull task.PullSummary) bool {
		return repo.Is(task.Repo{Host: repo.Host, Owner: pull.HeadOwner, Name: repo.Name})
	})
	if err != nil || i < 0 || probed.Candidates[i].State != task.PullMerged {
		return task.PullRequest{}, false, err
	}
	pull, err := h.observer.FetchPull(ctx, h.name, probed.Candidates[i].Ref)
	return pull, err == nil, err
}

func (h syncHost) FollowBase(ctx context.Context, t task.Task) (task.Task, error) {
	followed, err := h.worktrees.FollowBase(ctx, t)
	if errors.Is(err, fault.ErrNotFound) {
		return t, nil
	}
	return h.checkouts.Located(followed), err
}

func (h syncHost) Busy(id task.ID) (task.Agent, error) {
	active, err := h.ledger.ActiveRuns()
	for _, run := range active {
		if run.Task == id {
			return run.Name, err
		}
	}
	return "", err
}

func (h syncHost) CheckResolver(t task.Task) error {
	if _, err := h.queue.Harness(h.ledger.Project(t).Agents.Profiles[task.Resolver]); err != nil {
		return workflow.Obstaclef("resolve it yourself, since there is no agent to: %s", fault.Brief(err))
	}
	return nil
}

func (h syncHost) QueueResolver(_ context.Context, id task.ID, resolution task.Resolution, cause task.Cause, instruction string) (task.RunID, error) {
	_, err := h.ledger.ChangeWith(id, func(tx *ledger.Tx, s *lifecycle.Step) error {
		run, err := tx.QueueRun(s, task.Resolver, cause)
		resolution.Run = run.ID
		s.SetResolution(resolution)
		if err != nil || instruction == "" {
			return err
		}
		if err := runs.Tell(&run, instruction, s.Now); err != nil {
			return err
		}
		return tx.PutRun(run)
	})
	if err != nil {
		return 0, err
	}
	return resolution.Run, nil
}

// Sync runs the syncer on the wanted tasks, one repository after the other.
func (b *Branches) Sync(ctx context.Context, wanted func(task.Task) bool, syncer rebase.Syncer) (results []rebase.Result, _ error) {
	tasks, err := b.ledger.Tasks()
	if err != nil {
		return nil, err
	}
	type place struct {
		project task.Project
		clone   string
	}
	var places []place
	groups := map[place][]task.Task{}
	for _, t := range tasks {
		if wanted(t) {
			t = b.checkouts.Located(t)
			at := place{t.Project, t.Clone}
			groups[at] = append(groups[at], t)
			if len(groups[at]) == 1 {
				places = append(places, at)
			}
		}
	}
	var failures []error
	for _, at := range places {
		syncer := syncer
		syncer.Retarget = b.forge(at.project, groups[at][0].Host()).Retarget
		syncer.Host, syncer.Git, syncer.Settings = syncHost{host{b, at.project}, tasks}, b.git, b.ledger.Project(groups[at][0]).Sync
		done, err := syncer.Sync(ctx, groups[at])
		results = append(results, done...)
		if err != nil {
			failures = append(failures, fmt.Errorf("could not sync %s: %w", at.project, err))
		}
	}
	return results, errors.Join(failures...)
}

// UndoSync takes a task's branch back to where it was before its last rebase, here and on the remote.
func (b *Branches) UndoSync(ctx context.Context, id task.ID) (task.Task, error) {
	return b.ledger.Locked(ctx, id, func(t task.Task) (task.Task, error) {
		if err := b.ledger.View(t).MustBeOpen(); err != nil {
			return t, err
		}
		if _, err := b.worktrees.FollowRename(ctx, t); err != nil {
			return t, err
		}
		if err := rebase.Undo(ctx, b.Lander(t.Project), id); err != nil {
			return t, err
		}
		return b.ledger.Task(id)
	})
}
