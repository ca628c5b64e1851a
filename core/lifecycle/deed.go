package lifecycle

import (
	"slices"
	"strings"

	"pablo/core/task"
)

// Deedf is Notef for something that was done in the user's name, which the digest then tells.
func (s *Step) Deedf(deed task.Deed, format string, args ...any) {
	s.Notef(format, args...)
	s.markDeed(deed)
}

// markDeed makes a deed of the last note.
func (s *Step) markDeed(deed task.Deed) { s.Notes[len(s.Notes)-1].Deed = deed }

// WithoutReason is what a note says was done, less the why that Didf has added.
func WithoutReason(note string) string {
	did, _, _ := strings.Cut(note, ", because ")
	return strings.Replace(did, ", on your command", "", 1)
}

// seenByOthers reports whether an effect changes the forge or the tracker.
func seenByOthers(effect task.Effect) bool {
	return slices.Contains([]task.Verb{task.MarkReady, task.MarkDraft, task.RerunFailed, task.RerunWaiting, task.TrackerStatus}, effect.Verb)
}
