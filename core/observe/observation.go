package observe

import (
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Apply takes in what was seen of a task, and makes the transitions that follow.
func (seen *Observation) Apply(s *lifecycle.Step, pass *lifecycle.Pass) (confirmed bool) {
	if seen.Issue != nil {
		s.SeeIssue(*seen.Issue)
	}
	if !seen.Confirmed || seen.Pull != nil && !s.SeePull(*seen.Pull) {
		return false
	}
	s.SeeRequest(seen.requested)
	s.Advance(pass)
	return true
}

// Observation is what one poll has learnt about one task.
type Observation struct {
	// Task is replaced and never edited, since sources that have yet to answer still read it.
	Task *task.Task
	// forge is the source that is asked for its pull request, if any is.
	forge task.SourceName
	// Due is set while there is news to decide on.
	Due bool
	// Confirmed is set when the forge has answered for the task: with pull, or that nothing has changed.
	Confirmed bool
	Pull      *task.PullRequest
	Issue     *task.Issue
	Pass      lifecycle.Pass
	// requested is when the user's review was asked for, if it is awaited.
	requested time.Time
	// Overtaken is set once a command has changed the task, so that answers which are still to come are out of date.
	Overtaken bool
}
