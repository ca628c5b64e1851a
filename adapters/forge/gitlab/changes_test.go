package gitlab_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"pablo/adapters/forge/gitlab"
	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

func newForge(w *world) *gitlab.Forge { return gitlab.NewForge(w.options) }

func isRefusal(err error) bool {
	_, refused := errors.AsType[*asuser.RefusedError](err)
	return refused
}

func TestNoTextRunsAsAQuickAction(t *testing.T) {
	const words = "/merge\nSee:\n/close now\n```\n/ready\n```\n/usr/bin/env"
	w := newWorld(t)
	w.app.Push("work", "a.go", "one\n")
	origin := task.Remote{Repo: w.app.Repo()}
	pull, err := w.forge.Create(t.Context(), forge.NewPull{Remotes: task.Remotes{Upstream: origin, Push: origin}, Branch: "work", Base: "main", Title: "Work", Body: words})
	expect.OK(t, err)
	m := w.app.MergeRequests[0]
	m.Thread("ann", "a.go", 1, "Why?")
	_, err = w.forge.Reply(t.Context(), pull, w.fetch(m).OpenThreads[0], words)
	expect.OK(t, errors.Join(err, w.forge.Describe(t.Context(), pull, "", words), w.forge.Comment(t.Context(), pull, words),
		w.forge.Review(t.Context(), pull, asuser.Review{Commit: pull.Head, Verdict: task.ReviewCommented, Body: words, Lines: []asuser.LineComment{{Path: "a.go", Line: 1, Body: words}}})))
	talk := w.fetch(m).Written()
	equal(t, "what reads back", []string{talk.Body, talk.Comments[0].Body, talk.Threads[0].Comments[1].Body, talk.Threads[1].Comments[0].Body, talk.Reviews[1].Body},
		[]string{words, words, words, words, words})
}

func TestADraftFromAForkHasTheProjectsDefaults(t *testing.T) {
	w := newWorld(t)
	w.app.SquashOption, w.app.RemovesSource = "default_on", true
	fork := w.app.Fork("dev/app")
	fork.Push("work")
	remotes := task.Remotes{Upstream: task.Remote{Repo: w.app.Repo()}, Push: task.Remote{Repo: fork.Repo()}}
	pull, err := w.forge.Create(t.Context(), forge.NewPull{Remotes: remotes, Branch: "work", Base: "main", Title: "[Draft] Work"})
	expect.OK(t, err)
	m := w.app.MergeRequests[0]
	equal(t, "the merge request", []any{pull.Ref, pull.HeadOwner, pull.Title, m.Title, m.Squash, m.RemovesSource}, []any{m.Ref(), "dev", "Work", "Draft: Work", true, true})

	pull.Draft = false // as if it had been read before it became one
	expect.OK(t, w.forge.Describe(t.Context(), pull, "More work", ""))
	equal(t, "its title", m.Title, "Draft: More work")
}

func TestMerging(t *testing.T) {
	w := newWorld(t)
	m := w.own()
	m.Squash = true
	merge := func(method task.MergeMethod, auto bool) (task.PullRequest, error) {
		pull := w.fetch(m)
		return w.forge.Merge(t.Context(), pull, task.Merge{Head: pull.Head, Method: method, Auto: auto})
	}
	w.app.Guest = true
	_, err := merge(task.Squash, false)
	expect.Fails(t, err, "you may not merge into main")
	equal(t, "a refusal", isRefusal(err), true)

	w.app.Guest, w.app.Trains, w.app.Approvals = false, true, 1
	waiting, err := merge("", true)
	expect.OK(t, err)
	equal(t, "waiting to board the train, and on it", []bool{waiting.AutoMerge, waiting.InMergeQueue}, []bool{true, false})

	w.app.Approvals = 0
	merged, err := merge(task.MergeCommit, false)
	expect.OK(t, err)
	equal(t, "the state, and whether it was squashed", []any{merged.State, m.Squash}, []any{task.PullMerged, false})
}

func TestAskingForReviews(t *testing.T) {
	w := newWorld(t)
	m := w.own()
	m.Ask("dev", "ann")
	m.Review("ann", task.ReviewChangesRequested, "")
	w.OneReviewer = true
	for range 2 {
		err := w.forge.RequestReviews(t.Context(), m.Ref(), []task.Login{"ann", "bo", "acme/team"})
		unasked, _ := errors.AsType[*forge.NotAskedError](err)
		equal(t, "who could not be asked", unasked, &forge.NotAskedError{Reviewers: []task.Login{"bo", "acme/team"}})
	}
	equal(t, "the reviewer, and the notes of two requests and a review", []any{*m.Reviewers[0], len(m.Discussions)}, []any{gitlabtest.Reviewer{Login: "ann", State: "UNREVIEWED"}, 3})
}

func TestSubmittingAReview(t *testing.T) {
	w := newWorld(t)
	filler := "3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"
	w.app.Push("main", "a.go", "1\n2\n"+filler+"13\n14\n")
	m := w.open("theirs", "colleague", "a.go", "new\nnewer\n2\n"+filler+"14\n")
	var lines []asuser.LineComment
	for line := 1; line <= 14; line++ { // added, unchanged, between the hunks, and after a removal
		lines = append(lines, asuser.LineComment{Path: "a.go", Line: line, Body: strings.Repeat("Hm. ", line)})
	}
	submit := func(verdict task.ReviewState, lines ...asuser.LineComment) error {
		pull := w.fetch(m)
		return w.forge.Review(t.Context(), pull, asuser.Review{Commit: pull.Head, Verdict: verdict, Body: "All in all.", Lines: lines})
	}
	refused := func(err error, phrase string, pending int) {
		t.Helper()
		expect.Fails(t, err, phrase)
		equal(t, "a refusal, what shows, and what is pending", []any{isRefusal(err), len(m.Discussions), len(m.Pending)}, []any{true, 0, pending})
	}
	refused(submit(task.ReviewApproved, asuser.LineComment{Path: "other.go", Line: 1}), "no diff of other.go", 0)
	refused(submit(task.ReviewApproved, lines[0], asuser.LineComment{Path: "a.go", Line: 99}), "line_code must be", 0)
	w.app.Guest = true
	refused(submit(task.ReviewApproved, lines[0]), "does not let you approve", 0)
	w.app.Guest, w.Lacks = false, []string{"mergeRequestRequestChanges"}
	m.Reviewers = []*gitlabtest.Reviewer{{Login: gitlabtest.User, State: "UNREVIEWED"}}
	refused(submit(task.ReviewChangesRequested), "too old", 0)
	m.Pend("A thought of my own.")
	refused(submit(task.ReviewApproved), "you have begun a review", 1)

	m.Pending, w.Lacks = nil, nil
	w.Fault = func(res http.ResponseWriter, req *http.Request) bool {
		failing := strings.HasSuffix(req.URL.Path, "bulk_publish")
		if failing {
			res.WriteHeader(http.StatusBadGateway)
		}
		return failing
	}
	equal(t, "a refusal, once it is approved", isRefusal(submit(task.ReviewApproved, lines[0])), false)
	w.Fault = nil
	expect.OK(t, submit(task.ReviewApproved, lines...))
	pull := w.fetch(m)
	equal(t, "after the second try", []any{verdicts(pull), pull.Written().Reviews[0].Body, len(pull.OpenThreads), len(m.Pending)}, []any{"dev APPROVED", "All in all.", len(lines), 0})

	w.app.Push("theirs")
	expect.OK(t, submit(task.ReviewApproved))
	pull = w.fetch(m)
	equal(t, "after approving a later commit", []any{verdicts(pull), pull.Written().Reviews[1].Commit}, []any{"dev DISMISSED, dev APPROVED", pull.Head})

	w.OneReviewer, m.Reviewers = true, []*gitlabtest.Reviewer{{Login: "ann"}}
	expect.OK(t, submit(task.ReviewChangesRequested))
	w.app.Push("theirs")
	last := w.fetch(m).Written().Reviews[2]
	equal(t, "a review by somebody for whom there is no room", []any{last.State, last.Commit}, []any{task.ReviewChangesRequested, pull.Head})
}

func TestACommentLeavesARequestForChangesStanding(t *testing.T) {
	w := newWorld(t)
	w.app.Licensed = true
	m := w.open("theirs", "colleague")
	m.Ask("colleague", gitlabtest.User)
	after := func(verdict task.ReviewState) []any {
		pull := w.fetch(m)
		expect.OK(t, w.forge.Review(t.Context(), pull, asuser.Review{Commit: pull.Head, Verdict: verdict, Body: "Hm."}))
		return []any{m.Reviewers[0].State, len(m.Objectors)}
	}
	equal(t, "a first comment", after(task.ReviewCommented), []any{"REVIEWED", 0})
	equal(t, "a request for changes", after(task.ReviewChangesRequested), []any{"REQUESTED_CHANGES", 1})
	equal(t, "a comment after it", after(task.ReviewCommented), []any{"REQUESTED_CHANGES", 1})
}
