package demo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pablo/adapters/sim"
	"pablo/core/git"
	"pablo/core/handover"
	"pablo/core/task"
)

// developersAction writes the first round. Only with handsOver does it go on to commit, and to answer setbacks.
func (s situation) developersAction(handsOver bool) *action {
	conflicts := s.facts.Mergeability == task.Conflicting
	sentBack := s.card.Cause.By == task.ByPoller &&
		(s.card.State == task.CIRed || s.card.State == task.RequestChanges || s.card.State == task.TestingFailed)
	switch {
	case s.written == 0 && s.card.State == task.InProgress && s.Workflow != "":
		return newAction(beginWork, s.written, s.delegate)
	case s.written == 0 && s.card.State == task.InProgress:
		return newAction(beginWork, s.written, s.write)
	case s.card.LastRun != nil && s.card.LastRun.Status.Active():
		return nil // the report is worth waiting for
	case !handsOver:
	case s.card.State == task.RequestChanges && sentBack && s.card.Unsent.Drafts > 0:
		return newAction(handOver, s.written, s.send)
	case s.written > 0 && s.writtenOn == s.facts.Head:
		if s.card.State == task.InProgress || sentBack || conflicts {
			return newAction(handOver, s.written, s.handOver)
		}
	case s.struck && s.written < len(s.Rounds) && sentBack && s.card.State == task.RequestChanges:
		return newAction(fixFailure, s.written, s.address)
	case s.struck && s.written < len(s.Rounds) && (sentBack || conflicts):
		return newAction(fixFailure, s.written, s.write)
	}
	return nil
}

// write leaves the next round in the worktree, uncommitted.
func (s situation) write(ctx context.Context) error {
	if err := s.claimWorktree(ctx); err != nil {
		return err
	}
	if s.facts.Mergeability == task.Conflicting {
		if _, err := s.git.Run(ctx, s.card.Worktree, "pull", "--quiet", "--no-rebase", "--no-edit", "--strategy-option=ours", "origin", string(s.card.Base)); err != nil {
			return err
		}
	}
	for _, e := range s.Rounds[s.written].Edits {
		if err := e.applyIn(s.card.Worktree); err != nil {
			return err
		}
	}
	s.written, s.writtenOn, s.struck = s.written+1, s.facts.Head, false
	if s.card.Issue == nil {
		return nil
	}
	issue, err := s.world.Issue(s.card.Issue.Ref)
	if err != nil {
		return err
	}
	return issue.SetStatus(sim.User, sim.InProgress)
}

// claimWorktree makes sure that the user has no work of their own there.
func (s situation) claimWorktree(ctx context.Context) error {
	if s.past != nil {
		s.past.setChanges(s.card.Worktree, []git.Change{{Path: s.Rounds[s.written].Edits[0].File, Kind: git.Modified}})
		return nil
	}
	status, err := s.git.Status(ctx, s.card.Worktree)
	if err == nil && (len(status.Changes) > 0 || status.Operation != "" || status.Branch != s.card.Branch) {
		return errInUse
	}
	return err
}

func (e edit) applyIn(dir string) error {
	path := filepath.Join(dir, e.File)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(e.apply(string(content))), 0o644)
}

// handOver uses plain git where the pull request need not become a draft, as people do.
func (s situation) handOver(ctx context.Context) error {
	message := s.Rounds[s.written-1].Message
	if s.card.State != task.CIRed && s.facts.Mergeability != task.Conflicting {
		s.say(sim.User, "runs `pablo draft -m %q`", message)
		outcome, err := s.engine.Draft(ctx, s.card.ID, handover.Request{Message: message})
		s.relay(outcome.Events)
		return err
	}
	s.say(sim.User, "commits “%s” and pushes it with plain git", message)
	if err := s.git.CommitAll(ctx, s.card.Worktree, message); err != nil {
		return err
	}
	_, err := s.git.Run(ctx, s.card.Worktree, "push", "--quiet", "origin", "HEAD")
	return err
}
