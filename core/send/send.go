// Package send is the one place where pablo speaks in the user's name. Only the user's commands lead here.
//
// A draft is marked as tried before it is given to the forge, and removed once the forge has it. Whatever is cut off
// in between, the next send looks for the draft's words among the comments that its writer had not seen.
package send

import (
	"context"
	"errors"
	"fmt"

	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/forge/asuser"
	"pablo/core/git"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/observe"
	"pablo/core/task"
	"pablo/core/workflow"
)

// Git is what sending and applying suggestions need of a repository.
type Git interface {
	git.Reader
	// ReadBlob gives at most limit bytes of a file in a tree.
	ReadBlob(ctx context.Context, dir string, tree workflow.Tree, path string, limit int) (string, error)
	// CommitFile makes a commit on top of parent that replaces the content of one file. No branch moves.
	CommitFile(ctx context.Context, clone string, parent task.SHA, path, content, message string) (task.SHA, error)
}

// Pusher pushes as draft does.
type Pusher interface {
	// Push returns the commits that a lagging forge might still show as the head. The caller holds the task's lock.
	Push(ctx context.Context, t task.Task, head task.SHA) (before []task.SHA, _ error)
	// EarlierHeads returns the same for a head that is pushed already.
	EarlierHeads(ctx context.Context, t task.Task, head task.SHA) ([]task.SHA, error)
	// CheckPush refuses to replace remote with head if Push would.
	CheckPush(ctx context.Context, t task.Task, remote, head task.SHA) error
}

// Sender keeps drafts and posts them.
type Sender struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	branches  *land.Branches
	effects   *effect.Runner
	pusher    Pusher
	git       Git
	speaker   asuser.Speaker
}

// New makes the Sender of one call, on one task's forge.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer, branches *land.Branches,
	effects *effect.Runner, pusher Pusher, git Git, speaker asuser.Speaker,
) *Sender {
	return &Sender{
		ledger: ledger, checkouts: checkouts, observer: observer, branches: branches,
		effects: effects, pusher: pusher, git: git, speaker: speaker,
	}
}

// Send pushes, posts, resolves and begins the next round, if the plan that was shown still holds.
// Whatever fails, the state stays and so do the drafts that are not posted.
func (s *Sender) Send(ctx context.Context, shown Plan) (task.Task, error) {
	return s.ledger.Locked(ctx, shown.Task, func(t task.Task) (task.Task, error) {
		err := s.branches.ResumeLanding(ctx, t)
		if err == nil {
			t, err = s.ledger.Task(t.ID)
		}
		if err != nil {
			return t, err
		}
		plan, pull, err := s.plan(ctx, t)
		if err != nil {
			return t, err
		}
		if !plan.holds(shown) {
			return t, errors.Join(ErrChanged, s.see(t, pull))
		}
		if shown.Review != nil {
			return s.submitReview(ctx, t, shown, pull)
		}
		return s.carryOut(ctx, t, plan, pull)
	})
}

func (s *Sender) carryOut(ctx context.Context, t task.Task, plan Plan, pull task.PullRequest) (task.Task, error) {
	// The round ends at the reviews that the user has seen, and not at those that come during the send.
	handover := lifecycle.Handover{PR: pull, Pushed: plan.Head}
	var err error
	if plan.Head != plan.Remote {
		handover.Before, err = s.push(ctx, t, plan.Head)
		if err != nil {
			return t, err
		}
		pull, err = s.fetch(ctx, t) // hooks can make a push take minutes
	} else if plan.Then == lifecycle.NextRound {
		handover.Before, err = s.pusher.EarlierHeads(ctx, t, plan.Head)
	}
	if err == nil {
		err = s.settle(t, pull, func(task.DraftComment) bool { return true })
	}
	before := pull
	if err == nil {
		pull, err = s.post(ctx, t, pull, sendable(plan.Drafts))
	}
	if err != nil {
		return t, fmt.Errorf("%w\nwhat is not posted stays a draft; `pablo send %d` goes on from there, and posts nothing twice", err, t.ID)
	}
	s.warnHeld(t, plan.Drafts)
	s.warnSettled(s.ledger.View(t), before, pull)
	since := t.Since
	t, err = s.ledger.Change(t.ID, func(step *lifecycle.Step) error {
		defer step.SeeDiscussion(pull)
		now := step.Task()
		moved := !now.Since.Equal(since)
		switch {
		case !now.Open(), moved && now.Cause.By == task.ByUser: // their later command has the last word
		case plan.Then == lifecycle.NextRound:
			handover.Hold = now.Held
			step.HandOver(handover)
		case plan.Then == lifecycle.AskAgain && !moved:
			return step.Ready()
		}
		return nil
	})
	if err != nil || plan.Then == lifecycle.KeepState {
		return t, err
	}
	return s.effects.Run(ctx, t.ID, effect.Options{Pass: &lifecycle.Pass{}})
}

func (s *Sender) push(ctx context.Context, t task.Task, head task.SHA) ([]task.SHA, error) {
	if err := s.ledger.Record(t.ID, func(step *lifecycle.Step) { step.BeginPush(head) }); err != nil {
		return nil, err
	}
	before, err := s.pusher.Push(ctx, t, head)
	if err != nil {
		return nil, fmt.Errorf("%w\nnothing was posted, and the drafts are kept", err)
	}
	return before, s.ledger.Record(t.ID, func(step *lifecycle.Step) { step.Notef("pushed %s to %s", head.Short(), t.RemoteBranch()) })
}

func (s *Sender) warnHeld(t task.Task, threads []task.ThreadView) {
	for _, thread := range threads {
		if thread.Held == "" {
			continue
		}
		again := fmt.Sprintf("write it again with `pablo reply %d --thread %s`", t.ID, thread.Short)
		if thread.Draft.Path != "" && !t.OnlyWatched() { // an edit would keep its line and its commit
			again = fmt.Sprintf("drop it with `pablo reply %d --thread %s --drop`, and write it anew with --at", t.ID, thread.Short)
		}
		s.ledger.Warnf("the draft for %s is held back, as %s; read it with `pablo threads %d`, then %s", name(thread), thread.Held, t.ID, again)
	}
}

func (s *Sender) warnSettled(polled lifecycle.TaskView, before, after task.PullRequest) {
	for _, remark := range polled.SettledUnseen(before, after) {
		s.ledger.Warnf("that also settles what came since the last poll: %s", remark)
	}
}

// name is a thread as the history calls it.
func name(thread task.ThreadView) string {
	switch {
	case thread.Path != "":
		return thread.Place()
	case len(thread.Comments) > 0:
		return fmt.Sprintf("%s's %s", thread.Comments[0].Author, thread.Kind)
	}
	return string(thread.Short)
}

func (s *Sender) fetch(ctx context.Context, t task.Task) (task.PullRequest, error) {
	if t.PR == nil {
		return task.PullRequest{}, s.ledger.View(t).MustHavePull()
	}
	return s.observer.FetchPull(ctx, t.Project, t.PR.Ref)
}

func (s *Sender) see(t task.Task, pull task.PullRequest) error {
	return s.ledger.Record(t.ID, func(step *lifecycle.Step) { step.SeeDiscussion(pull) })
}
