package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/machine/files"
	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/intake"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/store"
)

// countingStore counts how often a view has read all tasks.
type countingStore struct {
	storage.Store
	reads int
}

type countingReader struct {
	storage.Reader
	reads *int
}

func (s *countingStore) View(read func(storage.Reader) error) error {
	return s.Store.View(func(r storage.Reader) error { return read(countingReader{r, &s.reads}) })
}

func (r countingReader) PeekTasks() ([]task.Task, error) {
	*r.reads++
	return r.Reader.PeekTasks()
}

func TestStatusOfALargeBoardIsQuickAndNeverOutOfDate(t *testing.T) {
	t.Parallel()
	ctx, state, now := t.Context(), t.TempDir(), time.Now()
	config, clock := &fixedConfig{settings: settings.Defaults()}, func() time.Time { return now }
	config.settings.Notify.Enabled = false
	world := sim.NewWorld(t.TempDir(), clock)
	addProject(t, &config.settings, "shop", world)
	config.settings.Projects[0].Sync.Every = 0
	docs := config.settings.Projects[0] // of the same repository
	docs.Name = "docs"
	config.settings.Projects[0].Rules.Review.NudgeAfter = time.Hour
	records, disk := &countingStore{Store: store.New(state)}, files.New(state)
	e := engine.On(engine.Ports{
		Config: config, Store: records, Locks: store.NewLocks(state), Files: disk, RunFiles: disk, Clock: clock,
		Git: git.New(git.Options{Env: world.GitEnv()}), Processes: sim.NewSupervisors(nil), Forges: map[task.Forge]forge.Forge{"shop": world.Forge()},
	})
	_, err := e.Adopt(ctx, intake.AdoptRequest{All: true})
	expect.OK(t, err)
	config.settings.Projects = append(config.settings.Projects, docs)
	expect.OK(t, records.Update(func(w storage.Writer) error {
		first, err := w.Task(1)
		for id := task.ID(2); id <= 100 && err == nil; id++ {
			first.ID, first.State, first.PR, first.Branch = id, task.InProgress, nil, task.Branch(fmt.Sprint("work-", id))
			first.Project = config.settings.Projects[id%2].Name
			err = w.PutTask(first)
		}
		return err
	}))
	polled := func() {
		_, err := e.Poll(ctx, poll.Request{})
		expect.OK(t, err)
	}
	retitle := func() {
		expect.OK(t, records.Update(func(w storage.Writer) error {
			changed, err := w.Task(3)
			changed.Title += "!"
			return errors.Join(err, w.PutTask(changed))
		}))
	}
	for _, step := range []struct {
		name  string
		take  func()
		quick bool
	}{
		{"no poll yet", func() {}, false},
		{"a poll", polled, true},
		{"five minutes", func() { now = now.Add(5 * time.Minute) }, true},
		{"a parked task", func() { _, err := e.Park(ctx, 2); expect.OK(t, err) }, true},
		{"a change by no command", retitle, false},
		{"another poll", polled, true},
		{"a sync", func() {
			retitle()
			_, err := e.SyncDue(ctx, poll.Request{})
			expect.OK(t, err)
		}, true},
		{"other rules", func() { config.settings.Projects[0].Rules.Review.MinApprovals = 2 }, false},
		{"a poll under them", polled, true},
		{"switching the builder off", func() { docs.Agents.Profiles[task.Builder] = agent.Profile{Harness: agent.NoHarness} }, false},
		{"a poll without it", polled, true},
		{"a long sleep", func() { now = now.Add(50 * time.Minute) }, false},
		{"a poll just before a review is overdue", polled, false},
		{"that moment", func() { now = now.Add(6 * time.Minute) }, false},
		{"a poll after it", polled, true},
	} {
		step.take()
		for _, project := range []task.Project{"", "shop", "docs"} {
			records.reads = 0
			status, err := e.Status(project)
			expect.OK(t, err)
			if quick := records.reads == 0; quick != step.quick {
				t.Errorf("after %s, the tasks were read %d times for %q", step.name, records.reads, project)
			}
			snapshot, err := e.Snapshot(ctx, query.Filter{Project: project})
			expect.OK(t, err)
			if want := snapshot.Status(); !reflect.DeepEqual(status, want) || want.Tasks == 0 {
				t.Errorf("after %s, the status of %q is\n%+v, not\n%+v", step.name, project, status, want)
			}
		}
	}
}
