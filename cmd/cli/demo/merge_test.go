package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/core/git"
	"pablo/core/handover"
	merging "pablo/core/merge"
	"pablo/core/query"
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
	owners := filepath.Join(v.detail(download).Worktree, "CODEOWNERS")
	ofBase, err := os.ReadFile(owners)
	v.must(errors.Join(err, os.WriteFile(owners, []byte("* @a-friend\n"), 0o600)))
	choices, err := v.engine.DraftChoices(ctx, download)
	v.must(errors.Join(err, os.WriteFile(owners, ofBase, 0o600)))
	equal(t, "the first suggestion", choices.Reviewers[0].Login, "reviewer-b")
	const secret = ".env.local"
	v.must(os.WriteFile(filepath.Join(v.detail(download).Worktree, secret), []byte("KEY=1\n"), 0o600))
	v.leavesOut(download)
	around, err := v.engine.Surroundings(ctx, download)
	v.must(err)
	if slices.Index(around.Env, "PABLO_BY=user") < slices.Index(around.Env, "PABLO_BY=pablo") {
		t.Errorf("a command of the user's may not speak, with %v", around.Env)
	}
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

// leavesOut checks that the commit writer's evidence has nothing of a file that is not ticked.
func (v visit) leavesOut(id task.ID) {
	worktree := v.detail(id).Worktree
	notes, more := filepath.Join(worktree, "my [notes].txt"), filepath.Join(worktree, "more.txt")
	v.must(errors.Join(os.WriteFile(notes, []byte("private\n"), 0o600), os.WriteFile(more, []byte("ticked\n"), 0o600)))
	_, err := v.engine.SuggestMessage(v.t.Context(), id, []string{filepath.Base(notes)})
	v.must(errors.Join(err, os.Remove(notes), os.Remove(more)))
	diffs, err := filepath.Glob(filepath.Join(v.Home(), "state", "runs", fmt.Sprint(slices.MaxFunc(v.detail(id).Runs, func(a, b query.RunView) int { return int(a.ID - b.ID) }).ID), "*", "changes.diff"))
	v.must(err)
	diff, err := os.ReadFile(strings.Join(diffs, ""))
	v.must(err)
	equal(v.t, "the diff has the ticked file", strings.Contains(string(diff), "+ticked"), true)
	equal(v.t, "the diff has the other", strings.Contains(string(diff), "notes"), false)
}
