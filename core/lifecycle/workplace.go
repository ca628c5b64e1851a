package lifecycle

import (
	"slices"

	"pablo/core/task"
)

// SetPendingWorktree records a worktree that is about to be made, or with nil, that none is.
func (s *Step) SetPendingWorktree(pending *task.PendingWorktree) { s.task.PendingWorktree = pending }

// SetWorktree gives the task the worktree that pablo has made for it.
func (s *Step) SetWorktree(place task.Workplace) {
	s.task.Workplace, s.task.PendingWorktree = place, nil
	s.Notef("made the worktree %s", place.Worktree)
}

// UseCheckout gives the task a checkout of the user's own, which pablo will never remove.
func (s *Step) UseCheckout(path string) { s.task.Worktree, s.task.MadeWorktree = path, false }

// SetRemotes records where the branch is pushed.
func (s *Step) SetRemotes(remotes task.Remotes) { s.task.Remotes = remotes }

// FollowBranch gives the task another local branch. made says whether pablo may delete it at the end.
func (s *Step) FollowBranch(branch task.Branch, made bool) {
	s.Notef("followed the branch from %s to %s", s.task.Branch, branch)
	s.task.Branch, s.task.MadeBranch = branch, made
	s.task.Revision++
}

// FollowBase gives the task the branch that has taken the place of its base.
func (s *Step) FollowBase(base task.Branch) {
	t := &s.task
	s.Notef("changed the base to %s, since %s is gone from %s and %[1]s has its commits", base, t.Base, t.Remotes.Upstream.Name)
	if t.ForkPoint.Base == t.Base {
		t.ForkPoint.Base = base
	}
	t.Base, t.Sync.Due = base, true
}

// SeeLocal takes in how the local branch compares with the pull request.
func (s *Step) SeeLocal(local task.Local) { s.task.Local = local }

// KeepLeftovers says, once, why a closed task's worktree or branch stays.
func (s *Step) KeepLeftovers(why string) {
	if s.task.Ending.Kept != why {
		s.task.Ending.Kept = why
		s.Notef("kept %s", why)
	}
}

// ForgetLeftovers records that a closed task has nothing left to remove.
func (s *Step) ForgetLeftovers() {
	s.task.Ending.Kept = ""
	s.task.Worktree, s.task.MadeWorktree, s.task.MadeBranch = "", false, false
}

// LeaveTo passes what pablo made for a closed task on to the open task that now uses it.
func (s *Step) LeaveTo(open *Step) {
	left, next := s.task.Workplace, &open.task
	if left.MadeWorktree && !next.MadeWorktree && left.Worktree == next.Worktree {
		next.MadeWorktree, next.Copied = true, left.Copied
	}
	next.MadeBranch = next.MadeBranch || left.MadeBranch && left.Branch == next.Branch
	if left.MadeWorktree || left.MadeBranch {
		s.Notef("left its worktree and branch to task %d", next.ID)
	}
	s.ForgetLeftovers()
}

// AddScratch records a scratch worktree that is about to be made.
func (s *Step) AddScratch(scratch task.Scratch) { s.task.Scratches = append(s.task.Scratches, scratch) }

// ScratchMade records that git has checked a scratch worktree out.
func (s *Step) ScratchMade(name string) {
	if scratch := s.scratch(name); scratch != nil {
		scratch.Made = true
	}
}

// ScratchSetUp records whether a scratch worktree is owed a teardown.
func (s *Step) ScratchSetUp(name string, setUp bool) {
	if scratch := s.scratch(name); scratch != nil {
		scratch.SetUp = setUp
	}
}

// RemoveScratch forgets a scratch worktree.
func (s *Step) RemoveScratch(name string) {
	s.task.Scratches = slices.DeleteFunc(s.task.Scratches, func(scratch task.Scratch) bool { return scratch.Name == name })
}

func (s *Step) scratch(name string) *task.Scratch {
	i := slices.IndexFunc(s.task.Scratches, func(scratch task.Scratch) bool { return scratch.Name == name })
	if i < 0 {
		return nil
	}
	return &s.task.Scratches[i]
}

// ConfirmStart records that the start has returned, so that the same request makes a new task from now on.
func (s *Step) ConfirmStart() { s.task.Unconfirmed = "" }
