package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// mostRemarks bounds what is stored of a very long discussion. The newest are kept.
const mostRemarks = 100

// listener reads a pull request's discussion as its user does.
type listener struct {
	rules Rules
	user  task.Account
	// watching is set on somebody else's pull request, where only what is said to the user concerns them.
	watching bool
}

// unansweredIn finds what people have said that is still the last word.
func (s TaskView) unansweredIn(pr task.PullRequest, talk task.Discussion) []task.Remark {
	l := listener{rules: s.Rules, user: task.Account{Login: cmp.Or(pr.User, pr.Author.Login)}, watching: pr.Theirs && !s.Task.Owned}
	remarks := l.inConversation(talk)
	for _, thread := range talk.Threads {
		if remark, waits := l.inThread(thread); waits {
			remarks = append(remarks, remark)
		}
	}
	approved := map[task.Account]time.Time{}
	for _, review := range pr.Reviews {
		if review.State == task.ReviewApproved {
			approved[review.Author] = latest(approved[review.Author], review.At)
		}
	}
	remarks = filter(remarks, func(remark task.Remark) bool { return !approved[remark.Author].After(remark.At) })
	slices.SortStableFunc(remarks, func(a, b task.Remark) int { return a.At.Compare(b.At) })
	return remarks[max(0, len(remarks)-mostRemarks):]
}

// speaks leaves out bots, and the commands that people give them.
func (l listener) speaks(comment task.Comment, said speech) bool {
	return !comment.Author.Bot && !names(l.rules.Review.Ignore, comment.Author) && !said.command
}

// asks reports whether a comment is for the user. involved is whether they have a part in the talk without being named.
func (l listener) asks(comment task.Comment, said speech, involved bool) bool {
	return !sameAccount(comment.Author, l.user) && (containsFold(said.mentions, string(l.user.Login)) || involved && len(said.to) == 0)
}

func (l listener) inThread(thread task.Thread) (task.Remark, bool) {
	if thread.Resolved {
		return task.Remark{}, false
	}
	involved := !l.watching || slices.ContainsFunc(thread.Comments, func(c task.Comment) bool { return sameAccount(c.Author, l.user) })
	for _, comment := range slices.Backward(thread.Comments) {
		if said := hear(comment.Body); l.speaks(comment, said) {
			remark := remarkOf(comment, said)
			remark.Place = thread.Path
			if thread.Line > 0 {
				remark.Place += fmt.Sprint(":", thread.Line)
			}
			return remark, l.asks(comment, said, involved)
		}
	}
	return task.Remark{}, false
}

// inConversation reads the comments and the texts of reviews, which are one list with several people in it.
// The user's comment answers everybody, unless it is addressed to some. Anybody else's answers those that it is addressed to.
func (l listener) inConversation(talk task.Discussion) (remarks []task.Remark) {
	answered := map[string]bool{}
	for _, comment := range slices.Backward(l.conversation(talk)) {
		said := hear(comment.Body)
		// A tester's verdict moves the task, and is answered by a fix.
		if !l.speaks(comment, said) || mentions(comment.Body, l.rules.QA.FailedComment) {
			continue
		}
		if sameAccount(comment.Author, l.user) && len(said.to) == 0 {
			break
		}
		if l.asks(comment, said, !l.watching) && !answered[strings.ToLower(string(comment.Author.Login))] {
			remarks = append(remarks, remarkOf(comment, said))
		}
		for _, login := range said.to {
			answered[strings.ToLower(login)] = true
		}
	}
	return remarks
}

// conversation is oldest first. The text of a review is left out once one of its threads has been dealt with,
// since it mostly says "see below".
func (l listener) conversation(talk task.Discussion) []task.Comment {
	dealtWith := map[task.ReviewID]bool{}
	for _, thread := range talk.Threads {
		if thread.Resolved || slices.ContainsFunc(thread.Comments[1:], func(c task.Comment) bool { return sameAccount(c.Author, l.user) }) {
			dealtWith[thread.Comments[0].Review] = true
		}
	}
	comments := slices.Clone(talk.Comments)
	for _, review := range talk.Reviews {
		asks := review.State == task.ReviewCommented || review.State == task.ReviewChangesRequested
		if strings.TrimSpace(review.Body) != "" && (asks && !dealtWith[review.ID] || sameAccount(review.Author, l.user)) {
			comments = append(comments, task.Comment{Author: review.Author, At: review.At, Body: review.Body, Review: review.ID})
		}
	}
	slices.SortStableFunc(comments, func(a, b task.Comment) int { return a.At.Compare(b.At) })
	return comments
}

func remarkOf(comment task.Comment, said speech) task.Remark {
	return task.Remark{Author: comment.Author, At: comment.At, Text: said.opening, Review: comment.Review}
}

// Unanswered lists what still needs the user's answer, oldest first. Beginning a new round answers the text of
// a review, though not its threads.
func (s TaskView) Unanswered() []task.Remark {
	if !s.Task.Open() || !s.Task.HasOpenPR() {
		return nil
	}
	return filter(s.Task.PR.Unanswered, func(remark task.Remark) bool {
		lastRound := remark.Review != "" && remark.Place == "" && !remark.At.After(s.Task.Round.After)
		return !lastRound && remark.At.After(s.Task.Attention.DismissedUpTo)
	})
}

// remarkFlags gives one flag for each person, with the last thing that they said.
func (s TaskView) remarkFlags() (flags []task.Flag) {
	late := s.lateFeedback()
	remarks := filter(s.Unanswered(), func(remark task.Remark) bool {
		told := s.ownTurn() && slices.Contains(s.Task.Cause.Reviews, remark.Review)
		return !told && !slices.ContainsFunc(late, func(review task.Review) bool { return review.ID == remark.Review })
	})
	for _, author := range union(nil, each(remarks, func(remark task.Remark) task.Account { return remark.Author })) {
		own := filter(remarks, func(remark task.Remark) bool { return remark.Author == author })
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
