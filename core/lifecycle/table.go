package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

// Table is the team's process, in the order of the board's lanes. Closed comes last.
type Table []Row

// Row is one state.
type Row struct {
	State    task.State
	Emoji    string
	YourTurn bool
	OnEnter  []task.Action
	// Checks are tried in order at each poll.
	Checks []Check
	// ChecksOf borrows another state's checks where the row has none of its own.
	ChecksOf task.State
	// Then is entered once the entry effects have succeeded.
	Then task.State
}

func (r Row) does(verb task.Verb) bool {
	return slices.ContainsFunc(r.OnEnter, func(action task.Action) bool { return action.Verb == verb })
}

// Check moves a task when its condition holds.
type Check struct {
	When Condition
	Goto task.State
}

// BuiltIn is the table that configuration starts from.
func BuiltIn() Table {
	when := func(fact Fact, to task.State) Check { return Check{When: Condition{Fact: fact}, Goto: to} }
	launch := func(name task.Agent) task.Action { return task.Action{Verb: task.LaunchAgent, Arg: string(name)} }
	markDraft := task.Action{Verb: task.MarkDraft}
	return Table{
		{State: task.InProgress, Emoji: "🔨", YourTurn: true, OnEnter: []task.Action{launch(task.TaskAnalyst)}},
		{State: task.Waiting, Emoji: "🥱"},
		{State: task.Draft, Emoji: "📝", OnEnter: []task.Action{markDraft},
			Checks: []Check{when(CIRed, task.CIRed), when(CIGreen, task.ReadyToReview)}},
		{State: task.CIRed, Emoji: "🔴", YourTurn: true, OnEnter: []task.Action{launch(task.CIAnalyst)},
			Checks: []Check{when(CIGreen, task.ReadyToReview)}},
		{State: task.ReadyToReview, Emoji: "👀", OnEnter: []task.Action{{Verb: task.MarkReady}},
			ChecksOf: task.WaitingReview, Then: task.WaitingReview},
		{State: task.WaitingReview, Emoji: "👀",
			Checks: []Check{when(CIRed, task.CIRed), when(Feedback, task.RequestChanges), when(Approved, task.NeedsTesting)}},
		{State: task.NeedsTesting, Emoji: "🧪", OnEnter: []task.Action{{Verb: task.QABaseline}},
			Checks: []Check{when(QAFailed, task.TestingFailed)}},
		{State: task.RequestChanges, Emoji: "🔁", YourTurn: true, OnEnter: []task.Action{markDraft, launch(task.PRFeedback)}},
		{State: task.TestingFailed, Emoji: "🚨", YourTurn: true, OnEnter: []task.Action{markDraft, launch(task.TaskFeedback)}},
		{State: task.Closed, Emoji: "✅"},
	}
}

var builtInStates = lists.Map(BuiltIn(), func(row Row) task.State { return row.State })

// Row finds a state's row. A state that has left the table gets an empty one, so its tasks stay visible.
func (t Table) Row(state task.State) (row Row, known bool) {
	if i := t.index(state); i >= 0 {
		return t[i], true
	}
	return Row{State: state, Emoji: "❓"}, false
}

// With returns a copy in which the row replaces its state's, or comes just before closed.
func (t Table) With(row Row) Table {
	changed := slices.Clone(t)
	if i := t.index(row.State); i >= 0 {
		changed[i] = row
		return changed
	}
	return slices.Insert(changed, len(changed)-1, row)
}

// ChecksIn lists what the poller checks in a state.
func (t Table) ChecksIn(state task.State) []Check {
	row, _ := t.Row(state)
	if row.ChecksOf != "" {
		row, _ = t.Row(row.ChecksOf)
	}
	return row.Checks
}

// Watches reports whether the poller checks for a fact in a state.
func (t Table) Watches(state task.State, fact Fact) bool {
	return slices.ContainsFunc(t.ChecksIn(state), func(c Check) bool { return c.When.Fact == fact })
}

// Destinations lists the states that a task can be moved to.
func (t Table) Destinations() []task.State {
	states := make([]task.State, 0, len(t))
	for _, row := range t {
		if row.State != task.Closed {
			states = append(states, row.State)
		}
	}
	return states
}

func (t Table) index(state task.State) int {
	return slices.IndexFunc(t, func(row Row) bool { return row.State == state })
}
