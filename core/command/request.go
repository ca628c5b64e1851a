package command

import (
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// BriefRequest says what a brief is about.
type BriefRequest struct {
	// Files replace those that the task has touched, planned or mentioned.
	Files     []string
	SkipGates bool
}

// SyncRequest is a sync that the user has asked for.
type SyncRequest struct {
	// Task is zero for every open task that is not parked, in Project if that is set.
	Task    task.ID
	Project task.Project
	// Apply acts, where otherwise the sync is a dry run. Retry also gives the resolver a conflict again that it has left to a person.
	Apply, Retry bool
	// Instruction is the user's first message to the resolver, if a conflict calls for one. It is masked.
	Instruction string
	// Tell, if set, is told what is taking a moment.
	Tell func(doing string)
}

// SyncOutcome is what a sync found and did.
type SyncOutcome struct {
	ledger.Outcome
	Results []rebase.Result
}

// Session is how a person goes on from where an agent left off.
type Session struct {
	Dir   string
	Words []string
	// Line is the two together, for any shell.
	Line string
	// Warning is set if what the person changes there will not reach the task's branch.
	Warning string
}
