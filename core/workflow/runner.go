package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

// Job is the work of one run. Its error is why the run failed.
type Job func(ctx context.Context, r *Runner) error

// Runner gives a job the steps that all jobs share.
type Runner struct {
	Lander
	Supervisor
	Run task.Run
	// Task is as it was when the run began.
	Task   task.Task
	Agents agent.Settings
	// Gates are the commands that must pass before an agent's work lands.
	Gates []string
	// Confined is set where agents and gates run in the sandbox.
	Confined bool
}

// Work is a scratch worktree with the commits that a job has made in it.
type Work struct {
	task.Scratch
	// Start is the branch's tip when the job began, and Head the last commit on top of it.
	Start, Head task.SHA
}

// Tip is where the task's branch is now.
func (r *Runner) Tip(ctx context.Context) (task.SHA, error) {
	branches, err := r.Git.Branches(ctx, r.Task.Clone)
	if err == nil && branches[r.Task.Branch] == "" {
		err = fmt.Errorf("branch %s is gone; `pablo path %d` makes it again", r.Task.Branch, r.Task.ID)
	}
	return branches[r.Task.Branch], err
}

// ListPaths lists a few paths on one line.
func ListPaths(paths []string) string { return text.Line(english.Some(paths)) }

// Commit adds to the work what changed between two snapshots. What the setup left lying about stays out.
func (r *Runner) Commit(ctx context.Context, work *Work, before, after Tree, message string) error {
	head, err := r.Git.CommitChange(ctx, work.Path, work.Head, before, after, message)
	if err == nil {
		work.Head = head
	}
	return err
}

// Forward fast-forwards the task's branch and worktree to the work, and with a lease, the remote's branch too.
// If the user has changed any of them meanwhile, it puts the work on a branch of its own, and returns that.
func (r *Runner) Forward(ctx context.Context, work *Work, lease task.SHA) (*task.Aside, error) {
	err := r.LandLocked(ctx, task.Landing{
		Kind: task.LandForward, Cause: r.Run.Cause, From: work.Start, To: work.Head, Lease: lease, Since: r.Run.Started,
		Did: fmt.Sprintf("fast-forwarded %s to the work of %s", r.Task.Branch, r.Run.Name),
	})
	obstacle, blocked := errors.AsType[*Obstacle](err)
	if !blocked {
		return nil, err
	}
	aside := &task.Aside{Run: r.Run.ID, Why: fmt.Sprintf("%s could not take it (%s)", r.Task.Branch, obstacle.Why)}
	aside.Branch, err = r.branchFor(ctx, work.Head)
	if err != nil {
		return nil, err
	}
	_, err = r.Change(r.Task.ID, func(s *lifecycle.Step) error { s.SetAside(*aside); return nil })
	return aside, err
}

// branchFor makes a branch at a commit, or finds the one that this run made before it was killed.
func (r *Runner) branchFor(ctx context.Context, commit task.SHA) (task.Branch, error) {
	branches, err := r.Git.Branches(ctx, r.Task.Clone)
	if err != nil {
		return "", err
	}
	first := task.Branch(fmt.Sprintf("pablo-%s-%d", r.Run.Name, r.Run.ID))
	for name, n := first, 2; ; name, n = task.Branch(fmt.Sprintf("%s-%d", first, n)), n+1 {
		switch branches[name] {
		case commit:
			return name, nil
		case "":
			return name, r.Git.Keep(ctx, r.Task.Clone, "refs/heads/"+string(name), commit)
		}
	}
}

// MustBeUnattended returns an *Obstacle while a person has a session open in one of the task's folders.
func MustBeUnattended(s lifecycle.TaskView) error {
	if err := s.MustBeUnattended(); err != nil {
		return &Obstacle{Why: err.Error()}
	}
	return nil
}

// LandLocked takes the task's lock, finishes any landing that was cut short, and then makes this one.
func (r *Runner) LandLocked(ctx context.Context, landing task.Landing) error {
	unlock, err := r.Lock(ctx, r.Task.ID)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer unlock()
	_ = r.Resume(ctx, r.Task.ID) // it records its own outcome, and Land refuses while it is unfinished
	if s, err := r.View(r.Task.ID); err != nil || s.Session != nil {
		return cmp.Or(err, MustBeUnattended(s))
	}
	landing.Confined = r.Confined
	return r.Land(ctx, r.Task.ID, landing)
}
