package lifecycle

import "pablo/core/task"

// With no QA, nobody tests a task in needs-testing, so it is shown as what it is.
const (
	ApprovedName  = "approved"
	ApprovedEmoji = "👍"
)

// Naming gives a project's states the names that people see. Configuration and JSON keep their own.
type Naming struct {
	// SaysApproved is set if needs-testing goes by ApprovedName.
	SaysApproved bool
}

// Naming is that of the rules' project. A team's own state keeps its name to itself.
func (r Rules) Naming() Naming {
	return Naming{SaysApproved: !r.QA.Configured && r.Table.index(ApprovedName) < 0}
}

// Of is what a state is called.
func (n Naming) Of(state task.State) string {
	if n.SaysApproved && state == task.NeedsTesting {
		return ApprovedName
	}
	return string(state)
}

// Emoji stands before the name of a state, whose row has its own.
func (n Naming) Emoji(state task.State, own string) string {
	if n.Of(state) != string(state) {
		return ApprovedEmoji
	}
	return own
}

// StateName is what the task's state is called.
func (s TaskView) StateName() string { return s.Rules.Naming().Of(s.task.State) }
