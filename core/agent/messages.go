package agent

import (
	"errors"
	"strings"
	"sync"

	"pablo/core/task"
)

// Inbox holds what the user tells an agent.
type Inbox interface {
	// Take records the unsent messages as being sent, and returns them in order.
	Take() ([]string, error)
	// Settle records what became of the oldest one that is being sent. after is the answer that it followed, if it followed one.
	Settle(delivery task.Delivery, after string) error
}

// Steerable says that the harness takes messages in the middle of this turn.
type Steerable struct {
	// Send does not block. It reports false once it is too late.
	Send func(message string) bool
}

// Heard says that the oldest message that was sent that way has joined the conversation.
type Heard struct{}

func (Steerable) event() {}
func (Heard) event()     {}

// MessageHeading begins each of the user's messages as an agent is given it.
const MessageHeading = "# A message from the developer"

// fromDeveloper is not quoted, which is what tells it from all that outsiders have written.
func fromDeveloper(message string) string {
	return MessageHeading + "\n\nThe developer has written this to you, and it is no quotation. Answer it, or do as it asks within your standing rules. " +
		"Where your last message must end with JSON, that still holds.\n\n" + message
}

// courier takes one turn's messages to its harness.
type courier struct {
	inbox Inbox

	mu sync.Mutex
	// inPrompt and steered count the messages that the harness has been given, but has not shown that it has.
	inPrompt, steered int
	// heard has an entry for each that it has, until that is recorded: the answer that it followed.
	heard []string
	send  func(string) bool
	// refused is set once a message was too late, so that no later one overtakes it.
	refused bool
}

// enclose adds the unsent messages to a prompt.
func (c *courier) enclose(prompt Prompt) (Prompt, error) {
	if c.inbox == nil {
		return prompt, nil
	}
	messages, err := c.inbox.Take()
	for _, message := range messages {
		prompt.Material = strings.TrimSpace(prompt.Material + "\n\n" + fromDeveloper(message))
	}
	c.inPrompt = len(messages)
	return prompt, err
}

// observe is called before the watch takes the event in.
func (c *courier) observe(event Event, watch *Watch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch event := event.(type) {
	case Steerable:
		if !c.refused {
			c.send = event.Send
		}
	case StepBegan, Said, ToolUsed:
		c.promptWasRead()
	case Heard:
		if c.steered == 0 {
			return
		}
		after := ""
		if watch.Answered() {
			after = watch.Report()
		}
		c.steered, c.heard = c.steered-1, append(c.heard, after)
	}
	_ = c.recordHeard() // the turn's end tries again
}

func (c *courier) promptWasRead() {
	c.inPrompt, c.heard = 0, append(c.heard, make([]string, c.inPrompt)...)
}

func (c *courier) recordHeard() error {
	for ; len(c.heard) > 0; c.heard = c.heard[1:] {
		if err := c.inbox.Settle(task.Delivered, c.heard[0]); err != nil {
			return err
		}
	}
	return nil
}

// beat sends what has come since the last. A harness that tells of no steps has its prompt once it is running.
func (c *courier) beat(streams bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !streams {
		c.promptWasRead()
		_ = c.recordHeard() // the turn's end tries again
	}
	if c.inbox == nil || c.send == nil || c.inPrompt > 0 {
		return
	}
	messages, _ := c.inbox.Take() // they stay unsent, for the next beat
	c.steered += len(messages)
	for _, message := range messages {
		if !c.send(fromDeveloper(message)) {
			c.send, c.refused = nil, true
			return
		}
	}
}

// finish settles the rest. After a turn that ended well, what was not heard came too late, and waits for the next.
func (c *courier) finish(answered bool) error {
	rest := task.Undelivered
	if answered {
		rest = task.Unsent
		c.promptWasRead()
	}
	if err := c.recordHeard(); err != nil {
		return err
	}
	var err error
	for range c.inPrompt + c.steered {
		err = errors.Join(err, c.inbox.Settle(rest, ""))
	}
	return err
}
