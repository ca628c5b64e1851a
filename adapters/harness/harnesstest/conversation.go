//go:build realtools

package harnesstest

import (
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/text"
)

// inbox keeps a run's messages by the real rules.
type inbox struct {
	mu  sync.Mutex
	run task.Run
}

func (i *inbox) Take() ([]string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	return runs.Send(&i.run, task.CIAnalyst, ""), nil
}

func (i *inbox) Settle(delivery task.Delivery, after string) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	runs.Settle(&i.run, delivery, after)
	return nil
}

func (i *inbox) unsent() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.run.HasUnsent()
}

// tell adds messages. With wait, it gives the harness time to receive them.
func (i *inbox) tell(wait bool, messages ...string) func() {
	return func() {
		i.mu.Lock()
		for _, message := range messages {
			i.run.Messages = append(i.run.Messages, task.Message{Text: message, Delivery: task.Unsent})
		}
		i.mu.Unlock()
		if wait {
			for deadline := time.Now().Add(patience / 8); i.unsent() && time.Now().Before(deadline); {
				time.Sleep(agent.Heartbeat / 5)
			}
			time.Sleep(2 * agent.Heartbeat)
		}
	}
}

// converses tells an agent two things during a step with a tool, and two during its answer. It then takes turns as
// a run does, for as long as any is unsent.
func (r Real) converses(t *testing.T) {
	told, request := &inbox{}, r.request(t)
	messages := []string{"Measure in litres.", "/and use the blue kettle", "Is it hot?", "Is it full?"}
	look := calls(r.Read("README.md"))
	look.Before = told.tell(r.Steers, messages[:2]...)
	model := r.Tool.Offline(t, look, Reply{Text: "It is the kettle.", Before: told.tell(r.Steers, messages[2:]...)}, Reply{Text: "Both."})
	checkOut(t, request.Dir, map[string]string{"README.md": "boils water"})

	var progress agent.Progress
	var used task.Usage
	turns, prompt := 0, request.Prompt
	for harness := r.New(t); turns == 0 || told.unsent() && turns < 3; turns++ {
		var err error
		progress, err = agent.Turn{
			Harness: harness, Request: request, Prompt: func() agent.Prompt { return prompt }, Inbox: told, Mask: &text.Masker{}, Log: io.Discard,
			Record: func(agent.Progress, task.Usage) (agent.Spent, error) { return agent.Spent{}, nil },
		}.Take(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		request.Session, prompt.Material, used = progress.Session, "", used.Plus(progress.Usage)
	}

	asked := model.Requests()
	last, from := asked[len(asked)-1], 0
	for i, message := range messages {
		at := strings.Index(last, message)
		if strings.Count(last, message) != 1 || at < from || told.run.Messages[i].Delivery != task.Delivered {
			t.Errorf("%q is %s, and the model has it %d times, at %d after %d", message, told.run.Messages[i].Delivery, strings.Count(last, message), at, from)
		}
		from = at
	}
	expect.Contains(t, last, "It is the kettle.")
	expect.Contains(t, progress.Report, "Both.")
	if cost := task.USD(len(asked)) * r.StepCost; used.Tokens != len(asked)*(InputTokens+OutputTokens) || used.Cost < cost*0.99 || used.Cost > cost*1.01 {
		t.Errorf("%d replies were counted as %+v", len(asked), used)
	}
	if r.Steers {
		expect.Contains(t, asked[1], messages[:2]...)
		if turns != 1 || !slices.ContainsFunc(told.run.Messages, func(m task.Message) bool { return m.After == "It is the kettle." }) {
			t.Errorf("it took %d turns, with %+v", turns, told.run.Messages)
		}
	}
}
