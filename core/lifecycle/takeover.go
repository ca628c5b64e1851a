package lifecycle

import "fmt"

// TakeOver makes the task the user's, whoever has opened or will open its pull request.
func (s *Step) TakeOver() error {
	t := &s.task
	switch {
	case t.IsReview():
		return fmt.Errorf("you are the reviewer of %s; `pablo close %d` first, to take it over", t.PR.Ref, t.ID)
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
