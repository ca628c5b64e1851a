package demo

import (
	"context"
	"fmt"

	"pablo/adapters/sim"
	"pablo/core/task"
)

const (
	colleague  task.Login = "colleague"
	tester     task.Login = "tester"
	maintainer task.Login = "maintainer"

	failedLabel = "qa-failed"
	passedLabel = "qa-passed"
)

// teamsAction is the part of reviewers, testers and maintainers, who look only at what is ready and can be merged.
func (s situation) teamsAction() *action {
	stay := s.card.Since.UnixNano()
	switch {
	case s.pull == nil || s.facts.Draft || s.facts.Mergeability == task.Conflicting || s.card.CI.Verdict != task.Green:
		return nil
	case s.card.InReviewQueue && s.setback().Rival != nil:
		return newAction(overtake, s.written, s.overtake)
	case s.card.InReviewQueue:
		return newAction(review, fmt.Sprint(stay, len(s.card.Reviews.Approvals)), s.review)
	case s.card.InQAQueue:
		return newAction(test, stay, s.test)
	case s.card.State == task.NeedsTesting && s.facts.AutoMerge:
		return newAction(autoMerge, stay, func(ctx context.Context) error { return s.pull.Merge(ctx, sim.User) })
	case s.card.State == task.NeedsTesting && s.Unattended:
		return newAction(merge, stay, s.mergeOwn)
	case s.card.State == task.NeedsTesting:
		return newAction(merge, stay, func(ctx context.Context) error {
			s.say(maintainer, "merges %s", s.pull.Ref)
			return s.pull.Merge(ctx, maintainer)
		})
	}
	return nil
}

func (s situation) overtake(ctx context.Context) error {
	if _, err := s.pull.Repo.Push(ctx, s.project.commit(*s.setback().Rival, sim.Trunk, colleague)); err != nil {
		return err
	}
	s.struck = true
	return s.pull.Conflict()
}

func (s situation) review(context.Context) error {
	reviewer := task.Login(fmt.Sprintf("reviewer-%c", 'a'+len(s.card.Reviews.Approvals)))
	if objection := s.setback().Objection; objection != nil {
		s.struck = true
		s.say(reviewer, "asks for changes: “%s”", objection.Summary)
		s.object(reviewer, objection)
		return nil
	}
	s.say(reviewer, "approves")
	s.pull.Review(reviewer, task.ReviewApproved, "Looks right to me.")
	return nil
}

func (s situation) test(context.Context) error {
	ticket := &s.pull.Conversation
	if s.card.Issue != nil {
		issue, err := s.world.Issue(s.card.Issue.Ref)
		if err != nil {
			return err
		}
		ticket = &issue.Conversation
	}
	verdict, words := passedLabel, "Tried it on staging, and it works."
	if defect := s.setback().Defect; defect != "" {
		verdict, words, s.struck = failedLabel, defect, true
	}
	s.say(tester, "adds the label `%s`: “%s”", verdict, words)
	if s.card.Issue != nil || verdict == failedLabel { // on the pull request, it would want an answer before the merge
		ticket.Comment(tester, words)
	}
	for _, label := range []string{failedLabel, passedLabel} {
		ticket.Label(tester, label, label == verdict)
	}
	return nil
}
