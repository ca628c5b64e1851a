package contract

import (
	"slices"
	"testing"

	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
)

// LabelWorld is the ForgeWorld of a forge.Labeler.
type LabelWorld interface {
	// AddLabels gives a repository labels to choose from.
	AddLabels(repo task.Repo, names ...string)
}

func labelling(t *testing.T, w forgeCase) {
	labeler, can := w.Forge().(forge.Labeler)
	if !can {
		t.Skip("the forge sets no labels")
	}
	w.ForgeWorld.(LabelWorld).AddLabels(w.repo, "bug", "needs docs", "urgent")
	first, second := w.opened("first"), w.opened("second")
	w.Review(first, "reviewer-a", task.ReviewChangesRequested, "Not yet.")
	w.Review(first, "reviewer-a", task.ReviewApproved, "")
	w.Review(second, "reviewer-a", task.ReviewApproved, "")
	other := w.AddRepo("other", true)
	w.Push(other, "elsewhere")
	w.Review(w.Open(other, "elsewhere", w.User()), "reviewer-b", task.ReviewApproved, "")
	w.Push(w.repo, "theirs")
	w.Review(w.Open(w.repo, "theirs", "colleague"), "reviewer-b", task.ReviewApproved, "")

	options, err := labeler.DraftOptions(t.Context(), w.repo)
	expect.OK(t, err)
	equal(t, "the user", options.User, w.User())
	equal(t, "who reviewed the user's pull requests there", options.Reviewers, []task.Login{"reviewer-a", "reviewer-a"})
	holds(t, "it knows where CODEOWNERS may be", slices.Contains(options.OwnerFiles, "CODEOWNERS"))
	equal(t, "the labels", lists.Map(options.Labels, func(label forge.Label) string { return label.Name }), []string{"bug", "needs docs", "urgent"})

	expect.OK(t, labeler.AddLabels(t.Context(), w.fetch(second), options.Labels[:1]))
	for range 2 {
		expect.OK(t, labeler.AddLabels(t.Context(), w.fetch(second), options.Labels[1:2]))
	}
	equal(t, "its labels", slices.Sorted(slices.Values(w.fetch(second).Labels)), []string{"bug", "needs docs"})
}
