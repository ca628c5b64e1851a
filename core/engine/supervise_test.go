package engine_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/machine/files"
	"pablo/adapters/sim"
	"pablo/core/engine"
	"pablo/core/expect"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/store"
)

// lateLocks has each lock in somebody else's hands until a time.
type lateLocks struct {
	storage.Locks
	free time.Time
}

func (l lateLocks) Lock(ctx context.Context, name storage.LockName) (func(), error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Until(l.free)):
		return l.Locks.Lock(ctx, name)
	}
}

func TestARunStartsThoughItsLastSupervisorIsSlowToLeave(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	records, disk := store.New(state), files.New(state)
	run := task.Run{RunSummary: task.RunSummary{Name: task.Setup, Status: task.RunQueued}}
	expect.OK(t, records.Update(func(w storage.Writer) error {
		run.Task, _ = w.NextTaskID()
		run.ID, _ = w.NextRunID()
		work := task.Task{ID: run.Task, State: task.InProgress}
		work.Clone = state // which is no repository, so the run fails at once
		return errors.Join(w.PutTask(work), w.PutRun(run))
	}))
	synctest.Test(t, func(t *testing.T) {
		e := engine.On(engine.Ports{
			Config: fixedConfig{settings: settings.Defaults()}, Store: records, Files: disk, RunFiles: disk, Clock: time.Now,
			Locks: lateLocks{store.NewLocks(state), time.Now().Add(9 * time.Second)}, Git: git.New(git.Options{}), Processes: sim.NewSupervisors(nil),
		})
		expect.OK(t, e.Supervise(t.Context(), run.ID, nil))
	})
	expect.OK(t, records.View(func(r storage.Reader) (err error) { run, err = r.Run(run.ID); return err }))
	if run.Started.IsZero() {
		t.Errorf("the run is still %s", run.Status)
	}
}
