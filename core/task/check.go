package task

import (
	"slices"
	"time"
)

// Verdict is what a commit's checks add up to.
type Verdict string

// Unknown is never "no checks": it moves nothing.
const (
	Unknown Verdict = ""
	Pending Verdict = "pending"
	Red     Verdict = "red"
	Green   Verdict = "green"
)

// String names the verdict, the unknown one included.
func (v Verdict) String() string {
	if v == Unknown {
		return "unknown"
	}
	return string(v)
}

// CheckState is a finished check's conclusion, or else its status. The forge may send values not listed here.
type CheckState string

// The check states that have a rule of their own, and two that are simply unfinished.
const (
	CheckSuccess        CheckState = "SUCCESS"
	CheckNeutral        CheckState = "NEUTRAL"
	CheckSkipped        CheckState = "SKIPPED"
	CheckFailure        CheckState = "FAILURE"
	CheckError          CheckState = "ERROR"
	CheckTimedOut       CheckState = "TIMED_OUT"
	CheckStartupFailure CheckState = "STARTUP_FAILURE"
	CheckActionRequired CheckState = "ACTION_REQUIRED"
	CheckCancelled      CheckState = "CANCELLED"
	CheckStale          CheckState = "STALE"
	// CheckAwaitingApproval is a workflow run that a maintainer has yet to allow.
	CheckAwaitingApproval CheckState = "AWAITING_APPROVAL"
	CheckQueued           CheckState = "QUEUED"
	CheckInProgress       CheckState = "IN_PROGRESS"
)

// Verdict is what one check in this state contributes.
func (s CheckState) Verdict() Verdict {
	switch s {
	case CheckSuccess, CheckNeutral, CheckSkipped:
		return Green
	case CheckFailure, CheckError, CheckTimedOut, CheckStartupFailure, CheckActionRequired:
		return Red
	default:
		return Pending
	}
}

// Check is a check run or a status context. A workflow run whose state none of its jobs shows is one too,
// under the workflow's name.
type Check struct {
	// ID grows with each re-run. Only a check run has one.
	ID int64 `json:"id,omitempty"`
	// Name is a check run's name or a status's context.
	Name     string `json:"name"`
	Workflow string `json:"workflow,omitempty"`
	// WorkflowID tells two workflows of one name apart.
	WorkflowID int64      `json:"workflow_id,omitempty"`
	Event      string     `json:"event,omitempty"`
	App        string     `json:"app,omitempty"`
	State      CheckState `json:"state"`
	Started    time.Time  `json:"started,omitzero"`
	Ended      time.Time  `json:"ended,omitzero"`
	// WorkflowRun is set for a check whose log the forge holds and which it can re-run. It grows with each run.
	WorkflowRun int64  `json:"workflow_run,omitempty"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
}

// Running reports whether the check has yet to end.
func (c Check) Running() bool {
	return c.State.Verdict() == Pending && !slices.Contains([]CheckState{CheckCancelled, CheckStale, CheckAwaitingApproval}, c.State)
}
