package simulation

import (
	"testing"

	"pablo/core/command"
	"pablo/core/task"
)

func TestAnUndoneHeadThatTheForgeShowsLateIsNotJudged(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		pr := w.pulls[0]
		pr.Branch = "lagging" // so that it follows no push
		rebase := func() task.SHA {
			w.advanceTrunk()
			w.syncAs(command.SyncRequest{Task: 1, Apply: true})
			w.drain()
			return w.model.tasks[0].stored.Sync.Last.To
		}
		undone := rebase()
		w.undo(w.model.tasks[0].stored)
		w.drain()
		w.pollAndWait()
		rebase()
		pr.Branch, pr.Head = w.model.tasks[0].stored.Branch, undone
		w.touch(pr)
		for range 2 {
			w.pollAndWait()
			w.now = w.now.Add(settleTime)
		}
		w.expectState(task.Draft)
	})
}
