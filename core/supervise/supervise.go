// Package supervise is the inside of a run: it gathers the evidence, calls the agent or the workflow,
// and records how that ended.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"pablo/core/checkout"
	"pablo/core/english"
	"pablo/core/explain"
	"pablo/core/git"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/machine"
	"pablo/core/observe"
	"pablo/core/queue"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/rebase"
	"pablo/core/worktree"
)

// Git is what a run needs of a repository.
type Git interface {
	rebase.Git
	gated.Trees
	git.Reader
	git.Scratches
	// DiffUncommitted writes what the working files add to HEAD, but for some paths.
	DiffUncommitted(ctx context.Context, dir string, except []string, to io.Writer) error
}

// Announce sends the alert that has waited for the cause of a task's red check.
type Announce func(context.Context, task.Task) error

// Supervisor owns one run at a time.
type Supervisor struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	queue     *queue.Queue
	branches  *land.Branches
	git       Git
	disk      machine.Disk
	explainer *explain.Explainer
	announce  Announce
	shell     machine.Shell
	runFiles  machine.RunFiles
	processes machine.Processes
}

// New makes the Supervisor of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, branches *land.Branches, git Git, disk machine.Disk,
	explainer *explain.Explainer, announce Announce, shell machine.Shell, runFiles machine.RunFiles, processes machine.Processes,
) *Supervisor {
	return &Supervisor{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees, queue: queue, branches: branches,
		git: git, disk: disk, explainer: explainer, announce: announce, shell: shell, runFiles: runFiles, processes: processes,
	}
}

// Run owns a queued run from its start to its recorded end. It does nothing if the run is someone
// else's or must still wait. The run's log is copied to echo, if set.
func (s *Supervisor) Run(ctx context.Context, id task.RunID, echo io.Writer) (supervised bool, _ error) {
	run, unlock, err := s.lockQueued(ctx, id)
	if unlock == nil {
		return false, err
	}
	defer unlock()
	run, err = s.ledger.ChangeRun(run, func(tx *ledger.Tx, run *task.Run) (err error) {
		supervised, err = s.queue.MayStart(tx, id)
		if supervised {
			runs.Claim(run, s.processes.Self(), s.ledger.Now())
		}
		return err
	})
	if err != nil || !supervised {
		return false, err
	}
	return true, s.finishRun(ctx, run, s.execute(ctx, run, echo))
}

// lockQueued has no unlock for a run that is not queued, or no longer. The lock's holder may be about to leave the run
// queued, because it came too early or has just held it, and then nobody else is there to start it.
func (s *Supervisor) lockQueued(ctx context.Context, id task.RunID) (run task.Run, unlock func(), err error) {
	const looks, lookEvery = 30, 2 * time.Second
	for range looks {
		run, err = s.ledger.Run(id)
		if err != nil || run.Status != task.RunQueued || ctx.Err() != nil {
			return run, nil, err
		}
		waitCtx, cancel := context.WithTimeout(ctx, lookEvery)
		unlock, err = s.ledger.Locks.Lock(waitCtx, storage.RunLock(id))
		gaveUp := err != nil && waitCtx.Err() != nil
		cancel()
		if !gaveUp {
			return run, unlock, err
		}
	}
	return run, nil, nil
}

// execute runs the agent or the setup command. Its error is why the run failed.
func (s *Supervisor) execute(ctx context.Context, run task.Run, echo io.Writer) error {
	file, err := s.runFiles.AppendLog(run.ID)
	if err != nil {
		return err
	}
	defer file.Close()
	log := io.Writer(file)
	if echo != nil {
		log = io.MultiWriter(file, ignoreErrors{echo})
	}
	if run.Fallback != "" {
		fmt.Fprintf(log, "pablo: this run %s\n", run.Fallback)
	}
	// The resolver has its scratch worktree, and needs no other.
	t, err := s.ledger.Task(run.Task)
	if err == nil && run.Name != task.Resolver {
		t, err = s.worktrees.Open(ctx, run.Task)
	}
	r := &running{Supervisor: s, task: t, run: run, log: log, mask: s.checkouts.Masker(t)}
	switch {
	case err != nil:
	case isJob(s.ledger.Project(t), run):
		err = r.runJob(ctx)
	case run.Name == task.Setup:
		err = r.runSetup(ctx)
	default:
		err = r.runAnalyst(ctx)
	}
	if err != nil {
		err = maskedError{err, r.mask.Mask(err.Error())}
		fmt.Fprintf(log, "pablo: %s\n", err)
	}
	return err
}

// ignoreErrors keeps a closed window from failing the run that it showed.
type ignoreErrors struct{ io.Writer }

func (f ignoreErrors) Write(p []byte) (int, error) {
	_, _ = f.Writer.Write(p)
	return len(p), nil
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }

func (e maskedError) Unwrap() error { return e.cause }

func (s *running) runSetup(ctx context.Context) error {
	output := machine.NewTail()
	t, command := s.task, s.ledger.Project(s.task).Setup
	failure := s.worktrees.NoteSetup(ctx, git.SetupRun{Worktree: t.Worktree, Command: command}, t.Copied, func() error {
		return s.runScript(ctx, machine.Script{Text: command, Dir: s.checkouts.CommandDir(ctx, t, t.Worktree), Env: s.checkouts.Env(t), Output: output})
	})
	_, err := s.ledger.ChangeRun(s.run, func(_ *ledger.Tx, run *task.Run) error {
		run.Dir = s.task.Worktree
		if output.String() != "" {
			run.Report = "````\n" + output.String() + "\n````"
		}
		return nil
	})
	if failure != nil {
		return output.Explain(failure)
	}
	return err
}

// runScript runs one of the project's commands as a part of the run. Its output is masked, and goes to the log too.
func (s *running) runScript(ctx context.Context, script machine.Script) error {
	const timeout = 30 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not finish within %s", english.Duration(timeout)))
	defer cancel()
	masked := s.mask.Writer(io.MultiWriter(script.Output, s.log))
	script.Tag, script.Output = s.run.Tag, masked
	return errors.Join(s.shell.Run(ctx, script), masked.Close())
}

func (s *Supervisor) finishRun(ctx context.Context, run task.Run, failure error) error {
	exit := runs.Exit{Failure: failure, Cancelled: ctx.Err() != nil}
	if held, is := errors.AsType[*gated.Held](failure); is {
		exit.Hold = held.Hold
	}
	_, err := s.ledger.ChangeWith(run.Task, func(tx *ledger.Tx, step *lifecycle.Step) error {
		run, err := storage.FindRun(tx, run.ID)
		if err != nil || run.Status != task.RunRunning {
			return err
		}
		runs.Finish(&run, exit, s.ledger.Now())
		step.SeeRun(run.RunSummary)
		if err := s.queue.PutAndDeliver(tx, step, run); err != nil {
			return err
		}
		pause := runs.PauseFor(run, failure, s.ledger.Now())
		if pause == nil {
			return nil
		}
		return tx.EditShared(func(shared *task.Shared) {
			if !runs.Paused(*shared, s.ledger.Now()) {
				shared.Pause = pause
			}
		})
	})
	return err
}

// Prune deletes the files of old runs.
func (s *Supervisor) Prune() error {
	active, err := s.ledger.ActiveRuns()
	if err != nil {
		return err
	}
	return s.runFiles.Prune(lists.Map(active, func(run task.Run) task.RunID { return run.ID }))
}
