package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// followRename keeps up with `git branch -m`.
func (o *operation) followRename(ctx context.Context, t task.Task) (task.Task, error) {
	if t.Worktree == "" {
		return t, nil // any local branch that once had the name was other work
	}
	branches, err := o.Git.Branches(ctx, o.clone(t))
	if err != nil || branches[t.Branch] != "" {
		return t, err
	}
	renamed, err := o.Git.Renamed(ctx, o.clone(t), t.Branch)
	if errors.Is(err, fault.ErrNotFound) {
		return t, nil
	}
	if err != nil {
		return t, err
	}
	return o.moveTo(t, renamed, t.MadeBranch)
}

// setUpstream makes `git pull` and `git push` work on a branch that was on the remote before it was here.
func (o *operation) setUpstream(ctx context.Context, t task.Task) {
	if _, err := o.Git.Tracking(ctx, o.clone(t), t.Remotes.Push, t.RemoteBranch()); err != nil {
		return // it has yet to be pushed, which sets one
	}
	if err := o.Git.SetUpstream(ctx, o.clone(t), t.Branch, t.Remotes.Push, t.RemoteBranch()); err != nil {
		o.warnf("could not set the upstream of %s: %s", t.Branch, fault.Brief(err))
	}
}

// followBase finds where a task with no pull request goes once its base is gone from the remote: onto the
// default branch, if that holds all that the base had, as after a rename. Otherwise it returns ErrNotFound.
func (o *operation) followBase(ctx context.Context, t task.Task) (task.Task, error) {
	clone, upstream := o.clone(t), t.Remotes.Upstream
	remote, err := o.Git.RemoteBranches(ctx, clone, upstream)
	if err != nil || remote.Tips[t.Base] != "" {
		return t, err
	}
	last, err := o.Git.Tracking(ctx, clone, upstream, t.Base)
	if errors.Is(err, fault.ErrNotFound) { // it has been pruned
		last, err = t.ForkPoint.Commit, nil
	}
	if err != nil || remote.Default == "" {
		return t, cmp.Or(err, fault.ErrNotFound)
	}
	tip, err := o.Git.Fetch(ctx, clone, upstream, remote.Default)
	if err != nil || last == "" {
		return t, cmp.Or(err, fault.ErrNotFound)
	}
	if holds, err := o.Git.Contains(ctx, clone, tip, last); !holds {
		return t, cmp.Or(err, fault.ErrNotFound)
	}
	return o.change(t.ID, func(s *lifecycle.Step) error {
		s.Notef("changed the base to %s, since %s is gone from %s and %[1]s has its commits", remote.Default, t.Base, upstream.Name)
		if s.Task.ForkPoint.Base == t.Base {
			s.Task.ForkPoint.Base = remote.Default
		}
		s.Task.Base, s.Task.Sync.Due = remote.Default, true
		return nil
	})
}

// followUser keeps each task that has a worktree up with its repository, with one look at each, and
// updates the list. A repository that is gone must not stop the poll.
func (o *operation) followUser(ctx context.Context, tasks []task.Task) {
	branches, routes := map[string]map[task.Branch]task.SHA{}, map[task.Project]git.Routes{}
	for i := range tasks {
		t := &tasks[i]
		if !t.Open() || t.Worktree == "" {
			continue
		}
		take := func(followed task.Task, err error) {
			if err != nil {
				o.warnf("task %d: %s", t.ID, fault.Brief(err))
			} else {
				*t = followed
			}
		}
		clone := o.clone(*t)
		if _, asked := branches[clone]; !asked {
			branches[clone], _ = o.Git.Branches(ctx, clone)
		}
		if len(branches[clone]) > 0 && branches[clone][t.Branch] == "" {
			take(o.followRename(ctx, *t))
		}
		// The remotes say whose pull request to look for.
		if !t.HasOpenPR() {
			if _, asked := routes[t.Project]; !asked {
				routes[t.Project], _ = o.Git.Routes(ctx, clone, t.Remotes.Upstream.Repo)
			}
			if now := routes[t.Project]; now.Upstream.Repo.Is(t.Remotes.Upstream.Repo) {
				take(o.followPushedSwitch(ctx, *t, now))
				take(o.useRoutes(ctx, *t, now))
			}
		}
	}
}

// explainLost adds the cure to an error that comes of the user's having moved the repository or a worktree.
func (o *operation) explainLost(t task.Task, err error) error {
	switch clone := o.clone(t); {
	case err != nil && !o.Files.Exists(clone):
		return fmt.Errorf("the repository %s is not there; if it has moved, correct the path of project %s in the configuration", clone, t.Project)
	case errors.Is(err, git.ErrNotARepository):
		return fmt.Errorf("%w; if it has moved, this mends it: %s", err, o.Shell.Line(clone, []string{"git", "worktree", "repair", t.Worktree}))
	default:
		return err
	}
}
