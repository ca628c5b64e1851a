package engine

import (
	"context"
	"errors"
	"slices"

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
	if errors.Is(err, ErrNotFound) {
		return t, nil
	}
	if err != nil {
		return t, err
	}
	return o.changeWith(t.ID, func(w Writer, s *lifecycle.Step) error {
		tasks, err := w.Tasks()
		if err != nil || slices.ContainsFunc(tasks, func(other task.Task) bool { return other.Open() && other.Clone == t.Clone && other.Branch == renamed }) {
			return err
		}
		s.Notef("followed the branch from %s to %s", s.Task.Branch, renamed)
		s.Task.Branch = renamed
		s.Task.Revision++
		return nil
	})
}

// followRemotes keeps up with the user's forking the repository, which renames its remotes.
func (o *operation) followRemotes(ctx context.Context, t task.Task) (task.Task, error) {
	remotes, err := o.Git.Remotes(ctx, o.clone(t), t.Remotes.Upstream.Repo)
	if err != nil {
		return t, err
	}
	return o.useRemotes(t, remotes)
}

// useRemotes leaves an open pull request with the repository that holds its head.
func (o *operation) useRemotes(t task.Task, remotes task.Remotes) (task.Task, error) {
	if t.HasOpenPR() {
		push, found := site{remotes: remotes}.remoteOf(t.Remotes.Push.Repo.Owner)
		if remotes.Push = t.Remotes.Push; found {
			remotes.Push = push
		}
	}
	if remotes == t.Remotes {
		return t, nil
	}
	return o.change(t.ID, func(s *lifecycle.Step) error { s.Task.Remotes = remotes; return nil })
}

// followUser keeps each task that has a worktree up with its repository, with one look at each.
// A repository that is gone must not stop the poll.
func (p *poll) followUser(ctx context.Context) error {
	type project struct {
		clone string
		repo  task.Repo
	}
	type look struct {
		branches map[task.Branch]task.SHA
		remotes  task.Remotes
	}
	tasks, err := read(p.Store, Reader.Tasks)
	looks := map[project]look{}
	for _, t := range tasks {
		if !t.Open() || t.Worktree == "" {
			continue
		}
		at := project{p.clone(t), t.Remotes.Upstream.Repo}
		seen, looked := looks[at]
		if !looked {
			seen.branches, _ = p.Git.Branches(ctx, at.clone)
			seen.remotes, _ = p.Git.Remotes(ctx, at.clone, at.repo)
			looks[at] = seen
		}
		var remotesErr, renameErr error
		if seen.remotes != (task.Remotes{}) {
			_, remotesErr = p.useRemotes(t, seen.remotes)
		}
		if len(seen.branches) > 0 && seen.branches[t.Branch] == "" {
			_, renameErr = p.followRename(ctx, t)
		}
		if err := errors.Join(remotesErr, renameErr); err != nil {
			p.warnf("task %d: %s", t.ID, brief(err))
		}
	}
	return err
}
