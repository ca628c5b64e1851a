package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// Adopt places a new task by its pull request. asOf is when it was adopted, on the forge's clock if
// that is known: no QA signal up to then moves it.
func (s *Step) Adopt(asOf time.Time) {
	s.backdateHead()
	s.place(task.ByUser, "adopted "+s.task.PR.Ref.String())
	if s.checksFor(QAFailed) {
		s.task.QA.Adopted = asOf
	}
}

// AdoptBranch places a new task that has no pull request.
func (s *Step) AdoptBranch() {
	s.move(task.InProgress, Command("adopted branch %s, which has no %s", s.task.Branch, s.task.Words().Pull))
}

// Move is the manual override. to is one of the table's destinations.
func (s *Step) Move(to task.State) error {
	if err := s.MustBeOpen(); err != nil {
		return err
	}
	if to == task.Waiting {
		return s.Park()
	}
	if err := s.MustBeMine(); err != nil {
		return err
	}
	if to == task.Draft {
		s.task.Held, s.task.Round.Kept = false, nil
	}
	s.Enter(to, Command("moved by hand"))
	return nil
}

// Park stops the checks. Parking a parked task does nothing.
func (s *Step) Park() error {
	t := &s.task
	if err := s.MustBeOpen(); err != nil || t.State == task.Waiting {
		return err
	}
	parking := task.Parking{From: t.State, Cause: t.Cause, Effects: t.Effects}
	s.move(task.Waiting, Command("parked"))
	t.Parked = &parking
	return nil
}

// Resume restores the state from before parking, and repeats none of its effects.
func (s *Step) Resume() error {
	t := &s.task
	if err := s.MustBeOpen(); err != nil {
		return err
	}
	if t.Parked == nil {
		return fmt.Errorf("%s is not parked: it is in %s", s.Spoken(), s.StateName())
	}
	parking, unplaced := *t.Parked, t.Unplaced
	s.move(parking.From, Command("resumed"))
	t.Cause, t.Effects, t.Unplaced = parking.Cause, parking.Effects, unplaced
	return nil
}

// Handover is what the draft command has done.
type Handover struct {
	PR     task.PullRequest
	Pushed task.SHA
	// Before are commits that the branch's head has been, as far as is known.
	Before []task.SHA
	Hold   bool
}

// HandOver begins a new round after a push.
func (s *Step) HandOver(h Handover) {
	t := &s.task
	repeated := t.State == task.Draft && t.PR != nil && t.PR.Ref.Is(h.PR.Ref) && t.PR.Head == h.Pushed && t.Held == h.Hold
	polled := t.PR
	s.OwnPull(h.PR)
	s.supersede(h.Pushed, append(slices.Clip(h.Before), h.PR.Head, t.PR.Head)...)
	t.CI.Verdict, t.Held = task.Unknown, h.Hold
	t.Local, t.Unsent.Pushed = task.Local{Parent: t.Local.Parent}, ""
	if repeated && t.PR.Draft {
		return
	}
	why := fmt.Sprintf("handed over %s in %s", h.Pushed.Short(), h.PR.Ref)
	if h.Hold {
		why += ", held as a draft"
	}
	s.rememberReviewers()
	s.Enter(task.Draft, Command("%s", why))
	s.Transitions[len(s.Transitions)-1].Deed = task.DeedPush
	if t.PR.Draft {
		s.drop(task.MarkDraft)
	}
	t.Round = task.Round{After: s.lastReviewAt(), Reviewers: t.Round.Reviewers}
	t.PR.Unheard = unheardTexts(polled, *t.PR)
}

// Ready marks the pull request ready as it is. The feedback so far is answered, and the approvals stand.
func (s *Step) Ready() error {
	t := &s.task
	if err := cmp.Or(s.MustBeOpen(), s.MustBeMine(), s.MustHavePull()); err != nil {
		return err
	}
	s.rememberReviewers()
	approvals := s.roundVerdicts().Approvals
	t.Round.After, t.PR.Unheard, t.Unsent.Pushed = s.lastReviewAt(), nil, ""
	t.Round.Kept = lists.Map(approvals, func(review task.Review) task.ReviewID { return review.ID })
	t.Spent = lists.Filter(t.Spent, func(e task.Evidence) bool { return !slices.Contains(lists.Map(approvals, reviewEvidence), e) })
	s.spendFailedRound()
	why := "marked ready by hand"
	if len(approvals) > 0 {
		why += ", keeping " + english.Count(len(approvals), "approval")
	}
	s.Enter(task.ReadyToReview, Command("%s", why))
	return nil
}

// ReadyAlready reports whether Ready has nothing to do, given the pull request as it is now.
func (s TaskView) ReadyAlready(pull task.PullRequest) bool {
	t := s.task
	return t.State == task.WaitingReview && t.HasOpenPR() && t.PR.Ref.Is(pull.Ref) && pull.State == task.PullOpen &&
		!pull.Draft && !t.PR.Draft && !t.Held && len(s.Reviews().Feedback) == 0 && len(t.Round.Reviewers) == 0
}

// Link sets the task's issue. A QA failure that is already on it flags the task instead of moving it.
func (s *Step) Link(issue task.Issue) {
	s.task.Issue = nil
	s.SeeIssue(issue)
	if s.checksFor(QAFailed) {
		s.task.QA.Adopted = latest(s.task.QA.Adopted, issue.Updated)
	}
	s.task.Revision++
	s.Notef("linked to %s by hand", issue.Ref.Key)
}

// Close drops a task. On one that is closed already, it asks for the clean-up again.
func (s *Step) Close() {
	if s.task.Open() {
		s.close(Command("closed by hand"), false)
		return
	}
	if !s.pending(task.CleanUp) {
		s.queue(task.Action{Verb: task.CleanUp})
	}
	for i := range s.task.Effects {
		s.task.Effects[i].Consent, s.task.Effects[i].RetryAt = task.ConsentGiven, time.Time{}
	}
}

func (s *Step) close(cause task.Cause, merged bool) {
	if merged {
		s.Enter(task.Closed, cause)
	} else {
		s.move(task.Closed, cause) // the table's row is for a merge
	}
	s.task.Ending = &task.Ending{Merged: merged}
	tableEffects := s.task.Effects
	s.task.Effects = nil
	s.queue(task.Action{Verb: task.StopRuns})
	s.task.Effects = append(s.task.Effects, tableEffects...)
	s.withdrawQuestions()
	if t := s.task; len(t.Scratches) > 0 || t.Landing != nil || t.Sync != (task.Sync{}) {
		s.queue(task.Action{Verb: task.DropScratch})
	}
	s.queue(task.Action{Verb: task.Teardown})
	s.queue(task.Action{Verb: task.CleanUp})
	s.noteWhatIsLeft()
}

// noteWhatIsLeft names what a closed task no longer shows: work and words that never reached the forge, and a merge that may yet come.
func (s *Step) noteWhatIsLeft() {
	left := lists.Map(s.task.Asides, func(aside task.Aside) string { return "an agent's work on branch " + string(aside.Branch) })
	if drafts := s.task.Unsent.Drafts; drafts > 0 {
		left = append(left, fmt.Sprintf("%s, which `pablo threads %d` shows", english.Count(drafts, "unsent draft"), s.task.ID))
	}
	if pr := s.task.PR; s.task.HasOpenPR() && (pr.AutoMerge || pr.InMergeQueue) {
		left = append(left, pr.Ref.String()+" set to merge by itself")
	}
	if len(left) > 0 {
		s.Notef("it leaves %s", strings.Join(left, " and "))
	}
}

// Polled reports whether the poller still asks about the task. A merged one is polled once more after WatchAfterMerge,
// in case QA failed while the laptop slept. pablo gives up on that if the issue or repository stays out of reach.
func (s TaskView) Polled() bool {
	const givenUp = 4 * WatchAfterMerge
	return s.task.Open() || s.task.Ending.Merged && !s.task.Ending.Final && s.Now.Sub(s.task.PR.Ended) < givenUp
}

func (s *Step) endWatchAfterMerge(pass *Pass) {
	t := &s.task
	if t.Ending.Merged && (pass.IssueKnown || t.Issue == nil) && earliest(pass.Asked, s.Now).Sub(t.PR.Ended) >= WatchAfterMerge {
		ending := *t.Ending
		ending.Final, t.Ending = true, &ending
	}
}

// Finished reports whether nothing more can happen to the task, so that it can be archived.
func (s TaskView) Finished() bool {
	return !s.Polled() && len(s.task.Effects) == 0 && len(s.Flags()) == 0
}

// MustBeOpen refuses a closed task.
func (s TaskView) MustBeOpen() error {
	if !s.task.Open() {
		return fmt.Errorf("%s is closed; `pablo start` or `pablo adopt` makes a new one", s.Spoken())
	}
	return nil
}

// MustBeMine refuses a pull request that is only watched.
func (s TaskView) MustBeMine() error {
	if pr := s.task.PR; s.task.IsReview() {
		return fmt.Errorf("you are the reviewer of %s, so pablo leaves it and its branch to %s; `pablo send %d --comment` sends your review", pr.Ref, pr.Author, s.task.ID)
	}
	if pr := s.task.PR; s.task.OnlyWatched() {
		return fmt.Errorf("%s was opened by %s, so pablo only watches it; `pablo adopt --take-over %s` makes it yours", pr.Ref, pr.Author, pr.URL)
	}
	return nil
}

// MustHavePull refuses a task with no open pull request.
func (s TaskView) MustHavePull() error {
	switch pr := s.task.PR; {
	case pr == nil:
		return fmt.Errorf("%s has no %s yet; `pablo draft` opens one", s.Spoken(), s.task.Words().Pull)
	case pr.State == task.PullMerged:
		return fmt.Errorf("%s is already merged; `pablo start` makes a new task", pr.Ref)
	case pr.State == task.PullClosed:
		return fmt.Errorf("%s is closed; reopen it, or `pablo draft` opens a new one", pr.Ref)
	}
	return nil
}
