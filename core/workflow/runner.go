package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"pablo/core/agent"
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

// Begin makes a scratch worktree at the task's tip and sets it up, so that a broken setup costs no tokens.
func (r *Runner) Begin(ctx context.Context, name string) (*Work, error) {
	tip, err := r.Tip(ctx)
	if err != nil {
		return nil, err
	}
	scratch, err := r.OpenScratch(ctx, r.Task.ID, name, tip)
	if err != nil {
		return nil, err
	}
	r.Logf("working in %s, at %s", scratch.Path, tip.Short())
	return &Work{Scratch: scratch, Start: tip, Head: tip}, r.SetUp(ctx, scratch)
}

// Edit is what one turn did to the files.
type Edit struct {
	Answer
	Before, After Tree
	Paths         []string
}

// Breach is a write outside an agent's scope.
type Breach struct {
	Agent task.Agent
	Paths []string
}

func (b *Breach) Error() string {
	return fmt.Sprintf("%s changed %s, which it may not, so its work was undone", b.Agent, Name(b.Paths))
}

// Name lists a few paths on one line.
func Name(paths []string) string { return text.Line(lifecycle.Enumerate(paths)) }

// Edit takes a turn and compares the files itself, whatever the agent says or commits. If a path has
// changed that is outside the profile's writes, or protected, it restores all and returns a *Breach.
func (r *Runner) Edit(ctx context.Context, turn Turn, protected func(path string) bool) (edit Edit, err error) {
	dir := turn.Scratch.Path
	if edit.Before, err = r.Git.Snapshot(ctx, dir); err != nil {
		return edit, err
	}
	if edit.Answer, err = r.Ask(ctx, turn); err != nil {
		return edit, err
	}
	if edit.After, err = r.Git.Snapshot(ctx, dir); err != nil {
		return edit, err
	}
	if edit.Paths, err = r.Git.Changed(ctx, dir, edit.Before, edit.After); err != nil {
		return edit, err
	}
	outside := slices.DeleteFunc(slices.Clone(edit.Paths), func(path string) bool {
		return slices.ContainsFunc(turn.Profile.Writes, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) && (protected == nil || !protected(path))
	})
	if len(outside) > 0 {
		return edit, errors.Join(&Breach{Agent: turn.Agent, Paths: outside}, r.Git.Restore(ctx, dir, edit.Before))
	}
	return edit, nil
}

// Commit adds to the work what changed between two snapshots. What the setup left lying about stays out.
func (r *Runner) Commit(ctx context.Context, work *Work, before, after Tree, message string) error {
	head, err := r.Git.CommitChange(ctx, work.Path, work.Head, before, after, message)
	if err == nil {
		work.Head = head
	}
	return err
}

// Deliver fast-forwards the task's branch and worktree to the work, and with a lease, the remote's branch too.
// If the user has changed any of them meanwhile, the work waits on the branch that it returns.
func (r *Runner) Deliver(ctx context.Context, work *Work, lease task.SHA) (waiting task.Branch, _ error) {
	err := r.LandLocked(ctx, task.Landing{
		Kind: task.LandForward, Cause: r.Run.Cause, From: work.Start, To: work.Head, Lease: lease,
		Did: fmt.Sprintf("fast-forwarded %s to the work of %s", r.Task.Branch, r.Run.Name),
	})
	if _, blocked := errors.AsType[*Obstacle](err); !blocked {
		return "", err
	}
	waiting = task.Branch(fmt.Sprintf("pablo-%s-%d", r.Run.Name, r.Run.ID))
	if err := r.Git.Keep(ctx, r.Task.Clone, "refs/heads/"+string(waiting), work.Head); err != nil {
		return "", err
	}
	_, err = r.Change(r.Task.ID, func(s *lifecycle.Step) error {
		s.Tellf("the work of %s waits on branch %s; `git merge %s` takes it in", r.Run.Name, waiting, waiting)
		return nil
	})
	return waiting, err
}

// LandLocked takes the task's lock, finishes any landing that was cut short, and then makes this one.
func (r *Runner) LandLocked(ctx context.Context, landing task.Landing) error {
	unlock, err := r.Lock(ctx, r.Task.ID)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer unlock()
	_ = r.Resume(ctx, r.Task.ID) // it records its own outcome, and Land refuses while it is unfinished
	return r.Land(ctx, r.Task.ID, landing)
}
