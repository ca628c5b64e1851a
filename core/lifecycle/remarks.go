package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// maxRemarks limits how many unanswered comments are stored. The newest are kept.
const maxRemarks = 100

// discussionReader finds what the user has to answer on a pull request.
type discussionReader struct {
	rules Rules
	user  task.Account
	// watching is set on somebody else's pull request, where only what is said to the user concerns them.
	watching bool
	author   task.Account
	// inText are the user's threads in which the forge takes no reply.
	inText []task.Thread
	// participants are the logins of all who have written on the pull request.
	participants []string
	// approvedAt is each account's last approval or pass in QA, even if it has since been dismissed.
	approvedAt map[task.Account]time.Time
	// known is the pull request as it was last read, if it was.
	known *task.PullRequest
}

func (s TaskView) readerOf(pr task.PullRequest, talk task.Discussion) discussionReader {
	r := discussionReader{
		rules: s.Rules, user: userOf(pr), watching: pr.ReadAsWatcher, author: pr.Author,
		participants: participants(pr, talk), approvedAt: map[task.Account]time.Time{},
	}
	if known := s.task.PR; known != nil && known.Ref.Is(pr.Ref) {
		r.known = known
	}
	r.inText = lists.Filter(talk.Threads, func(thread task.Thread) bool { return thread.InText && r.byUser(thread.Comments[0]) })
	for _, review := range lists.Filter(pr.Reviews, everApproved) {
		r.approvedAt[review.Author] = latest(r.approvedAt[review.Author], review.At)
	}
	signals := pr.Signals
	if s.task.Issue != nil {
		signals = slices.Concat(signals, s.task.Issue.Signals)
	}
	for _, signal := range lists.Filter(signals, s.passes) {
		r.approvedAt[signal.Author] = latest(r.approvedAt[signal.Author], signal.At)
	}
	return r
}

func userOf(pr task.PullRequest) task.Account {
	return task.Account{Login: cmp.Or(pr.User, pr.Author.Login)}
}

// unansweredIn finds the comments that need the user's answer, oldest first.
func (s TaskView) unansweredIn(pr task.PullRequest, talk task.Discussion) []task.Remark {
	r := s.readerOf(pr, talk)
	remarks := r.inConversation(talk)
	for _, thread := range talk.Threads {
		if remark, waits := r.inThread(thread); waits {
			remarks = append(remarks, remark)
		}
	}
	slices.SortStableFunc(remarks, func(a, b task.Remark) int { return a.At.Compare(b.At) })
	return remarks[max(0, len(remarks)-maxRemarks):]
}

func participants(pr task.PullRequest, talk task.Discussion) []string {
	logins := append(lists.Map(pr.Reviews, func(review task.Review) string { return string(review.Author.Login) }), string(pr.Author.Login))
	logins = lists.Union(logins, lists.Map(talk.Comments, authorLogin)...)
	for _, thread := range talk.Threads {
		logins = lists.Union(logins, lists.Map(thread.Comments, authorLogin)...)
	}
	return logins
}

func authorLogin(comment task.Comment) string { return string(comment.Author.Login) }

func (r discussionReader) byUser(comment task.Comment) bool {
	return sameAccount(comment.Author, r.user)
}

// ignores leaves out bots, and the commands that people give them, unless they go on to speak to the user.
func (r discussionReader) ignores(comment parsedComment) bool {
	onlyCommand := comment.command && !lists.ContainsFold(comment.besides, string(r.user.Login))
	return comment.Author.Bot || listsAccount(r.rules.Review.Ignore, comment.Author) || onlyCommand
}

// needsAnswer reports whether somebody's comment is for the user, and no approval has settled it.
// involved is whether it concerns the user without naming them.
func (r discussionReader) needsAnswer(comment parsedComment, involved bool) bool {
	if r.approvedAt[comment.Author].After(comment.At) || r.watching && r.approvedAt[r.user].After(comment.At) {
		return false
	}
	return lists.ContainsFold(comment.mentions, string(r.user.Login)) || involved && !comment.addressesPeople(r.participants)
}

// mayAnswer reports whether the author has written after a thread of the user's that takes no reply: on its file,
// or with no path in the conversation. They have nowhere else to answer it.
func (r discussionReader) mayAnswer(comment task.Comment, path string) bool {
	return sameAccount(comment.Author, r.author) && slices.ContainsFunc(r.inText, func(thread task.Thread) bool {
		return (path == "" || path == thread.Path) && !comment.At.Before(thread.Comments[0].At)
	})
}

// inThread finds the last comment that needs an answer since the user's reply. A reply of theirs that only calls
// somebody else in is no answer, and nor is anybody else's: it may well agree.
func (r discussionReader) inThread(thread task.Thread) (task.Remark, bool) {
	late := func(comment task.Comment) bool { return r.afterResolving(thread, comment) }
	if thread.Resolved && !slices.ContainsFunc(thread.Comments, late) {
		return task.Remark{}, false
	}
	involved := !r.watching || slices.ContainsFunc(thread.Comments, r.byUser)
	inThread := func(name string) bool { return lists.ContainsFold(lists.Map(thread.Comments, authorLogin), name) }
	for _, written := range slices.Backward(thread.Comments) {
		switch comment := parseComment(written); {
		case r.ignores(comment):
		case r.byUser(written):
			if !comment.addressesPeople(r.participants) || slices.ContainsFunc(comment.mentions, inThread) {
				return task.Remark{}, false
			}
		case thread.Resolved && (!late(written) || onlyThanks(comment)):
		case r.needsAnswer(comment, involved || r.mayAnswer(written, thread.Path)):
			remark := comment.remark()
			remark.Place = thread.Place()
			if thread.Resolved {
				remark.InResolved = thread.ID
			}
			return remark, true
		}
	}
	return task.Remark{}, false
}

// afterResolving reports whether a comment came when its thread was resolved already. No forge dates the resolving,
// so this goes by what pablo had read before.
func (r discussionReader) afterResolving(thread task.Thread, comment task.Comment) bool {
	switch known := r.known; {
	case known == nil:
		return false
	case comment.At.After(known.ThreadsRead):
		return !thread.Comments[0].At.After(known.ThreadsRead) && !slices.Contains(known.OpenThreads, thread.ID)
	default:
		return slices.ContainsFunc(known.Unanswered, func(remark task.Remark) bool {
			return remark.InResolved == thread.ID && !comment.At.Before(remark.At)
		})
	}
}

// onlyThanks reports whether a comment says no more than "Great, thanks" or "Looks good".
func onlyThanks(comment parsedComment) bool {
	said := len(comment.rest) > 0
	comment.rest = append(slices.Clip(comment.rest), "good")
	return said && comment.onlySaysItWorks()
}

// lastInThreads is the time of the newest comment in a thread, unless read is later.
func lastInThreads(read time.Time, talk task.Discussion) time.Time {
	for _, thread := range talk.Threads {
		for _, comment := range thread.Comments {
			read = latest(read, comment.At)
		}
	}
	return read
}

// inConversation reads the comments and the texts of reviews as one list. The user's comment answers everybody,
// or only those that it names if it begins with a name.
func (r discussionReader) inConversation(talk task.Discussion) (remarks []task.Remark) {
	var answered []string
	for _, written := range slices.Backward(r.conversation(talk)) {
		switch comment := parseComment(written); {
		case r.ignores(comment):
		case containsText(comment.Body, r.rules.QA.FailedComment): // a tester's verdict moves the task, and a fix answers it
		case r.byUser(written) && len(comment.to) == 0:
			return remarks
		case r.byUser(written):
			answered = append(answered, comment.mentions...)
		case comment.onlySaysItWorks():
		case r.needsAnswer(comment, !r.watching || r.mayAnswer(written, "")) && !lists.ContainsFold(answered, authorLogin(written)):
			remarks = append(remarks, comment.remark())
		}
	}
	return remarks
}

// conversation is the comments and the texts of reviews, oldest first.
func (r discussionReader) conversation(talk task.Discussion) []task.Comment {
	comments := slices.Clone(talk.Comments)
	for _, review := range talk.Reviews {
		comment := review.Comment()
		asks := strings.TrimSpace(review.Body) != "" && (review.State == task.ReviewCommented || review.State == task.ReviewChangesRequested)
		// On somebody else's pull request, a review with no text also answers "please take a look".
		reviewedByUser := r.watching && r.byUser(comment) && !review.Reply && review.State != task.ReviewPending
		if reviewedByUser || asks && !r.settledWithItsThreads(comment, talk.Threads) {
			comments = append(comments, comment)
		}
	}
	slices.SortStableFunc(comments, func(a, b task.Comment) int { return a.At.Compare(b.At) })
	return comments
}

// settledWithItsThreads reports whether somebody's review only points to its threads, and one of those has been dealt with.
// The others then speak for themselves.
func (r discussionReader) settledWithItsThreads(review task.Comment, threads []task.Thread) bool {
	return !r.byUser(review) && parseComment(review).onlyPointsToThreads() && slices.ContainsFunc(threads, func(thread task.Thread) bool {
		return thread.Comments[0].Review == review.Review && (thread.Resolved || slices.ContainsFunc(thread.Comments, r.byUser))
	})
}

func (c parsedComment) remark() task.Remark {
	return task.Remark{Author: c.Author, At: c.At, Text: c.firstLine, Review: c.Review}
}

// Unanswered lists what still needs the user's answer, oldest first. Beginning a new round answers the text of
// a review, though not its threads.
func (s TaskView) Unanswered() []task.Remark {
	if !s.task.Open() || !s.task.HasOpenPR() {
		return nil
	}
	return lists.Filter(s.task.PR.Unanswered, func(remark task.Remark) bool {
		lastRound := remark.Review != "" && remark.Place == "" && s.answeredByRound(remark.Review, remark.At)
		return !lastRound && !s.dismissedRemark(remark)
	})
}

func (s TaskView) answeredByRound(review task.ReviewID, at time.Time) bool {
	return !at.After(s.task.Round.After) && !slices.Contains(s.task.PR.Unheard, review)
}

// unheardTexts lists the reviews whose text needs an answer, and has come since the pull request was polled.
func unheardTexts(polled *task.PullRequest, now task.PullRequest) (unheard []task.ReviewID) {
	for _, remark := range now.Unanswered {
		same := func(known task.Remark) bool { return known.Review == remark.Review }
		if remark.Review != "" && remark.Place == "" && (polled == nil || !slices.ContainsFunc(polled.Unanswered, same)) {
			unheard = append(unheard, remark.Review)
		}
	}
	return unheard
}

func (s TaskView) dismissedRemark(remark task.Remark) bool {
	return !remark.At.After(s.task.Attention.DismissedUpTo)
}

// toldByState reports whether a remark is of the review that has made it the user's turn.
func (s TaskView) toldByState(remark task.Remark) bool {
	return s.StateIsYourTurn() && slices.Contains(s.task.Cause.Reviews, remark.Review)
}

// remarkFlags gives one flag for each person, with the last thing that they said.
func (s TaskView) remarkFlags() (flags []task.Flag) {
	late := s.lateFeedback()
	remarks := lists.Filter(s.Unanswered(), func(remark task.Remark) bool {
		return !s.toldByState(remark) && !slices.ContainsFunc(late, func(review task.Review) bool { return review.ID == remark.Review })
	})
	for _, author := range lists.Union(nil, lists.Map(remarks, func(remark task.Remark) task.Account { return remark.Author })...) {
		own := lists.Filter(remarks, func(remark task.Remark) bool { return remark.Author == author })
		last := own[len(own)-1]
		flags = append(flags, flagf(task.FlagUnanswered, fmt.Sprint(author, ":", last.At.Unix()), "%s wrote %s", author, quoteRemarks(own)))
	}
	return flags
}

// quoteRemarks gives the last of them, and counts the others.
func quoteRemarks(remarks []task.Remark) string {
	last := remarks[len(remarks)-1]
	quoted := "“" + last.Text + "”"
	if last.Place != "" {
		quoted += " on " + last.Place
	}
	if len(remarks) > 1 {
		quoted += fmt.Sprintf(", and %d more to answer", len(remarks)-1)
	}
	return quoted
}
