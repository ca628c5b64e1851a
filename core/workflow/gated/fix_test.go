package gated_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// A check's result is one of these, or else the error that it fails with.
const (
	passes  = "passes"
	pending = "pending"
)

func (w *world) openPull() {
	w.remote, w.task.State = w.tip(), task.Draft
	w.task.PR = &task.PullRequest{Head: w.remote}
	w.task.PR.State, w.task.PR.Branch = task.PullOpen, branch
}

// ci is a poll that sees the two checks on the remote's tip.
func (w *world) ci(unit, style string) {
	pr, watch := w.task.PR, &w.task.CI
	pr.Head, pr.Checks, watch.Head, watch.Verdict = w.remote, nil, w.remote, task.Green
	for i, result := range []string{unit, style} {
		check := task.Check{Name: []string{"unit", "style"}[i], State: task.CheckSuccess}
		switch {
		case result == pending:
			check.State = task.CheckQueued
			if watch.Verdict == task.Green {
				watch.Verdict = task.Pending
			}
		case result != passes:
			check.State, check.Description, watch.Verdict = task.CheckFailure, "error: "+result, task.Red
		}
		pr.Checks = append(pr.Checks, check)
	}
}

// redCI is a world in which the poller is about to start the loop, and the fixer has a new guess each time.
func redCI(t *testing.T) *world {
	t.Parallel()
	return newRedCI(t)
}

func newRedCI(t *testing.T) *world {
	w := newWorld(t)
	w.openPull()
	w.ci("the price is 11", passes)
	w.by, w.replies[task.Fixer] = task.ByPoller, nil
	for i := 1; i <= 5; i++ {
		w.replies[task.Fixer] = append(w.replies[task.Fixer], fixes(fmt.Sprint("Guess ", i), files{fmt.Sprint("guess-", i): "maybe"}))
	}
	return w
}

// hears gives CI's verdict to the loop, which must be waiting for one.
func (w *world) hears(unit, style string) task.Run {
	w.Helper()
	w.ends(*w.last(), task.RunHeld, "waits for CI")
	w.ci(unit, style)
	return w.goOn()
}

func TestWhereTheCriterionHoldsNoFixerRuns(t *testing.T) {
	w := setUp(t)
	w.ends(w.run("fix"), task.RunDone, "nothing to fix: the gates pass.")

	w.openPull()
	w.ci(pending, passes)
	w.run("fix")
	w.ends(w.hears(passes, passes), task.RunDone, "nothing to fix: the gates pass and CI is green")

	w.gates = nil
	w.ends(w.run("fix"), task.RunDone, "nothing to fix: CI is green")
	expect.Same(t, len(w.turns), 0)
}

func TestAFixThatBreaksAGateIsRolledBackAndOneThatDoesNotIsKept(t *testing.T) {
	w := setUp(t)
	w.gates = []string{priceGate, lintGate}
	w.agent(task.Fixer,
		fixes("Broke things", files{"price.txt": "12", "broken": "yes"}),
		fixes("Came closer", files{"price.txt": "13", "note.txt": "kept"}),
		fixes("Set it to 12", files{"price.txt": "12"}))
	run := w.run("fix")
	w.ends(run, task.RunDone, "Fixed: the gates pass.")
	expect.Same(t, phases(run), "setup, observe, fix 1 (failed), fix 2 (failed), fix 3, land")
	expect.Same(t, w.subjects(w.tip()), "Came closer, Set it to 12")
	expect.Same(t, w.at(w.tip())["broken"], "")
	expect.Contains(t, w.told(task.Fixer, 2), "the price is 11")
	expect.Contains(t, w.told(task.Fixer, 3), "1. Broke things → rolled back, since it broke the gate `lint`", "2. Came closer → kept, but it still failed: error: the price is 13")
}

func TestTheFixLoopsLimits(t *testing.T) {
	t.Parallel()
	price := func(price string) reply { return fixes("Guessed", files{"price.txt": price}) }
	for name, test := range map[string]struct {
		replies []reply
		turns   int
		want    string
	}{
		"each fails anew":        {[]reply{price("1"), price("2"), price("3"), price("4"), price("12")}, 4, "used up max_attempts (4)"},
		"a refused answer costs": {[]reply{{text: "Oops"}, price("1"), {text: "Oops"}, price("2"), price("12")}, 4, "used up max_attempts (4)"},
		"no file changes":        {[]reply{fixes("Looked", nil)}, 2, "stagnated"},
		"the failure stays":      {[]reply{fixes("A", files{"a": "a"}), fixes("B", files{"b": "b"}), price("12")}, 2, "stagnated"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			w.gates = []string{priceGate}
			w.maxAttempts(task.Fixer, 4)
			w.agent(task.Fixer, test.replies...)
			w.ends(w.run("fix"), task.RunFailed, test.want, "What was tried")
			expect.Same(t, len(w.turns), test.turns)
			expect.Same(t, w.tip(), w.base)
			expect.Same(t, len(w.lessons), 0)
		})
	}
}

func TestAttemptsAndStagnationAreCountedAcrossPushes(t *testing.T) {
	t.Parallel()
	for want, prices := range map[string][]string{"used up max_attempts (3)": {"1", "2", "3"}, "stagnated": {"11", "11"}} {
		t.Run(want, func(t *testing.T) {
			w := redCI(t)
			run := w.run("fix")
			for _, price := range prices {
				run = w.hears("the price is "+price, passes)
			}
			w.ends(run, task.RunFailed, want, "2. Guess 2 → pushed, but CI still failed")
			expect.Same(t, len(w.turns), len(prices))
		})
	}
}

func TestNothingIsPushedUntilTheGatesPass(t *testing.T) {
	w := redCI(t)
	w.gates = []string{priceGate}
	w.ci(pending, pending)
	w.agent(task.Fixer, fixes("Came closer", files{"price.txt": "13"}), fixes("Set it to 12", files{"price.txt": "12"}))
	expect.Same(t, phases(w.run("fix")), "setup, observe, ci, fix 1 (failed), fix 2, push 2, ci 2 (held)")
	w.ends(w.hears(passes, passes), task.RunDone, "2. Set it to 12 → CI turned green")
	expect.Same(t, w.subjects(w.remote), "Came closer, Set it to 12")
	expect.Same(t, w.tip(), w.remote)
}

func TestAPushThatBreaksACheckIsReverted(t *testing.T) {
	w := redCI(t)
	w.run("fix")
	w.hears("the price is 11", "a line is too long")
	expect.Contains(t, w.subjects(w.remote), "Guess 1, Revert the fix in c000001, Guess 2")
	expect.Same(t, w.at(w.remote)["guess-1"], "")

	// The loop remembers why, however often it is held afterwards.
	const why = "1. Guess 1 → pushed and reverted, since it broke the check `style`: error: a line is too long"
	w.hears("the price is 13", passes)
	expect.Contains(t, w.told(task.Fixer, 2), why)
	expect.Contains(t, w.told(task.Fixer, 3), why)
	w.ends(w.hears(passes, passes), task.RunDone, why)
}

func TestALessonHoldsOnlyTheAttemptsThatStand(t *testing.T) {
	w := redCI(t)
	w.run("fix")
	w.hears("the price is 11", "a line is too long")
	w.ends(w.hears(passes, passes), task.RunDone)
	expect.Same(t, len(w.lessons), 1)
	lesson := w.lessons[0]
	expect.Same(t, fmt.Sprintln(lesson.Failure, lesson.Fix, lesson.Files), "error: the price is 11 Guess 2 [guess-2]\n")

	w.ci("the tax is 0", passes)
	w.run("fix")
	expect.Lacks(t, w.told(task.Fixer, 3), "A lesson")
	w.ci("the price is 11", passes)
	w.run("fix")
	expect.Contains(t, w.told(task.Fixer, 4), "was solved in shop: Guess 2")
}

func TestTheFixLoopRemembersACheckThatWasSlowToReport(t *testing.T) {
	w := redCI(t)
	w.run("fix")
	w.hears("the price is 1", pending)
	w.hears("the price is 2", "a line is too long")
	expect.Contains(t, w.subjects(w.remote), "Guess 1, Guess 2, Revert the fix")
	expect.Same(t, w.at(w.remote)["guess-1"], "maybe")
}

func TestEachPushOfThePollersLoopAsksWhereActsDo(t *testing.T) {
	w := redCI(t)
	w.rules.Autonomy.Act = lifecycle.Ask
	allow := func(phase string) {
		t.Helper()
		w.ends(*w.last(), task.RunHeld, "waits for your consent")
		expect.Same(t, w.last().Hold.Phase, phase)
		expect.Same(t, w.released(), "waits")
		w.answer(true)
		expect.Same(t, w.released(), "since its push is settled")
		w.goOn()
	}
	w.run("fix")
	expect.Same(t, w.remote, w.base)
	allow("push 1")
	w.hears("the price is 11", "a line is too long")
	allow("push revert 1")
	expect.Same(t, w.subjects(w.remote), "Guess 1, Revert the fix in c000001")

	w.answer(false)
	w.ends(w.goOn(), task.RunFailed, "the fix was not pushed")
	expect.Lacks(t, w.subjects(w.remote)+w.subjects(w.tip()), "Guess 2")
}

func TestAKillAtAnyPointOfARevertLeavesTheSameBranch(t *testing.T) {
	t.Parallel()
	for kill, came := 1, true; came && !t.Failed(); kill++ {
		w := newRedCI(t)
		w.run("fix")
		w.agent(task.Fixer, fixes("Guess 2", files{"guess-2": "maybe"}))
		wasKilled := w.killAt(kill)
		if w.hears("the price is 11", "a line is too long").Status == task.RunInterrupted {
			w.goOn()
		}
		came, w.onRecord = wasKilled(), func() {}
		w.ends(w.hears(passes, passes), task.RunDone)
		expect.Same(t, w.subjects(w.remote), "Guess 1, Revert the fix in c000001, Guess 2")
		expect.Same(t, w.tip(), w.remote)
	}
}

func TestTheFixLoopNeverPushesTheUsersCommits(t *testing.T) {
	w := redCI(t)
	w.gates = []string{priceGate}
	w.commit(files{"work.txt": "half done"})
	w.agent(task.Fixer, fixes("Set it to 12", files{"price.txt": "12"}))
	w.ends(w.run("fix"), task.RunFailed, "has commits that CI has not seen")
	expect.Same(t, len(w.turns), 0)

	// Asked by the user, it mends the gates here, and has nothing to go by once they pass.
	w.by = task.ByUser
	w.ends(w.run("fix"), task.RunDone, "Fixed: the gates pass.")
	w.ends(w.run("fix"), task.RunFailed, "the gates pass and CI is red")
	expect.Same(t, w.remote, w.base)
}

func TestTheFixLoopStartsFromWhatCIHasJudged(t *testing.T) {
	w := redCI(t)
	w.remote = w.add(w.remote, "Theirs", files{"theirs.txt": "theirs"})
	w.ci("the price is 11", passes)
	w.ends(w.run("fix"), task.RunHeld)
	expect.Same(t, w.subjects(w.remote), "Theirs, Guess 1")
	expect.Same(t, w.tip(), w.remote)
}

func TestSomebodysPushDuringAnAttemptWins(t *testing.T) {
	w := redCI(t)
	w.agent(task.Fixer, w.replies[task.Fixer][0].while(func() { w.remote = w.add(w.remote, "Theirs", nil) }))
	w.ends(w.run("fix"), task.RunFailed, "the fix was not pushed", "waits on branch pablo-fix-1")
	expect.Same(t, w.subjects(w.remote), "Theirs")
}

func TestParkingEndsOnlyThePollersLoopAndOnlyAfterItsRevert(t *testing.T) {
	t.Parallel()
	for by, want := range map[task.Actor]task.RunStatus{task.ByPoller: task.RunFailed, task.ByUser: task.RunHeld} {
		w := newRedCI(t)
		w.by = by
		w.run("fix")
		w.change((*lifecycle.Step).Park)
		w.ends(w.hears("the price is 11", "a line is too long"), want)
		expect.Contains(t, w.subjects(w.remote), "Revert the fix")
		expect.Same(t, strings.Contains(w.last().Error, "parked"), by == task.ByPoller)
		expect.Same(t, len(w.turns) == 1, by == task.ByPoller)
	}
}
