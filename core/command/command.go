// Package command carries out what the user asks of a task that exists.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/observe"
	"pablo/core/queue"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/gated"
	"pablo/core/worktree"
)

// Git is what plans and briefs need of a repository.
type Git interface {
	git.Checkouts
	gated.Trees
}

// Commands are run one to a call.
type Commands struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	queue     *queue.Queue
	branches  *land.Branches
	effects   *effect.Runner
	git       Git
	disk      machine.Disk
	shell     machine.Shell
}

// New makes the Commands of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, queue *queue.Queue, branches *land.Branches, effects *effect.Runner, git Git,
	disk machine.Disk, shell machine.Shell,
) *Commands {
	return &Commands{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees, queue: queue,
		branches: branches, effects: effects, git: git, disk: disk, shell: shell,
	}
}

// transition does not wait for the task's lock to make its step, so no slow poll can hold it up.
func (c *Commands) transition(ctx context.Context, id task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	t, err := c.ledger.Change(id, edit)
	if err != nil {
		return t, err
	}
	t, err = c.effects.Settle(ctx, t)
	if err == nil {
		c.explainWait(t)
	}
	return t, err
}

// explainWait keeps a command from seeming to have done what is still to come.
func (c *Commands) explainWait(t task.Task) {
	if !t.Open() || t.State == task.Waiting {
		return
	}
	s := c.ledger.View(t)
	for _, effect := range t.Effects {
		if !effect.Declined() && s.Waits(effect) {
			c.ledger.Warnf("did not %s yet; `pablo show %d` says how it stands", s.Describe(effect), t.ID)
		}
	}
	if t.PR == nil && !s.YourTurn() {
		c.ledger.Warnf("%s has no %s, so it may wait in %s for ever; `pablo draft %d` opens one", c.ledger.Spoken(t), t.Words().Pull, s.StateName(), t.ID)
	}
}

// Park stops a task's checks.
func (c *Commands) Park(ctx context.Context, id task.ID) (task.Task, error) {
	return c.transition(ctx, id, (*lifecycle.Step).Park)
}

// Resume takes a parked task back to where it was.
func (c *Commands) Resume(ctx context.Context, id task.ID) (task.Task, error) {
	return c.transition(ctx, id, (*lifecycle.Step).Resume)
}

// Move is the manual override, with the state's entry effects.
func (c *Commands) Move(ctx context.Context, id task.ID, to task.State) (task.Task, error) {
	return c.transition(ctx, id, func(s *lifecycle.Step) error {
		states := s.Rules.Table.Destinations()
		if to == lifecycle.ApprovedName && !slices.Contains(states, to) {
			to = task.NeedsTesting
		}
		switch {
		case to == task.Closed:
			return fault.Usagef("a task is not moved to closed; `pablo close %d` closes it", id)
		case !slices.Contains(states, to):
			return fault.Usagef("there is no state %q; the states are %s", to, strings.Join(text.Strings(states), ", "))
		}
		return s.Move(to)
	})
}

// Ready marks the pull request ready as it is, and keeps this round's approvals.
func (c *Commands) Ready(ctx context.Context, t task.Task) (task.Task, error) {
	t, pull, err := c.catchUp(ctx, t)
	if err != nil {
		return t, err
	}
	if s := c.ledger.View(t); s.ReadyAlready(pull) {
		return t, s.MustBeMine()
	}
	return c.transition(ctx, t.ID, (*lifecycle.Step).Ready)
}

// catchUp learns whether the pull request has been opened, merged or closed since the last poll.
// Other news is left to the poller, since the user's command is no answer to what they have not seen.
func (c *Commands) catchUp(ctx context.Context, t task.Task) (task.Task, task.PullRequest, error) {
	if err := c.ledger.View(t).MustBeOpen(); err != nil {
		return t, task.PullRequest{}, err
	}
	pull, found, err := c.observer.FindPull(ctx, t)
	if !found || t.HasOpenPR() && pull.State == task.PullOpen && pull.Ref.Is(t.PR.Ref) {
		return t, pull, err
	}
	now, err := c.ledger.Apply(t.ID, func(s *lifecycle.Step) {
		if s.Task().Revision == t.Revision { // or another pablo has fresher facts
			s.SeePull(pull)
		}
	})
	return now, pull, err
}

// Dismiss hides a task's flags until their evidence changes.
func (c *Commands) Dismiss(id task.ID) (task.Task, error) {
	return c.ledger.Change(id, func(s *lifecycle.Step) error {
		if len(s.Dismiss()) == 0 && s.Asking() {
			return fmt.Errorf("a question is not dismissed; `pablo approve %d` or `pablo deny %d` answers it", id, id)
		}
		return nil
	})
}

// Answer approves or denies what waits for consent.
func (c *Commands) Answer(ctx context.Context, t task.Task, approve bool) (task.Task, error) {
	if approve {
		resumed, err := c.queue.ResumeInterrupted(t.ID)
		if resumed || err != nil {
			return t, err
		}
	}
	t, err := c.transition(ctx, t.ID, func(s *lifecycle.Step) error { return s.Answer(approve) })
	if err != nil {
		return t, err
	}
	return t, errors.Join(c.branches.Continue(ctx, t), c.queue.Release(ctx))
}

// Close drops a task, and removes what pablo made for it if nothing would be lost. With force, unsaved
// work is first saved under a git ref.
func (c *Commands) Close(ctx context.Context, id task.ID, force bool) (task.Task, error) {
	return c.ledger.Locked(ctx, id, func(before task.Task) (task.Task, error) {
		t, err := c.ledger.Apply(id, func(s *lifecycle.Step) { s.Close() })
		if err == nil && !before.Open() { // its closing may have launched agents
			_, err = c.queue.StopAll(ctx, id)
		}
		if err != nil {
			return t, err
		}
		return c.effects.Run(ctx, id, effect.Options{Pass: &lifecycle.Pass{}, Force: force})
	})
}

// MarkRead notes that the user has seen the news given. Newer news stays unread.
func (c *Commands) MarkRead(id task.ID, news string) error {
	return c.ledger.Record(id, func(s *lifecycle.Step) { s.MarkRead(news) })
}

// DismissNotices clears the notices. One whose cause remains comes back when it next matters.
func (c *Commands) DismissNotices() error {
	return c.ledger.ChangeShared(func(shared *task.Shared) { shared.Notices = nil })
}

// Rerun runs the failed and cancelled checks again. Those of a workflow run that is still going wait for its end.
func (c *Commands) Rerun(ctx context.Context, t task.Task) (task.Task, error) {
	t, pull, err := c.catchUp(ctx, t)
	if err := cmp.Or(err, c.ledger.View(t).MustHavePull()); err != nil {
		return t, err
	}
	return c.effects.RerunNow(ctx, t, pull)
}
