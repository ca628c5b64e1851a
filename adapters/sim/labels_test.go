package sim_test

import "pablo/core/task"

func (w forgeWorld) AddLabels(repo task.Repo, names ...string) { w.repos[repo].AddLabels(names...) }
