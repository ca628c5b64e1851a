package task

import (
	"cmp"
	"slices"
	"time"
)

// Delivery is how far a message has come.
type Delivery string

// A message is recorded as Sending before a harness is given it, so that no crash can have it given twice.
const (
	Unsent      Delivery = "waiting"
	Sending     Delivery = "sending"
	Delivered   Delivery = "delivered"
	Undelivered Delivery = "undelivered"
)

// Message is something that the user has told a run's agent.
type Message struct {
	At       time.Time `json:"at"`
	Text     string    `json:"text"`
	Delivery Delivery  `json:"delivery"`
	// To is the agent that was given it.
	To Agent `json:"to,omitempty"`
	// After is what that agent had asked or answered just before, where the run's report no longer has it.
	After string `json:"after,omitempty"`
}

// Waits reports whether no turn has taken it yet.
func (m Message) Waits() bool { return m.Delivery == Unsent }

// FollowUp marks a run that goes on with the conversation of one that had finished.
type FollowUp struct {
	// First is the run that began the conversation.
	First   RunID   `json:"first"`
	Agent   Agent   `json:"agent"`
	Session Session `json:"session"`
	// ReadOnly keeps an analyst from writing, whatever has been configured since.
	ReadOnly bool `json:"read_only,omitempty"`
}

// Conversation is the same for a run and all its follow-ups.
func (r Run) Conversation() RunID { return cmp.Or(r.Follows.First, r.ID) }

// HasUnsent reports whether a message has yet to be given to the agent.
func (r Run) HasUnsent() bool { return slices.ContainsFunc(r.Messages, Message.Waits) }

// DeliveryOf is how one of the run's messages stands. One that waits for a run that has ended is undelivered, until that goes on.
func (r Run) DeliveryOf(m Message) Delivery {
	if m.Delivery == Unsent && !r.Status.Active() {
		return Undelivered
	}
	return m.Delivery
}

// Speaker is the agent that one talks to in a run, with its session. In a workflow that is the one at work, or at which
// it stopped. After the last, it is the builder, whose work the others only review and describe.
func (r Run) Speaker() (Agent, Session) {
	agents := slices.DeleteFunc(slices.Clone(r.Phases), func(p Phase) bool { return p.Kind != AgentPhase })
	if len(agents) == 0 {
		if r.Flow != nil {
			return r.Follows.Agent, r.Follows.Session
		}
		return r.Name, cmp.Or(r.Session, r.Follows.Session)
	}
	last := agents[len(agents)-1]
	if last.Result != "" && !r.Status.Active() {
		for _, p := range agents {
			if p.Agent == Builder {
				last = p
			}
		}
	}
	return last.Agent, last.Session
}

// HarnessOf is the one that last ran an agent in the run.
func (r Run) HarnessOf(name Agent) Harness {
	for _, p := range slices.Backward(r.Phases) {
		if p.Agent == name {
			return p.Harness
		}
	}
	return r.Harness
}

// OpenSession is a session that a person has open in a harness.
type OpenSession struct {
	Harness Harness
	Dir     string
	// Working is not set while it waits for the person.
	Working bool
	// Asks is set while it has stopped in the middle of its work, for a permission or an answer.
	Asks bool
}

// Asks reports whether the flag is a question, which only an answer takes away.
func (f Flag) Asks() bool { return f.Kind == FlagConsent || f.Kind == FlagQuestion }
