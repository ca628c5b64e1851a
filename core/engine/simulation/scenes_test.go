package simulation

import (
	"slices"
	"testing"
	"testing/synctest"

	"pablo/core/task"
)

// scene is a story told by hand, in a world with no faults, under the model's eye.
func scene(t *testing.T, tell func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(1, newMemoryStore())
		w.team, w.odds = team{approvals: 1, parallel: 1}, odds{}
		w.settings = w.team.settings()
		tell(w)
		w.finish()
		if w.broken != nil {
			t.Errorf("it breaks %q: %s\n%s", w.broken.promise, w.broken.how, w.traceEnd(linesShown))
		}
	})
}

func (w *world) handOverFirstTask() {
	w.startOn(string(w.issues[0].Ref.Key))
	w.drain()
	w.repo.worktrees[0].dirty = w.repo.edit()
	w.command(intent{role: drafting, task: 1})
	w.drain()
}

func TestParkingAtAnyPointOfALaunchLosesNoAgent(t *testing.T) {
	t.Parallel()
	for steps, overtaken := 0, true; overtaken && !t.Failed(); steps++ {
		scene(t, func(w *world) {
			w.start()
			w.drain()
			w.command(intent{role: moving, task: 1, to: task.CIRed})
			mover := w.processes[0]
			overtaken = !w.run(steps)
			mover.stalledUntil = w.turn + 2
			w.command(intent{role: parking, task: 1})
			w.drain()
			w.command(intent{role: resuming, task: 1})
			w.drain()
			w.require(len(w.model.begun) == 2, losesNoEffect, "%d agents ran", len(w.model.begun))
		})
	}
}

func TestAWithdrawnRunForgetsOnlyWhatNoOtherHasSeen(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		checks := func(unit, lint task.CheckState) {
			w.addCheck(w.pulls[0].Head, "unit", unit)
			w.addCheck(w.pulls[0].Head, "lint", lint)
			w.now = w.now.Add(settleTime)
			w.poll()
			w.drain()
		}
		const red, green = task.CheckFailure, task.CheckSuccess
		checks(red, green)
		checks(green, green)
		w.settings.Projects[0].Agents.MaxParallel = 0
		checks(red, red)
		checks(green, green)
		w.settings = w.team.settings()
		checks(red, green)
		w.require(len(w.model.begun) == 2, actsOnce, "%d agents ran", len(w.model.begun))
		checks(green, green)
		checks(green, red)
		w.require(len(w.model.begun) == 3, losesNoEffect, "%d agents ran", len(w.model.begun))
	})
}

func TestACommandThatCrashedIsNotRepeatedOverAPerson(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.command(intent{role: readying, task: 1})
		pr := w.pulls[0]
		for pr.Draft && w.step() {
			continue
		}
		w.kill(w.last)
		w.toggleByHand(pr)
		for _, next := range []role{parking, resuming} {
			w.command(intent{role: next, task: 1})
			w.drain()
		}
		w.require(pr.Draft, peopleOutrank, "the pull request is ready again")
	})
}

func TestASlowCommandBringsNoReplacedPullRequestBack(t *testing.T) {
	t.Parallel()
	for steps, overtaken := 0, true; overtaken && !t.Failed(); steps++ {
		scene(t, func(w *world) {
			w.handOverFirstTask()
			w.closePull(w.pulls[0])
			w.command(intent{role: readying, task: 1})
			slow := w.processes[0]
			overtaken = !w.run(steps)
			slow.stalledUntil = w.turn + 2
			w.command(intent{role: drafting, task: 1})
			w.drain()
			known := w.model.tasks[0].stored.PR.Ref
			w.require(known == w.pulls[1].Ref, convergence, "the task has %s", known)
		})
	}
}

func TestAnEffectThatAMoveHasOvertakenHidesNoDraftByHand(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.command(intent{role: readying, task: 1})
		w.drain()
		pr, first := w.pulls[0], w.model.tasks[0]
		pr.Reviews = []task.Review{{ID: "review", Author: task.Account{Login: "reviewer-a"}, State: task.ReviewChangesRequested, At: w.stamp()}}
		w.touch(pr)
		w.poll()
		poller := w.processes[0]
		for (first.stored.State != task.RequestChanges || w.waiting[0].name != "Fetch") && w.step() {
			continue
		}
		poller.stalledUntil = w.turn + 2
		w.command(intent{role: moving, task: 1, to: task.WaitingReview})
		w.run(mostSteps)
		w.toggleByHand(pr)
		w.drain()
		w.require(first.stored.Held, peopleOutrank, "the draft is not held")
	})
}

func TestAHandoverOfWhatIsPushedAlreadyJudgesNoHeadBeforeIt(t *testing.T) {
	t.Parallel()
	for _, amends := range []bool{false, true} {
		scene(t, func(w *world) {
			w.handOverFirstTask()
			r, pr := &w.repo, w.pulls[0]
			branch, first := pr.Branch, pr.Head
			push := func(parent task.SHA, added work) task.SHA {
				pr.Branch = "lagging" // so that it does not follow
				r.setBranch(branch, r.commit(parent, added))
				w.track(branch, r.local[branch], true)
				w.push(branch, r.local[branch])
				pr.Branch = branch
				return r.local[branch]
			}
			between := push(first, r.edit())
			push(map[bool]task.SHA{false: between, true: first}[amends], r.workIn(between)|r.edit())
			w.command(intent{role: parking, task: 1})
			w.drain()
			w.command(intent{role: drafting, task: 1})
			w.drain()
			pr.Head = between
			w.touch(pr)
			for range 2 {
				w.pollAndWait()
				w.now = w.now.Add(settleTime)
			}
			w.expectState(task.Draft)
		})
	}
}

func TestAdoptingAReplacementBeforeAPollHasSeenTheClosingMakesNoSecondTask(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.closePull(w.pulls[0])
		replacement := w.openPull(w.pulls[0].Branch, true)
		w.adoptPull(replacement)
		w.drain()
		w.pollAndWait()
		w.require(len(w.model.tasks) == 1 && w.model.tasks[0].stored.PR.Ref == replacement.Ref, actsOnce, "there are %d tasks", len(w.model.tasks))
	})
}

func TestADraftHandsNothingOverInAPullRequestThatItKnowsToBeClosed(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.closePull(w.pulls[0])
		w.pollAndWait()
		w.repo.worktrees[0].dirty = w.repo.edit()
		w.odds.stale = 1000
		w.command(intent{role: drafting, task: 1})
		w.drain()
		w.odds.stale = 0
		w.require(len(w.pulls) == 2, losesNoEffect, "there are %d pull requests", len(w.pulls))
	})
}

func TestAPollConfirmsNoFactsThatACommandHasStoredSinceItBegan(t *testing.T) {
	t.Parallel()
	for steps, overtaken := 0, true; overtaken && !t.Failed(); steps++ {
		scene(t, func(w *world) {
			w.handOverFirstTask()
			w.merge(w.pulls[0])
			w.command(intent{role: moving, task: 1, to: task.ReadyToReview})
			mover := w.processes[0]
			overtaken = !w.run(steps)
			mover.stalledUntil = w.turn + 1
			w.odds.stale = 1000
			w.poll()
			poller := w.processes[len(w.processes)-1]
			for !slices.ContainsFunc(w.waiting, func(c *call) bool { return c.by == poller && c.name == "Probe" }) && w.step() {
				continue
			}
			mover.stalledUntil, poller.stalledUntil = 0, w.turn+1
			w.run(mostSteps)
			poller.stalledUntil = 0
			w.drain()
			w.odds.stale = 0
			w.require(w.model.tasks[0].stored.Open(), needsAnswer, "a poll that was shown no merge has closed the task")
		})
	}
}
