package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

const (
	// refetchEvery bounds how long a change that the fingerprint misses can go unseen.
	refetchEvery = 5 * time.Minute
	// clockSlack covers a local clock that is ahead of the tracker's.
	clockSlack = time.Hour
	maxQuote   = 160
)

// SeePull stores a freshly fetched pull request, and notices if a person has drafted it or marked it ready.
// It returns false, and changes nothing, for a reply that is older than what is stored.
func (s *Step) SeePull(pr task.PullRequest) bool {
	known := s.task.PR
	if s.OlderThanStored(pr) {
		return false
	}
	if known == nil || !known.Ref.Is(pr.Ref) {
		s.task.Round = task.Round{}
		s.task.Unplaced = pr.State == task.PullOpen && !pr.Draft
		s.task.Held = s.task.Held && !s.task.Unplaced
		s.storePull(pr)
		return true
	}
	drafted := pr.Draft && (!known.Draft || pr.DraftAt.After(known.DraftAt))
	readied := !pr.Draft && (known.Draft || pr.ReadyAt.After(known.ReadyAt))
	// If pablo's own effect is still pending, pablo may have made the change just before a crash.
	switch {
	case pr.State == task.PullMerged, pr.Theirs && !s.task.Owned:
	case drafted && !s.pending(task.MarkDraft):
		s.task.Held, s.task.Unplaced, s.task.Round.Kept = true, false, nil
		s.Newsf("%s was turned into a draft by hand, so pablo will not mark it ready", pr.Ref)
	case readied && s.pending(task.MarkReady):
		s.task.Held, s.task.Unplaced = false, false
		if slices.ContainsFunc(s.task.Effects, forbiddenMarkReady) {
			s.BeginReview(true) // pablo was not allowed to, so a person did it, and asks the reviewers too
		}
	case readied:
		s.task.Held, s.task.Unplaced = false, true
		s.task.Round.Kept, s.task.Round.Reviewers = nil, nil
	}
	s.storePull(pr)
	return true
}

// OlderThanStored reports whether a reply lacks a change that pablo has already seen.
func (s TaskView) OlderThanStored(pr task.PullRequest) bool {
	known := s.task.PR
	if known == nil || !known.Ref.Is(pr.Ref) {
		return s.replaced(pr.PullSummary)
	}
	if !pr.Updated.Before(known.Updated) {
		return false
	}
	// The date alone is not enough, since checks change without it.
	return pr.Draft != known.Draft || pr.State != known.State || pr.Head != known.Head ||
		pr.InMergeQueue != known.InMergeQueue || pr.AutoMerge != known.AutoMerge ||
		pr.ReadyAt.Before(known.ReadyAt) || pr.DraftAt.Before(known.DraftAt) || len(pr.Reviews) < len(known.Reviews)
}

func forbiddenMarkReady(effect task.Effect) bool {
	return effect.Verb == task.MarkReady && (effect.Consent == task.ConsentAsked || effect.Declined())
}

// OwnPull stores the pull request that pablo has just changed, or that a command has fetched.
// A reply that is older than what is stored is ignored.
func (s *Step) OwnPull(pr task.PullRequest) {
	if known := s.task.PR; known != nil && !known.Ref.Is(pr.Ref) {
		s.task.Round = task.Round{}
	}
	s.task.Unplaced = false
	s.task.Revision++
	if !s.OlderThanStored(pr) {
		s.storePull(pr)
	}
}

func (s *Step) storePull(pr task.PullRequest) {
	known := s.task.PR
	switch {
	case known == nil:
	case known.Ref.Is(pr.Ref):
		keepLastKnown(&pr, known)
		s.seeAutoMergeEnd(pr)
	default:
		s.task.CI.Head = "" // its workflows start anew, though the commit is the same
	}
	s.seeBranch(pr)
	s.SeeOwnReview(pr)
	pr.Reviews, pr.Ejection = dateDismissals(pr, known), standingEjection(pr, known)
	takenOver := s.unreadSinceTakeOver()
	if talk := pr.Discussion; talk != nil {
		pr.ReadAsWatcher, pr.ThreadsRead = pr.Theirs && !s.task.Owned, lastInThreads(pr.ThreadsRead, *talk)
		pr.Discussion, pr.Unanswered, s.Discussion = nil, s.unansweredIn(pr, *talk), talk
	}
	pr.Signals = s.filterComments(pr.Signals)
	pr.Fingerprint, pr.Fetched = s.withCommentFilter(pr.Fingerprint), s.Now
	s.noteOutcomes(known, &pr)
	s.task.PR, s.task.Base = &pr, pr.Base
	s.judgeCI()
	s.seeMerge()
	if takenOver || known != nil && known.User == "" && pr.User != "" {
		s.markAnnounced(known.Updated)
	}
}

// keepLastKnown fills in what the forge has not worked out again yet, or no longer shows.
func keepLastKnown(pr, known *task.PullRequest) {
	pr.Mergeability, pr.Updated = cmp.Or(pr.Mergeability, known.Mergeability), latest(pr.Updated, known.Updated)
	pr.Unheard, pr.ThreadsRead = known.Unheard, known.ThreadsRead
	if pr.MergeState == task.MergeUndecided && pr.Head == known.Head && pr.Draft == known.Draft {
		pr.MergeState = cmp.Or(known.MergeState, pr.MergeState)
	}
	if slices.Contains(pr.Hidden, task.PartReviews) {
		pr.Reviews = known.Reviews
	}
	if slices.Contains(pr.Hidden, task.PartLabels) {
		pr.Labels = known.Labels
	}
}

// UpToDate reports whether the stored pull request can stand in for a fetch.
func (s TaskView) UpToDate(fingerprint task.Fingerprint) bool {
	pr := s.task.PR
	if pr == nil || pr.Fingerprint != s.withCommentFilter(fingerprint) || s.unreadSinceTakeOver() {
		return false
	}
	return s.FetchedLately() || pr.State != task.PullOpen && !s.Now.Before(pr.Fetched)
}

// FetchedLately reports whether the stored pull request is too young to be fetched again for its age alone.
func (s TaskView) FetchedLately() bool {
	age := s.Now.Sub(s.task.PR.Fetched)
	return age >= 0 && age < refetchEvery
}

// withCommentFilter adds qa.failed_comment to a fingerprint. Only matching comments are stored, so changing it needs a new fetch.
func (s TaskView) withCommentFilter(fingerprint task.Fingerprint) task.Fingerprint {
	return fingerprint + task.Fingerprint(s.Rules.QA.FailedComment)
}

// SeeIssue stores a freshly fetched issue.
func (s *Step) SeeIssue(issue task.Issue) {
	issue.Signals, issue.CommentFilter = s.filterComments(issue.Signals), s.Rules.QA.FailedComment
	isStatus := func(signal task.Signal) bool { return signal.Kind == task.StatusEntered }
	// A tracker that keeps no history of statuses gets one from what pablo has seen.
	if known := s.task.Issue; known != nil && known.Ref.Is(issue.Ref) && !slices.ContainsFunc(issue.Signals, isStatus) {
		issue.Signals = append(issue.Signals, lists.Filter(known.Signals, isStatus)...)
		if known.Status != issue.Status {
			issue.Signals = append(issue.Signals, task.Signal{Kind: task.StatusEntered, Text: issue.Status, At: issue.Updated})
		}
		slices.SortStableFunc(issue.Signals, func(a, b task.Signal) int { return a.At.Compare(b.At) })
	}
	s.task.Issue = &issue
}

// SignalsSince is how far back the issue's signals matter. It never moves forward, so none is forgotten.
func (s TaskView) SignalsSince() time.Time {
	since := s.task.Created
	if s.task.PR != nil {
		since = earliest(since, s.task.PR.Created)
	}
	return since.Add(-clockSlack)
}

// filterComments keeps only the comments that contain qa.failed_comment, each shortened to that line.
func (s TaskView) filterComments(signals []task.Signal) []task.Signal {
	marker := s.Rules.QA.FailedComment
	var kept []task.Signal
	for _, signal := range signals {
		if signal.Kind != task.Commented {
			kept = append(kept, signal)
			continue
		}
		for line := range strings.Lines(signal.Text) {
			// A reply that quotes the verdict is not a second verdict.
			line = strings.TrimSpace(line)
			if containsText(line, marker) && !strings.HasPrefix(line, ">") {
				signal.Text = line
				if len(line) > maxQuote {
					signal.Text = marker
				}
				kept = append(kept, signal)
				break
			}
		}
	}
	return kept
}

// SetFetched dates a pull request that was fetched again and found unchanged.
func (s *Step) SetFetched(at time.Time) { s.task.PR.Fetched = at }
