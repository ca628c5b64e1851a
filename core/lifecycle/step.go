package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// Step is one change to a task, built up by its methods and then recorded in one transaction.
// It owns the task that it is given.
type Step struct {
	TaskView
	Transitions []task.Transition
	Notes       []task.Note
	// Discussion is set if the step has seen what is written on the pull request. It is stored apart from the task.
	Discussion *task.Discussion
	// Outcomes are the checks that the step has seen end. They go into the project's history.
	Outcomes []CheckOutcome
}

// TaskView is a task seen under its project's rules at one moment. Its methods only read.
type TaskView struct {
	task  task.Task
	Rules Rules
	Now   time.Time
	// Session is the one that a person has open in the task's folders, in a view that was made With the open ones.
	Session *task.OpenSession
	// asked is when the facts were asked for, if that was before now.
	asked time.Time
}

// View sees a task under these rules, at this moment.
func View(t task.Task, rules Rules, now time.Time) TaskView {
	if t.IsReview() {
		rules.Table = ReviewerTable()
	}
	return TaskView{task: t, Rules: rules, Now: now}
}

// Task is a copy, so that only a Step's methods can change what will be recorded.
func (s TaskView) Task() task.Task { return s.task }

// Begin starts a step.
func Begin(t task.Task, rules Rules, now time.Time) *Step {
	return &Step{TaskView: View(t, rules, now)}
}

// Command is the cause of something that the user asked for.
func Command(format string, args ...any) task.Cause {
	return task.Cause{By: task.ByUser, Why: fmt.Sprintf(format, args...)}
}

// Enter is the one way into a state with its entry effects, for the poller and for commands alike.
func (s *Step) Enter(to task.State, cause task.Cause) {
	first := s.task.State == ""
	s.move(to, cause)
	s.task.Inherited = nil
	row, _ := s.Rules.Table.Row(to)
	for _, action := range row.OnEnter {
		switch {
		case action == task.Action{Verb: task.LaunchAgent, Arg: string(task.TaskAnalyst)} && to == task.InProgress && !first:
			continue
		case action.Verb == task.QABaseline && !cause.At.IsZero():
			s.task.QA = task.QAWindow{Baseline: cause.At}
			continue
		case action.Verb == task.QABaseline:
			s.GuessBaseline()
		case action.Verb == task.MarkDraft:
			s.rememberReviewers()
		case action.Verb == task.MarkReady && cause.By == task.ByUser:
			s.task.Held = false
		}
		s.queue(action)
	}
}

// move changes the state and says why. It cancels the old state's effects and queues none.
func (s *Step) move(to task.State, cause task.Cause) {
	t := &s.task
	if to != task.Waiting { // parking only puts a question off
		for _, effect := range t.Effects {
			s.withdraw(effect)
			if untold := s.Untold(effect); untold != "" {
				s.Didf(t.Cause, "%s", untold)
			}
		}
	}
	s.noteTested(to)
	s.Transitions = append(s.Transitions, task.Transition{At: s.Now, From: t.State, To: to, By: cause.By, Why: cause.Why})
	t.State, t.Since, t.Cause = to, s.Now, cause
	t.Effects, t.Parked, t.FailedRuns = nil, nil, nil
	t.Spent = lists.Union(t.Spent, cause.Evidence...)
	t.Revision++
	// End the user's turn here, so that a flag in the new state raises an alert even at the very next poll.
	t.Attention.YourTurn = t.Attention.YourTurn && s.row().YourTurn
	if cause.By == task.ByPoller {
		t.Attention.Unread = cause.Why
	} else {
		t.Attention.Unread, t.Unplaced = "", t.Unplaced && to == task.Waiting
	}
}

func (s *Step) queue(action task.Action) {
	s.task.Effects = append(s.task.Effects, task.Effect{Action: action, Entry: s.task.Revision})
}

// Notef records what pablo did or left undone.
func (s *Step) Notef(format string, args ...any) {
	s.Notes = append(s.Notes, task.Note{At: s.Now, Text: fmt.Sprintf(format, args...)})
}

// Newsf is Notef, and marks the task unread.
func (s *Step) Newsf(format string, args ...any) {
	s.Notef(format, args...)
	s.markLastNoteUnread()
}

func (s TaskView) row() Row {
	row, _ := s.Rules.Table.Row(s.task.State)
	return row
}

func (s TaskView) checksFor(fact Fact) bool { return s.Rules.Table.Watches(s.task.State, fact) }

func (s TaskView) spent(evidence task.Evidence) bool { return slices.Contains(s.task.Spent, evidence) }
