package lifecycle

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pablo/core/task"
)

// mergeAnswerWait is how long the forge may take to show a merge whose answer was lost.
const mergeAnswerWait = 5 * time.Minute

// AskMerge records a merge just before the forge is asked, so that the history can say whose it was if the answer
// is lost. Nothing ever repeats it.
func (s *Step) AskMerge(merge task.Merge) {
	merge.Asked = s.Now
	s.task.Merging = &merge
	s.task.Revision++
}

// MergeRefused records that the forge has not made the merge that it was asked for.
func (s *Step) MergeRefused(why string) {
	s.task.Merging = nil
	s.Notef("could not merge %s: %s", s.task.PR.Ref, why)
}

// SeeMergeAnswer takes in the pull request as it is after the user's merge, and closes the task if it has merged.
func (s *Step) SeeMergeAnswer(pr task.PullRequest) {
	s.SeePull(pr)
	s.task.Revision++
	s.CloseIfMerged(task.ByUser)
}

// CloseIfMerged closes an open task whose pull request has merged.
func (s *Step) CloseIfMerged(by task.Actor) {
	if pr := s.task.PR; s.task.Open() && pr != nil && pr.State == task.PullMerged {
		s.close(task.Cause{By: by, Why: fmt.Sprintf("%s was merged into %s", pr.Ref, pr.Base)}, true)
	}
}

// seeMerge tells of the user's merge once the stored pull request shows it, whichever process that falls to.
func (s *Step) seeMerge() {
	merge, pr := s.task.Merging, s.task.PR
	if merge == nil {
		return
	}
	var did string
	switch {
	case !merge.Pull.Is(pr.Ref) || pr.Head != merge.Head:
	case pr.State == task.PullMerged:
		did = fmt.Sprintf("merged %s at %s into %s", pr.Ref, pr.Head.Short(), pr.Base)
	case merge.Auto && pr.InMergeQueue:
		did = fmt.Sprintf("added %s at %s to the %s", pr.Ref, pr.Head.Short(), pr.Ref.Words().Queue)
	case merge.Auto && pr.AutoMerge:
		did = fmt.Sprintf("switched auto-merge on for %s at %s", pr.Ref, pr.Head.Short())
	case s.Now.Sub(merge.Asked).Abs() < mergeAnswerWait:
		return
	}
	s.task.Merging = nil
	if did == "" {
		return
	}
	if merge.Method != "" {
		did += fmt.Sprintf(" (%s)", MethodName(merge.Method))
	}
	did += ", on your command"
	if len(merge.Ignored) > 0 {
		did += ", though " + strings.Join(merge.Ignored, ", and ")
	}
	s.Deedf(task.DeedMerge, "%s", did)
}

// MethodName is what people call a method.
func MethodName(method task.MergeMethod) string {
	if method == task.MergeCommit {
		return "merge commit"
	}
	return string(method)
}

// seeAutoMergeEnd tells a user who counts on the forge to merge that it will not.
func (s *Step) seeAutoMergeEnd(pr task.PullRequest) {
	if !s.task.PR.AutoMerge || pr.AutoMerge || pr.InMergeQueue || pr.State != task.PullOpen || s.task.OnlyWatched() {
		return
	}
	why := ""
	if pr.Draft {
		why = ", since it became a draft"
	}
	s.Newsf("auto-merge is now off for %s%s; `pablo merge %d --auto` switches it on again", pr.Ref, why, s.task.ID)
}

// standingEjection is the removal from the merge queue that the user has yet to act on. The forge goes on showing
// the last one for ever, and may show none at all.
func standingEjection(pr task.PullRequest, known *task.PullRequest) *task.Ejection {
	if known == nil || !known.Ref.Is(pr.Ref) || pr.State != task.PullOpen || pr.Draft || pr.InMergeQueue || pr.AutoMerge {
		return nil
	}
	last := pr.Ejection
	// A short stay in the queue can fall between two polls.
	fresh := last != nil && (last.At.After(known.Updated) || known.InMergeQueue && last.At.Equal(known.Updated))
	switch {
	case fresh && last.By != "" && last.By == pr.User:
		return nil
	case fresh:
		return last
	case known.InMergeQueue:
		return &task.Ejection{At: pr.Updated}
	case pr.Head == known.Head:
		return known.Ejection
	}
	return nil
}

func (s TaskView) ejectionFlags() []task.Flag {
	ejection := s.task.PR.Ejection
	if ejection == nil {
		return nil
	}
	return []task.Flag{flagf(task.FlagEjected, fmt.Sprint(ejection.At.Unix()), "the %s dropped it (%s); `pablo merge %d --auto` queues it again", s.task.Words().Queue,
		cmp.Or(ejection.Reason, "its page says why"), s.task.ID)}
}
