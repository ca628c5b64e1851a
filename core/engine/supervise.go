package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

const (
	// claimPatience covers a supervisor that holds the run's lock only to find that it is too early.
	claimPatience = 2 * time.Second
	setupTimeout  = 30 * time.Minute
	quotaPause    = 30 * time.Minute
)

// Supervise owns a queued run from its start to its recorded end, and then starts the next. It does
// nothing if the run is someone else's or must still wait. The run's log is copied to echo, if set.
func (e *Engine) Supervise(ctx context.Context, id task.RunID, echo io.Writer) error {
	o, err := e.act()
	if err != nil {
		return err
	}
	supervised, err := o.supervise(ctx, id, echo)
	if !supervised {
		return err
	}
	// The settings may have changed during a long run.
	if next, loadErr := e.act(); loadErr == nil {
		o = next
	}
	return errors.Join(err, o.release(context.WithoutCancel(ctx)), o.dispatch(context.WithoutCancel(ctx)), o.prune())
}

func (o *operation) supervise(ctx context.Context, id task.RunID, echo io.Writer) (supervised bool, _ error) {
	run, err := read(o.Store, func(r Reader) (task.Run, error) { return findRun(r, id) })
	if err != nil || run.Status != task.RunQueued {
		return false, err
	}
	patience, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	unlock, err := o.Locks.Lock(patience, runLock(id))
	if err != nil {
		if patience.Err() != nil {
			err = nil
		}
		return false, err
	}
	defer unlock()
	run, err = o.changeRun(run, func(w Writer, run *task.Run) error {
		ready, err := o.startableRuns(w)
		if supervised = slices.ContainsFunc(ready, func(s startable) bool { return s.ID == id }); supervised {
			run.Status, run.Supervisor = task.RunRunning, o.Processes.Self()
			if run.Started.IsZero() { // a workflow that goes on keeps its start, and the processes of its setup
				run.Started = o.now()
				run.Tag = fmt.Sprintf("%d-%d-%d", id, run.Supervisor, run.Started.UnixNano())
			}
		}
		return err
	})
	if err != nil || !supervised {
		return false, err
	}
	return true, o.finishRun(ctx, run, o.execute(ctx, run, echo))
}

// execute runs the agent or the setup command. Its error is why the run failed.
func (o *operation) execute(ctx context.Context, run task.Run, echo io.Writer) error {
	file, err := o.RunFiles.AppendLog(run.ID)
	if err != nil {
		return err
	}
	defer file.Close()
	log := io.Writer(file)
	if echo != nil {
		log = io.MultiWriter(file, forgiving{echo})
	}
	if run.Fallback != "" {
		fmt.Fprintf(log, "pablo: this run %s\n", run.Fallback)
	}
	// The resolver has its scratch worktree, and needs no other.
	t, err := o.task(run.Task)
	if err == nil && run.Name != task.Resolver {
		t, err = o.withWorktree(ctx, run.Task)
	}
	switch {
	case err != nil:
	case isJob(o.project(t), run):
		err = o.runJob(ctx, t, run, log)
	case run.Name == task.Setup:
		err = o.runSetup(ctx, t, run, log)
	default:
		err = o.runAgent(ctx, t, run, log)
	}
	if err != nil {
		err = maskedError{err, o.masker(t).Mask(err.Error())}
		fmt.Fprintf(log, "pablo: %s\n", err)
	}
	return err
}

// forgiving keeps a closed window from failing the run that it showed.
type forgiving struct{ io.Writer }

func (f forgiving) Write(p []byte) (int, error) {
	_, _ = f.Writer.Write(p)
	return len(p), nil
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (o *operation) runSetup(ctx context.Context, t task.Task, run task.Run, log io.Writer) error {
	ctx, cancel := context.WithTimeoutCause(ctx, setupTimeout, fmt.Errorf("it did not finish within %s", lifecycle.Span(setupTimeout)))
	defer cancel()
	output := newTail()
	masked := o.masker(t).Writer(io.MultiWriter(output, log))
	failure := o.Shell.Run(ctx, Script{Text: o.project(t).Setup, Dir: t.Worktree, Env: o.taskEnv(t), Tag: run.Tag, Output: masked})
	failure = errors.Join(failure, masked.Close())
	_, err := o.changeRun(run, func(_ Writer, run *task.Run) error {
		if run.Dir = t.Worktree; output.String() != "" {
			run.Report = "````\n" + output.String() + "\n````"
		}
		return nil
	})
	if failure != nil {
		return output.explain(failure)
	}
	return err
}

func (o *operation) finishRun(ctx context.Context, run task.Run, failure error) error {
	_, err := o.changeRun(run, func(w Writer, run *task.Run) error {
		switch held, isHeld := errors.AsType[*gated.Held](failure); {
		case run.Status != task.RunRunning:
		case failure == nil:
			o.conclude(run, task.RunDone, "")
		case run.Stopping:
			o.conclude(run, task.RunStopped, stoppedReport)
		case isHeld:
			hold(run, held.Hold)
		case ctx.Err() != nil:
			o.conclude(run, task.RunInterrupted, fmt.Sprintf("its supervisor was told to end; `%s` runs it again", again(*run)))
		default:
			o.conclude(run, task.RunFailed, failure.Error())
			return o.pauseIfSpent(w, *run, failure)
		}
		return nil
	})
	return err
}

// pauseIfSpent spares the queue a failure that every run would meet. Some harnesses wait out a spent quota in silence.
func (o *operation) pauseIfSpent(w Writer, run task.Run, failure error) error {
	tripped, _ := errors.AsType[*agent.Tripped](failure)
	if !errors.Is(failure, agent.ErrQuotaSpent) && (tripped == nil || tripped.Rail != agent.RailSilence) {
		return nil
	}
	return editShared(w, func(shared *task.Shared) {
		if !paused(*shared, o.now()) {
			shared.Pause = &task.Pause{Why: fmt.Sprintf("run %d: %s", run.ID, run.Error), Until: o.now().Add(quotaPause)}
		}
	})
}

func (o *operation) prune() error {
	active, err := read(o.Store, Reader.ActiveRuns)
	if err != nil {
		return err
	}
	spare := make([]task.RunID, len(active))
	for i, run := range active {
		spare[i] = run.ID
	}
	return o.RunFiles.Prune(spare)
}
