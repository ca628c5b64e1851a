package lifecycle

import "pablo/core/task"

// Fact is a kind of condition.
type Fact string

// The conditions of the state table.
const (
	CIRed       Fact = "ci-red"
	CIGreen     Fact = "ci-green"
	Approved    Fact = "approved"
	Feedback    Fact = "feedback"
	QAFailed    Fact = "qa-failed"
	Conflicting Fact = "conflicting"
	HasLabel    Fact = "label"
	HasStatus   Fact = "status"
)

// Condition is a fact with its argument, such as label:urgent.
type Condition struct {
	Fact Fact
	Arg  string
}

// String is the condition as the state table spells it.
func (c Condition) String() string {
	if c.Arg == "" {
		return string(c.Fact)
	}
	return string(c.Fact) + ":" + c.Arg
}

// Word is one entry of the table's closed vocabulary.
type Word[Name ~string] struct {
	Name Name
	// Named is set for a word that is written with ":NAME" after it.
	Named bool
}

// Conditions lists what a check's `when` may say.
func Conditions() []Word[Fact] {
	return []Word[Fact]{
		{Name: CIRed}, {Name: CIGreen}, {Name: Approved}, {Name: Feedback}, {Name: QAFailed}, {Name: Conflicting},
		{Name: HasLabel, Named: true}, {Name: HasStatus, Named: true},
	}
}

// Effects lists what `on_enter` may say.
func Effects() []Word[task.Verb] {
	return []Word[task.Verb]{
		{Name: task.MarkReady}, {Name: task.MarkDraft}, {Name: task.QABaseline}, {Name: task.RerunFailed}, {Name: task.Notify},
		{Name: task.LaunchAgent, Named: true}, {Name: task.LaunchWorkflow, Named: true}, {Name: task.TrackerStatus, Named: true},
	}
}
