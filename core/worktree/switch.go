package worktree

import (
	"cmp"
	"context"
	"errors"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/task"
)

// switchedTo is the other branch that the task's own worktree is on, while the task is free to go along.
func (m *Manager) switchedTo(t task.Task) task.Branch {
	if !t.MadeWorktree || t.Landing != nil || t.PR != nil && t.PR.State != task.PullClosed {
		return ""
	}
	if branch := m.git.CheckedOut(t.Worktree); branch != t.Branch && branch != t.Base {
		return branch
	}
	return ""
}

// followPushedSwitch waits for a push, since until then the other branch may be a detour.
func (m *Manager) followPushedSwitch(ctx context.Context, t task.Task, routes git.Routes) (task.Task, error) {
	switched := t
	switched.Branch, switched.Remotes.Branch = m.switchedTo(t), ""
	if switched.Branch == "" {
		return t, nil
	}
	var err error
	switched.Remotes, err = m.RemotesOf(ctx, switched, routes)
	if err == nil {
		_, err = m.git.Tracking(ctx, m.checkouts.Clone(t), switched.Remotes.Push, cmp.Or(switched.Remotes.Branch, switched.Branch))
	}
	if errors.Is(err, fault.ErrNotFound) {
		return t, nil
	}
	if err != nil {
		return t, err
	}
	return m.followSwitch(ctx, t, switched.Branch)
}

// FollowSwitchToDraft moves the task to the branch that its worktree is on, since the user is drafting from there.
func (m *Manager) FollowSwitchToDraft(ctx context.Context, t task.Task) (task.Task, error) {
	branch := m.switchedTo(t)
	if branch == "" {
		return t, nil
	}
	if pull, found, err := m.observer.FindPull(ctx, t); err != nil || found && pull.State != task.PullClosed {
		return t, err
	}
	return m.followSwitch(ctx, t, branch)
}

// followSwitch keeps up with `git switch -c`, if the new branch took all of the task's work along.
func (m *Manager) followSwitch(ctx context.Context, t task.Task, branch task.Branch) (task.Task, error) {
	clone := m.checkouts.Clone(t)
	if begun, err := m.git.BegunHere(ctx, clone, branch); !begun {
		return t, err
	}
	tips, err := m.git.Branches(ctx, clone)
	if err != nil {
		return t, err
	}
	if old := tips[t.Branch]; old != "" {
		if held, err := m.git.EverHeld(ctx, clone, branch, old); !held {
			return t, err
		}
	}
	return m.moveTo(t, branch, false)
}

// moveTo gives the task another local branch, unless some task has that.
func (m *Manager) moveTo(t task.Task, branch task.Branch, made bool) (task.Task, error) {
	return m.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		tasks, err := tx.Tasks()
		if err != nil || lookup.HasBranch(tasks, t.Clone, branch) {
			return err
		}
		s.FollowBranch(branch, made)
		return nil
	})
}
