package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/effect"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/naming"
	"pablo/core/storage"
	"pablo/core/task"
)

// ReviewRequest names somebody else's pull request for the user to review.
type ReviewRequest struct {
	// Text is its URL, number or branch.
	Text string
	// Trust lets its code run, as that of the user's own tasks does.
	Trust bool
	Where lookup.Where
}

// Review makes the user's task of reviewing a pull request, with a worktree at its head. One that exists is brought up to the head.
func (in *Intake) Review(ctx context.Context, request ReviewRequest) (task.Task, error) {
	projects, err := in.projectsWithHere(ctx, request.Where)
	if err == nil && len(projects.All) == 0 {
		err = projects.WhyNone()
	}
	if err != nil {
		return task.Task{}, err
	}
	projects, name := projects.Narrow(strings.TrimSpace(request.Text))
	wanted, err := in.identify(ctx, projects, name)
	if fault.IsUsage(err) || err == nil && wanted.ref.Number == 0 {
		err = fault.Usagef("%q names no pull request; give its URL or number, which `pablo reviews` lists", name)
	}
	if err != nil {
		return task.Task{}, err
	}
	pull, err := in.observer.FetchPull(ctx, wanted.repository.Name, wanted.ref)
	switch {
	case err != nil:
		return task.Task{}, err
	case pull.State != task.PullOpen:
		return task.Task{}, fmt.Errorf("%s is %s; only an open %s can be reviewed", pull.URL, pull.State, pull.Ref.Words().Pull)
	case !pull.Theirs:
		return task.Task{}, fmt.Errorf("%s is your own, so you cannot review it; `pablo adopt %s` makes a task of it", pull.Ref, pull.URL)
	}
	t, err := in.recordReview(ctx, wanted.repository, pull)
	if err != nil {
		return t, err
	}
	return in.ledger.Locked(ctx, t.ID, func(t task.Task) (task.Task, error) { return in.catchUpReview(ctx, t, request.Trust) })
}

// recordReview makes the task, or makes a reviewer's of one that only watches the pull request.
func (in *Intake) recordReview(ctx context.Context, s lookup.Repository, pull task.PullRequest) (task.Task, error) {
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	tasks, shared, err := in.ledger.TasksAndShared()
	if err != nil {
		return task.Task{}, err
	}
	var requested time.Time
	if i := slices.IndexFunc(shared.Reviews.Waiting, func(r task.ReviewRequest) bool { return r.Pull.Is(pull.PullSummary) }); i >= 0 {
		requested = shared.Reviews.Waiting[i].Since
	}
	known, has := lookup.OwnerOfPull(tasks, pull.PullSummary)
	switch {
	case known.IsReview():
		return in.ledger.Change(known.ID, func(step *lifecycle.Step) error {
			step.OwnPull(pull)
			if step.Task().Parked != nil {
				return step.Resume()
			}
			return nil
		})
	case has && !known.OnlyWatched():
		return known, fmt.Errorf("%s is your own work in task %d, so you cannot review it; `pablo close %[2]d` first", pull.Ref, known.ID)
	}
	// A worktree that pablo has made for watching has been set up already, and may hold the user's edits.
	place := known.Workplace
	if !place.MadeWorktree {
		place = task.Workplace{Clone: s.Clone, Remotes: task.Remotes{Upstream: s.Remotes.Upstream}, Port: known.Port, Untrusted: true}
		place.Branch, err = in.reviewBranch(ctx, s.Clone, pull.Ref, tasks)
		if err != nil {
			return known, err
		}
	}
	begin := func(_ *ledger.Tx, step *lifecycle.Step) error {
		place.Port = cmp.Or(place.Port, step.Task().Port)
		step.BeginReviewing(place, pull, requested)
		step.Announce() // the user is looking at it, so how it stands now is no news
		step.MarkRead(step.Task().Attention.Unread)
		return nil
	}
	if has {
		return in.ledger.ChangeWith(known.ID, begin)
	}
	return in.ledger.Create(task.Task{Project: s.Name, Title: pull.Title}, begin)
}

// reviewBranch is never named as the author's branch is, which may be main, or one of the user's own.
func (in *Intake) reviewBranch(ctx context.Context, clone string, pull task.PullRef, tasks []task.Task) (task.Branch, error) {
	local, err := in.git.Branches(ctx, clone)
	taken := naming.Taken{}
	for name := range local {
		taken[name] = "branch " + string(name)
	}
	for _, other := range tasks {
		if other.Clone == clone && (other.Open() || other.MadeBranch) {
			taken[other.Branch] = fmt.Sprintf("branch %s of task %d", other.Branch, other.ID)
		}
	}
	return taken.Unused(task.Branch(fmt.Sprint("review-", pull.Number))), err
}

// catchUpReview is under the task's lock. Since the user asks, the worktree follows even from under drafts.
func (in *Intake) catchUpReview(ctx context.Context, t task.Task, trust bool) (task.Task, error) {
	if err := in.ledger.View(t).MustBeOpen(); err != nil {
		return t, err
	}
	t, err := in.worktrees.FollowHead(ctx, t)
	if err == nil && trust {
		t, err = in.worktrees.Trust(ctx, t)
	}
	if err == nil {
		err = in.ledger.Record(t.ID, func(s *lifecycle.Step) { s.LookAt(t.Reviewing.Head) })
	}
	if err != nil {
		return t, err
	}
	if stuck := t.Reviewing.Stuck; stuck != "" {
		in.ledger.Warnf("the worktree cannot follow the push of %s: %s", t.PR.Head.Short(), stuck)
	}
	return in.effects.Run(ctx, t.ID, effect.Options{Pass: &lifecycle.Pass{}})
}
