package rebase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
)

const (
	// ScratchName is the scratch worktree that a task's rebases happen in.
	ScratchName = "sync"
	// comparers is how many branches are compared at once.
	comparers = 4
	// fewTasks is the most for which a dry run that the user has asked for takes each to the forge.
	fewTasks = 8
)

// Syncer syncs the tasks of one project.
type Syncer struct {
	Host     Host
	Git      Git
	Settings Settings
	// Cause is why. Only what the poller starts needs consent.
	Cause task.Cause
	// Apply acts, where otherwise the sync is a dry run.
	Apply bool
	// Retry gives the resolver a conflict again that it has left to a person.
	Retry bool
	// Instruction, if set, is the user's first message to the resolver.
	Instruction string
	// Patience, if set, bounds the fetch from each remote.
	Patience time.Duration
	// Tell is told what is taking a moment.
	Tell func(doing string)
	// Retarget changes the base of a task's pull request.
	Retarget func(ctx context.Context, pull task.PullRequest, base task.Branch) error
}

// Result is one task's part of a sync.
type Result struct {
	Task task.Task
	task.SyncReport
}

// Failures joins what went wrong for single tasks. A skip is no failure.
func Failures(results []Result) error {
	var failures []error
	for _, result := range results {
		if result.Action == task.SyncFailed {
			failures = append(failures, fmt.Errorf("could not sync task %d (%s): %s", result.Task.ID, result.Task.Branch, result.Why))
		}
	}
	return errors.Join(failures...)
}

func (s Syncer) lander() workflow.Lander { return workflow.Lander{Host: s.Host, Git: s.Git} }

func (s Syncer) tellf(format string, args ...any) {
	if s.Tell != nil {
		s.Tell(fmt.Sprintf(format, args...))
	}
}

// Sync takes the tasks of one clone, parents before their children, and keeps each one's report.
// What goes wrong for one task is in its result. The error is for what kept it from all of them.
func (s Syncer) Sync(ctx context.Context, tasks []task.Task) ([]Result, error) {
	tasks = slices.Clone(tasks)
	depth := map[task.ID]int{}
	for _, t := range tasks {
		depth[t.ID] = len(ancestors(s.Host, t))
	}
	slices.SortStableFunc(tasks, func(a, b task.Task) int { return depth[a.ID] - depth[b.ID] })

	r := &repository{git: s.Git, host: s.Host, clone: tasks[0].Clone}
	s.tellf("fetching %s", tasks[0].Remotes.Upstream.Repo)
	if err := r.fetch(ctx, tasks, s.Patience); err != nil {
		return nil, err
	}
	if !s.Apply {
		return s.dryRun(ctx, r, tasks)
	}
	var results []Result
	for _, t := range tasks {
		if ctx.Err() != nil {
			return results, context.Cause(ctx)
		}
		report, err := s.apply(ctx, r, t.ID)
		if err != nil {
			return results, err
		}
		results = append(results, Result{Task: t, SyncReport: report})
	}
	return results, nil
}

// dryRun is the dry run.
func (s Syncer) dryRun(ctx context.Context, r *repository, tasks []task.Task) ([]Result, error) {
	s.tellf("comparing %s", english.Count(len(tasks), "task"))
	compared, failures := s.compareAll(ctx, r, tasks)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	results, ids := make([]Result, len(tasks)), make([]task.ID, len(tasks))
	for i, t := range tasks {
		if failures[i] == nil && compared[i].report.Standing == task.Behind {
			compared[i].report.Why = cmp.Or(compared[i].report.Why, s.whySkipped(t, compared[i]))
		}
		results[i], ids[i] = Result{Task: t, SyncReport: s.explain(t, compared[i].report, failures[i])}, t.ID
	}
	err := s.Host.ChangeEach(ids, func(step *lifecycle.Step) {
		i := slices.Index(ids, step.Task().ID)
		results[i].At = step.Now
		// A landing meanwhile has made the comparison old.
		if step.Task().ForkPoint == tasks[i].ForkPoint && step.Task().Landing == nil {
			step.SeeComparison(results[i].SyncReport, compared[i].forkPoint)
		}
	})
	for _, result := range results {
		err = cmp.Or(err, s.tidy(ctx, result.Task, result.SyncReport))
	}
	return results, err
}

// compareAll has a comparison or a failure for each task.
func (s Syncer) compareAll(ctx context.Context, r *repository, tasks []task.Task) ([]comparison, []error) {
	bases, compared, failures := make([]base, len(tasks)), make([]comparison, len(tasks)), make([]error, len(tasks))
	for i, t := range tasks {
		failures[i] = eligible(lifecycle.View(t, lifecycle.Rules{}, time.Time{}))
		if failures[i] == nil {
			bases[i], failures[i] = r.baseOf(ctx, t)
		}
	}
	user := sync.OnceValues(func() ([]git.Person, error) { return s.Git.Identities(ctx, r.clone) })
	thorough := s.Cause.By == task.ByUser && len(tasks) <= fewTasks
	var comparing sync.WaitGroup
	for first := range comparers {
		comparing.Go(func() {
			for i := first; i < len(tasks); i += comparers {
				if failures[i] == nil {
					compared[i], failures[i] = r.compare(ctx, tasks[i], bases[i])
				}
				if failures[i] == nil && compared[i].rewritesRemote() {
					s.reportShared(ctx, tasks[i], &compared[i], user, thorough)
				}
			}
		})
	}
	comparing.Wait()
	return compared, failures
}

// reportShared puts in a dry run's report that the branch is shared. Asking the forge takes a request for each
// branch, so unless it is to be thorough it does that only where somebody else has committed, or it was shared before.
func (s Syncer) reportShared(ctx context.Context, t task.Task, c *comparison, user func() ([]git.Person, error), thorough bool) {
	identities, unknown := user()
	count := workflow.CountAuthors(t, identities, c.authors)
	refusal := cmp.Or(unknown, count.MustBeMostlyMine(t))
	if last := t.Sync.Report; thorough || refusal == nil && (len(count.Others) > 0 || last != nil && last.Shared) {
		refusal = cmp.Or(s.lander().MustBeUnused(ctx, t), refusal)
	}
	if refusal != nil {
		c.report.Why, c.report.Shared = s.Host.Brief(refusal), true
	}
}

// eligible says why a task is not even compared.
func eligible(s lifecycle.TaskView) error {
	switch t := s.Task(); {
	case !t.Open():
		return workflow.Obstaclef("the task is closed")
	case t.State == task.Waiting:
		return workflow.Obstaclef("the task is parked; `pablo resume %d` first", t.ID)
	case t.PR != nil && !t.HasOpenPR():
		return workflow.Obstaclef("%s is %s", t.PR.Ref, t.PR.State)
	}
	return workflow.MustBeMine(s)
}

// whySkipped says why a branch that does not conflict is left alone, if it is.
func (s Syncer) whySkipped(t task.Task, c comparison) string {
	approved := t.HasOpenPR() && hasApproval(t.PR.Reviews)
	switch {
	case t.HasOpenPR() && t.PR.InMergeQueue:
		return "spared, since it is in the " + t.Words().Queue
	case approved && !c.restacks():
		return "spared, since it is approved and a push can dismiss that"
	case approved && s.Cause.By != task.ByUser:
		return fmt.Sprintf("spared, since it is approved and a push can dismiss that; `pablo sync %d --apply` restacks it", t.ID)
	case s.Settings.OnlyConflicts:
		return "spared, since sync.only_conflicts is set"
	}
	return ""
}

// hasApproval counts as the forge does: an approval stands until its author requests changes.
func hasApproval(reviews []task.Review) bool {
	return slices.ContainsFunc(reviews, func(approval task.Review) bool {
		return approval.State == task.ReviewApproved && !slices.ContainsFunc(reviews, func(later task.Review) bool {
			return later.State == task.ReviewChangesRequested && later.Author == approval.Author && !later.At.Before(approval.At)
		})
	})
}

// explain puts what stopped the sync of a task in its report.
func (s Syncer) explain(t task.Task, report task.SyncReport, stopped error) task.SyncReport {
	report.Base = cmp.Or(report.Base, t.Base)
	if stopped == nil {
		return report
	}
	report.Action, report.Why = task.SyncFailed, s.Host.Brief(stopped)
	if _, blocked := errors.AsType[*workflow.Obstacle](stopped); blocked {
		report.Action = task.SyncSkipped
	} else if errors.Is(stopped, workflow.ErrAsked) || errors.Is(stopped, errAsked) {
		report.Action = task.SyncAsked
	}
	return report
}

// tidy removes the scratch worktree of an earlier sync, unless its conflict still stands.
func (s Syncer) tidy(ctx context.Context, t task.Task, report task.SyncReport) error {
	if _, has := scratchOf(t); !has || report.Standing == "" || report.Standing == task.InConflict {
		return nil
	}
	unlock, err := s.lock(ctx, t.ID)
	if err != nil {
		_, err = s.passOver(t.ID, err)
		return err
	}
	defer unlock()
	return s.dropIdleScratch(ctx, t.ID)
}

func (s Syncer) dropIdleScratch(ctx context.Context, id task.ID) error {
	if busy, err := s.Host.Busy(id); err != nil || busy != "" {
		return err
	}
	return s.Host.DropScratch(ctx, id, ScratchName)
}
