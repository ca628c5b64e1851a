package lifecycle

// TakeOver makes the task the user's, whoever has opened or will open its pull request.
func (s *Step) TakeOver() error {
	t := &s.task
	switch {
	case t.Owned:
		return nil
	case t.OnlyWatched():
		s.Notef("took %s over from %s, as you asked", t.PR.Ref, t.PR.Author)
	default:
		s.Notef("took the branch %s over, as you asked", t.Branch)
	}
	t.Owned = true
	t.Revision++
	return nil
}

// unreadSinceTakeOver reports whether the stored pull request still lacks what its new owner has to answer.
func (s TaskView) unreadSinceTakeOver() bool {
	return s.task.Owned && s.task.PR != nil && s.task.PR.ReadAsWatcher
}
