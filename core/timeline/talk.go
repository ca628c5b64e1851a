package timeline

import (
	"cmp"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/runs"
	"pablo/core/task"
)

// Delivery is how one of a run's messages stands. It is empty for one that has arrived.
func Delivery(run task.Run, m task.Message) board.Remark {
	switch delivery := run.DeliveryOf(m); {
	case delivery == task.Delivered:
		return board.Remark{}
	case delivery == task.Sending:
		return board.Remark{Text: "being delivered", Tone: board.Busy}
	case delivery == task.Unsent:
		return board.Remark{Text: "waiting to be read", Tone: board.Busy}
	case m.Delivery == task.Unsent:
		return board.Remark{Text: "undelivered until the run goes on", Tone: board.Bad}
	default:
		return board.Remark{Text: "undelivered", Tone: board.Bad}
	}
}

// Listener is the agent that a message is for.
func Listener(run task.Run, m task.Message) task.Agent {
	speaker, _ := run.Speaker()
	return cmp.Or(m.To, speaker, run.Name)
}

// Steps is how many a running run has taken, and otherwise empty.
func Steps(run task.Run) string {
	if run.Status != task.RunRunning || run.Usage.Steps == 0 {
		return ""
	}
	return english.Count(run.Usage.Steps, "step")
}

// WhatFollows says what a message will do.
func WhatFollows(run task.Run) string {
	writes := len(run.Phases) > 0 || run.Flow != nil || run.Name == task.Resolver
	switch {
	case run.ID == 0:
		return "It goes to the latest agent, in its own session."
	case run.Status == task.RunQueued:
		return "It reads this when it starts."
	case run.Status == task.RunRunning:
		return "It is working, and reads this after its current step or turn."
	case run.Status == task.RunHeld:
		return "It is held, and reads this as it goes on."
	case runs.Unfinished(run):
		return "It goes on where it stopped, in the same session."
	case writes:
		return "It makes another pass in the same session, with the same scope and gates."
	}
	return "It answers in the same session, and changes nothing."
}
