package contract

import (
	"testing"

	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
)

func (w forgeCase) requests(known []task.ReviewRequest, repos ...task.Repo) []task.ReviewRequest {
	w.t.Helper()
	return w.probe(forge.Probe{Requests: &forge.RequestsProbe{Repos: repos, Known: known}}).Requests
}

func reviewRequests(t *testing.T, w forgeCase) {
	theirs := func(repo task.Repo, branch task.Branch) task.PullRef {
		w.Push(repo, branch)
		return w.Open(repo, branch, "colleague")
	}
	lost := task.Repo{Host: w.repo.Host, Owner: w.repo.Owner, Name: "lost"}
	asked, ended := theirs(w.repo, "asked"), theirs(w.repo, "ended")
	theirs(w.repo, "not-asked")
	for _, ref := range []task.PullRef{asked, ended, theirs(w.AddRepo("other", true), "elsewhere")} {
		w.AskUser(ref)
	}
	w.End(ended, task.PullClosed)

	first := w.requests(nil, lost, w.repo)
	equal(t, "the requests", lists.Map(first, func(r task.ReviewRequest) task.PullSummary { return r.Pull }), []task.PullSummary{w.fetch(asked).PullSummary})
	holds(t, "a request is dated by its asking", first[0].Since.After(first[0].Pull.Created))
	w.Comment(asked, "colleague", "Any news?")
	equal(t, "its date, after a comment", w.requests(first, w.repo)[0].Since, first[0].Since)

	w.Review(asked, w.User(), task.ReviewChangesRequested, "Not yet.")
	equal(t, "the requests, after the review", w.requests(first, w.repo), nil)
	reviewed := w.fetch(asked).Head
	w.Push(w.repo, "asked")
	w.AskUser(asked)
	review := w.discussion(asked).Reviews[0]
	equal(t, "the commit that was reviewed", review.Commit, reviewed)
	holds(t, "a new request is later than the review", w.requests(first, w.repo)[0].Since.After(review.At))
}
