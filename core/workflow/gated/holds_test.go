package gated

import (
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestHoldAfterGoesByTheRecord(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		recorded []string
		released task.Hold
		holds    bool
	}{
		"just passed, or killed since": {[]string{"plan"}, task.Hold{}, true},
		"approved":                     {[]string{"plan"}, task.Hold{Kind: task.HoldAfter, Phase: "plan"}, false},
		"passed once unblocked":        {[]string{"plan"}, task.Hold{Kind: task.HoldBlocked, Phase: "plan"}, true},
		"killed in a later phase":      {[]string{"plan", "build"}, task.Hold{}, false},
	} {
		f := &flow{journal: &journal{}, settings: Settings{HoldAfter: []string{"planner"}}, asked: task.Flow{Released: test.released}}
		for _, phase := range test.recorded {
			f.phases = append(f.phases, &task.Phase{Name: phase})
		}
		if err := f.holdAfter("plan", "planner"); (err != nil) != test.holds {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheWaitForCIEndsWhereNoneWillRun(t *testing.T) {
	t.Parallel()
	for mergeability, ends := range map[task.Mergeability]bool{task.Mergeable: false, task.Conflicting: true} {
		var s lifecycle.TaskView
		s.Task.PR = &task.PullRequest{Head: "abc", Mergeability: mergeability}
		s.Task.PR.State, s.Task.CI.Head = task.PullOpen, "abc"
		if why, _ := Release(s, task.RunSummary{Hold: task.Hold{Kind: task.HoldCI, Commit: "abc"}}); (why != "") != ends {
			t.Errorf("%s: got %q", mergeability, why)
		}
	}
}
