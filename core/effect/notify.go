package effect

import (
	"context"
	"errors"
	"fmt"

	"pablo/core/board"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/task"
)

// notify is the state table's effect. A check that flaps is news once.
func (e *Runner) notify(ctx context.Context, t task.Task, effect task.Effect) (result, error) {
	key := e.ledger.View(t).OnceKey(effect.Action)
	switch {
	case !e.ledger.Settings.Notify.Enabled:
		return noted("did not notify you, since notify.enabled is false"), nil
	case e.ledger.View(t).AlreadyLaunched(key):
		return result{}, nil
	}
	_, err := e.Alert(ctx, t, e.ledger.View(t).News())
	if errors.Is(err, machine.ErrNoDesktop) {
		return noted("could not notify you: there is no desktop; set notify.command"), nil
	}
	return result{record: func(_ *ledger.Tx, s *lifecycle.Step) error {
		s.NoteLaunch(key)
		s.Announce() // the task's becoming the user's turn is the same news
		return nil
	}}, err
}

// Alert notifies the user of a task's news, and returns what it has sent.
func (e *Runner) Alert(ctx context.Context, t task.Task, news string) (machine.Alert, error) {
	title := fmt.Sprintf("%s %s: %s", t.Name(e.ledger.Several()), board.NewCard(e.ledger.View(t)).StateName, t.Title)
	alert := machine.Alert{Task: t.ID, Title: title, Text: news, Env: e.checkouts.Env(t)}
	return alert, e.notifier.Notify(ctx, e.ledger.Settings.Notify, alert)
}
