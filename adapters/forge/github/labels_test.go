package github_test

import "pablo/core/task"

func (w forgeWorld) AddLabels(repo task.Repo, names ...string) {
	w.Repo(repo.String()).AddLabels(names...)
}
