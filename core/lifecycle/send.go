package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// AfterSend is how a send ends.
type AfterSend string

// The endings, each in words for the user.
const (
	// NextRound is for a send that pushes. It ends as draft does.
	NextRound AfterSend = "begin the next round"
	// AskAgain ends as ready does.
	AskAgain  AfterSend = "ask for review again"
	KeepState AfterSend = "leave the state as it is"
)

// AfterSend says how a send of head ends, given where the remote's branch is.
func (s TaskView) AfterSend(head, remote task.SHA, pull task.PullRequest) AfterSend {
	t, reviews, fresh := s.task, s.roundVerdicts(), s
	fresh.task.PR = &pull
	if t.Parked != nil {
		t.State = t.Parked.From
	}
	switch {
	case t.OnlyWatched():
		return KeepState
	case head != remote, head != "" && head == t.Unsent.Pushed:
		return NextRound
	case reviews.Approved(), fresh.roundVerdicts().Approved(), t.State == task.NeedsTesting && len(reviews.Feedback) == 0:
		return KeepState
	case t.State == task.Draft, t.State == task.CIRed: // a round has begun, and green checks will ask the reviewers
		return KeepState
	case t.Held, t.State == task.InProgress && pull.Draft && !slices.ContainsFunc(pull.Reviews, s.counts): // a person keeps it a draft
		return KeepState
	case s.ReadyAlready(pull):
		return KeepState
	}
	return AskAgain
}

// BeginPush notes that a send is about to push, so that one which is cut off is finished as a send that has pushed.
func (s *Step) BeginPush(head task.SHA) { s.task.Unsent.Pushed = head }

// SeeDiscussion stores what is written on the pull request now. Its other news is left to the poller.
func (s *Step) SeeDiscussion(pull task.PullRequest) {
	if s.task.PR == nil || !s.task.PR.Ref.Is(pull.Ref) || pull.Discussion == nil || pull.Updated.Before(s.task.PR.Updated) {
		return
	}
	pr := *s.task.PR
	pull.ReadAsWatcher, pull.Reviews = pr.ReadAsWatcher, dateDismissals(pull, &pr)
	if s.baseRules().Resolved && len(pr.OpenThreads) > 0 && len(pull.OpenThreads) == 0 {
		pr.MergeState = task.MergeUndecided // the forge's verdict was about the open threads
	}
	pr.Unanswered, pr.OpenThreads = s.unansweredIn(pull, *pull.Discussion), pull.OpenThreads
	pr.ThreadsRead = lastInThreads(pr.ThreadsRead, *pull.Discussion)
	s.task.PR, s.Discussion = &pr, pull.Discussion
}

// SettledUnseen quotes the remarks that needed an answer before the user spoke and need none after, though the task
// had not heard of them. No flag will ever show those.
func (s TaskView) SettledUnseen(before, after task.PullRequest) []string {
	unanswered := func(pull task.PullRequest) []task.Remark {
		trial := Step{TaskView: s}
		trial.SeeDiscussion(pull)
		return trial.Unanswered()
	}
	flagged := slices.Concat(s.Unanswered(), unanswered(after))
	settled := slices.DeleteFunc(unanswered(before), func(remark task.Remark) bool {
		return slices.ContainsFunc(flagged, func(other task.Remark) bool {
			return other.Author == remark.Author && other.At.Equal(remark.At) && other.Text == remark.Text
		})
	})
	return lists.Map(settled, func(remark task.Remark) string {
		return remark.Author.String() + " wrote " + quoteRemarks([]task.Remark{remark})
	})
}

// Spoke records what was done on the forge in the user's name. A fetch from before it is out of date.
func (s *Step) Spoke(deed task.Deed, did string) {
	s.Deedf(deed, "%s", did)
	s.task.Revision++
}
