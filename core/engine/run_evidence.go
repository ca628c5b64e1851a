package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"pablo/core/evidence"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/machine"
	"pablo/core/task"
)

const logCommandTimeout = 2 * time.Minute

// gatherer collects a run's evidence about its task as given, which may be newer than the run.
func (s *supervising) gatherer(t task.Task) evidence.Gatherer {
	return evidence.Gatherer{Sources: sources{s.operation, t, s.run}, View: s.view(t), Mask: s.mask}
}

// sources is the engine as the gathering of evidence sees it.
type sources struct {
	*operation
	task task.Task
	run  task.Run
}

func (s sources) Issue(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	return s.readIssue(ctx, ref)
}

func (s sources) Discussion(ctx context.Context, ref task.PullRef) (task.Discussion, error) {
	return s.discussion(ctx, ref)
}

func (s sources) Create(name string) (io.WriteCloser, string, error) {
	return s.RunFiles.CreateEvidence(s.run.ID, name)
}

func (s sources) Diff(ctx context.Context, to io.Writer) error { return s.writeDiff(ctx, s.task, to) }

func (s sources) Uncommitted(ctx context.Context, to io.Writer) error {
	status, err := s.Git.Status(ctx, s.task.Worktree)
	if err != nil {
		return err
	}
	return s.Git.Diff(ctx, s.task.Worktree, status.Head, "", to)
}

func (s sources) CheckLog(ctx context.Context, check task.Check, to io.Writer) (found bool, _ error) {
	project := s.project(s.task)
	switch err := s.Forge.CheckLog(ctx, s.task.PR.Ref.Repo, check, to); {
	case !errors.Is(err, forge.ErrNoLog):
		return true, err
	case project.LogCommand == "":
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, logCommandTimeout)
	defer cancel()
	// It runs in the user's own checkout, since a branch must not choose what runs.
	env := append(s.taskEnv(s.task), "PABLO_CHECK_URL="+check.URL, "PABLO_CHECK_NAME="+check.Name)
	return true, s.Shell.Run(ctx, machine.Script{Text: project.LogCommand, Dir: project.Path, Env: env, Tag: s.run.Tag, Output: to})
}

// diffBase is the commit that the task's change is measured from.
func (o *operation) diffBase(ctx context.Context, t task.Task) (task.SHA, error) {
	clone := o.clone(t)
	base, err := o.Git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base)
	// A branch that someone else has rebased may rest on a base newer than the one here.
	if errors.Is(err, fault.ErrNotFound) || t.PR != nil {
		if fresh, fetchErr := o.Git.Fetch(ctx, clone, t.Remotes.Upstream, t.Base); fetchErr == nil {
			base, err = fresh, nil
		}
	}
	// In a stack the parent may not be pushed, or no longer be what the branch rests on.
	if t.ForkPoint.Parent != 0 && t.ForkPoint.Commit != "" {
		base, err = t.ForkPoint.Commit, nil
	}
	return base, err
}

// writeDiff writes the task's change against its base: the worktree's files if it has one, else the pull request's head.
func (o *operation) writeDiff(ctx context.Context, t task.Task, w io.Writer) error {
	clone := o.clone(t)
	base, err := o.diffBase(ctx, t)
	if err != nil {
		return err
	}
	checkout, err := o.checkoutOf(ctx, clone, t.Branch)
	switch {
	case err != nil:
		return err
	case checkout != "":
		return o.Git.Diff(ctx, checkout, base, "", w)
	case t.PR == nil:
		return fmt.Errorf("%s is not checked out, and has no pull request", t.Branch)
	}
	head, err := o.Git.FetchPull(ctx, clone, t.Remotes.Upstream, t.PR.Ref.Number)
	if err != nil {
		return err
	}
	return o.Git.Diff(ctx, clone, base, head, w)
}
