package gated

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/failure"
)

// checks is what CI has said of one commit.
type checks struct {
	Failed []failure.Failure `json:"failed,omitempty"`
	Passed []string          `json:"passed,omitempty"`
}

// pushedTip is the remote's tip where the local branch is only behind it, since that is what CI has judged.
func (f *flow) pushedTip(ctx context.Context, local task.SHA) (task.SHA, error) {
	if !f.Task.HasOpenPR() {
		return local, nil
	}
	remote, err := f.RemoteTip(ctx, f.Task)
	if err != nil || remote == "" {
		return local, err
	}
	if behind, err := f.Git.Contains(ctx, f.Task.Clone, remote, local); err != nil || !behind {
		return local, err
	}
	return remote, nil
}

func (f *flow) isPushed(ctx context.Context, commit task.SHA) (bool, error) {
	if !f.Task.HasOpenPR() {
		return false, nil
	}
	tips, err := f.Git.Mirrored(ctx, f.Task.Clone, f.Task.Remotes.Push)
	return tips[f.Task.RemoteBranch()] == commit, err
}

// push sends the work to the remote as a fast-forward, and returns its phase.
func (f *flow) push(ctx context.Context, name string) (*task.Phase, error) {
	lease, resumed := f.find("setup").Commit, f.find(name) != nil
	for _, p := range f.ownPhases() {
		if p.Name != name && isPush(p) {
			lease = p.Commit
		}
	}
	_, err := f.summaryPhase(ctx, name, func(*task.Phase) (string, error) {
		err := f.deliver(ctx, name, lease, resumed)
		if errors.Is(err, workflow.ErrAsked) {
			err = &Held{task.Hold{Kind: task.HoldConsent, Why: "its push waits for your consent"}}
		}
		return "pushed " + f.work.Head.Short(), err
	})
	p := f.find(name)
	if err == nil {
		f.work.Start = p.Commit
	}
	return p, err
}

func isPush(p *task.Phase) bool {
	return p.Kind == task.CodePhase && p.Verdict == task.PhasePassed && strings.HasPrefix(p.Name, "push ")
}

func (f *flow) deliver(ctx context.Context, name string, lease task.SHA, resumed bool) error {
	if resumed {
		if err := f.finishLanding(ctx); errors.Is(err, workflow.ErrAsked) {
			return err
		}
		if remote, err := f.RemoteTip(ctx, f.Task); err != nil || remote == f.work.Head {
			return err
		}
		if f.releasedFrom(task.HoldConsent, name) {
			return errors.New("the fix was not pushed: that was not allowed, or the branch has changed meanwhile")
		}
	}
	// A revert of a harmful push goes ahead even for a parked task.
	if err := f.mustNotBeParked(); err != nil && !strings.HasPrefix(name, revertPush) {
		return err
	}
	if err := f.awaitSession(); err != nil {
		return err
	}
	aside, err := f.Forward(ctx, f.work, lease)
	if err == nil && aside != nil {
		err = fmt.Errorf("the fix was not pushed, and %s", aside)
	}
	return err
}

// revertPush begins the name of a phase that pushes a revert.
const revertPush = "push revert"

// mustNotBeParked ends a loop that nobody has asked for, once the user has put its task aside.
func (f *flow) mustNotBeParked() error {
	s, err := f.View(f.Task.ID)
	if err == nil && f.Run.Cause.By != task.ByUser && s.Task().State == task.Waiting {
		err = errors.New("the task was parked, so the fix loop stands back")
	}
	return err
}

func (f *flow) finishLanding(ctx context.Context) error {
	unlock, err := f.Lock(ctx, f.Task.ID)
	if err != nil {
		return err
	}
	defer unlock()
	return f.Resume(ctx, f.Task.ID)
}

// awaitCI reads what CI says of the work's head. With wait, it holds the run until that is red or green.
func (f *flow) awaitCI(ctx context.Context, name string, wait bool) (checks, error) {
	return codePhase(ctx, f, name, func(*task.Phase) (found checks, summary string, err error) {
		s, err := f.View(f.Task.ID)
		head := f.work.Head
		switch {
		case err != nil:
			return found, "", err
		case !s.Task().HasOpenPR():
			return found, "", errors.New("the pull request is no longer open")
		case !ciIsDone(s, head) && wait:
			return found, "", &Held{task.Hold{Kind: task.HoldCI, Commit: head, Why: "it waits for CI on " + head.Short()}}
		case s.Task().PR.Head != head && wait:
			return found, "", f.checkNobodyPushed(ctx, s)
		case s.Task().PR.Head != head:
			return found, "CI has not seen " + head.Short() + " yet", nil
		case wait && !judged(s.Task(), head):
			return found, "", fmt.Errorf("%s conflicts with %s, so CI will not run; `pablo sync %d --apply` rebases it", s.Task().PR.Ref, s.Task().Base, s.Task().ID)
		}
		for _, check := range s.Checks().Passed {
			found.Passed = append(found.Passed, failure.CheckName(check))
		}
		found.Failed = f.host.FailedChecks(ctx, s.Task())
		if len(found.Failed) > 0 {
			return found, "", &phaseFailure{describe(found.Failed)}
		}
		return found, fmt.Sprintf("CI is %s on %s", s.Task().CI.Verdict, head.Short()), nil
	})
}

// checkNobodyPushed returns an error, which ends the loop, if someone else has pushed. A forge that only lags is no error.
func (f *flow) checkNobodyPushed(ctx context.Context, s lifecycle.TaskView) error {
	remote, err := f.RemoteTip(ctx, s.Task())
	if err != nil {
		return err
	}
	if remote != f.work.Head {
		return fmt.Errorf("%s was pushed to %s meanwhile, so the fix loop stands back", remote.Short(), s.Task().RemoteBranch())
	}
	_, err = f.Change(s.Task().ID, func(step *lifecycle.Step) error { step.SeePush(s.Task().PR.Head, remote); return nil })
	if err != nil {
		return err
	}
	return &Held{task.Hold{Kind: task.HoldCI, Commit: remote, Why: "it waits for CI on " + remote.Short()}}
}

// ciIsDone reports whether there is nothing more to wait for on a commit: CI is red or green or cannot
// run, or the pull request has another head.
func ciIsDone(s lifecycle.TaskView, commit task.SHA) bool {
	t := s.Task()
	switch {
	case !t.HasOpenPR():
		return true
	case t.PR.Head != commit:
		return !slices.Contains(t.CI.Superseded, t.PR.Head)
	}
	return judged(t, commit) || t.PR.Mergeability == task.Conflicting
}

func judged(t task.Task, commit task.SHA) bool {
	return t.CI.Head == commit && (t.CI.Verdict == task.Red || t.CI.Verdict == task.Green)
}
