package github

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// actor is null for a deleted account.
type actor struct {
	Kind  string `json:"__typename" gh:"optional"`
	Login string
}

func (a *actor) account() task.Account {
	if a == nil {
		return task.Account{}
	}
	return task.Account{Login: task.Login(text.Line(a.Login)), Bot: a.Kind == "Bot"}
}

type named struct{ Name string }

func labelNames(labels list[named]) []string {
	var names []string
	for _, label := range labels.Nodes {
		names = append(names, text.Line(label.Name))
	}
	return names
}

type commentNode struct {
	ID        task.CommentID
	CreatedAt time.Time
	Body      string
	Author    *actor
}

func (n commentNode) comment() task.Comment {
	return task.Comment{ID: n.ID, Author: n.Author.account(), At: n.CreatedAt, Body: text.Clean(n.Body)}
}

func keepComments(into *[]task.Comment) func(commentNode) error {
	return func(node commentNode) error {
		*into = append(*into, node.comment())
		return nil
	}
}

// eventNode is an item of a timeline. Which of its fields are set depends on its kind.
type eventNode struct {
	Kind      string `json:"__typename"`
	CreatedAt time.Time
	Actor     *actor  `gh:"optional"`
	Author    *actor  `gh:"optional"`
	Label     *named  `gh:"optional"`
	Body      *string `gh:"optional"`
}

// addTo puts the event in its place among signals, which are oldest first. One whose label is gone says nothing.
func (n eventNode) addTo(signals *[]task.Signal) {
	signal := task.Signal{Author: cmp.Or(n.Actor, n.Author).account(), At: n.CreatedAt}
	switch {
	case n.Label != nil:
		signal.Kind, signal.Text = task.LabelAdded, text.Line(n.Label.Name)
	case n.Body != nil:
		signal.Kind, signal.Text = task.Commented, text.Clean(*n.Body)
	case n.Kind == "ClosedEvent":
		signal.Kind, signal.Text = task.StatusEntered, statusClosed
	case n.Kind == "ReopenedEvent":
		signal.Kind, signal.Text = task.StatusEntered, statusOpen
	default:
		return
	}
	*signals = insertByTime(*signals, signal, func(s task.Signal) time.Time { return s.At })
}

// insertByTime keeps sorted oldest first, and what happened within one second in the order given.
func insertByTime[T any](sorted []T, element T, at func(T) time.Time) []T {
	i := len(sorted)
	for i > 0 && at(sorted[i-1]).After(at(element)) {
		i--
	}
	return slices.Insert(sorted, i, element)
}

type reviewNode struct {
	ID                        task.ReviewID
	State                     string
	SubmittedAt               time.Time `gh:"optional"`
	Body                      string
	Author                    *actor
	AuthorCanPushToRepository bool
	Commit                    struct{ Oid task.SHA } `gh:"optional"`
}

// keepReviews collects the reviews that have been sent.
func keepReviews(talk *task.Discussion) func(reviewNode) error {
	return func(n reviewNode) error {
		if n.State == unsentReview { // GitHub shows only the user's own
			talk.PendingReview = true
			return nil
		}
		if n.SubmittedAt.IsZero() {
			return incomplete("the time of a review")
		}
		review := task.Review{ID: n.ID, Author: n.Author.account(), State: reviewState(n.State), At: n.SubmittedAt}
		// An app's approval counts by its permissions, which this field does not tell.
		review.Outsider = !n.AuthorCanPushToRepository && !review.Author.Bot
		// GitHub lists reviews by when they were begun.
		written := task.WrittenReview{Review: review, Body: text.Clean(n.Body), Commit: n.Commit.Oid}
		talk.Reviews = insertByTime(talk.Reviews, written, func(r task.WrittenReview) time.Time { return r.At })
		return nil
	}
}

// placeNode says where an issue is.
type placeNode struct {
	Number     int
	Repository struct {
		Name  string
		Owner actor
	}
}

func (n placeNode) ref(host task.Host) task.IssueRef {
	return issueRef(task.Repo{Host: host, Owner: text.Line(n.Repository.Owner.Login), Name: text.Line(n.Repository.Name)}, n.Number)
}

func issueRef(repo task.Repo, number int) task.IssueRef {
	return task.IssueRef{Tracker: task.GitHubTracker, Key: task.IssueKey("#" + strconv.Itoa(number)), Repo: repo}
}
