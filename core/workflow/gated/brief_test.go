package gated_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

func TestABareRequestIsBriefedOnWhatItNamesAndTheBranchHasTouched(t *testing.T) {
	w := setUp(t)
	w.base = w.commit(files{"CODEOWNERS": "*.txt @till-team"})
	w.commit(files{"it's.txt": "mine"})
	w.gates, w.settings.Brief = []string{priceGate}, "house-rules"
	w.ends(w.runWith("build", task.Flow{Request: "Leave none.txt, and raise `price.txt`."}), task.RunDone)
	told := w.told(task.Builder, 1)
	expect.Contains(t, told, "- `price.txt`", "- `it's.txt`", "@till-team", "`check-price` fails: error: the price is 11", "house-rules")
	expect.Lacks(t, told, "- `none.txt`")
	expect.Same(t, w.scripts[1], "export PABLO_FILES='price.txt\nit'\\''s.txt'\nhouse-rules")
	expect.Lacks(t, fmt.Sprint(w.at(w.tip())), "litter")
}

func TestThePreviewCoversWhatIsTouchedPlannedOrMentioned(t *testing.T) {
	w := setUp(t)
	w.task.Title = "Reword README.md"
	preview := gated.Preview{
		Trees: &w.repo, Task: w.task, Base: w.base, Head: w.commit(files{"specs/price.md": twoSteps}), Uncommitted: []string{"draft.txt"},
		Gates: []string{lintGate}, Settings: gated.Settings{Brief: "house-rules"},
		Run: func(script string) (string, bool) { return "", script == lintGate },
	}
	all, err := preview.Write(t.Context(), nil)
	expect.Same(t, err, nil)
	expect.Contains(t, all, "`README.md`", "`draft.txt`", "`price.txt`", "`specs/price.md`", "`tax.txt` (new)", "`lint` passes", "The brief command failed.")

	one, err := preview.Write(t.Context(), []string{"price.txt"})
	expect.Same(t, err, nil)
	expect.Contains(t, one, "`price.txt`")
	expect.Lacks(t, one, "README.md")
}

func TestAnAgentsLogIsTracedUnderItsAttempt(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	tracer := gated.NewTracer(&file, time.Now)
	tracer.Trace(gated.Event{Kind: gated.AttemptBegan, Phase: "build", Attempt: 2})
	fmt.Fprint(tracer.AgentLog(), "read price.txt\n")
	_, second, _ := strings.Cut(file.String(), "\n")
	var event gated.Event
	expect.Same(t, json.Unmarshal([]byte(second), &event), nil)
	expect.Same(t, fmt.Sprintln(event.Kind, event.Phase, event.Attempt, event.Text), "agent_acted build 2 read price.txt\n")
}
