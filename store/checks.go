package store

import "pablo/core/task"

func checkHistoryKey(project task.Project) key { return append(kindCheckHistory.key(), project...) }

func (r reader) CheckHistory(project task.Project) (task.CheckHistory, error) {
	history, _, err := get[task.CheckHistory](r.tx, checkHistoryKey(project))
	return history, err
}

func (w *writer) PutCheckHistory(project task.Project, history task.CheckHistory) error {
	return put(w, checkHistoryKey(project), history)
}
