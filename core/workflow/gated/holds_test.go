package gated_test

import (
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

func TestHoldAfterNamesAPhaseOrItsAgent(t *testing.T) {
	t.Parallel()
	for listed, want := range map[string]string{
		"scout": "scout", "plan": "plan", "planner": "plan", "build": "build 1, build 2", "builder": "build 1, build 2",
		"review": "review code", "reviewer": "review code", "document": "document", "plan document": "plan, document", "fix": "",
	} {
		t.Run(listed, func(t *testing.T) {
			w := setUp(t)
			w.settings.HoldAfter = strings.Fields(listed)
			expect.Contains(t, strings.Join(gated.Holdable(), " "), w.settings.HoldAfter...)
			w.buildTwoSteps()
			var held []string
			run := w.run("sdlc")
			for ; run.Status == task.RunHeld && len(held) < 5; run = w.goOn() {
				held = append(held, run.Hold.Phase)
				expect.Contains(t, run.Report, "The work so far is in "+w.scratch())
				expect.Same(t, w.tip(), w.base)
			}
			w.ends(run, task.RunDone, "Agents took 7 turns")
			expect.Same(t, strings.Join(held, ", "), want)
			expect.Same(t, w.teardowns, 0)
		})
	}
}

func TestWhatIsEditedDuringAHoldIsCommittedAndLinted(t *testing.T) {
	w := setUp(t)
	w.settings.HoldAfter = []string{"plan"}
	w.run("sdlc")
	w.edit(w.scratch(), files{"specs/price.md": strings.Replace(oneStep, "price.txt", "none.txt", 1)})
	w.ends(w.goOn(), task.RunFailed, "does not pass `plan lint`")

	w.run("sdlc")
	w.edit(w.scratch(), files{"specs/price.md": oneStep})
	w.ends(w.goOn(), task.RunDone)
	expect.Same(t, w.subjects(w.tip()), "Add the plan specs/price.md, Revise the result of plan, Raise it, Document: Raise the price")
}

func TestAHeldRunWhoseFolderIsGoneGoesOnInANewOne(t *testing.T) {
	w := setUp(t)
	w.settings.HoldAfter = []string{"plan"}
	w.run("plan")
	clear(w.folders)
	w.ends(w.goOn(), task.RunDone)
	expect.Same(t, w.at(w.tip())["specs/price.md"], twoSteps)
}

func TestABlockedAgentGoesOnInItsSessionWithItsFiles(t *testing.T) {
	w := setUp(t)
	w.maxAttempts(task.Builder, 2)
	w.settings.HoldAfter = []string{"build"}
	w.agent(task.Builder, blocked(files{"draft.txt": "half"}), reply{text: "Oops"}, builds(files{"price.txt": "12"}))
	run := w.run("build")
	w.ends(run, task.RunHeld, "builder is blocked: Which currency?")
	expect.Same(t, phases(run), "setup, lint, brief, build (held)")

	// Being blocked has used up no attempt, and answering it does not answer hold_after.
	w.ends(w.goOn(), task.RunHeld, "hold_after lists build")
	expect.Same(t, w.turns[1].Session, "session-1")
	expect.Contains(t, w.told(task.Builder, 2), "lets you go on")
	w.ends(w.goOn(), task.RunDone)
	expect.Same(t, w.at(w.tip())["draft.txt"], "half")
}

func TestAPersonsAnswerToABlockedAgentIsNoBreach(t *testing.T) {
	w := setUp(t)
	answer := func(next reply) task.Run {
		w.agent(task.Builder, blocked(nil), next)
		w.run("build")
		w.edit(w.scratch(), files{".ci/run": "mended"})
		return w.goOn()
	}
	w.ends(answer(builds(files{".ci/run": "sneaky"})), task.RunFailed, "breach")
	expect.Same(t, w.folders[w.scratch()][".ci/run"], "mended")

	w.ends(answer(builds(files{"price.txt": "12"})), task.RunDone)
	expect.Same(t, w.at(w.tip())[".ci/run"], "mended")
}

func TestWhatAPersonWroteAfterARunFailedIsSavedBeforeABreachIsUndone(t *testing.T) {
	w := setUp(t)
	w.maxAttempts(task.Builder, 1)
	w.agent(task.Builder, reply{text: "Oops"}, builds(files{".ci/run": "sneaky"}))
	w.ends(w.run("build"), task.RunFailed)
	w.edit(w.scratch(), files{"mine.txt": "mine"})
	runs.TakeUp(w.last())
	w.ends(w.goOn(), task.RunFailed, "breach")
	expect.Same(t, w.saved[len(w.saved)-1]["mine.txt"], "mine")
	expect.Lacks(t, w.folders[w.scratch()][".ci/run"], "sneaky")
}

// released says what becomes of the last run, which is held.
func (w *world) released() string {
	view, _ := w.View(w.task.ID)
	switch why, denied := gated.Release(view, w.last().RunSummary); {
	case denied:
		return "denied"
	case why == "":
		return "waits"
	default:
		return why
	}
}

func (w *world) change(edit func(*lifecycle.Step) error) {
	w.Helper()
	if _, err := w.Change(w.task.ID, edit); err != nil {
		w.Fatal(err)
	}
}

func (w *world) answer(approve bool) {
	w.Helper()
	w.change(func(s *lifecycle.Step) error { return s.Answer(approve) })
}

func TestOnlyTheUserEndsAHoldAtAPhase(t *testing.T) {
	w := setUp(t)
	w.agent(task.Builder, blocked(nil))
	for approve, want := range map[bool]string{true: "since you approved", false: "denied"} {
		run := w.run("build")
		w.change(func(s *lifecycle.Step) error { s.SeeRun(run.RunSummary); return nil })
		expect.Same(t, w.released(), "waits")
		w.answer(approve)
		expect.Same(t, w.released(), want)
	}
}

func TestWhatEndsTheWaitForCI(t *testing.T) {
	t.Parallel()
	const over = "since the wait for CI is over"
	for name, test := range map[string]struct {
		then     func(*world)
		released string
		status   task.RunStatus
		words    string
	}{
		"not a forge that lags": {func(*world) {}, "waits", task.RunHeld, "waits for CI"},
		"not pending checks":    {func(w *world) { w.ci(pending, passes) }, "waits", task.RunHeld, "waits for CI"},
		"green":                 {func(w *world) { w.ci(passes, passes) }, over, task.RunDone, "Fixed"},
		"closing":               {func(w *world) { w.task.PR.State = task.PullClosed }, over, task.RunFailed, "no longer open"},
		"a conflict": {
			func(w *world) { w.ci(pending, pending); w.task.PR.Mergeability = task.Conflicting },
			over, task.RunFailed, "conflicts with main, so CI will not run",
		},
		"somebody's push": {
			func(w *world) { w.remote = w.add(w.remote, "Theirs", nil); w.ci(pending, pending) },
			over, task.RunFailed, "so the fix loop stands back",
		},
		"an old head, until the remote is asked": {func(w *world) { w.task.PR.Head = "unknown" }, over, task.RunHeld, "waits for CI"},
	} {
		t.Run(name, func(t *testing.T) {
			w := redCI(t)
			w.ends(w.run("fix"), task.RunHeld)
			test.then(w)
			expect.Same(t, w.released(), test.released)
			w.ends(w.goOn(), test.status, test.words)
			if test.status == task.RunHeld {
				expect.Same(t, w.released(), "waits")
			}
		})
	}
}
