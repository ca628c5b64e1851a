// Package effect does what entering a state asks for. An effect may run again after a crash, so each
// looks at the world before it acts.
package effect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/checkout"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/observe"
	"pablo/core/queue"
	"pablo/core/task"
	"pablo/core/tracker"
	"pablo/core/worktree"
)

// Runner works through tasks' queues of effects.
type Runner struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	queue     *queue.Queue
	branches  *land.Branches
	forge     forge.OfProject
	trackers  tracker.Set
	notifier  machine.Notifier
}

// New makes the Runner of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, branches *land.Branches, forge forge.OfProject,
	trackers tracker.Set, notifier machine.Notifier,
) *Runner {
	return &Runner{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees, queue: queue,
		branches: branches, forge: forge, trackers: trackers, notifier: notifier,
	}
}

// Options say how a task's effects are run.
type Options struct {
	Pass *lifecycle.Pass
	// Confirmed is the task as a poll has it from the forge. With it, the checks of the states that the poller enters run too.
	Confirmed *task.Task
	// Force lets a clean-up discard work once it is saved under a ref.
	Force bool
	// Tried are left alone.
	Tried []task.Effect
}

// result is what an effect has done.
type result struct {
	// did is what changed in the world, in the past tense. It is empty if nothing had to.
	did string
	// later keeps the effect queued, though nothing went wrong.
	later bool
	// record goes into the transaction that takes the effect off the queue.
	record func(*ledger.Tx, *lifecycle.Step) error
	// onlyRecords is set when record is the whole effect. If the task has been moved meanwhile, nothing is
	// recorded, and a task that was parked still has the effect when it is resumed.
	onlyRecords bool
}

func noted(format string, args ...any) result {
	return result{record: func(_ *ledger.Tx, s *lifecycle.Step) error { s.Notef(format, args...); return nil }}
}

// Run works through a task's queue, trying each effect once. The caller holds the task's lock.
// The error is that of every effect that failed; they stay queued.
func (e *Runner) Run(ctx context.Context, id task.ID, options Options) (task.Task, error) {
	tried := slices.Clip(options.Tried)
	var failures []error
	for {
		var effect task.Effect
		var more bool
		t, err := e.ledger.Apply(id, func(s *lifecycle.Step) { effect, more = nextEffect(s, tried, options) })
		if err != nil || !more {
			return t, errors.Join(append(failures, err)...)
		}
		tried = append(tried, effect)
		if e.observer.IsUnreachable(sourceOf(t, effect)) {
			continue
		}
		result, failure := e.perform(ctx, t, effect, options)
		if failure != nil && ctx.Err() != nil {
			return t, context.Cause(ctx)
		}
		if failure != nil {
			failures = append(failures, fmt.Errorf("could not %s: %w", e.ledger.View(t).Describe(effect), failure))
		}
		if err := e.recordEffect(t, effect, result, failure); err != nil {
			return t, err
		}
	}
}

// nextEffect also makes the transitions that the effects so far have cleared the way for.
func nextEffect(s *lifecycle.Step, tried []task.Effect, options Options) (task.Effect, bool) {
	for {
		if effect, more := s.NextEffect(tried); more {
			return effect, true
		}
		moves := len(s.Transitions)
		// A command that has moved the task meanwhile has the last word in this poll.
		t := s.Task()
		if SamePull(options.Confirmed, &t) && options.Pass.Entered(t.State) && t.Cause.By == task.ByPoller {
			s.Advance(options.Pass)
		} else {
			s.FollowThen(options.Pass)
		}
		if len(s.Transitions) == moves {
			return task.Effect{}, false
		}
	}
}

// SamePull is false once a command has found the task another pull request, which is the next poll's to judge.
func SamePull(confirmed, now *task.Task) bool {
	if confirmed == nil || confirmed.PR == nil || now.PR == nil {
		return confirmed != nil && confirmed.PR == now.PR
	}
	return confirmed.PR.Ref.Is(now.PR.Ref)
}

func (e *Runner) recordEffect(t task.Task, effect task.Effect, result result, failure error) error {
	var notBefore time.Time
	if limit, limited := errors.AsType[*fault.RateLimitError](failure); limited {
		notBefore = limit.Until
		e.observer.MarkUnreachable(sourceOf(t, effect))
	}
	if failure != nil {
		_, err := e.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
			tx.Unreported = true // the caller's error says it
			s.Fail(effect, fault.Brief(failure), notBefore)
			return nil
		})
		return err
	}
	_, err := e.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		if result.onlyRecords && s.Waits(effect) {
			return nil
		}
		if result.record != nil {
			if err := result.record(tx, s); err != nil {
				return err
			}
		}
		if result.later {
			s.Postpone(effect)
		} else {
			s.Succeed(effect, result.did, t.Cause)
		}
		return nil
	})
	return err
}

// localSource stands for this machine, which is never unreachable.
const localSource task.SourceName = "local"

func sourceOf(t task.Task, effect task.Effect) task.SourceName {
	switch {
	case effect.Verb == task.MarkReady, effect.Verb == task.MarkDraft, effect.Verb == task.RerunFailed, effect.Verb == task.RerunWaiting:
		return task.ForgeSource(t.Remotes.Upstream.Repo.Host)
	case effect.Verb == task.TrackerStatus && t.Issue != nil:
		return task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)
	default:
		return localSource
	}
}

// perform does one effect. Each looks at the world first, since a crash may have cut off an earlier try.
func (e *Runner) perform(ctx context.Context, t task.Task, effect task.Effect, options Options) (result, error) {
	switch effect.Verb {
	case task.MarkReady:
		return e.markReady(ctx, t, effect)
	case task.MarkDraft:
		return e.markDraft(ctx, t, effect)
	case task.QABaseline:
		return e.takeBaseline(ctx, t), nil
	case task.RerunFailed:
		return e.rerunOnce(ctx, t, effect)
	case task.RerunWaiting:
		return e.rerunWaiting(ctx, t)
	case task.Notify:
		return e.notify(ctx, t, effect)
	case task.TrackerStatus:
		return e.setStatus(ctx, t, effect.Arg)
	case task.LaunchAgent:
		return e.launch(ctx, t, effect)
	case task.LaunchWorkflow:
		return e.launchFlow(ctx, t, effect)
	case task.FollowHead:
		return e.followHead(ctx, t)
	case task.StopRuns:
		return e.stopRuns(ctx, t)
	case task.DropScratch:
		return e.dropScratches(ctx, t)
	case task.Teardown:
		return e.teardown(ctx, t, options.Force)
	case task.CleanUp:
		result, err := e.cleanUp(ctx, t, options.Force)
		return result, e.worktrees.ExplainMoved(t, err)
	}
	return result{}, fmt.Errorf("this pablo does not know the effect %s; upgrade it", effect.Action)
}

// Untried reports whether an effect was passed over because its source is out of reach.
func (e *Runner) Untried(t task.Task, effect task.Effect) bool {
	return e.observer.IsUnreachable(sourceOf(t, effect))
}

// Settle runs the effects of the state that a command has entered.
func (e *Runner) Settle(ctx context.Context, t task.Task) (task.Task, error) {
	if row, _ := e.ledger.Project(t).Rules.Table.Row(t.State); len(t.Effects) == 0 && row.Then == "" {
		return t, nil
	}
	return e.ledger.Locked(ctx, t.ID, func(task.Task) (task.Task, error) {
		return e.Run(ctx, t.ID, Options{Pass: &lifecycle.Pass{}})
	})
}

// HasNothingToDo reports whether an effect would find nothing to do on this machine.
func (e *Runner) HasNothingToDo(t task.Task, effect task.Effect, active []task.Run) bool {
	switch effect.Verb {
	case task.LaunchAgent:
		_, _, err := e.queue.HarnessFor(e.ledger.Project(t), task.Agent(effect.Arg))
		return err != nil
	case task.Notify:
		return !e.ledger.Settings.Notify.Enabled
	case task.StopRuns:
		return !slices.ContainsFunc(active, func(run task.Run) bool { return run.Task == t.ID })
	case task.Teardown:
		return !e.worktrees.NeedsTeardown(t)
	case task.DropScratch:
		return len(t.Scratches) == 0
	default:
		return false
	}
}
