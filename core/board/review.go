package board

import (
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/task"
)

// reviewRemark is the Status of an open task in which the user is the reviewer.
func (c Card) reviewRemark() Remark {
	r, run := c.Reviewing, c.LastRun
	switch {
	case c.Unsent.Drafts > 0:
		return Remark{english.Count(c.Unsent.Drafts, "draft") + " to send", Warning}
	case c.State == task.Reviewed && r.Last.Commit != c.PR.Head:
		return Remark{"pushed since", Quiet}
	case c.State == task.Reviewed && r.Last.State == task.ReviewApproved:
		return Remark{"you approved", Good}
	case c.State == task.Reviewed:
		return Remark{"with " + c.PR.Author.String(), Quiet}
	case run != nil && run.Name == task.ReviewGuide && run.Status == task.RunDone && run.Head == r.Head:
		return Remark{"guide ready", Good}
	default:
		return Remark{"for " + c.PR.Author.String(), Quiet}
	}
}

// Verdict is somebody's review of the pull request.
type Verdict struct {
	task.Review
	// Tone is Good for an approval that counts in this round, Bad for what counts against it or sent the task back, and else Quiet.
	Tone Tone
}

// Verdicts lists the reviews that were submitted, oldest first.
func (c Card) Verdicts() (verdicts []Verdict) {
	if c.PR == nil {
		return nil
	}
	for _, review := range c.PR.Reviews {
		tone, same := Quiet, func(other task.Review) bool { return other.ID == review.ID }
		switch {
		case review.State == task.ReviewPending, review.Reply:
			continue
		case slices.ContainsFunc(c.Reviews.Approvals, same):
			tone = Good
		case slices.ContainsFunc(c.Reviews.Feedback, same), review.State != task.ReviewApproved && slices.Contains(c.Cause.Reviews, review.ID):
			tone = Bad
		}
		verdicts = append(verdicts, Verdict{review, tone})
	}
	return verdicts
}

// ApprovalWords is "1 of 2 approvals".
func (c Card) ApprovalWords() string {
	return fmt.Sprintf("%d of %s", len(c.Reviews.Approvals), english.Count(c.Reviews.Needed, "approval"))
}

// PullStatus is a pull request's state, or "draft".
func PullStatus(pull task.PullSummary) string {
	if pull.Draft && pull.State == task.PullOpen {
		return "draft"
	}
	return string(pull.State)
}

// The heading of the requests for review that have no task yet.
const (
	RequestsName  = "review requested"
	RequestsEmoji = "📬"
)
