package simulation

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/lifecycle"
	"pablo/core/merge"
	"pablo/core/task"
)

// askToMerge is the user's merge. The team's QA never passes anything, so that blocker is mostly ignored.
func (w *world) askToMerge(id task.ID) {
	what := intent{role: merging, task: id, auto: w.team.queue && w.chance(900)}
	what.ignore = where(lifecycle.IgnorableKinds(), func(kind lifecycle.BlockerKind) bool { return w.chance(500) || kind == lifecycle.BlockedByQA })
	w.spawnMerge(what)
}

func (w *world) spawnMerge(what intent) {
	w.spawn(what, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Merge(ctx, what.task, merge.Request{Auto: what.auto, Ignore: what.ignore})
		return err
	})
}

// mergeFromTwoTerminals is the user's merge of a pull request, perhaps typed twice.
func (w *world) mergeFromTwoTerminals(pr *pull) {
	for _, t := range w.model.tasks {
		for n := pick(w, 1, 1, 2); n > 0 && t.stored.Open() && t.stored.Branch == pr.Branch; n-- {
			w.askToMerge(t.stored.ID)
		}
	}
}

func (w *world) eject(pr *pull) {
	if pr.InMergeQueue {
		w.logf("%s is EJECTED from the queue", pr.Ref)
		pr.InMergeQueue, pr.Ejection = false, &task.Ejection{At: w.stamp()}
		w.touch(pr)
	}
}

func (f simForge) MergeOptions(context.Context, task.PullRequest) (task.MergeOptions, error) {
	return task.MergeOptions{Methods: []task.MergeMethod{task.Squash}, Queue: f.p.world.team.queue}, f.p.request(theForge, "MergeOptions")
}

func (f simForge) Merge(_ context.Context, known task.PullRequest, asked task.Merge) (task.PullRequest, error) {
	w, pr := f.p.world, f.pull(known.Ref)
	err := f.p.request(theForge, "Merge")
	w.model.merging(f.p, pr)
	if pr.open() && w.chance(w.odds.stale) {
		w.colleaguePushes(pr)
	}
	w.follow(pr)
	switch {
	case err != nil:
		return task.PullRequest{}, err
	case !pr.open(), pr.Draft, asked.Head != "" && asked.Head != pr.Head:
		return task.PullRequest{}, &asuser.RefusedError{Err: errors.New("the pull request has changed")}
	}
	if refusal := w.refusal(pr); refusal != "" && !asked.Auto {
		return task.PullRequest{}, &asuser.RefusedError{Err: errors.New(refusal)}
	}
	if judged := f.p.pulls[pr]; judged != nil {
		w.require(pr.Head == judged.Head, mergesAsAsked, "%s was judged at %s, and merged at %s", pr.Ref, judged.Head, pr.Head)
	}
	w.logf("    the user MERGES %s", pr.Ref)
	if asked.Auto {
		pr.InMergeQueue = true
		w.touch(pr)
		if w.chance(300) {
			defer w.eject(pr)
		}
	} else {
		w.merge(pr)
	}
	if w.chance(w.odds.failure) {
		w.logf("    gets NO REPLY, and then nothing for a minute")
		w.limited[theForge] = w.now.Add(time.Minute)
		return task.PullRequest{}, errInjected
	}
	return f.changed(pr)
}

// merging judges a request to merge, whatever becomes of it.
func (m *model) merging(p *process, pr *pull) {
	w, judged := m.world, p.pulls[pr]
	w.require(p.role == merging && judged != nil && m.tasks[p.task-1].stored.PR.Ref == pr.Ref, mergesAsAsked, "%s asked to merge %s", p, pr.Ref)
	w.require(!p.askedToMerge, mergesAsAsked, "%s asked twice to merge %s", p, pr.Ref)
	p.askedToMerge = true
	if w.broken != nil {
		return
	}
	t := m.tasks[p.task-1]
	w.require(judged.State == task.PullOpen && !judged.InMergeQueue && t.newest[pr].State != task.PullMerged, mergesAsAsked, "%s was known to be merged or queued", pr.Ref)
	w.require(!judged.Draft && judged.Mergeability != task.Conflicting, mergesAsAsked, "%s was a draft, or conflicted", pr.Ref)
	w.require(judged.refusal == "" || p.auto, readyIsTrue, "%s asked to merge %s, though %s", p, pr.Ref, judged.refusal)
	awaited := p.auto && judged.refusal != ""
	_, passed := judge(judged)
	w.require(passed || awaited || slices.Contains(p.ignore, lifecycle.BlockedByCI), mergesAsAsked, "%s was not green as the forge showed it to %s", pr.Ref, p)
	approved := slices.ContainsFunc(judged.Reviews, func(review task.Review) bool { return review.State == task.ReviewApproved })
	w.require(approved || awaited || slices.Contains(p.ignore, lifecycle.BlockedByReview), mergesAsAsked, "%s had no approval as the forge showed it to %s", pr.Ref, p)
}

// closedByMerge judges the one transition that the user's merge may make.
func (m *model) closedByMerge(p *process, t *tracked, next *stay, pr *version) {
	m.world.require(next.state == task.Closed && pr.State == task.PullMerged, saysWhy, "%s moved the task to %s, with %s %s", p, next.state, pr.Ref, pr.State)
	next.owesStatus = t.stored.Issue != nil
}

func TestACrashAtAnyPointOfAMergeLeavesItToTheUser(t *testing.T) {
	t.Parallel()
	for steps, crashed := 0, true; crashed && !t.Failed(); steps++ {
		scene(t, func(w *world) {
			w.handOverFirstTask()
			w.command(intent{role: readying, task: 1})
			w.drain()
			what := intent{role: merging, task: 1, ignore: lifecycle.IgnorableKinds()}
			w.spawnMerge(what)
			first := w.processes[0]
			if crashed = !w.run(steps); crashed {
				w.kill(first)
			}
			w.poll()
			w.drain()
			w.spawnMerge(what)
			w.drain()
			ended := w.model.tasks[0].stored.Ending
			w.require(ended != nil && ended.Merged, convergence, "the task has not merged")
		})
	}
}

func TestAMergeIsNotAskedForOnceAnotherCommandHasSeenOne(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.command(intent{role: readying, task: 1})
		w.drain()
		w.spawnMerge(intent{role: merging, task: 1, ignore: lifecycle.IgnorableKinds()})
		merger := w.processes[0]
		for !slices.ContainsFunc(w.waiting, func(c *call) bool { return c.by == merger && c.name == "MergeOptions" }) && w.step() {
			continue
		}
		merger.stalledUntil = w.turn + 1
		w.merge(w.pulls[0])
		w.command(intent{role: readying, task: 1})
		w.run(mostSteps)
		merger.stalledUntil = 0
		w.drain()
		w.require(!merger.askedToMerge, mergesAsAsked, "it asked for a merge that the task knew of")
	})
}

// mergingForge is a forge that the bugs below can wrap.
type mergingForge interface {
	forge.Forge
	asuser.Merger
}

func wrapMerger(wrap func(mergingForge) forge.Forge) func(*engine.Ports) {
	return func(p *engine.Ports) { p.Forges[task.GitHub] = wrap(p.Forges[task.GitHub].(mergingForge)) }
}

type repeatsMerge struct{ mergingForge }

func (f repeatsMerge) Merge(ctx context.Context, pr task.PullRequest, asked task.Merge) (task.PullRequest, error) {
	after, err := f.mergingForge.Merge(ctx, pr, asked)
	if errors.Is(err, errInjected) {
		return f.mergingForge.Merge(ctx, pr, asked)
	}
	return after, err
}

type mergesAnyHead struct{ mergingForge }

func (f mergesAnyHead) Merge(ctx context.Context, pr task.PullRequest, asked task.Merge) (task.PullRequest, error) {
	asked.Head = ""
	return f.mergingForge.Merge(ctx, pr, asked)
}

type mergesWhenReady struct{ mergingForge }

func (f mergesWhenReady) SetDraft(ctx context.Context, pr task.PullRequest, draft bool) (task.PullRequest, error) {
	after, err := f.mergingForge.SetDraft(ctx, pr, draft)
	if err == nil && !draft {
		return f.Merge(ctx, after, task.Merge{Head: after.Head})
	}
	return after, err
}
