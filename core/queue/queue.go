// Package queue holds the runs that wait, starts a supervisor for each in its turn, and stops runs.
package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/checkout"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/worktree"
)

// Queue is the only starter of supervisors.
type Queue struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	worktrees *worktree.Manager
	harnesses map[task.Harness]agent.Harness
	launchers map[agent.Launcher]machine.Launcher
	processes machine.Processes
	// started are the runs that this call has started a supervisor for.
	started map[task.RunID]bool
}

// New makes the Queue of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, worktrees *worktree.Manager,
	harnesses map[task.Harness]agent.Harness, launchers map[agent.Launcher]machine.Launcher,
	processes machine.Processes,
) *Queue {
	return &Queue{
		ledger: ledger, checkouts: checkouts, worktrees: worktrees, harnesses: harnesses,
		launchers: launchers, processes: processes, started: map[task.RunID]bool{},
	}
}

// startable is a queued run whose turn has come.
type startable struct {
	task.Run
	launcher agent.Launcher
}

func (q *Queue) startableRuns(r storage.Reader) (ready []startable, _ error) {
	active, activeErr := r.ActiveRuns()
	shared, err := r.Shared()
	if err := errors.Join(activeErr, err); err != nil {
		return nil, err
	}
	tasks := map[task.ID]task.Task{}
	for _, run := range active {
		if run.Status == task.RunQueued {
			tasks[run.Task], err = r.Task(run.Task)
			if err != nil {
				return nil, err
			}
		}
	}
	slots := func(run task.Run) int {
		if runs.Paused(shared, q.ledger.Now()) {
			return 0
		}
		return q.ledger.Project(tasks[run.Task]).Agents.MaxParallel
	}
	for _, run := range runs.Startable(active, slots) {
		t, launcher := tasks[run.Task], agent.Headless
		if run.Name != task.Setup {
			// The folder is for a launcher that shows runs by that.
			run.Dir, launcher = t.Worktree, q.launcherFor(q.ledger.Project(t).Agents, run.Name)
		}
		ready = append(ready, startable{run, launcher})
	}
	return ready, nil
}

// StartDue starts a supervisor for each run whose turn has come. Two for one run do no harm: only one can claim it.
func (q *Queue) StartDue(ctx context.Context) error {
	if err := q.withdrawOvertaken(); err != nil {
		return err
	}
	ready, err := ledger.Read(&q.ledger.Reader, q.startableRuns)
	for _, run := range ready {
		if !q.started[run.ID] && ctx.Err() == nil {
			q.started[run.ID] = true
			err = errors.Join(err, q.startSupervisor(ctx, run))
		}
	}
	return err
}

// Started reports whether this call has started a run's supervisor.
func (q *Queue) Started(id task.RunID) bool { return q.started[id] }

// MayStart reports whether a queued run's turn has come.
func (q *Queue) MayStart(r storage.Reader, id task.RunID) (bool, error) {
	ready, err := q.startableRuns(r)
	return slices.ContainsFunc(ready, func(run startable) bool { return run.ID == id }), err
}

// startSupervisor leaves the run queued if its caller is told to stop meanwhile.
func (q *Queue) startSupervisor(ctx context.Context, run startable) error {
	if launcher, known := q.launchers[run.launcher]; known && run.launcher != agent.Headless {
		refusal := launcher.Launch(ctx, run.Run)
		if refusal == nil || ctx.Err() != nil {
			return nil
		}
		if err := q.fellBack(run.Run, run.launcher, refusal); err != nil {
			return err
		}
	}
	failure := q.launchers[agent.Headless].Launch(ctx, run.Run)
	if failure == nil || ctx.Err() != nil {
		return nil
	}
	_, err := q.ledger.MoveRun(run.Run, func(run *task.Run, now time.Time) {
		if run.Status == task.RunQueued {
			runs.Conclude(run, task.RunFailed, "its supervisor could not be started: "+fault.Brief(failure), now)
		}
	})
	return err
}

// Pause keeps queued agents from starting, or lets them. Those that are running go on.
func (q *Queue) Pause(pause bool) error {
	return q.ledger.ChangeShared(func(shared *task.Shared) {
		shared.Pause = nil
		if pause {
			shared.Pause = &task.Pause{Why: "you paused them"}
		}
	})
}

// LaunchAgent runs an agent, or the setup command, for a task.
func (q *Queue) LaunchAgent(t task.Task, name task.Agent, withheld ...string) (run task.Run, _ task.Task, _ error) {
	if name != task.Setup || q.ledger.Project(t).Setup == "" {
		if _, _, err := q.HarnessFor(q.ledger.Project(t), name); err != nil {
			return run, t, err
		}
	}
	t, err := q.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		active, err := tx.ActiveRuns()
		if err := cmp.Or(err, s.MustBeOpen(), s.MayLaunch(name)); err != nil {
			return err
		}
		if i := slices.IndexFunc(active, func(r task.Run) bool { return r.Task == s.Task().ID && r.Name == name }); i >= 0 {
			return fmt.Errorf("%s is already %s for this task; see `pablo logs %d`", name, active[i].Status, active[i].ID)
		}
		run, err = tx.QueueRun(s, name, s.AskedFor())
		if err != nil {
			return err
		}
		run.Withheld = withheld
		return tx.PutRun(run)
	})
	return run, t, err
}
