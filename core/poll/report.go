package poll

import (
	"context"

	"pablo/core/ledger"
	"pablo/core/machine"
	"pablo/core/storage"
	"pablo/core/task"
)

// Request says how to poll.
type Request struct {
	// Project narrows the poll to one project.
	Project task.Project
	// Now cuts short the back-off of sources that have been failing, though never a rate limit.
	Now bool
	// Quick asks only the forge, and only about pull requests whose checks are running.
	Quick bool
	// DryRun reports the first transitions and the effects that they would have, and changes nothing.
	DryRun bool
	// LeaveCleanUp returns before the effects of closed tasks and the logs of red checks, since either can take minutes.
	LeaveCleanUp bool
	// Hurry leaves a log that is slow to come to the analyst that has been started for it.
	Hurry bool
}

// Report is what one poll did.
type Report struct {
	// Busy is set when another process was polling, so that this one did nothing.
	Busy bool
	// Holder is that process.
	Holder storage.Holder
	Events []ledger.Event
	// ChecksRunning is set if a quick poll is worth making. It never is where the user has chosen the interval.
	ChecksRunning bool
	// Problems are what could not be polled or done, each with its cure.
	Problems []string
	Warnings []string
	// Unheard are alerts for which there was no desktop.
	Unheard []machine.Alert
	// CleanUp, if set, does what LeaveCleanUp has left. Other polls may run meanwhile.
	CleanUp func(context.Context) (Report, error)
}
