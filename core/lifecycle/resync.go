package lifecycle

// SyncAgain has the next poll sync the task, without waiting for the schedule.
func (s *Step) SyncAgain() { s.task.Sync.Due = true }
