// Package lifecycle decides what happens to a task: task + facts + time → transitions and effects.
// It does no I/O and reads no clock.
package lifecycle

import (
	"slices"
	"time"

	"pablo/core/task"
)

// Rules are one project's process.
type Rules struct {
	Table    Table
	CI       CIRules
	Review   ReviewRules
	QA       QARules
	Merge    MergeRules
	Autonomy Autonomy
	// Writers are the agents whose launch is a write.
	Writers []task.Agent
	// Several is set if there are other projects, whose issues' numbers could clash.
	Several bool
	// NoBuilder is set if the user has switched off the agent that would do their work.
	NoBuilder bool
}

// Spoken is what a sentence calls the task.
func (s TaskView) Spoken() string { return task.Spoken(s.task.Name(s.Rules.Several)) }

// Statuses lists the issue statuses that the rules wait for or set.
func (r Rules) Statuses() []string {
	names := slices.Concat(r.QA.FailedStatus, r.QA.PassedStatus)
	for _, row := range r.Table {
		for _, check := range row.Checks {
			if check.When.Fact == HasStatus {
				names = append(names, check.When.Arg)
			}
		}
		for _, action := range row.OnEnter {
			if action.Verb == task.TrackerStatus {
				names = append(names, action.Arg)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CIRules say what green means.
type CIRules struct {
	IgnoreChecks []string
	Settle       time.Duration
	StuckAfter   time.Duration
}

// ReviewRules say which reviews count.
type ReviewRules struct {
	AllowBots []string
	// Ignore names machine accounts, which the forge takes for people.
	Ignore []string
	// MinApprovals is zero to go by what the forge requires.
	MinApprovals int
	Rerequest    bool
	NudgeAfter   time.Duration
}

// QARules say how testers give their verdict.
type QARules struct {
	// Configured is whether any qa key is set. Without one, an approved task is ready to merge at once.
	Configured    bool
	FailedLabel   string
	FailedComment string
	FailedStatus  []string
	PassedLabel   string
	PassedStatus  []string
}

// MergeRules say what else holds a merge up.
type MergeRules struct {
	HoldLabels []string
}

// Level is how freely pablo takes one kind of action on its own.
type Level string

// The levels of autonomy.
const (
	Do    Level = "do"
	Tell  Level = "tell"
	Ask   Level = "ask"
	Never Level = "never"
)

// Autonomy gives each kind of action its level.
type Autonomy struct {
	Write, Act, Delete Level
}

// DefaultRules are the rules where nothing is configured.
func DefaultRules() Rules {
	return Rules{
		Table:    BuiltIn(),
		CI:       CIRules{Settle: 90 * time.Second, StuckAfter: 2 * time.Hour},
		Review:   ReviewRules{Rerequest: true, NudgeAfter: 24 * time.Hour},
		QA:       QARules{FailedLabel: "qa-failed"},
		Merge:    MergeRules{HoldLabels: []string{"do not merge", "don't merge", "no merge", "dnm", "hold", "on hold", "blocked", "wip", "work in progress", "not ready"}},
		Autonomy: Autonomy{Write: Do, Act: Tell, Delete: Tell},
	}
}
