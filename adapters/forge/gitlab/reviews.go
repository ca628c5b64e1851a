package gitlab

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// sitting is the longest pause between the notes of one review. Submitting one writes them all at once.
const sitting = 15 * time.Second

// deed is a note in a merge request's history.
type deed struct {
	note
	// beginsThread is set for the first note on some lines, and alone for one that is in no thread.
	beginsThread, alone bool
}

func (d deed) verdict() task.ReviewState {
	switch d.event() {
	case "approved this merge request":
		return task.ReviewApproved
	case "requested changes":
		return task.ReviewChangesRequested
	case "left review comments":
		return task.ReviewCommented
	}
	return ""
}

func (d deed) isPush() bool {
	words := strings.Fields(d.event())
	return len(words) > 2 && words[0] == "added" && strings.HasPrefix(words[2], "commit")
}

// sittings groups what each person did in one go, with at most one verdict in each.
func sittings(history []deed) (all [][]deed) {
	latest := map[task.Account]int{}
	judges := func(d deed) bool { return d.verdict() != "" && d.verdict() != task.ReviewCommented }
	for _, done := range history {
		if done.verdict() == "" && (done.System || !done.beginsThread && !done.alone) {
			continue
		}
		i, begun := latest[done.Author.account()]
		if !begun || done.CreatedAt.Sub(all[i][len(all[i])-1].CreatedAt) > sitting || judges(done) && slices.ContainsFunc(all[i], judges) {
			i, all = len(all), append(all, nil)
		}
		all[i], latest[done.Author.account()] = append(all[i], done), i
	}
	return all
}

// reviewIn is the review that a sitting amounts to: its verdict, or else the threads that it began. Plain comments alone make none.
func reviewIn(deeds []deed) (review task.WrittenReview, summary task.CommentID) {
	for _, done := range deeds {
		state := done.verdict()
		if state == "" && done.beginsThread {
			state = task.ReviewCommented
		}
		switch {
		case state == "":
			review.Body, summary = done.comment().Body, done.comment().ID
		case review.State == "" || state != task.ReviewCommented:
			review.Review = task.Review{ID: task.ReviewID("review-" + done.ID.key()), Author: done.Author.account(), State: state, At: done.CreatedAt}
		}
	}
	// Submitting replies alone leaves only GitLab's note of it.
	review.Reply = review.State == task.ReviewCommented && !slices.ContainsFunc(deeds, func(d deed) bool { return !d.System })
	return review, summary
}

// readReviews makes reviews of the notes, as GitLab keeps none that its APIs show. The text that came with one is no longer a comment.
func (n pullNode) readReviews(history []deed, talk *task.Discussion) {
	var pushed time.Time
	for _, done := range history {
		if done.isPush() {
			pushed = done.CreatedAt
		}
	}
	cameWith, summaries := map[task.CommentID]task.ReviewID{}, map[task.CommentID]bool{}
	for _, deeds := range sittings(history) {
		review, summary := reviewIn(deeds)
		if review.State == "" {
			continue
		}
		if review.At.After(pushed) {
			review.Commit = task.SHA(text.Line(string(n.DiffHeadSha)))
		}
		for _, done := range deeds {
			cameWith[done.comment().ID] = review.ID
		}
		talk.Reviews, summaries[summary] = append(talk.Reviews, review), true
	}
	for _, thread := range talk.Threads {
		thread.Comments[0].Review = cameWith[thread.Comments[0].ID]
	}
	talk.Comments = slices.DeleteFunc(talk.Comments, func(comment task.Comment) bool { return summaries[comment.ID] })
	talk.Reviews = n.asTheyStand(talk.Reviews, history)
	slices.SortStableFunc(talk.Reviews, func(a, b task.WrittenReview) int { return a.At.Compare(b.At) })
}

// asTheyStand squares the notes with who approves and objects now. A push, a new request or its giver can take an approval
// back, and an objection can go without a note. A verdict whose note is missing is dated by the merge request itself.
func (n pullNode) asTheyStand(reviews []task.WrittenReview, history []deed) []task.WrittenReview {
	standing := map[task.Login]task.ReviewState{}
	for i, review := range slices.Backward(reviews) {
		who := review.Author.Login
		approves := isAmong(n.ApprovedBy.Nodes, who)
		switch {
		case review.State == task.ReviewCommented:
			continue
		case review.State == task.ReviewApproved && (!approves || standing[who] != ""),
			review.State == task.ReviewChangesRequested && n.dropped(review.Review, standing[who] == "", history):
			reviews[i].State = task.ReviewDismissed
		}
		if standing[who] == "" {
			standing[who] = reviews[i].State
		}
	}
	unnoted := func(by account, state task.ReviewState) {
		if author := by.account(); standing[author.Login] != state {
			id := task.ReviewID(inWords(string(state)) + " " + string(author.Login))
			reviews = append(reviews, task.WrittenReview{Review: task.Review{ID: id, Author: author, State: state, At: n.CreatedAt}})
		}
	}
	for _, approver := range n.ApprovedBy.Nodes {
		unnoted(approver, task.ReviewApproved)
	}
	for _, objector := range n.objectors() {
		unnoted(objector, task.ReviewChangesRequested)
	}
	return reviews
}

func isAmong(people []account, who task.Login) bool {
	return slices.ContainsFunc(people, func(a account) bool { return a.is(who) })
}

// objectors are those whom GitLab shows as requesting changes.
func (n pullNode) objectors() (people []account) {
	if n.ChangeRequesters != nil {
		return n.ChangeRequesters.Nodes
	}
	for _, r := range n.Reviewers.Nodes {
		if r.MergeRequestInteraction.ReviewState == requestedChanges {
			people = append(people, r.account)
		}
	}
	return people
}

// dropped reports whether a request for changes is void. With a licence GitLab lists them: there one outlasts its
// reviewer's removal, and its giver can take it back. Without, it goes with its reviewer.
func (n pullNode) dropped(objection task.Review, isLast bool, history []deed) bool {
	who := objection.Author.Login
	if n.ChangeRequesters != nil {
		return isLast && !isAmong(n.ChangeRequesters.Nodes, who)
	}
	return slices.ContainsFunc(history, func(d deed) bool {
		_, removed := d.reviewersChanged()
		return d.CreatedAt.After(objection.At) && mentions(removed, who)
	})
}

// version is a merge request as it was after one push.
type version struct {
	ID        int64
	CreatedAt time.Time `json:"created_at"`
	Head      task.SHA  `json:"head_commit_sha"`
	Base      task.SHA  `json:"base_commit_sha"`
	Start     task.SHA  `json:"start_commit_sha"`
	// Diffs come only with a version that is read by itself.
	Diffs []fileDiff
}

// versions are newest first.
func (f *Forge) versions(ctx context.Context, pull task.PullRef) ([]version, error) {
	return list[version](ctx, f.client, pull.Repo, mergeRequestPath(pull, "/versions"))
}

// placeOwnReviews finds the commit of each of the user's reviews, so that they can be shown what came since.
func (f *Forge) placeOwnReviews(ctx context.Context, pull task.PullRequest) error {
	reviews := pull.Discussion.Reviews
	isOwn := func(review task.WrittenReview) bool { return pull.Theirs && review.Author.Login == pull.User }
	if !slices.ContainsFunc(reviews, isOwn) {
		return nil
	}
	versions, err := f.versions(ctx, pull.Ref)
	for i, review := range reviews {
		then := slices.IndexFunc(versions, func(v version) bool { return !v.CreatedAt.Truncate(time.Second).After(review.At) })
		if isOwn(review) && then >= 0 {
			reviews[i].Commit = task.SHA(text.Line(string(versions[then].Head)))
		}
	}
	return err
}

func itoa(id int64) string { return strconv.FormatInt(id, 10) }
