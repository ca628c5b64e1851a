package task

import (
	"slices"
	"time"
)

// Verdict is what a commit's checks add up to.
type Verdict string

// Unknown means that the checks have not been read, not that there are none. It never moves a task.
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

// CheckState is how a check has ended, or else what it waits for. Each forge translates its own states into these.
type CheckState string

// The states of a check.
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
	// CheckAwaitingApproval is a run of CI that a maintainer has yet to allow.
	CheckAwaitingApproval CheckState = "AWAITING_APPROVAL"
	// CheckManual is a job that a person has to start, and that holds its pipeline up until then.
	CheckManual     CheckState = "MANUAL"
	CheckExpected   CheckState = "EXPECTED"
	CheckRequested  CheckState = "REQUESTED"
	CheckWaiting    CheckState = "WAITING"
	CheckQueued     CheckState = "QUEUED"
	CheckInProgress CheckState = "IN_PROGRESS"
	// CheckPending also stands for any state that pablo does not know.
	CheckPending CheckState = "PENDING"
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

// CIRun is the forge's id of one run of a workflow or pipeline. A later run has a higher one.
type CIRun = int64

// Check is a job of the forge's CI, or a status that something outside has reported. A run of a workflow
// whose state none of its jobs shows is a check too, under the workflow's name.
type Check struct {
	// ID grows with each re-run. A status has none.
	ID       int64  `json:"id,omitempty"`
	Name     string `json:"name"`
	Workflow string `json:"workflow,omitempty"`
	// WorkflowID tells two workflows of one name apart.
	WorkflowID int64      `json:"workflow_id,omitempty"`
	Event      string     `json:"event,omitempty"`
	App        string     `json:"app,omitempty"`
	State      CheckState `json:"state"`
	Started    time.Time  `json:"started,omitzero"`
	Ended      time.Time  `json:"ended,omitzero"`
	// WorkflowRun is the run or pipeline that a job is part of. The forge holds such a job's log, and can re-run it.
	WorkflowRun CIRun `json:"workflow_run,omitempty"`
	// Current is set where the forge shows that no re-run has replaced the job, though a later one has its name.
	Current     bool   `json:"current,omitempty"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
}

// Running reports whether the check has yet to end.
func (c Check) Running() bool {
	return c.State.Verdict() == Pending && !slices.Contains([]CheckState{CheckCancelled, CheckStale, CheckAwaitingApproval, CheckManual}, c.State)
}
