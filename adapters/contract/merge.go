package contract

import (
	"errors"
	"testing"

	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

// MergeWorld is the part of a ForgeWorld that has to do with merging.
type MergeWorld interface {
	// SetMergeOptions changes a repository's settings. Where the forge can, its trunk then also needs an approval.
	SetMergeOptions(repo task.Repo, options task.MergeOptions)
	// Dequeue takes a pull request out of the merge queue.
	Dequeue(pull task.PullRef, by task.Login, reason string)
}

func (w forgeCase) merge(pull task.PullRequest, method task.MergeMethod, auto bool) (task.PullRequest, error) {
	return w.Forge().(asuser.Merger).Merge(w.t.Context(), pull, task.Merge{Pull: pull.Ref, Head: pull.Head, Method: method, Auto: auto})
}

func mergeRefused(err error) bool {
	_, refused := errors.AsType[*asuser.RefusedError](err)
	return refused
}

func (w forgeCase) offers(pull task.PullRequest, want task.MergeOptions) {
	w.t.Helper()
	w.SetMergeOptions(w.repo, want)
	options, err := w.Forge().(asuser.Merger).MergeOptions(w.t.Context(), pull)
	expect.OK(w.t, err)
	want.Auto = want.Auto || lacksOf(w.ForgeWorld).AutoMergeSetting
	equal(w.t, "the options", options, want)
}

func merging(t *testing.T, w forgeCase) {
	ref := w.opened("work")
	w.Review(ref, "reviewer-a", task.ReviewApproved, "")
	judged := w.fetch(ref)
	w.offers(judged, task.MergeOptions{Methods: []task.MergeMethod{task.Squash, task.RebaseMerge}, Usual: task.RebaseMerge})
	_, err := w.merge(judged, task.MergeCommit, false)
	holds(t, "a method that is not allowed is refused", mergeRefused(err))

	w.Push(w.repo, "work")
	_, err = w.merge(judged, task.Squash, false)
	holds(t, "a head that has moved is refused", mergeRefused(err))

	judged = w.fetch(ref)
	equal(t, "the state after two refusals", judged.State, task.PullOpen)
	merged, err := w.merge(judged, task.Squash, false)
	expect.OK(t, err)
	holds(t, "the answer has it merged at that head", merged.State == task.PullMerged && merged.Head == judged.Head && !merged.Ended.IsZero())
	_, err = w.merge(judged, task.Squash, false)
	holds(t, "it merges once", mergeRefused(err))
}

func autoMerge(t *testing.T, w forgeCase) {
	ref := w.opened("work")
	stale := w.fetch(ref)
	w.offers(stale, task.MergeOptions{Methods: []task.MergeMethod{task.MergeCommit}, Usual: task.MergeCommit, Auto: true})
	w.Push(w.repo, "work")
	_, err := w.merge(stale, task.MergeCommit, true)
	holds(t, "a head that has moved is refused", mergeRefused(err))

	waiting, err := w.merge(w.fetch(ref), task.MergeCommit, true)
	expect.OK(t, err)
	holds(t, "it is open, with auto-merge on", waiting.State == task.PullOpen && waiting.AutoMerge)
	draft, err := w.Forge().SetDraft(t.Context(), waiting, true)
	expect.OK(t, err)
	holds(t, "a draft has it off", !draft.AutoMerge)
}

func mergeQueue(t *testing.T, w forgeCase) {
	if lacksOf(w.ForgeWorld).MergeQueue {
		options, err := w.Forge().(asuser.Merger).MergeOptions(t.Context(), w.fetch(w.opened("work")))
		expect.OK(t, err)
		holds(t, "it offers no queue", !options.Queue)
		return
	}
	ref := w.opened("work")
	w.Review(ref, "reviewer-a", task.ReviewApproved, "")
	w.offers(w.fetch(ref), task.MergeOptions{Methods: []task.MergeMethod{task.Squash}, Usual: task.Squash, Queue: true})
	queued, err := w.merge(w.fetch(ref), "", true)
	expect.OK(t, err)
	holds(t, "it is open, and in the queue", queued.State == task.PullOpen && queued.InMergeQueue && queued.Ejection == nil)

	w.Dequeue(ref, "queue", "timeout")
	holds(t, "leaving changes the fingerprint", w.probe(forge.Probe{Repo: w.repo, Number: ref.Number, Known: &queued}).Fingerprint != queued.Fingerprint)
	ejected := w.fetch(ref)
	holds(t, "it is out, and says since when", !ejected.InMergeQueue && ejected.Ejection != nil && ejected.Ejection.At.After(queued.Updated))
	equal(t, "the ejection", *ejected.Ejection, task.Ejection{At: ejected.Ejection.At, By: "queue", Reason: "timeout"})
}
