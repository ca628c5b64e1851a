package lifecycle

import "pablo/core/task"

// Deedf is Notef for something that was done in the user's name, which the digest then tells.
func (s *Step) Deedf(deed task.Deed, format string, args ...any) {
	s.Notef(format, args...)
	s.markDeed(deed)
}

// markDeed makes a deed of the last note.
func (s *Step) markDeed(deed task.Deed) { s.Notes[len(s.Notes)-1].Deed = deed }
