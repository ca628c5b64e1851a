// Package query reads the store for every screen. It is given nothing that can change a task or start a run.
package query

import (
	"io"
	"time"

	"pablo/core/agent"
	"pablo/core/board"
	"pablo/core/checkout"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/observe"
	"pablo/core/task"
)

// Logs reads the logs of runs and of failed checks.
type Logs interface {
	OpenLog(id task.RunID) (io.ReadCloser, error)
	OpenCheckLog(id task.ID, failure task.FailureID) (io.ReadCloser, error)
}

// ResumeLine is the shell line that reopens a run's session in a folder, or empty if its harness cannot.
type ResumeLine func(run task.Run, profile agent.Profile, in string) string

// Queries answers under the settings and at the time of one call.
type Queries struct {
	ledger     *ledger.Reader
	checkouts  *checkout.Checkouts
	finder     *lookup.Finder
	observer   *observe.Observer
	logs       Logs
	resumeLine ResumeLine
}

// New makes the Queries of one call.
func New(
	ledger *ledger.Reader, checkouts *checkout.Checkouts, finder *lookup.Finder, observer *observe.Observer,
	logs Logs, resumeLine ResumeLine,
) *Queries {
	return &Queries{ledger: ledger, checkouts: checkouts, finder: finder, observer: observer, logs: logs, resumeLine: resumeLine}
}

// Filter says which tasks a view holds.
type Filter struct {
	Project task.Project
	// All adds the closed tasks that are not flagged.
	All bool
}

// Snapshot is the store at one moment, with the rules applied. Making one asks no forge or tracker.
type Snapshot struct {
	Conditions
	Board board.Board
	// Projects are those that are configured.
	Projects []task.Project
	// Several is set if there are several, shown or not, so that names have their project.
	Several bool
	// Agents are those that can be launched in each project.
	Agents map[task.Project][]task.Agent
	// Inbox is as last fetched, less what has become a task since.
	Inbox task.Inbox
	// AwaySince is set once no cockpit has had a key for a long time.
	AwaySince time.Time
}

// Conditions are what holds for the board as a whole.
type Conditions struct {
	Now time.Time
	// Active are the runs that are queued or running.
	Active []task.Run

	Polled       time.Time
	PollInterval time.Duration
	// SuspendedPoller is the id of a process that was suspended in a poll, if there is one.
	SuspendedPoller int
	// Troubles are why some of the board may be out of date, each with its cure.
	Troubles []Trouble
	// Notices are standing conditions that concern no one task.
	Notices []string
	// Pause is set while queued agents are kept from starting.
	Pause      *task.Pause
	SpentToday task.USD
}

// Trouble is a source that is failing.
type Trouble struct {
	Text string
	// Answered is when it last did, if ever.
	Answered time.Time
}

// Detail is all that the store has on one task. Lists are oldest first.
type Detail struct {
	board.Card
	History []task.Transition
	Notes   []task.Note
	Runs    []RunView
	// HasWorktree is set if that is on disk.
	HasWorktree bool
}
