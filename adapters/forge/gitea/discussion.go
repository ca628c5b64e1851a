package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// The states of a review. The server lists a request for one among them.
const (
	approved         = "APPROVED"
	changesRequested = "REQUEST_CHANGES"
	commented        = "COMMENT"
	unsubmitted      = "PENDING"
	reviewRequested  = "REQUEST_REVIEW"
)

type reviewNode struct {
	ID                         int64
	User                       *userNode
	State, Body                string
	Commit                     string `json:"commit_id"`
	Official, Stale, Dismissed bool
	Inline                     int `json:"comments_count"`
	// Begun is when its first comment was written, despite its name.
	Begun time.Time `json:"submitted_at"`
}

func (n reviewNode) isVerdict() bool { return n.State == approved || n.State == changesRequested }

// inlineNode is a comment on a line.
type inlineNode struct {
	ID             int64
	User, Resolver *userNode
	Body, Path     string
	// Commit is the one that last changed the line.
	Commit   string    `json:"commit_id"`
	Line     int       `json:"position"`
	BaseLine int       `json:"original_position"`
	Hunk     string    `json:"diff_hunk"`
	At       time.Time `json:"created_at"`

	review task.WrittenReview
}

func (f *Forge) discussion(ctx context.Context, ref task.PullRef, h history) (task.Discussion, error) {
	talk := task.Discussion{Body: text.Clean(h.pull.Body)}
	talk.Closes = forgekit.Closed(talk.Body, tracker.Scope{Repo: ref.Repo}, (&Issues{tea: f.tea}).Parse)
	var inline []inlineNode
	for i, node := range h.reviews {
		if node.State == unsubmitted && node.User.is(h.user) {
			talk.PendingReview = true
		}
		if !node.isVerdict() && node.State != commented {
			continue
		}
		review := task.WrittenReview{Review: h.review(i), Body: text.Clean(node.Body), Commit: task.SHA(text.Line(node.Commit))}
		talk.Reviews = append(talk.Reviews, review)
		if node.Inline == 0 {
			continue
		}
		own, err := get[[]inlineNode](ctx, f.tea, ref.Repo, fmt.Sprintf("%s/reviews/%d/comments", pullPath(ref.Number), node.ID))
		if err != nil {
			return talk, err
		}
		for _, comment := range own {
			comment.review = review
			inline = append(inline, comment)
		}
	}
	slices.SortStableFunc(talk.Reviews, func(a, b task.WrittenReview) int { return a.At.Compare(b.At) })
	talk.Threads = threads(inline)
	for _, e := range h.events {
		if e.Type == "comment" {
			comment := e.comment()
			comment.ID = task.CommentID(id(e.ID))
			talk.Comments = append(talk.Comments, comment)
		}
	}
	unfold(&talk)
	for i, review := range talk.Reviews {
		begins := func(thread task.Thread) bool { return thread.Comments[0].Review == review.ID }
		talk.Reviews[i].Reply = review.State == task.ReviewCommented && strings.TrimSpace(review.Body) == "" && !slices.ContainsFunc(talk.Threads, begins)
	}
	return talk, f.declareUnresolvable(ctx, ref.Repo.Host, text.Line(h.pull.URL), talk.Threads)
}

// review takes from the timeline when it was submitted, and whether anyone has dismissed it.
func (h history) review(i int) task.Review {
	node := h.reviews[i]
	// Reviews and comments have a run of ids each.
	review := task.Review{ID: task.ReviewID("review-" + id(node.ID)), Author: node.User.account(), State: task.ReviewCommented, At: node.Begun.UTC()}
	var dismissed time.Time
	for _, e := range h.events {
		if e.Review == node.ID && e.Type == "review" {
			review.At = e.At.UTC()
		} else if e.Review == node.ID && e.Type == "dismiss_review" {
			dismissed = e.At.UTC()
		}
	}
	if !node.isVerdict() {
		return review
	}
	// The author's next verdict makes the server call this one dismissed, and a new request makes it unofficial.
	var replaced bool
	var askedAgain time.Time
	for _, later := range h.reviews {
		if later.ID > node.ID && later.User.is(review.Author.Login) {
			replaced = replaced || later.isVerdict()
			if later.State == reviewRequested {
				askedAgain = later.Begun.UTC()
			}
		}
	}
	review.Outsider = !node.Official && !replaced && askedAgain.IsZero()
	switch {
	case node.Dismissed && (!replaced || !dismissed.IsZero()):
		review.State = task.ReviewDismissed
		if node.State == approved {
			review.ApprovedUntil = cmp.Or(dismissed, h.pull.Updated.UTC())
		}
	case node.State == approved && !node.Official && !replaced && !askedAgain.IsZero():
		review.State, review.ApprovedUntil = task.ReviewDismissed, askedAgain
	case node.State == approved:
		review.State = task.ReviewApproved
	default:
		review.State = task.ReviewChangesRequested
	}
	return review
}

// threads groups comments by their line, as the server has no threads of its own. A reply is filed under the review
// that it answers. A later review's comment on the line joins it too, unless it would be hidden as resolved there.
func threads(inline []inlineNode) (found []task.Thread) {
	type place struct {
		path           string
		line, baseLine int
	}
	type inReview struct {
		place
		review task.ReviewID
	}
	type onCommit struct {
		place
		commit string
	}
	byReview, open := map[inReview]int{}, map[onCommit]int{}
	slices.SortFunc(inline, func(a, b inlineNode) int { return cmp.Or(a.shown().Compare(b.shown()), cmp.Compare(a.ID, b.ID)) })
	for _, node := range inline {
		at := place{node.Path, node.Line, node.BaseLine}
		i, begun := byReview[inReview{at, node.review.ID}]
		if !begun {
			i, begun = open[onCommit{at, node.Commit}]
		}
		if !begun {
			i, found = len(found), append(found, node.thread())
		}
		byReview[inReview{at, node.review.ID}] = i
		if !found[i].Resolved {
			open[onCommit{at, node.Commit}] = i
		}
		comment := task.Comment{ID: task.CommentID(id(node.ID)), Author: node.User.account(), At: node.shown(), Body: text.Clean(node.Body)}
		if comment.Author == node.review.Author && !node.At.After(node.review.At) {
			comment.Review = node.review.ID
		}
		found[i].Comments = append(found[i].Comments, comment)
	}
	return found
}

// shown is when others could first see a comment.
func (n inlineNode) shown() time.Time {
	if n.At.Before(n.review.At) {
		return n.review.At
	}
	return n.At.UTC()
}

func (n inlineNode) thread() task.Thread {
	_, code, _ := strings.Cut(n.Hunk, "\n") // its first line is the hunk's header
	return task.Thread{
		ID: task.ThreadID(id(n.ID)), Path: text.Line(n.Path), Line: cmp.Or(n.Line, n.BaseLine), OnBase: n.Line == 0 && n.BaseLine > 0,
		Code: strings.TrimSuffix(text.Clean(code), "\n"), Resolved: n.Resolver != nil, Commit: n.review.Commit,
	}
}
