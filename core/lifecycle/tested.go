package lifecycle

import "pablo/core/task"

// noteTested keeps the commit that QA is given, and the one that the task leaves QA with. The task has yet to move.
func (s *Step) noteTested(to task.State) {
	if s.task.PR == nil || to == task.Waiting || s.task.State == task.Waiting && s.task.Tested.From != "" && s.task.Tested.To == "" {
		return // parking ends no round of QA, and resuming begins none
	}
	switch next, _ := s.Rules.Table.Row(to); {
	case next.does(task.QABaseline):
		s.task.Tested = task.Tested{From: s.task.PR.Head}
	case s.row().does(task.QABaseline):
		s.task.Tested.To = s.task.PR.Head
	}
}
