package worktree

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

// FollowRename keeps up with `git branch -m`.
func (m *Manager) FollowRename(ctx context.Context, t task.Task) (task.Task, error) {
	if t.Worktree == "" {
		return t, nil // any local branch that once had the name was other work
	}
	branches, err := m.git.Branches(ctx, m.checkouts.Clone(t))
	if err != nil || branches[t.Branch] != "" {
		return t, err
	}
	renamed, err := m.git.Renamed(ctx, m.checkouts.Clone(t), t.Branch)
	if errors.Is(err, fault.ErrNotFound) {
		return t, nil
	}
	if err != nil {
		return t, err
	}
	return m.moveTo(t, renamed, t.MadeBranch)
}

// SetUpstream makes `git pull` and `git push` work on a branch that was on the remote before it was here.
func (m *Manager) SetUpstream(ctx context.Context, t task.Task) {
	if _, err := m.git.Tracking(ctx, m.checkouts.Clone(t), t.Remotes.Push, t.RemoteBranch()); err != nil {
		return // it has yet to be pushed, which sets one
	}
	if err := m.git.SetUpstream(ctx, m.checkouts.Clone(t), t.Branch, t.Remotes.Push, t.RemoteBranch()); err != nil {
		m.ledger.Warnf("could not set the upstream of %s: %s", t.Branch, fault.Brief(err))
	}
}

// FollowBase finds where a task with no pull request goes once its base is gone from the remote: onto the
// default branch, if that holds all that the base had, as after a rename. Otherwise it returns ErrNotFound.
func (m *Manager) FollowBase(ctx context.Context, t task.Task) (task.Task, error) {
	clone, upstream := m.checkouts.Clone(t), t.Remotes.Upstream
	remote, err := m.git.RemoteBranches(ctx, clone, upstream)
	if err != nil || remote.Tips[t.Base] != "" {
		return t, err
	}
	last, err := m.git.Tracking(ctx, clone, upstream, t.Base)
	if errors.Is(err, fault.ErrNotFound) { // it has been pruned
		last, err = t.ForkPoint.Commit, nil
	}
	if err != nil || remote.Default == "" {
		return t, cmp.Or(err, fault.ErrNotFound)
	}
	tip, err := m.git.Fetch(ctx, clone, upstream, remote.Default)
	if err != nil || last == "" {
		return t, cmp.Or(err, fault.ErrNotFound)
	}
	if holds, err := m.git.Contains(ctx, clone, tip, last); !holds {
		return t, cmp.Or(err, fault.ErrNotFound)
	}
	return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.FollowBase(remote.Default) })
}

// FollowGit keeps each task that has a worktree up with its repository, with one look at each, and
// updates the list. A repository that is gone must not stop the poll.
func (m *Manager) FollowGit(ctx context.Context, tasks []task.Task) {
	branches, routes := map[string]map[task.Branch]task.SHA{}, map[task.Project]git.Routes{}
	for i := range tasks {
		t := &tasks[i]
		if !t.Open() || t.Worktree == "" {
			continue
		}
		take := func(followed task.Task, err error) {
			if err != nil {
				m.ledger.Warnf("%s: %s", m.ledger.Spoken(*t), fault.Brief(err))
			} else {
				*t = followed
			}
		}
		clone := m.checkouts.Clone(*t)
		if _, asked := branches[clone]; !asked {
			branches[clone], _ = m.git.Branches(ctx, clone)
		}
		if len(branches[clone]) > 0 && branches[clone][t.Branch] == "" {
			take(m.FollowRename(ctx, *t))
		}
		// The remotes say whose pull request to look for.
		if !t.HasOpenPR() {
			if _, asked := routes[t.Project]; !asked {
				routes[t.Project], _ = m.git.Routes(ctx, clone, t.Remotes.Upstream.Repo)
			}
			if now := routes[t.Project]; now.Upstream.Repo.Is(t.Remotes.Upstream.Repo) {
				take(m.followPushedSwitch(ctx, *t, now))
				take(m.useRoutes(ctx, *t, now))
			}
		}
	}
}

// ExplainMoved adds the cure to an error that comes of the user's having moved the repository or a worktree.
func (m *Manager) ExplainMoved(t task.Task, err error) error {
	switch clone := m.checkouts.Clone(t); {
	case err != nil && !m.files.Exists(clone):
		return fmt.Errorf("the repository %s is not there; if it has moved, correct the path of project %s in the configuration", clone, t.Project)
	case errors.Is(err, git.ErrNotARepository):
		return fmt.Errorf("%w; if it has moved, this mends it: %s", err, m.shell.Line(clone, []string{"git", "worktree", "repair", t.Worktree}))
	default:
		return err
	}
}
