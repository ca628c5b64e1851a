package gated_test

import (
	"fmt"
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// killAt kills the run at the nth moment before or after its record is stored. It reports whether that came.
func (w *world) killAt(n int) (came func() bool) {
	w.onRecord = func() {
		n--
		if n == 0 {
			panic(killed{})
		}
	}
	return func() bool { return n <= 0 }
}

func TestAKillAtAnyPointChangesNoResult(t *testing.T) {
	if testing.Short() {
		t.Skip("hundreds of runs are slow")
	}
	t.Parallel()
	for _, name := range gated.Names() {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			play := func(kill int) (result string, turns int, came bool) {
				w := newWorld(t)
				w.gates, w.settings.HoldAfter = []string{priceGate}, []string{"plan", "test", "fix"}
				w.roster("eco")
				w.agent(task.Planner, plans(oneStep))
				if name == "tdd" {
					w.gates = []string{testGate}
					w.agent(task.Builder, builds(files{"tax.txt": "20%"}))
				}
				wasKilled, holds := w.killAt(kill), map[string]bool{}
				run := w.run(name)
				for ; run.Status == task.RunInterrupted || run.Status == task.RunHeld; run = w.goOn() {
					holds[run.Hold.Phase] = true
				}
				delete(holds, "")
				return fmt.Sprintln(run.Status, run.Error, phases(run), holds, w.subjects(w.tip()), w.at(w.tip()), len(w.folders)), len(w.turns), wasKilled()
			}
			want, needed, _ := play(0)
			for kill, came := 1, true; came && !t.Failed(); kill++ {
				got, turns := "", 0
				got, turns, came = play(kill)
				// Only the turn that was under way is taken again.
				if got != want || turns > needed+1 {
					t.Errorf("after kill %d, in %d turns of %d:\ngot  %swant %s", kill, turns, needed, got, want)
				}
			}
		})
	}
}

func TestAPhaseThatWasCutOffStartsAfresh(t *testing.T) {
	w := setUp(t)
	w.maxAttempts(task.Builder, 1)
	w.agent(task.Builder, builds(files{"half.txt": "half"}).while(func() { w.stop() }), builds(files{"price.txt": "12"}))
	run := w.run("build")
	w.ends(run, task.RunInterrupted)
	expect.Same(t, phases(run), "setup, lint, brief, build ()")

	w.ends(w.goOn(), task.RunDone, "2 turns and 200 tokens")
	expect.Same(t, w.turns[1].Session, "")
	expect.Same(t, w.at(w.tip())["half.txt"], "")
}

func TestAKillDoesNotGiveAFailedPhaseAnotherTry(t *testing.T) {
	w := setUp(t)
	w.agent(task.Builder, builds(files{"price_test.sh": ""}), builds(nil))
	w.run("build")
	w.ends(w.goOn(), task.RunFailed, "breach")
	expect.Same(t, len(w.turns), 1)
}

func TestAskingAgainResumesOnlyTheSameInterruptedRun(t *testing.T) {
	t.Parallel()
	first := task.Flow{Request: "Go up", Rosters: []task.Roster{"eco"}}
	for name, test := range map[string]struct {
		status task.RunStatus
		asked  task.Flow
		want   bool
	}{
		"nothing new":     {task.RunInterrupted, task.Flow{}, true},
		"the same":        {task.RunInterrupted, first, true},
		"another request": {task.RunInterrupted, task.Flow{Request: "Go down"}, false},
		"another roster":  {task.RunInterrupted, task.Flow{Rosters: []task.Roster{"default"}}, false},
		"it has failed":   {task.RunFailed, first, false},
		"it was stopped":  {task.RunStopped, first, false},
	} {
		last := task.Run{Flow: &first}
		last.Status = test.status
		if got := gated.Resumes(last, test.asked); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
