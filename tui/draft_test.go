package tui

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/core/handover"
	"pablo/core/task"
	"pablo/tui/sample"
)

func (f *fake) PlanDraft(ctx context.Context, id task.ID) (handover.Plan, error) {
	err := f.call(ctx, "PlanDraft", id)
	f.mu.Lock()
	defer f.mu.Unlock()
	t := f.Task(id)
	plan := handover.Plan{Changes: f.Unsaved, Unfit: f.unfit, Pull: t.PR, Title: t.Title}
	if t.PR == nil {
		plan.Body = "## Why\n\n## Tested"
	}
	return plan, err
}

func (f *fake) DraftChoices(ctx context.Context, id task.ID) (handover.Choices, error) {
	return handover.Choices{
		Reviewers: []handover.Suggestion{{Login: "ann", Why: "owns 2 files"}, {Login: "bob"}}, Labels: []string{"bug", "needs docs"}, Body: "As it was.",
	}, f.call(ctx, "DraftChoices", id)
}

func (c *cockpit) asksFor(want handover.Request) {
	c.t.Helper()
	want.OnlyShown, want.Shown = true, c.Unsaved
	if diff := cmp.Diff(want, c.drafted); diff != "" {
		c.t.Fatalf("the draft (-want +got):\n%s", diff)
	}
}

func TestDraftSendsWhatWasFilledIn(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("d")
		c.sees("## Why", "perhaps ann, bob")
		c.press("down space up up DOC enter up up")
		c.sees("owns 2 files")
		c.press("space @cy enter up up up down Asked. up up ! enter")
		c.asksFor(handover.Request{
			Message: "Export orders as CSV", Title: "Export orders as CSV!", Body: "## Why\nAsked.\n## Tested\n",
			Reviewers: []task.Login{"ann", "cy"}, Labels: []string{"needs docs"}, Leave: []string{"export/csv.go"},
		})
	})
}

func TestTheAgentIsToldWhichFilesStayOut(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("d down a ctrl+g space ctrl+g")
		c.same(c.made("SuggestMessage"), "SuggestMessage 1 [orders/routes.go]")
	})
}

func TestADraftNeedsNoForgeAndAsksNobodyUnbidden(t *testing.T) {
	scene(t, func(f *fake) { f.failing["DraftChoices"] = errors.New("offline") }, func(c *cockpit) {
		c.press("d")
		c.sees("unknown: offline")
		c.press("down a enter")
		c.asksFor(handover.Request{Leave: []string{"export/csv.go", "orders/routes.go"}})
	})
}

func TestADescriptionIsNotReplacedUnseen(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("DraftChoices")
		c.choose(sample.Drafted)
		c.press("d up up up lost")
		release()
		c.pass(0)
		c.press("end ! enter")
		c.same([]string{c.drafted.Title, c.drafted.Body}, "", "As it was.!\n")
	})
}

func TestWhatWasFilledInOutlivesEscapeAndFailure(t *testing.T) {
	scene(t, func(f *fake) { f.failing["Draft"] = errors.New("the hook failed") }, func(c *cockpit) {
		c.press("d Mine up space esc d enter d")
		c.sees("Mine", "Labels       bug")
	})
}

func TestAFileThatStopsADraftMustBeUnticked(t *testing.T) {
	scene(t, func(f *fake) { f.unfit = []handover.UnfitFile{{Path: "export/csv.go", Why: "holds a token"}} }, func(c *cockpit) {
		c.press("d enter")
		c.sees("holds a token", "git add")
		c.same(c.made("Draft"))
		c.press("space enter")
		c.asksFor(handover.Request{Message: "Export orders as CSV", Leave: []string{"export/csv.go"}})
	})
}
