package ledger

import (
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// CheckHistory is how a project's checks have ended lately.
func (r *Reader) CheckHistory(project task.Project) (task.CheckHistory, error) {
	return Read(r, func(r storage.Reader) (task.CheckHistory, error) { return r.CheckHistory(project) })
}

func (tx *Tx) writeOutcomes(s *lifecycle.Step) error {
	if len(s.Outcomes) == 0 {
		return nil
	}
	project := s.Task().Project
	history, err := tx.CheckHistory(project)
	if err != nil {
		return err
	}
	return tx.writer.PutCheckHistory(project, lifecycle.WithOutcomes(history, s.Outcomes))
}
