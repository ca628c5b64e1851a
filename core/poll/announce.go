package poll

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"pablo/core/board"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/task"
)

// announce alerts the user to each task that has become their turn.
func (p *Poller) announce(ctx context.Context) error {
	tasks, err := p.ledger.Tasks()
	known := make([]*task.Task, len(tasks))
	for i := range tasks {
		known[i] = &tasks[i]
	}
	return errors.Join(err, p.announceTasks(ctx, known...))
}

// announceTasks begins with the most pressing. While the alert of a red check waits for its cause, lesser ones wait with it.
func (p *Poller) announceTasks(ctx context.Context, known ...*task.Task) error {
	var changed []*board.Card
	for _, t := range known {
		trial := p.ledger.Step(*t)
		trial.Announce()
		if !reflect.DeepEqual(trial.Task().Attention, t.Attention) {
			changed = append(changed, new(board.NewCard(p.ledger.View(*t))))
		}
	}
	slices.SortFunc(changed, board.ByRank)
	for _, card := range changed {
		if p.awaitsCause && card.Next.Rank < board.Broken {
			p.lesser = append(p.lesser, &card.Task)
			continue
		}
		if err := p.announceTask(ctx, card.ID); err != nil {
			return err
		}
	}
	return nil
}

// announceTask records first, so that a crash can lose an alert but never repeat one.
func (p *Poller) announceTask(ctx context.Context, id task.ID) error {
	var news string
	t, err := p.ledger.Apply(id, func(s *lifecycle.Step) { news = s.Announce() })
	if err != nil || news == "" || !p.ledger.Settings.Notify.Enabled {
		return err
	}
	alert, err := p.effects.Alert(ctx, t, news)
	p.alerted(alert, p.ledger.Spoken(t), err)
	return nil
}

// alerted leaves an alert that found no desktop to the terminal's bell.
func (p *Poller) alerted(alert machine.Alert, about string, err error) {
	switch {
	case errors.Is(err, machine.ErrNoDesktop):
		p.pending.Unheard = append(p.pending.Unheard, alert)
	case err != nil:
		p.ledger.Warnf("could not notify you about %s: %s", about, fault.Brief(err))
	}
}
