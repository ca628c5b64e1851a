package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

type effectOptions struct {
	pass *lifecycle.Pass
	// confirmed is the task as a poll has it from the forge. With it, the checks of the states that the poller enters run too.
	confirmed *task.Task
	// force lets a clean-up discard work once it is saved under a ref.
	force bool
	// tried are left alone.
	tried []task.Effect
}

// effectResult is what an effect has done.
type effectResult struct {
	// did is what changed in the world, in the past tense. It is empty if nothing had to.
	did string
	// later keeps the effect queued, though nothing went wrong.
	later bool
	// record goes into the transaction that takes the effect off the queue.
	record func(storage.Writer, *lifecycle.Step) error
	// unbegun is set when record is the whole effect. If the task has been moved meanwhile, nothing is
	// recorded, and a task that was parked still has the effect when it is resumed.
	unbegun bool
}

func noted(format string, args ...any) effectResult {
	return effectResult{record: func(_ storage.Writer, s *lifecycle.Step) error { s.Notef(format, args...); return nil }}
}

// runEffects works through a task's queue, trying each effect once. The caller holds the task's lock.
// The error is that of every effect that failed; they stay queued.
func (o *operation) runEffects(ctx context.Context, id task.ID, options effectOptions) (task.Task, error) {
	tried := slices.Clip(options.tried)
	var failures []error
	for {
		var effect task.Effect
		var more bool
		t, err := o.change(id, func(s *lifecycle.Step) error {
			effect, more = nextEffect(s, tried, options)
			return nil
		})
		if err != nil || !more {
			return t, errors.Join(append(failures, err)...)
		}
		tried = append(tried, effect)
		if o.unreachable[sourceOf(t, effect)] {
			continue
		}
		result, failure := o.perform(ctx, t, effect, options)
		if failure != nil && ctx.Err() != nil {
			return t, context.Cause(ctx)
		}
		if failure != nil {
			failures = append(failures, fmt.Errorf("could not %s: %w", o.view(t).Describe(effect), failure))
		}
		if err := o.recordEffect(t, effect, result, failure); err != nil {
			return t, err
		}
		if effect.Verb == task.LaunchAgent || effect.Verb == task.LaunchWorkflow {
			failures = append(failures, o.dispatch(ctx))
		}
	}
}

// nextEffect also makes the transitions that the effects so far have cleared the way for.
func nextEffect(s *lifecycle.Step, tried []task.Effect, options effectOptions) (task.Effect, bool) {
	for {
		if effect, more := s.NextEffect(tried); more {
			return effect, true
		}
		moves := len(s.Transitions)
		// A command that has moved the task meanwhile has the last word in this poll.
		if samePull(options.confirmed, &s.Task) && options.pass.Entered(s.Task.State) && s.Task.Cause.By == task.ByPoller {
			s.Advance(options.pass)
		} else {
			s.FollowThen(options.pass)
		}
		if len(s.Transitions) == moves {
			return task.Effect{}, false
		}
	}
}

// samePull is false once a command has found the task another pull request, which is the next poll's to judge.
func samePull(confirmed, now *task.Task) bool {
	if confirmed == nil || confirmed.PR == nil || now.PR == nil {
		return confirmed != nil && confirmed.PR == now.PR
	}
	return confirmed.PR.Ref.Is(now.PR.Ref)
}

func (o *operation) recordEffect(t task.Task, effect task.Effect, result effectResult, failure error) error {
	var notBefore time.Time
	if limit, limited := errors.AsType[*fault.RateLimitError](failure); limited {
		notBefore, o.unreachable[sourceOf(t, effect)] = limit.Until, true
	}
	if failure != nil {
		told := len(o.events)
		_, err := o.change(t.ID, func(s *lifecycle.Step) error { s.Fail(effect, fault.Brief(failure), notBefore); return nil })
		o.events = o.events[:told] // the operation's error says it
		return err
	}
	_, err := o.changeWith(t.ID, func(w storage.Writer, s *lifecycle.Step) error {
		if result.unbegun && s.Waits(effect) {
			return nil
		}
		if result.record != nil {
			if err := result.record(w, s); err != nil {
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
func (o *operation) perform(ctx context.Context, t task.Task, effect task.Effect, options effectOptions) (effectResult, error) {
	switch effect.Verb {
	case task.MarkReady:
		return o.markReady(ctx, t, effect)
	case task.MarkDraft:
		return o.markDraft(ctx, t, effect)
	case task.QABaseline:
		return o.takeBaseline(ctx, t), nil
	case task.RerunFailed:
		return o.rerunOnce(ctx, t, effect)
	case task.RerunWaiting:
		return o.rerunWaiting(ctx, t)
	case task.Notify:
		return o.notify(ctx, t, effect)
	case task.TrackerStatus:
		return o.setStatus(ctx, t, effect.Arg)
	case task.LaunchAgent:
		return o.launch(ctx, t, effect)
	case task.LaunchWorkflow:
		return o.launchFlow(ctx, t, effect)
	case task.StopRuns:
		return o.stopRuns(ctx, t)
	case task.DropScratch:
		return o.dropScratches(ctx, t)
	case task.Teardown:
		return o.teardown(ctx, t, options.force)
	case task.CleanUp:
		result, err := o.cleanUp(ctx, t, options.force)
		return result, o.explainLost(t, err)
	}
	return effectResult{}, fmt.Errorf("this pablo does not know the effect %s; upgrade it", effect.Action)
}
