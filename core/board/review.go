package board

import (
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
