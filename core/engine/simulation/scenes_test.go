package simulation

import (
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
		if w.finish(); w.broken != nil {
			t.Errorf("it breaks %q: %s\n%s", w.broken.promise, w.broken.how, w.traceEnd(linesShown))
		}
	})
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
