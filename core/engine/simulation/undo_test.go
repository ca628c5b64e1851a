package simulation

import (
	"testing"
	"time"

	"pablo/core/command"
	"pablo/core/task"
)

func TestAnUndoneHeadIsJudgedOnlyOnceTheForgeHasHadTimeToPassIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rebasedAgain bool
		later        time.Duration
		want         task.State
	}{
		"shown late":                     {want: task.Draft},
		"shown late, after another push": {rebasedAgain: true, want: task.Draft},
		"pushed again by hand":           {later: time.Hour, want: task.WaitingReview},
	} {
		t.Run(name, func(t *testing.T) {
			scene(t, func(w *world) {
				w.handOverFirstTask()
				pr, first := w.pulls[0], w.model.tasks[0]
				pr.Branch = "lagging" // so that it follows no push
				rebase := func() task.SHA {
					w.advanceTrunk()
					w.syncAs(command.SyncRequest{Task: 1, Apply: true})
					w.drain()
					return first.stored.Sync.Last.To
				}
				undone := rebase()
				w.undoSync(1)
				w.drain()
				w.addCheck(pr.Head, "unit", task.CheckQueued)
				w.now = w.now.Add(c.later)
				w.pollAndWait()
				if c.rebasedAgain {
					rebase()
				}
				if c.later > 0 {
					w.push(first.stored.Branch, undone)
					first.superseded = nil
				}
				pr.Branch, pr.Head = first.stored.Branch, undone
				w.touch(pr)
				for range 2 {
					w.pollAndWait()
					w.now = w.now.Add(settleTime)
				}
				w.expectState(c.want)
			})
		})
	}
}

func TestAHeadThatWasPushedBackBeforeAnyPollIsJudged(t *testing.T) {
	t.Parallel()
	for pushedBack, want := range map[bool]task.State{true: task.WaitingReview, false: task.Draft} {
		scene(t, func(w *world) {
			w.handOverFirstTask()
			pr, branch := w.pulls[0], w.model.tasks[0].stored.Branch
			pr.Branch = "lagging" // so that it follows no push
			w.advanceTrunk()
			w.syncAs(command.SyncRequest{Task: 1, Apply: true})
			w.drain()
			if pushedBack {
				w.push(branch, pr.Head)
				w.repo.tracking[branch] = pr.Head
			}
			pr.Branch = branch
			for range 3 {
				w.pollAndWait()
				w.now = w.now.Add(10 * time.Minute)
			}
			w.expectState(want)
		})
	}
}

func TestAConflictWhoseResolutionWasUndoneWaitsForTheUser(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		r := &w.repo
		w.team.focus, w.team.autoApply = onSync, true
		w.settings = w.team.settings()
		r.made = 1<<2 - 1 // the next edit clashes, as does each third
		w.handOverFirstTask()
		w.push(trunk, r.commitBy(colleague, r.remote[trunk], r.edits(3)))
		resolversAfter := func(sync func()) int {
			w.now = w.now.Add(time.Hour)
			w.pollAndWait()
			sync()
			w.drain()
			return len(where(w.model.lastRuns, func(run task.Run) bool { return run.Name == task.Resolver }))
		}
		w.require(resolversAfter(w.syncDue) == 1 && w.model.tasks[0].stored.Sync.Last != nil, losesNoEffect, "the schedule resolved nothing")
		w.undoSync(1)
		w.drain()
		w.push(w.pulls[0].Branch, r.commit(r.remote[w.pulls[0].Branch], 0))
		w.require(resolversAfter(w.syncDue) == 1, actsOnce, "the schedule resolved it again")
		byHand := func() { w.syncAs(command.SyncRequest{Task: 1, Apply: true}) }
		w.require(resolversAfter(byHand) == 2, losesNoEffect, "the user cannot have it resolved again")
	})
}
