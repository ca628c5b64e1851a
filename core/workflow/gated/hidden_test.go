package gated_test

import (
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
)

const (
	// dataGate always fails on a hidden path, and noisyGate while the price is 13.
	dataGate  = "read-data"
	noisyGate = "noisy"
)

func TestNoRetryIsSpentOnAPathThatTheSandboxHides(t *testing.T) {
	t.Parallel()
	for workflow, writer := range map[task.Agent]task.Agent{"build": task.Builder, "fix": task.Fixer} {
		w := newWorld(t)
		w.gates = []string{dataGate}
		w.agent(writer, builds(files{"price.txt": "12"}), builds(files{"price.txt": "14"}), builds(files{"price.txt": "15"}))
		w.ends(w.run(workflow), task.RunFailed, "the sandbox hides /data/prices; no agent can mend that")
		expect.Same(t, len(w.turnsOf(writer)), 1)
		expect.Same(t, w.folders[w.scratch()]["price.txt"], "12")
	}
}

func TestAHiddenPathThatTheAgentsWorkAsksForGoesBackToIt(t *testing.T) {
	w := setUp(t)
	w.gates = []string{noisyGate}
	w.agent(task.Builder, builds(files{"price.txt": "13"}), builds(files{"price.txt": "12"}))
	w.ends(w.run("build"), task.RunDone)
}
