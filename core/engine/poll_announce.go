package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/storage"
	"pablo/core/task"
)

// announce alerts the user to each task that has become their turn.
func (p *poller) announce(ctx context.Context) error {
	tasks, err := storage.Read(p.Store, storage.Reader.Tasks)
	for i := 0; i < len(tasks) && err == nil; i++ {
		err = p.announceTask(ctx, &tasks[i])
	}
	return err
}

// announceTask records first, so that a crash can lose an alert but never repeat one.
func (p *poller) announceTask(ctx context.Context, known *task.Task) error {
	trial := p.step(*known)
	trial.Announce()
	if reflect.DeepEqual(&trial.Task.Attention, &known.Attention) {
		return nil
	}
	var news string
	t, err := p.change(known.ID, func(s *lifecycle.Step) error { news = s.Announce(); return nil })
	if err != nil || news == "" || !p.settings.Notify.Enabled {
		return err
	}
	alert := p.alert(t, news)
	switch err := p.Notifier.Notify(ctx, p.settings.Notify, alert); {
	case errors.Is(err, machine.ErrNoDesktop):
		p.unheard = append(p.unheard, alert)
	case err != nil:
		p.warnf("could not notify you about %s: %s", t.Label(), fault.Brief(err))
	}
	return nil
}

// notify is the state table's effect. A check that flaps is news once.
func (o *operation) notify(ctx context.Context, t task.Task, effect task.Effect) (effectResult, error) {
	key := o.view(t).OnceKey(effect.Action)
	switch {
	case !o.settings.Notify.Enabled:
		return noted("did not notify you, since notify.enabled is false"), nil
	case o.view(t).AlreadyLaunched(key):
		return effectResult{}, nil
	}
	err := o.Notifier.Notify(ctx, o.settings.Notify, o.alert(t, t.Cause.Why))
	if errors.Is(err, machine.ErrNoDesktop) {
		return noted("could not notify you: there is no desktop; set notify.command"), nil
	}
	return effectResult{record: func(_ storage.Writer, s *lifecycle.Step) error {
		s.NoteLaunch(key)
		s.Announce() // the task's becoming the user's turn is the same news
		return nil
	}}, err
}

func (o *operation) alert(t task.Task, news string) machine.Alert {
	return machine.Alert{Task: t.ID, Title: fmt.Sprintf("%s %s: %s", t.Label(), t.State, t.Title), Text: news, Env: o.taskEnv(t)}
}
