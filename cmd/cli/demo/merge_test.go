package demo

import (
	"testing"

	"pablo/core/handover"
	merging "pablo/core/merge"
	"pablo/core/recap"
	"pablo/core/task"
)

func TestTheUserHandsOverMergesAndLooksBack(t *testing.T) {
	v := open(t)
	anotherProcessOnlyLooks(t, v)
	ctx, away := t.Context(), v.snapshot().AwaySince
	missed, err := v.engine.Digest("", recap.From(away))
	v.must(err)
	if away.IsZero() || len(missed.Broke) == 0 || len(missed.Reviewed) == 0 {
		t.Errorf("since %v, the user has missed only %q", away, missed.Summary())
	}

	download := v.id("SHOP-231")
	v.must(v.tickTask(ctx, download))
	choices, err := v.engine.DraftChoices(ctx, download)
	v.must(err)
	equal(t, "the first suggestion", choices.Reviewers[0].Login, "reviewer-b")
	v.did(v.engine.Draft(ctx, download, handover.Request{Message: "Export", Labels: choices.Labels[:1], Reviewers: []task.Login{"reviewer-b"}}))
	drafted, err := v.situation(ctx, download)
	v.must(err)
	equal(t, "its labels", drafted.facts.Labels, choices.Labels[:1])
	equal(t, "who was asked", drafted.pull.Requested(), []task.Login{"reviewer-b"})

	banner := v.id("6")
	v.clock.skip(v.progress[banner].wait(test))
	v.must(v.tickTask(ctx, banner))
	v.did(v.engine.Merge(ctx, banner, merging.Request{}))
	stats, err := v.engine.Stats("", recap.LastMonth)
	v.must(err)
	equal(t, "the merges", stats.Merged, 1)
}
