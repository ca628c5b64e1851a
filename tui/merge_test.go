package tui

import (
	"context"
	"testing"

	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/merge"
	"pablo/core/task"
	"pablo/tui/sample"
)

// PlanMerge has the forge want an approval of the unreviewed task, and pablo of the waiting one.
func (f *fake) PlanMerge(ctx context.Context, id task.ID) (merge.Plan, error) {
	err := f.call(ctx, "PlanMerge", id)
	f.mu.Lock()
	defer f.mu.Unlock()
	review := lifecycle.Blocker{Kind: lifecycle.BlockedByReview, Text: "it needs 1 approval"}
	return merge.Plan{
		Task:    *f.Task(id),
		Options: task.MergeOptions{Methods: []task.MergeMethod{task.Squash, task.RebaseMerge}, Usual: task.RebaseMerge, Auto: true},
		Blockers: map[task.ID][]lifecycle.Enforced{
			sample.Unreviewed: {{Blocker: review, ByForge: true, Awaited: true}}, sample.Waiting: {{Blocker: review, ByPablo: true}},
		}[id],
	}, err
}

func (f *fake) Merge(ctx context.Context, id task.ID, request merge.Request) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Merge", id, request.Shown.Head.Short(), request.Method, request.Auto, request.Ignore)
}

func TestMergeTakesTheCommitAndTheMethodOnShow(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("PlanMerge")
		c.choose(sample.Approved)
		c.press("M enter")
		release()
		c.pass(0)
		c.sees("3f2a1c9", "rebase and merge")
		c.press("tab enter")
		c.did("PlanMerge 6", "Merge 6 3f2a1c9 squash false []")
	})
}

func TestEnterNeitherSwitchesAutoMergeOnNorPassesABlocker(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Unreviewed)
		c.press("M enter i enter")
		c.sees("rebase and merge when ready")
		c.press("a")
		c.choose(sample.Waiting)
		c.press("M enter a")
		c.sees("it needs 1 approval")
		c.press("i enter")
		c.same(c.made("Merge"), "Merge 4 3f2a1c9 rebase true []", "Merge 5 3f2a1c9 rebase false [review]")
	})
}
