package poll

import (
	"context"
	"errors"
	"reflect"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/task"
)

// announce alerts the user to each task that has become their turn.
func (p *Poller) announce(ctx context.Context) error {
	tasks, err := p.ledger.Tasks()
	for i := 0; i < len(tasks) && err == nil; i++ {
		err = p.announceTask(ctx, &tasks[i])
	}
	return err
}

// announceTask records first, so that a crash can lose an alert but never repeat one.
func (p *Poller) announceTask(ctx context.Context, known *task.Task) error {
	trial := p.ledger.Step(*known)
	trial.Announce()
	if reflect.DeepEqual(trial.Task().Attention, known.Attention) {
		return nil
	}
	var news string
	t, err := p.ledger.Apply(known.ID, func(s *lifecycle.Step) { news = s.Announce() })
	if err != nil || news == "" || !p.ledger.Settings.Notify.Enabled {
		return err
	}
	alert, err := p.effects.Alert(ctx, t, news)
	switch {
	case errors.Is(err, machine.ErrNoDesktop):
		p.pending.Unheard = append(p.pending.Unheard, alert)
	case err != nil:
		p.ledger.Warnf("could not notify you about %s: %s", t.Label(), fault.Brief(err))
	}
	return nil
}
