package ledger

import (
	"fmt"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Event is one thing that happened to a task: a transition, or else a note.
type Event struct {
	Task       task.ID
	Label      string
	Title      string
	Emoji      string
	Naming     lifecycle.Naming
	Transition *task.Transition
	Note       string
}

// Outcome is what a command did.
type Outcome struct {
	// Task is the task as the command left it. It is zero for a command on several.
	Task   task.Task
	Events []Event
	// Warnings are troubles that did not keep the command from its work.
	Warnings []string
}

// Report adds what steps have done to the outcome. Update does so for those that it commits.
func (l *Ledger) Report(steps ...*lifecycle.Step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range steps {
		l.outcome.Events = append(l.outcome.Events, l.eventsOf(s)...)
	}
}

func (l *Ledger) eventsOf(s *lifecycle.Step) []Event {
	about := Event{Task: s.Task().ID, Label: s.Task().Name(l.Several()), Title: s.Task().Title, Naming: s.Rules.Naming()}
	var notes, moves []Event
	for _, note := range s.Notes {
		event := about
		event.Note = note.Text
		notes = append(notes, event)
	}
	for _, transition := range s.Transitions {
		row, _ := s.Rules.Table.Row(transition.To)
		event := about
		event.Transition, event.Emoji = &transition, about.Naming.Emoji(transition.To, row.Emoji)
		moves = append(moves, event)
	}
	// Notes lead up to a move, but nothing comes before a task's first.
	if len(moves) > 0 && moves[0].Transition.From == "" {
		return append(moves, notes...)
	}
	return append(notes, moves...)
}

// Notef adds an event that concerns no one task.
func (l *Ledger) Notef(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcome.Events = append(l.outcome.Events, Event{Note: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning, unless the call has given the same one.
func (l *Ledger) Warnf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if warning := fmt.Sprintf(format, args...); !slices.Contains(l.outcome.Warnings, warning) {
		l.outcome.Warnings = append(l.outcome.Warnings, warning)
	}
}

// Notice stores a standing condition, and warns of it the first time.
func (l *Ledger) Notice(shared *task.Shared, key task.NoticeKey, text string) {
	if shared.Notices[key] == text {
		return
	}
	if shared.Notices == nil {
		shared.Notices = map[task.NoticeKey]string{}
	}
	shared.Notices[key] = text
	l.Warnf("%s", text)
}

// HasEvents reports whether the call has done anything yet.
func (l *Ledger) HasEvents() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.outcome.Events) > 0
}

// TakeOutcome returns what has happened since it was last called.
func (l *Ledger) TakeOutcome() Outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	outcome := l.outcome
	l.outcome = Outcome{}
	return outcome
}
