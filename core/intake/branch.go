package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/naming"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/worktree"
)

// makeTask gives the task its branch and worktree and records it, or leaves nothing.
func (in *Intake) makeTask(ctx context.Context, s lookup.Repository, t task.Task, request StartRequest) (_ task.Task, made bool, _ error) {
	// What a killed start has left can make the fetch fail.
	if err := in.worktrees.UndoStartsIfFree(ctx); err != nil {
		return task.Task{}, false, err
	}
	taken := naming.Taken{}
	var upstream map[task.Branch]task.SHA
	for _, remote := range slices.Compact([]task.Remote{s.Remotes.Upstream, s.Remotes.Push}) {
		listed, err := in.git.RemoteBranches(ctx, s.Clone, remote)
		if err != nil {
			return task.Task{}, false, err
		}
		for name := range listed.Tips {
			taken[name] = fmt.Sprintf("branch %s on %s", name, remote.Name)
		}
		if t.Base == "" {
			t.Base, upstream = plainBase(cmp.Or(request.Base, s.Base, listed.Default), remote, listed), listed.Tips
		}
	}
	forkPoint, err := in.branches.ForkPointOn(ctx, s, t.Base, upstream)
	if err != nil {
		return task.Task{}, false, err
	}
	from := forkPoint.Commit
	t.Base, t.ForkPoint = forkPoint.Base, forkPoint

	place, unlock, err := in.reservePlace(ctx, s, t, request.Branch, taken, from)
	if err != nil {
		return task.Task{}, false, err
	}
	defer unlock()
	log := in.worktrees.StartLog(place)
	// The checkout runs the user's hooks, which may take any time.
	t.Workplace, err = in.worktrees.Make(ctx, s.Project, place, from, log)
	if err != nil {
		return task.Task{}, false, err
	}
	recorded, made, err := in.recordStart(ctx, t, from)
	if !made && recorded.Branch != t.Branch {
		return recorded, false, errors.Join(err, in.worktrees.Unmake(ctx, t.Workplace, from, log))
	}
	if !made { // the branch was adopted meanwhile, and the worktree is that task's
		return recorded, false, log(nil)
	}
	return recorded, true, nil
}

// reservePlace chooses the branch and the folder, and puts them on record so that no other start does.
func (in *Intake) reservePlace(ctx context.Context, s lookup.Repository, t task.Task, wanted task.Branch, taken naming.Taken, from task.SHA) (_ task.Workplace, unlockPending func(), _ error) {
	place := t.Workplace
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return place, nil, err
	}
	defer unlock()
	stuck, err := in.worktrees.UndoStarts(ctx)
	if err != nil {
		return place, nil, err
	}
	// A repeated start must not slip past its own leftovers under another name.
	name := cmp.Or(wanted, plainName(s, t))
	if slices.ContainsFunc(stuck, func(pending task.PendingWorktree) bool { return pending.Clone == place.Clone && pending.Branch == name }) {
		return place, nil, fmt.Errorf("an earlier start of %s is in the way; clear up what the warning names, or choose another --branch", name)
	}
	shared, err := in.ledger.Shared()
	if err != nil {
		return place, nil, err
	}
	var folders []string
	for _, pending := range shared.Starting {
		folders = append(folders, pending.Worktree)
		if pending.Clone == place.Clone {
			taken[pending.Branch] = fmt.Sprintf("branch %s of another start", pending.Branch)
		}
	}
	place.Branch, err = in.chooseBranch(ctx, s, t, wanted, taken)
	if err != nil {
		return place, nil, err
	}
	place.Worktree = in.worktrees.UnusedFolder(s.Worktrees, place.Branch, folders...)
	unlockPending, err = in.ledger.Locks.Lock(ctx, worktree.PendingLock(place.Clone, place.Branch))
	if err != nil {
		return place, nil, err
	}
	if err := in.worktrees.StartLog(place)(&task.PendingWorktree{Clone: place.Clone, Worktree: place.Worktree, Branch: place.Branch, From: from}); err != nil {
		unlockPending()
		return place, nil, err
	}
	return place, unlockPending, nil
}

// recordStart makes the task, unless one has been adopted for its branch or its issue meanwhile.
func (in *Intake) recordStart(ctx context.Context, t task.Task, from task.SHA) (_ task.Task, made bool, _ error) {
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return task.Task{}, false, err
	}
	defer unlock()
	tasks, err := in.ledger.Tasks()
	if err != nil {
		return task.Task{}, false, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool { return other.Open() && other.Clone == t.Clone && other.Branch == t.Branch }); i >= 0 {
		return tasks[i], false, nil
	}
	why := "started"
	if t.Issue != nil {
		if existing, found := lookup.OwnerOfIssue(tasks, t.Project, t.Issue.Ref); found {
			return existing, false, nil
		}
		why = "started from " + string(t.Issue.Ref.Key)
	}
	created, err := in.ledger.Create(t, func(tx *ledger.Tx, step *lifecycle.Step) error {
		step.Enter(task.InProgress, lifecycle.Command("%s on %s at %s", why, t.Base, from.Short()))
		return errors.Join(tx.QueueSetup(step), tx.EditShared(func(shared *task.Shared) { worktree.ForgetStart(shared, t.Clone, t.Branch) }))
	})
	return created, err == nil, err
}

// plainBase also takes a base as git spells it, such as origin/main.
func plainBase(base task.Branch, remote task.Remote, listed git.RemoteBranches) task.Branch {
	if listed.Tips[base] != "" {
		return base
	}
	return task.Branch(strings.TrimPrefix(string(base), remote.Name+"/"))
}

// chooseBranch takes the user's name as it is or not at all. A name of pablo's own also avoids those of past tasks.
func (in *Intake) chooseBranch(ctx context.Context, s lookup.Repository, t task.Task, wanted task.Branch, taken naming.Taken) (task.Branch, error) {
	local, err := in.git.Branches(ctx, s.Clone)
	if err != nil {
		return "", err
	}
	for name := range local {
		taken[name] = "branch " + string(name)
	}
	others, err := in.ledger.AllTasks()
	if err != nil {
		return "", err
	}
	for _, other := range others {
		if other.Project == s.Name && (other.Open() || wanted == "") {
			taken[other.Branch] = fmt.Sprintf("branch %s of task %d", other.Branch, other.ID)
		}
	}
	if wanted == "" {
		wanted = taken.Unused(plainName(s, t))
	}
	if err := in.git.CheckBranchName(ctx, wanted); err != nil {
		return "", &fault.UsageError{Problem: err.Error()}
	}
	if obstacle, blocked := taken.Obstacle(wanted); blocked {
		cure := "choose another --branch"
		if taken[wanted] != "" && wanted != t.Base && !slices.ContainsFunc(others, func(other task.Task) bool { return other.Open() && other.Branch == wanted }) {
			cure += fmt.Sprintf(", or go on with that one: `pablo adopt %s`", wanted)
		}
		return "", fmt.Errorf("cannot make branch %s: %s; %s", wanted, obstacle, cure)
	}
	return wanted, nil
}

// plainName is the branch that a task gets if no other has that name.
func plainName(s lookup.Repository, t task.Task) task.Branch {
	var key task.IssueKey
	if t.Issue != nil {
		key = t.Issue.Ref.Key
	}
	return naming.Branch(s.BranchPattern, key, t.Title)
}
