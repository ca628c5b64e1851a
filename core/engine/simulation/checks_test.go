package simulation

import "pablo/core/task"

// No promise rests on how flaky a check is, so the simulated store forgets that.

func (*records) CheckHistory(task.Project) (task.CheckHistory, error) { return nil, nil }

func (*records) PutCheckHistory(task.Project, task.CheckHistory) error { return nil }
