package demo

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/core/git"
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
	const secret = ".env.local"
	v.must(os.WriteFile(filepath.Join(v.detail(download).Worktree, secret), []byte("KEY=1\n"), 0o600))
	outcome, err := v.engine.Draft(ctx, download, handover.Request{Message: "Export", Labels: choices.Labels[:1], Reviewers: []task.Login{"reviewer-b"}, Leave: []string{secret}})
	v.must(err)
	equal(t, "the warnings", len(outcome.Warnings), 0)
	left, err := v.engine.PlanDraft(ctx, download)
	v.must(err)
	equal(t, "what is uncommitted", left.Changes, []git.Change{{Path: secret, Kind: git.New}})
	equal(t, "the files that would stop the next draft", len(left.Unfit), 1)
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
