package runs

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/task"
)

// Limits on what the user may tell an agent, which pays for all of it at every step.
const (
	LongestMessage = 32 << 10
	mostUnsent     = 20
)

// Conversation lists a run's earlier runs and follow-ups with it, oldest first.
func Conversation(all []task.Run, of task.Run) []task.Run {
	return slices.DeleteFunc(slices.Clone(all), func(run task.Run) bool { return run.Conversation() != of.Conversation() })
}

// HasAgent reports whether a run has an agent to talk to, or will have.
func HasAgent(run task.Run) bool {
	_, session := run.Speaker()
	return run.Name != task.Setup && run.Name != task.CommitWriter && (run.Status.Active() || session != "" || Unfinished(run))
}

// lastHeardOf is when a run was last asked for, told something, or asked something itself.
func lastHeardOf(run task.Run) time.Time {
	at := run.Queued
	if n := len(run.Messages); n > 0 && run.Messages[n-1].At.After(at) {
		at = run.Messages[n-1].At
	}
	if n := len(run.Phases); n > 0 && run.Hold.Kind == task.HoldBlocked && run.Phases[n-1].Ended.After(at) {
		at = run.Phases[n-1].Ended
	}
	return at
}

// LastDealtWith is the run whose agent the user last dealt with, or zero. One that pablo has launched by itself
// does not take the place of one that has yet to end.
func LastDealtWith(all []task.Run) (last task.Run) {
	all = slices.DeleteFunc(slices.Clone(all), func(run task.Run) bool { return !HasAgent(run) })
	slices.SortStableFunc(all, func(a, b task.Run) int { return lastHeardOf(a).Compare(lastHeardOf(b)) })
	for _, run := range all {
		wanted := run.Cause.By == task.ByUser || len(run.Messages) > 0 || run.Hold.Kind == task.HoldBlocked
		if wanted || !last.Status.Active() {
			last = run
		}
	}
	return last
}

// Addressee is the run that a message is for where none is named, or zero. A question comes first.
func Addressee(all []task.Run) task.Run {
	for _, run := range slices.Backward(all) {
		if run.Hold.Kind == task.HoldBlocked {
			return run
		}
	}
	return LastDealtWith(all)
}

// Tell adds a message. Saying again what a crash left unsent does not have it sent twice.
func Tell(run *task.Run, words string, now time.Time) error {
	if !run.Status.Active() && slices.ContainsFunc(run.Messages, func(m task.Message) bool { return m.Waits() && m.Text == words }) {
		return nil
	}
	if first := slices.IndexFunc(run.Messages, task.Message.Waits); first >= 0 && len(run.Messages)-first >= mostUnsent && run.Status.Active() {
		return fmt.Errorf("%d messages wait for run %d already; `pablo show %d` says when it has taken them", mostUnsent, run.ID, run.Task)
	}
	run.Messages = append(run.Messages, task.Message{At: now, Text: words, Delivery: task.Unsent, After: run.Hold.Question})
	return nil
}

// Send records the unsent messages as being given to an agent, and returns their texts. after is its last answer, if that will be replaced.
func Send(run *task.Run, to task.Agent, after string) (texts []string) {
	for i := range run.Messages {
		if m := &run.Messages[i]; m.Waits() {
			if len(texts) == 0 && m.After == "" {
				m.After = after
			}
			m.Delivery, m.To, texts = task.Sending, to, append(texts, m.Text)
		}
	}
	return texts
}

// Settle records what became of the oldest message that is being sent.
func Settle(run *task.Run, delivery task.Delivery, after string) {
	if i := slices.IndexFunc(run.Messages, func(m task.Message) bool { return m.Delivery == task.Sending }); i >= 0 {
		run.Messages[i].Delivery = delivery
		if after != "" {
			run.Messages[i].After = after
		}
	}
}

// giveUpMessages is for a run that has ended. Nobody knows whether one that was being sent has arrived, so it is
// never sent again. The unsent ones outlast a crash, and a finished run passes them on.
func giveUpMessages(run *task.Run) {
	for i, m := range run.Messages {
		if m.Delivery == task.Sending || m.Waits() && run.Status != task.RunInterrupted && run.Status != task.RunDone {
			run.Messages[i].Delivery = task.Undelivered
		}
	}
}

// PassOn makes next the follow-up of a run that has ended, and moves the unsent messages to it.
func PassOn(ended, next *task.Run) {
	agent, session := ended.Speaker()
	analyst := ended.Follows.ReadOnly || ended.Follows.First == 0 && len(ended.Phases) == 0 && ended.Name != task.Resolver
	next.Follows = task.FollowUp{First: ended.Conversation(), Agent: agent, Session: session, ReadOnly: analyst}
	next.Head, next.Harness, next.Dir = ended.Head, ended.HarnessOf(agent), ended.Dir
	if ended.Flow != nil {
		next.Flow = &task.Flow{Request: ended.Flow.Request, Rosters: ended.Flow.Rosters, Ungated: ended.Flow.Ungated}
	}
	next.Messages = slices.DeleteFunc(slices.Clone(ended.Messages), func(m task.Message) bool { return !m.Waits() })
	ended.Messages = slices.DeleteFunc(ended.Messages, task.Message.Waits)
}

// Unfinished reports whether a workflow that has ended can go on where it stopped: after a crash, or at an agent's phase.
func Unfinished(run task.Run) bool {
	if run.Flow == nil || run.Status.Active() || run.Status == task.RunDone {
		return false
	}
	n := len(run.Phases)
	return run.Status == task.RunInterrupted || n > 0 && run.Phases[n-1].Kind == task.AgentPhase && run.Phases[n-1].Result == ""
}

// TakeUp readies a workflow that had failed or was stopped to go on at its last phase, with new attempts and a new budget.
func TakeUp(run *task.Run) {
	phase := &run.Phases[len(run.Phases)-1]
	run.Hold, run.BudgetFrom = task.Hold{Kind: task.HoldEnded, Phase: phase.Name, Why: run.Error}, run.Usage.Cost
	run.Unpriced, phase.Verdict = 0, ""
	for i := range phase.Attempts {
		phase.Attempts[i].Signature = ""
	}
}
