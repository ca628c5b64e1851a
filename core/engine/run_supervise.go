package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// claimPatience covers a supervisor that holds the run's lock only to find that it is too early.
const claimPatience = 2 * time.Second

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
	run, err := storage.Read(o.Store, func(r storage.Reader) (task.Run, error) { return storage.FindRun(r, id) })
	if err != nil || run.Status != task.RunQueued {
		return false, err
	}
	patience, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	unlock, err := o.Locks.Lock(patience, storage.RunLock(id))
	if err != nil {
		if patience.Err() != nil {
			err = nil
		}
		return false, err
	}
	defer unlock()
	run, err = o.changeRun(run, func(w storage.Writer, run *task.Run) error {
		ready, err := o.startableRuns(w)
		supervised = slices.ContainsFunc(ready, func(s startable) bool { return s.ID == id })
		if supervised {
			runs.Claim(run, o.Processes.Self(), o.now())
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
	s := &supervising{operation: o, task: t, run: run, log: log, mask: o.masker(t)}
	switch {
	case err != nil:
	case isJob(o.project(t), run):
		err = s.runJob(ctx)
	case run.Name == task.Setup:
		err = s.runSetup(ctx)
	default:
		err = s.runAnalyst(ctx)
	}
	if err != nil {
		err = maskedError{err, s.mask.Mask(err.Error())}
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

func (s *supervising) runSetup(ctx context.Context) error {
	output := newTail()
	t, command := s.task, s.project(s.task).Setup
	failure := s.noteSetup(ctx, git.SetupRun{Clone: s.clone(t), Worktree: t.Worktree, Command: command}, t.Copied, func() error {
		return s.runScript(ctx, machine.Script{Text: command, Dir: s.commandDir(ctx, t, t.Worktree), Env: s.taskEnv(t), Output: output})
	})
	_, err := s.changeRun(s.run, func(_ storage.Writer, run *task.Run) error {
		run.Dir = s.task.Worktree
		if output.String() != "" {
			run.Report = "````\n" + output.String() + "\n````"
		}
		return nil
	})
	if failure != nil {
		return output.explain(failure)
	}
	return err
}

// runScript runs one of the project's commands as a part of the run. Its output is masked, and goes to the log too.
func (s *supervising) runScript(ctx context.Context, script machine.Script) error {
	const timeout = 30 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not finish within %s", lifecycle.Span(timeout)))
	defer cancel()
	masked := s.mask.Writer(io.MultiWriter(script.Output, s.log))
	script.Tag, script.Output = s.run.Tag, masked
	return errors.Join(s.Shell.Run(ctx, script), masked.Close())
}

func (o *operation) finishRun(ctx context.Context, run task.Run, failure error) error {
	exit := runs.Exit{Failure: failure, Cancelled: ctx.Err() != nil}
	if held, is := errors.AsType[*gated.Held](failure); is {
		exit.Hold = held.Hold
	}
	_, err := o.changeRun(run, func(w storage.Writer, run *task.Run) error {
		runs.Finish(run, exit, o.now())
		pause := runs.PauseFor(*run, failure, o.now())
		if pause == nil {
			return nil
		}
		return editShared(w, func(shared *task.Shared) {
			if !runs.Paused(*shared, o.now()) {
				shared.Pause = pause
			}
		})
	})
	return err
}

func (o *operation) prune() error {
	active, err := storage.Read(o.Store, storage.Reader.ActiveRuns)
	if err != nil {
		return err
	}
	spare := make([]task.RunID, len(active))
	for i, run := range active {
		spare[i] = run.ID
	}
	return o.RunFiles.Prune(spare)
}
