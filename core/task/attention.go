package task

import "time"

// FlagKind is a reason for which a task needs its owner.
type FlagKind string

// The kinds of flag.
const (
	FlagEffectFailed FlagKind = "effect-failed"
	FlagRunFailed    FlagKind = "run-failed"
	FlagConflict     FlagKind = "conflict"
	FlagConsent      FlagKind = "consent"
	FlagQuestion     FlagKind = "question"
	FlagHeld         FlagKind = "held"
	FlagSession      FlagKind = "session"
	FlagWorkKept     FlagKind = "work-kept"
	FlagWorkAside    FlagKind = "work-aside"
	FlagPullClosed   FlagKind = "pull-closed"
	FlagCIStuck      FlagKind = "ci-stuck"
	FlagNoReview     FlagKind = "no-review"
	FlagReadyToMerge FlagKind = "ready-to-merge"
	FlagMergeBlocked FlagKind = "merge-blocked"
	FlagEjected      FlagKind = "ejected"
	FlagUnanswered   FlagKind = "unanswered"
	FlagLateFeedback FlagKind = "late-feedback"
	FlagQAFailed     FlagKind = "qa-failed"
	FlagUnknownState FlagKind = "unknown-state"
)

// Flag calls for attention without moving the task. Flags are worked out from the task, never stored.
type Flag struct {
	Kind FlagKind
	// Evidence changes when the flag is news again.
	Evidence Evidence
	Text     string
}

// Dismissal hides a flag until its evidence changes.
type Dismissal struct {
	Kind     FlagKind  `json:"kind"`
	Evidence Evidence  `json:"evidence"`
	At       time.Time `json:"at"`
}

// Attention is what the user has been told about a task, and has answered.
type Attention struct {
	Dismissed []Dismissal `json:"dismissed,omitempty"`
	// DismissedUpTo is the time of the newest remark that the user has dismissed, on the forge's clock.
	DismissedUpTo time.Time `json:"dismissed_up_to,omitzero"`
	// Alerted is the evidence that has already been announced.
	Alerted []Evidence `json:"alerted,omitempty"`
	// YourTurn is whose turn it was at the last look.
	YourTurn bool `json:"your_turn,omitempty"`
	// Unread is the latest thing that happened since the user last looked at the task.
	Unread string `json:"unread,omitempty"`
}
