package send

import (
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestAPolledReviewsTextIsAnsweredByTheNextRound(t *testing.T) {
	review := func(id task.ReviewID) task.ThreadView {
		return task.ThreadView{Kind: task.ReviewText, Short: task.ShortID(id), Thread: task.Thread{Comments: []task.Comment{{Review: id}}}}
	}
	plan := Plan{
		Then: lifecycle.NextRound, Polled: []task.ReviewID{"polled"},
		Unanswered: []task.ThreadView{review("polled"), review("new"), {Kind: task.InlineThread, Short: "thread"}},
	}
	if left := plan.Left(); len(left) != 2 || left[0].Short != "new" || left[1].Short != "thread" {
		t.Errorf("left after a push: %v", left)
	}
	plan.Then = lifecycle.KeepState
	if len(plan.Left()) != 3 {
		t.Errorf("left after words alone: %v", plan.Left())
	}
}
