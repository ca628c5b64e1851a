package gated_test

import (
	"fmt"
	"testing"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

func bench(t *testing.T) *world {
	w := setUp(t)
	w.gates = []string{priceGate}
	w.maxAttempts(task.Builder, 1)
	w.roster("eco")
	w.roster("frontier")
	return w
}

// shelved is the commit with a roster's work in the first run.
func (w *world) shelved(roster task.Roster) task.SHA {
	return w.refs["refs/pablo/tasks/1/bench/1/"+string(roster)]
}

func (w *world) models() (models []string) {
	for _, turn := range w.turns {
		models = append(models, turn.Profile.Model)
	}
	return models
}

func TestARosterReplacesTheAgents(t *testing.T) {
	w := bench(t)
	w.ends(w.runWith("build", task.Flow{Rosters: []task.Roster{"eco"}}), task.RunDone)
	expect.Same(t, fmt.Sprint(w.models()), "[eco]")
}

func TestABenchKeepsEachRostersWorkAndNeverHolds(t *testing.T) {
	w := bench(t)
	w.settings.HoldAfter = []string{"build"}
	w.agent(task.Builder, blocked(nil), builds(files{"price.txt": "13"}), builds(files{"price.txt": "12"}))
	w.ends(w.run("bench"), task.RunDone,
		"| default | red | 1 |", "| eco | red | 1 |", "| frontier | green | 1 |", "| 100 | $0.25 |", "default: builder is blocked", "3 turns")
	expect.Same(t, fmt.Sprint(w.models()), "[ eco frontier]")
	expect.Same(t, w.at(w.shelved("eco"))["price.txt"]+" "+w.at(w.shelved("frontier"))["price.txt"], "13 12")
	expect.Same(t, w.tip(), w.base)
	expect.Same(t, len(w.folders), 0)
}

func TestABenchTakesEachNamedRosterOnceAndIsRedIfAllAre(t *testing.T) {
	w := bench(t)
	w.agent(task.Builder, builds(nil))
	w.ends(w.runWith("bench", task.Flow{Rosters: []task.Roster{"frontier", "eco", "frontier"}}), task.RunFailed, "no roster passed")
	expect.Same(t, fmt.Sprint(w.models()), "[frontier eco]")
}

func TestASpentQuotaEndsTheWholeBench(t *testing.T) {
	w := bench(t)
	w.agent(task.Builder, reply{err: agent.ErrQuotaSpent})
	w.ends(w.run("bench"), task.RunFailed, agent.ErrQuotaSpent.Error())
	expect.Same(t, len(w.turns), 1)
}

func TestAnInterruptedBenchGoesOnWithItsRosterFromTheSameCommit(t *testing.T) {
	w := bench(t)
	good := builds(files{"price.txt": "12"})
	w.agent(task.Builder, good, good.while(func() { panic(killed{}) }), good)
	w.ends(w.run("bench"), task.RunInterrupted)
	later := w.commit(files{"later.txt": "later"})

	w.ends(w.goOn(), task.RunDone, "| default | green | 1 |", "| eco | green | 2 |", "| frontier | green | 1 |")
	expect.Same(t, w.commits[w.shelved("eco")].parent, w.base)
	expect.Same(t, w.commits[w.shelved("frontier")].parent, w.base)
	expect.Same(t, w.tip(), later)
}
