package lifecycle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

const (
	earlierHeadsKept = 20
	changedFilesKept = 20
)

// ReviewerTable holds the states of a task in which the user is the reviewer. A team's table is about the team's
// own work, so none of its checks or effects apply to one.
func ReviewerTable() Table {
	return Table{
		{State: task.InReview, Emoji: "🔍", YourTurn: true, OnEnter: []task.Action{{Verb: task.FollowHead}, {Verb: task.LaunchAgent, Arg: string(task.ReviewGuide)}}},
		{State: task.Reviewed, Emoji: "💬"},
		{State: task.Waiting, Emoji: "🥱"},
		{State: task.Closed, Emoji: "✅"},
	}
}

// BeginReviewing makes the user the reviewer of somebody else's pull request, for which they were asked at requested, if ever.
func (s *Step) BeginReviewing(place task.Workplace, pr task.PullRequest, requested time.Time) {
	t := &s.task
	t.Workplace, t.Owned, t.Sync, t.ForkPoint, t.Local = place, false, task.Sync{}, task.ForkPoint{}, task.Local{}
	t.Reviewing = task.Reviewing{Head: pr.Head, Seen: pr.Head, Requested: requested}
	s.Rules.Table = ReviewerTable()
	s.OwnPull(pr)
	t.Reviewing.Answered = t.Reviewing.Last.At
	s.Enter(task.InReview, Command("began to review %s of %s at %s", pr.Ref, pr.Author, pr.Head.Short()))
}

// SeeRequest takes in when the user's review was asked for, if it is still awaited.
func (s *Step) SeeRequest(at time.Time) {
	if s.task.IsReview() {
		s.task.Reviewing.Requested = latest(s.task.Reviewing.Requested, at)
	}
}

// SeeOwnReview notices the user's latest review, even if they wrote it in the browser.
func (s *Step) SeeOwnReview(pr task.PullRequest) {
	if s.task.IsReview() {
		s.task.Reviewing = withOwnReviews(s.task.Reviewing, pr)
	}
}

func withOwnReviews(r task.Reviewing, pr task.PullRequest) task.Reviewing {
	for _, written := range pr.Written().Reviews {
		if written.Reply || !sameAccount(written.Author, task.Account{Login: pr.User}) || written.At.Before(r.Last.At) {
			continue
		}
		review := ownReview(written.State, written.Commit, written.Body)
		if written.At.After(r.Last.At) && review.Says(r.Sent) {
			r.Sent = task.OwnReview{}
		}
		review.At = written.At
		r.Last = review
	}
	return r
}

// ownReview allows for what a forge does to white space.
func ownReview(verdict task.ReviewState, commit task.SHA, text string) task.OwnReview {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return task.OwnReview{State: verdict, Commit: commit, Text: task.Digest(hex.EncodeToString(sum[:8]))}
}

// SentReview remembers a draft that the forge has taken, if that is the text of a review.
func (s *Step) SentReview(draft task.DraftComment) {
	if draft.Verdict != "" && s.task.IsReview() {
		s.task.Reviewing.Sent = ownReview(draft.Verdict, draft.Commit, draft.Text)
	}
}

// advanceReview is Advance for a reviewer's task.
func (s *Step) advanceReview() {
	t := &s.task
	pr, r := t.PR, &t.Reviewing
	s.judgeCI()
	if pr.State != task.PullOpen {
		s.endReview()
		return
	}
	if t.State == task.Waiting {
		return
	}
	s.AwaitAuthor(task.ByPoller)
	if t.State == task.Reviewed && r.Requested.After(r.Last.At) {
		s.offerHead()
		r.Answered, r.Sent = r.Last.At, task.OwnReview{}
		s.Enter(task.InReview, task.Cause{
			By: task.ByPoller, Why: fmt.Sprintf("your review of %s is asked for again", pr.Ref), At: r.Requested,
			Evidence: []task.Evidence{task.Evidence(fmt.Sprint("request:", r.Requested.UnixMilli()))},
		})
		if r.Last.Commit == pr.Head {
			s.drop(task.LaunchAgent) // there is nothing new to guide through
		}
	}
	if remarks := s.Unanswered(); t.State == task.Reviewed && len(remarks) > 0 && remarks[len(remarks)-1].At.After(r.Replied) {
		r.Replied = remarks[len(remarks)-1].At
		s.offerHead()
	}
	s.queueFollowHead()
}

// AwaitAuthor ends the user's turn once the forge shows their review.
func (s *Step) AwaitAuthor(by task.Actor) {
	r := &s.task.Reviewing
	if s.task.State == task.InReview && r.Last.At.After(r.Answered) {
		s.move(task.Reviewed, task.Cause{By: by, Why: "you " + DescribeVerdict(r.Last.State, s.task.PR.Ref) + " at " + r.Last.Commit.Short(), At: r.Last.At})
		s.task.Attention.Unread = "" // it is their own doing
	}
}

// HasReviewed reports whether the user's latest review says just this, and they have not been called to write another.
func (s TaskView) HasReviewed(pull task.PullRequest, commit task.SHA, verdict task.ReviewState, text string) bool {
	r, review := withOwnReviews(s.task.Reviewing, pull), ownReview(verdict, commit, text)
	if r.Sent.State != "" {
		return review.Says(r.Sent)
	}
	return review.Says(r.Last) && (s.task.State == task.Reviewed || r.Last.At.After(r.Answered))
}

// DescribeVerdict completes the sentence "you …".
func DescribeVerdict(verdict task.ReviewState, pull task.PullRef) string {
	switch verdict {
	case task.ReviewApproved:
		return "approved " + pull.String()
	case task.ReviewChangesRequested:
		return "requested changes to " + pull.String()
	default:
		return "reviewed " + pull.String()
	}
}

func (s *Step) endReview() {
	pr := s.task.PR
	why := fmt.Sprintf("%s was closed without a merge", pr.Ref)
	if pr.State == task.PullMerged {
		why = fmt.Sprintf("%s was merged into %s", pr.Ref, pr.Base)
	}
	s.close(task.Cause{By: task.ByPoller, Why: why}, pr.State == task.PullMerged)
	s.task.Ending.Final = true // what QA finds after the merge is for the author
}

// offerHead lets the review that the user is called to be of the head as it is now, once the worktree is there.
func (s *Step) offerHead() {
	r := &s.task.Reviewing
	r.Offered = s.task.PR.Head
	if r.Head == r.Offered {
		r.Seen = r.Head
	}
}

func (s *Step) queueFollowHead() {
	r := s.task.Reviewing
	summedUp := r.Changes.From == r.Since() && (r.Since() == "" || r.Changes.To == r.Head)
	if (r.Head != s.task.PR.Head || r.MovingTo != "" || !summedUp) && !s.pending(task.FollowHead) && !s.draftsHoldHead() {
		s.queue(task.Action{Verb: task.FollowHead})
	}
}

// draftsHoldHead reports whether the worktree stays behind a push, since the user is in the middle of commenting on it.
func (s TaskView) draftsHoldHead() bool {
	t := s.task
	return t.Unsent.Drafts > 0 && t.Reviewing.Head != t.PR.Head && t.Reviewing.MovingTo == ""
}

// BeginFollow records where the worktree is about to be moved.
func (s *Step) BeginFollow(to task.SHA) { s.task.Reviewing.MovingTo = to }

// CannotFollow records why the worktree stays where it is.
func (s *Step) CannotFollow(why string) { s.task.Reviewing.MovingTo, s.task.Reviewing.Stuck = "", why }

// Followed records that the worktree is at one of the pull request's heads.
func (s *Step) Followed(to task.SHA) {
	r := &s.task.Reviewing
	if r.Head != to {
		s.Notef("moved the worktree from %s to %s, which was pushed to %s", r.Head.Short(), to.Short(), s.task.PR.Ref)
		earlier := lists.Union(r.Earlier, r.Head)
		r.Earlier = earlier[max(0, len(earlier)-earlierHeadsKept):]
	}
	r.Head, r.MovingTo, r.Stuck = to, "", ""
	if to == r.Offered {
		r.Seen = to
	}
}

// SeeChanges keeps the gist of what has changed since the user's review.
func (s *Step) SeeChanges(changes task.Changes) {
	changes.Count, changes.Files = len(changes.Files), changes.Files[:min(len(changes.Files), changedFilesKept)]
	s.task.Reviewing.Changes = changes
}

// LookAt records that the user has a commit in front of them, so that their review is of that, if the worktree is still there.
func (s *Step) LookAt(commit task.SHA) {
	if r := &s.task.Reviewing; s.task.IsReview() && commit == r.Head {
		r.Seen = commit
	}
}

// ReviewAt records the commit that a review is about to be sent for, so that sending again is for the same one.
// That is the commit of its comments on lines, which the worktree may have left.
func (s *Step) ReviewAt(commit task.SHA) { s.task.Reviewing.Seen = commit }

// Trust lets the pull request's code run.
func (s *Step) Trust(copied task.Copies) {
	s.task.Untrusted, s.task.Copied = false, copied
	s.Notef("trusted the code of %s, as you asked", s.task.PR.Ref)
}

// ReviewCommand is the command that brings a reviewer's task up to its pull request's head.
func (s TaskView) ReviewCommand() string {
	return fmt.Sprintf("pablo review %s%s", s.task.Project, s.task.PR.Ref)
}

// MustBeTrusted refuses what would run a stranger's code.
func (s TaskView) MustBeTrusted(what string) error {
	if s.task.Untrusted {
		return fmt.Errorf("%s could run the code of %s; `%s --trust` allows that", what, s.task.PR.Author, s.ReviewCommand())
	}
	return nil
}

// MustBeReview refuses a task in which the user is not the reviewer.
func (s TaskView) MustBeReview() error {
	switch t := s.task; {
	case t.IsReview():
		return nil
	case t.OnlyWatched():
		return fmt.Errorf("task %d only watches %s; `%s` makes you its reviewer", t.ID, t.PR.Ref, s.ReviewCommand())
	default:
		return fmt.Errorf("%s is your own work, so you cannot review it; `pablo reviews` lists what you can", s.Spoken())
	}
}

func (s TaskView) newCommitFlags() []task.Flag {
	t := s.task
	r := t.Reviewing
	if !t.IsReview() || !t.Open() || t.State != task.InReview && t.Unsent.Drafts == 0 && len(s.Unanswered()) == 0 {
		return nil
	}
	switch head := t.PR.Head; {
	case r.Stuck != "" && r.Head != head:
		return []task.Flag{flagf(task.FlagNewCommits, string(head), "the worktree cannot follow the push of %s: %s", head.Short(), r.Stuck)}
	case r.Seen != head && (r.Offered != head || s.draftsHoldHead()):
		return []task.Flag{flagf(task.FlagNewCommits, string(head), "%s was pushed while you review %s; `%s` goes on to it", head.Short(), r.Seen.Short(), s.ReviewCommand())}
	}
	return nil
}

// SinceReview says what has changed since the user's last review. It is empty before their first, and until the worktree has followed.
func (s TaskView) SinceReview() string {
	r := s.task.Reviewing
	since := "since your review of " + r.Last.Commit.Short()
	switch changes := r.Changes; {
	case r.Last.Commit == "":
		return ""
	case r.Last.Commit == s.task.PR.Head:
		return "nothing has been pushed " + since
	case changes.From != r.Last.Commit || changes.To != r.Head:
		return ""
	case changes.Unknown:
		return "the branch has been rewritten " + since + ", which is gone"
	case changes.Count == 0:
		return "only its base has changed " + since
	default:
		names := slices.Concat(changes.Files, make([]string, changes.Count-len(changes.Files)))
		return fmt.Sprintf("%s changed %s: %s", english.Count(changes.Count, "file"), since, english.Some(names))
	}
}
