package task

import "time"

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
	CheckQueued         CheckState = "QUEUED"
	CheckInProgress     CheckState = "IN_PROGRESS"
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

// Check is a check run or a status context.
type Check struct {
	// ID grows with each re-run. A status context has none.
	ID int64 `json:"id,omitempty"`
	// Name is a check run's name or a status's context.
	Name     string     `json:"name"`
	Workflow string     `json:"workflow,omitempty"`
	Event    string     `json:"event,omitempty"`
	App      string     `json:"app,omitempty"`
	State    CheckState `json:"state"`
	Started  time.Time  `json:"started,omitzero"`
	// WorkflowRun is set for a check whose log the forge holds and which it can re-run.
	WorkflowRun int64  `json:"workflow_run,omitempty"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
}
