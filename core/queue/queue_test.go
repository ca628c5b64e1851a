package queue_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"pablo/core/agent"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/queue"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/store"
)

type launcher func() error

func (l launcher) Launch(context.Context, task.Run) error { return l() }

func TestWhatALaunchMakesOfAQueuedRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		failure   error
		cancelled bool
		want      task.RunStatus
	}{
		"it waits for its supervisor to claim it": {nil, false, task.RunQueued},
		"it fails with its launcher":              {errors.New("no such program"), false, task.RunFailed},
		"it stays if the caller is told to stop":  {context.Canceled, true, task.RunQueued},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			l := ledger.New(store.New(dir), store.NewLocks(dir), settings.Defaults(), time.Now)
			_, err := l.Create(task.Task{State: task.InProgress}, func(tx *ledger.Tx, s *lifecycle.Step) error {
				_, err := tx.QueueRun(s, task.Setup, lifecycle.Command("asked"))
				return err
			})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			launches := 0
			q := queue.New(l, nil, nil, nil, map[agent.Launcher]machine.Launcher{agent.Headless: launcher(func() error {
				launches++
				if c.cancelled {
					cancel()
				}
				return c.failure
			})}, nil)
			if err := errors.Join(err, q.StartDue(ctx), q.StartDue(ctx)); err != nil {
				t.Fatal(err)
			}
			if run, err := l.Run(1); err != nil || run.Status != c.want || launches != 1 {
				t.Errorf("after %d launches the run is %s (%v); want one launch, and %s", launches, run.Status, err, c.want)
			}
		})
	}
}
