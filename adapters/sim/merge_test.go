package sim_test

import (
	"pablo/core/expect"
	"pablo/core/task"
)

func (w forgeWorld) SetMergeOptions(repo task.Repo, options task.MergeOptions) {
	w.repos[repo].SetMergeOptions(options)
}

func (w forgeWorld) Dequeue(ref task.PullRef, by task.Login, reason string) {
	expect.OK(w.t, w.pull(ref).Dequeue(by, reason))
}
