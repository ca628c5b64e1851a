package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
)

// ReviewGit is what a reviewer's worktree needs besides.
type ReviewGit interface {
	// Move and RecoverMove are as in workflow.Git.
	Move(ctx context.Context, move workflow.Move) error
	RecoverMove(ctx context.Context, move workflow.Move) (workflow.Recovered, error)
	// Trust makes a worktree that was made Untrusted one like any other.
	Trust(ctx context.Context, worktree string) error
}

// FollowHead brings a reviewer's worktree to the pull request's head, making it if need be, and the drafts on lines with it.
// It keeps the user's edits, and where they are in the way it stays behind and records why. The caller holds the task's lock.
func (m *Manager) FollowHead(ctx context.Context, t task.Task) (task.Task, error) {
	t, err := m.finishFollowing(ctx, t)
	if err == nil {
		err = m.checkouts.FetchHead(ctx, t, t.PR.Head)
	}
	if err == nil {
		t, err = m.Ensure(ctx, t)
	}
	if err == nil {
		t, err = m.followTo(ctx, t, t.PR.Head)
	}
	if err != nil {
		return t, err
	}
	changes, err := m.checkouts.SinceReview(ctx, t)
	if err != nil {
		return t, err
	}
	return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.SeeChanges(changes) })
}

// finishFollowing takes up a move that was cut off.
func (m *Manager) finishFollowing(ctx context.Context, t task.Task) (task.Task, error) {
	to := t.Reviewing.MovingTo
	if to == "" {
		return t, nil
	}
	branches, err := m.git.Branches(ctx, m.checkouts.Clone(t))
	if err != nil {
		return t, err
	}
	from := branches[t.Branch]
	if from == to {
		from = t.Reviewing.Head
	}
	if _, err := m.git.RecoverMove(ctx, m.moveOf(t, from, to)); err != nil {
		return t, err
	}
	return m.followTo(ctx, t, to)
}

func (m *Manager) moveOf(t task.Task, from, to task.SHA) workflow.Move {
	return workflow.Move{Clone: m.checkouts.Clone(t), Branch: t.Branch, From: from, To: to, AroundEdits: true}
}

func (m *Manager) followTo(ctx context.Context, t task.Task, to task.SHA) (task.Task, error) {
	patch, err := m.patchForDrafts(ctx, t, to)
	if err == nil {
		err = m.moveBranch(ctx, t, to)
	}
	if obstacle, is := errors.AsType[*workflow.Obstacle](err); is {
		return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.CannotFollow(obstacle.Why) })
	}
	if err != nil {
		return t, err
	}
	return m.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		s.Followed(to)
		drafts, err := tx.Drafts(t.ID)
		if err != nil || len(drafts) == 0 {
			return err
		}
		drafts, _ = carry(drafts, patch, t.Reviewing.Head, to)
		return tx.PutDrafts(s, drafts)
	})
}

func (m *Manager) moveBranch(ctx context.Context, t task.Task, to task.SHA) error {
	clone := m.checkouts.Clone(t)
	branches, err := m.git.Branches(ctx, clone)
	tip := branches[t.Branch]
	if err != nil || tip == to || tip == "" {
		return err
	}
	if tip != t.Reviewing.Head && !slices.Contains(t.Reviewing.Earlier, tip) {
		behind, err := m.git.Contains(ctx, clone, to, tip)
		switch {
		case err != nil, !behind && to == t.Reviewing.Head: // the user's commits rest on the head already
			return err
		case !behind:
			return workflow.Obstaclef("%s has commits of your own; `git reset --keep %s` there drops them", t.Branch, to.Short())
		}
	}
	if err := m.ledger.Record(t.ID, func(s *lifecycle.Step) { s.BeginFollow(to) }); err != nil {
		return err
	}
	return m.git.Move(ctx, m.moveOf(t, tip, to))
}

// patchForDrafts is the change that the drafts are to be carried over. It returns an *Obstacle for one whose line has changed.
func (m *Manager) patchForDrafts(ctx context.Context, t task.Task, to task.SHA) ([]git.FilePatch, error) {
	from := t.Reviewing.Head
	if has, err := m.git.HasCommit(ctx, m.checkouts.Clone(t), from); !has || from == to {
		return nil, err
	}
	// It is read even with no draft, since one may be made while the worktree moves.
	var text strings.Builder
	if err := m.git.Patch(ctx, m.checkouts.Clone(t), from, to, &text); err != nil {
		return nil, err
	}
	drafts, err := m.ledger.Drafts(t.ID)
	if err != nil {
		return nil, err
	}
	patch := git.ParsePatch(text.String())
	if _, lost := carry(drafts, patch, from, to); len(lost) > 0 && t.Reviewing.MovingTo == "" {
		return nil, workflow.Obstaclef("it changes the line of your draft at %s; send your review of %s first, or drop that draft", english.Some(lost), from.Short())
	}
	return patch, nil
}

// carry counts the drafts' lines in another commit, and names the places that it lacks.
func carry(drafts []task.DraftComment, patch []git.FilePatch, from, to task.SHA) (_ []task.DraftComment, lost []string) {
	drafts = slices.Clone(drafts)
	for i, draft := range drafts {
		if draft.Path == "" || draft.Commit != from {
			continue
		}
		path, line, found := git.Carry(patch, draft.Path, draft.Line)
		if draft.OnBase { // the patch cannot tell where the base's lines have gone
			path, line, found = draft.Path, draft.Line, !git.Touches(patch, draft.Path)
		}
		if found {
			drafts[i].Path, drafts[i].Line, drafts[i].Commit = path, line, to
		} else {
			lost = append(lost, draft.Begins().Place())
		}
	}
	return drafts, lost
}

// Trust gives a reviewer's worktree what any other has: hooks, submodules, the copied files and the setup. The caller holds the task's lock.
func (m *Manager) Trust(ctx context.Context, t task.Task) (task.Task, error) {
	if !t.Untrusted {
		return t, nil
	}
	if err := m.git.Trust(ctx, t.Worktree); err != nil {
		return t, err
	}
	copied, err := m.CopyIn(ctx, m.ledger.Project(t), m.checkouts.Clone(t), t.Worktree)
	if err != nil {
		return t, err
	}
	return m.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		s.Trust(copied)
		return tx.QueueSetup(s)
	})
}
