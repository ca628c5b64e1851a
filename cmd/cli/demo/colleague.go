package demo

import (
	"context"
	"slices"

	"pablo/adapters/sim"
	"pablo/core/task"
)

const revise actionKind = "revise"

// askForReview opens a colleague's pull request, which waits for the user.
func askForReview(ctx context.Context, plot *plot) error {
	pull, err := openPull(ctx, plot, colleague)
	if err == nil {
		pull.AskUser()
	}
	return err
}

// colleaguesAction answers the user's review: an approval with the merge, and any other with the next round.
func (s situation) colleaguesAction() *action {
	last := s.card.Reviewing.Last
	switch {
	case s.card.State != task.Reviewed:
		return nil
	case last.State == task.ReviewApproved:
		return newAction(merge, last.At, func(ctx context.Context) error { return s.pull.Merge(ctx, colleague) })
	default:
		return newAction(revise, last.At, s.revise)
	}
}

func (s situation) revise(ctx context.Context) error {
	answer := "I see what you mean, but would rather leave that for a change of its own."
	if s.written < len(s.Rounds) {
		all := change{Message: s.Rounds[s.written].Message}
		for _, r := range s.Rounds[:s.written+1] {
			all.Edits = slices.Concat(all.Edits, r.Edits)
		}
		if _, err := s.pull.Repo.Push(ctx, s.project.commit(all, s.Branch, colleague)); err != nil {
			return err
		}
		for _, e := range s.Rounds[s.written].Edits {
			s.pull.Outdate(e.File)
		}
		s.written, answer = s.written+1, "Thanks. Have a look at what I have just pushed."
	}
	for _, thread := range s.facts.Written().Threads {
		if thread.Resolved || thread.Comments[len(thread.Comments)-1].Author.Login != sim.User {
			continue
		}
		if err := s.pull.Reply(thread.ID, colleague, answer); err != nil {
			return err
		}
	}
	s.pull.AskUser()
	return nil
}
