package send

import (
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestAReviewsTextIsAnsweredByTheNextRound(t *testing.T) {
	plan := Plan{Then: lifecycle.NextRound, Unanswered: []task.ThreadView{{Kind: task.ReviewText}, {Kind: task.InlineThread}}}
	if left := plan.Left(); len(left) != 1 || left[0].Kind != task.InlineThread {
		t.Errorf("left after a push: %v", left)
	}
	plan.Then = lifecycle.KeepState
	if len(plan.Left()) != 2 {
		t.Errorf("left after words alone: %v", plan.Left())
	}
}
