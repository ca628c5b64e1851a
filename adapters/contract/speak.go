package contract

import (
	"errors"
	"testing"

	"pablo/core/expect"
	"pablo/core/forge/asuser"
	"pablo/core/lists"
	"pablo/core/task"
)

// speaker skips the test for a forge that does not write on pull requests.
func (w forgeCase) speaker() asuser.Speaker {
	speaker, can := w.Forge().(asuser.Speaker)
	if !can {
		w.t.Skip("the forge does not write on pull requests")
	}
	return speaker
}

func saidBy(comment task.Comment) string { return comment.Author.String() + ": " + comment.Body }

func repliesAndResolving(t *testing.T, w forgeCase) {
	const words = "Done: `$(date)` @{x} \"quoted\" $id\n\n    and a second line, é"
	ref, user := w.opened("work"), string(w.User())+": "
	w.Review(ref, "reviewer-a", task.ReviewChangesRequested, "", "total.go", "tax.go")
	before := w.fetch(ref)
	thread := before.Written().Threads[0]

	id, err := w.speaker().Reply(t.Context(), before, thread.ID, words)
	expect.OK(t, err)
	expect.OK(t, w.speaker().Comment(t.Context(), before, words))
	after := w.fetch(ref)
	talk := after.Written()
	equal(t, "the thread", lists.Map(talk.Threads[0].Comments, saidBy), []string{saidBy(thread.Comments[0]), user + words})
	equal(t, "its comments' ids", lists.Map(talk.Threads[0].Comments, func(c task.Comment) task.CommentID { return c.ID }), []task.CommentID{thread.Comments[0].ID, id})
	equal(t, "the conversation", lists.Map(talk.Comments, saidBy), []string{user + words})
	holds(t, "each comment has its own id", id != "" && id != thread.Comments[0].ID && talk.Comments[0].ID != "" && talk.Comments[0].ID != id)
	holds(t, "a reply resolves nothing", len(after.OpenThreads) == 2)
	holds(t, "a reply is no review of its own", len(after.Reviews) == 1 || after.Reviews[1].Reply)

	holds(t, "a thread says beforehand whether it can be resolved", (thread.Unresolvable != "") == lacksOf(w.ForgeWorld).Resolving)
	if lacksOf(w.ForgeWorld).Resolving {
		cannot(t, "resolving", w.speaker().Resolve(t.Context(), before, thread.ID))
	} else {
		for range 2 {
			expect.OK(t, w.speaker().Resolve(t.Context(), before, thread.ID))
		}
		equal(t, "the open threads", w.fetch(ref).OpenThreads, []task.ThreadID{talk.Threads[1].ID})
	}

	_, err = w.speaker().Reply(t.Context(), before, "gone", words)
	_, refused := errors.AsType[*asuser.RefusedError](err)
	holds(t, "a reply to a thread that is gone is refused", refused)
}

func submitting(t *testing.T, w forgeCase) {
	seen := w.Push(w.repo, "theirs")
	ref := w.Open(w.repo, "theirs", "colleague")
	if head := w.Push(w.repo, "theirs"); lacksOf(w.ForgeWorld).VerdictsOnOldCommits {
		err := w.speaker().Review(t.Context(), w.fetch(ref), asuser.Review{Commit: seen, Verdict: task.ReviewApproved})
		holds(t, "a verdict on an old commit is refused", mergeRefused(err) && len(w.fetch(ref).Reviews) == 0)
		seen = head
	}
	lines := []asuser.LineComment{
		{Path: "theirs.txt", Line: 1, Body: "Expire this."}, {Path: "README.md", Line: 1, Body: "And say so."},
		{Path: "README.md", Line: 1, OnBase: true, Body: "It said this."},
	}
	expect.OK(t, w.speaker().Review(t.Context(), w.fetch(ref), asuser.Review{Commit: seen, Verdict: task.ReviewChangesRequested, Body: "Two things.", Lines: lines}))
	talk := w.fetch(ref).Written()
	equal(t, "the reviews", lists.Map(talk.Reviews, func(r task.WrittenReview) string {
		return saidBy(r.Comment()) + " " + string(r.State) + " " + string(r.Commit)
	}),
		[]string{string(w.User()) + ": Two things. CHANGES_REQUESTED " + string(seen)})
	equal(t, "the threads", lists.Map(talk.Threads, func(th task.Thread) asuser.LineComment {
		return asuser.LineComment{Path: th.Path, Line: th.Line, OnBase: th.OnBase, Body: th.Comments[0].Body}
	}), lines)

	own := w.fetch(w.opened("work"))
	err := w.speaker().Review(t.Context(), own, asuser.Review{Commit: own.Head, Verdict: task.ReviewApproved, Lines: lines})
	_, refused := errors.AsType[*asuser.RefusedError](err)
	holds(t, "approving one's own is refused, lines and all", refused && len(w.fetch(own.Ref).Written().Threads) == 0)
}
