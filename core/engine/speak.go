package engine

import (
	"context"
	"fmt"

	"pablo/core/forge/asuser"
	"pablo/core/ledger"
	"pablo/core/send"
	"pablo/core/task"
)

// speak makes a call in the user's name. It is the only place that gets a Speaker, so no other call can reach one.
func (e *Engine) speak(ctx context.Context, id task.ID, when queueing, do func(*send.Sender, task.Task) (task.Task, error)) (ledger.Outcome, error) {
	if err := e.ports.MustBeUser(); err != nil {
		return ledger.Outcome{}, err
	}
	return e.act(ctx, when, func(c *call) (task.Task, error) {
		t, err := c.ledger.Task(id)
		if err != nil {
			return t, err
		}
		name := e.ports.ForgeAt.Kind(c.ledger.Project(t).Forge, t.Host())
		speaker, can := e.ports.Forges[name].(asuser.Speaker)
		if !can {
			return t, fmt.Errorf("pablo cannot write on the pull requests of project %s; answer in the browser", t.Project)
		}
		return do(c.sender(speaker), t)
	})
}

// KeepDraft adds a draft, or replaces the one that its thread has.
func (e *Engine) KeepDraft(ctx context.Context, id task.ID, draft task.DraftComment) (ledger.Outcome, error) {
	return e.speak(ctx, id, ifItQueues, func(s *send.Sender, t task.Task) (task.Task, error) { return s.Keep(ctx, t, draft) })
}

// DropDraft forgets a draft.
func (e *Engine) DropDraft(ctx context.Context, id task.ID, draft task.ShortID) (ledger.Outcome, error) {
	return e.speak(ctx, id, ifItQueues, func(s *send.Sender, t task.Task) (task.Task, error) { return s.Drop(t, draft) })
}

// Reply posts at once. A draft with no text only resolves.
func (e *Engine) Reply(ctx context.Context, id task.ID, draft task.DraftComment) (ledger.Outcome, error) {
	return e.speak(ctx, id, ifItQueues, func(s *send.Sender, t task.Task) (task.Task, error) { return s.Reply(ctx, t, draft) })
}

// ApplySuggestion commits a thread's suggestion to the local branch.
func (e *Engine) ApplySuggestion(ctx context.Context, id task.ID, thread task.ShortID) (ledger.Outcome, error) {
	return e.speak(ctx, id, ifItQueues, func(s *send.Sender, _ task.Task) (task.Task, error) { return s.ApplySuggestion(ctx, id, thread) })
}

// PlanSend says what Send would do.
func (e *Engine) PlanSend(ctx context.Context, id task.ID) (plan send.Plan, _ error) {
	_, err := e.speak(ctx, id, ifItQueues, func(s *send.Sender, t task.Task) (_ task.Task, err error) {
		plan, err = s.Plan(ctx, t)
		return t, err
	})
	return plan, err
}

// Send does what the user was shown, or returns send.ErrChanged.
func (e *Engine) Send(ctx context.Context, shown send.Plan) (ledger.Outcome, error) {
	return e.speak(ctx, shown.Task, always, func(s *send.Sender, _ task.Task) (task.Task, error) { return s.Send(ctx, shown) })
}
