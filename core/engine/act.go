package engine

import (
	"context"
	"time"

	"pablo/core/command"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/task"
)

// act makes a call that may change things, and says what it did.
func (e *Engine) act(ctx context.Context, when queueing, do func(*call) (task.Task, error)) (ledger.Outcome, error) {
	c, err := e.openToChange()
	if err != nil {
		return ledger.Outcome{}, err
	}
	var t task.Task
	err = c.run(ctx, when, func() (err error) {
		t, err = do(c)
		return err
	})
	c.summarise()
	outcome := c.ledger.TakeOutcome()
	outcome.Task = t
	return outcome, err
}

// onTask is act for a command on one task.
func (e *Engine) onTask(ctx context.Context, id task.ID, do func(*call, task.Task) (task.Task, error)) (ledger.Outcome, error) {
	return e.act(ctx, always, func(c *call) (task.Task, error) {
		t, err := c.ledger.Task(id)
		if err != nil {
			return t, err
		}
		return do(c, t)
	})
}

// change makes a change that has nothing to do with runs.
func change[T any](e *Engine, do func(*call) (T, error)) (T, error) {
	if err := e.ports.MayChange(); err != nil {
		var none T
		return none, err
	}
	return read(e, do)
}

// record is change with nothing to return.
func (e *Engine) record(do func(*call) error) error {
	c, err := e.openToChange()
	if err != nil {
		return err
	}
	return do(c)
}

// inWorktree makes a call that needs a task's worktree. If that has to be made, its setup is started.
// An agent may make such a call, but not a worktree.
func inWorktree[T any](ctx context.Context, e *Engine, do func(*call) (T, error)) (T, error) {
	return read(e, func(c *call) (value T, _ error) {
		err := c.run(ctx, ifItQueues, func() (err error) {
			value, err = do(c)
			return err
		})
		return value, err
	})
}

// Register makes a project of the repository that a folder is in.
func (e *Engine) Register(ctx context.Context, dir string) (ledger.Outcome, error) {
	return e.act(ctx, ifItQueues, func(c *call) (task.Task, error) { return task.Task{}, c.intake.Register(ctx, dir) })
}

// Start makes a task with its branch and worktree.
func (e *Engine) Start(ctx context.Context, request intake.StartRequest) (ledger.Outcome, error) {
	return e.act(ctx, always, func(c *call) (task.Task, error) { return c.intake.Start(ctx, request) })
}

// Adopt makes tasks of pull requests and branches that exist.
func (e *Engine) Adopt(ctx context.Context, request intake.AdoptRequest) (ledger.Outcome, error) {
	return e.act(ctx, ifItQueues, func(c *call) (task.Task, error) { return c.intake.Adopt(ctx, request) })
}

// Link sets a task's issue.
func (e *Engine) Link(ctx context.Context, id task.ID, name string) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, t task.Task) (task.Task, error) { return c.intake.Link(ctx, t, name) })
}

// Draft hands a task's work over.
func (e *Engine) Draft(ctx context.Context, id task.ID, request handover.Request) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.drafter.Draft(ctx, id, request) })
}

// Ready marks a task's pull request ready.
func (e *Engine) Ready(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, t task.Task) (task.Task, error) { return c.commands.Ready(ctx, t) })
}

// Rerun runs a task's failed checks again.
func (e *Engine) Rerun(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, t task.Task) (task.Task, error) { return c.commands.Rerun(ctx, t) })
}

// Park stops a task's checks.
func (e *Engine) Park(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.commands.Park(ctx, id) })
}

// Resume takes a parked task back.
func (e *Engine) Resume(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.commands.Resume(ctx, id) })
}

// Move puts a task in a state by hand.
func (e *Engine) Move(ctx context.Context, id task.ID, to task.State) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.commands.Move(ctx, id, to) })
}

// Dismiss hides a task's flags.
func (e *Engine) Dismiss(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.commands.Dismiss(id) })
}

// Answer approves or denies what waits for consent.
func (e *Engine) Answer(ctx context.Context, id task.ID, approve bool) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, t task.Task) (task.Task, error) { return c.commands.Answer(ctx, t, approve) })
}

// Close drops a task.
func (e *Engine) Close(ctx context.Context, id task.ID, force bool) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.commands.Close(ctx, id, force) })
}

// UndoSync takes back a task's last rebase.
func (e *Engine) UndoSync(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.onTask(ctx, id, func(c *call, _ task.Task) (task.Task, error) { return c.branches.UndoSync(ctx, id) })
}

// Sync compares branches with their base, and rebases them if asked.
func (e *Engine) Sync(ctx context.Context, request command.SyncRequest) (done command.SyncOutcome, err error) {
	done.Outcome, err = e.act(ctx, always, func(c *call) (_ task.Task, err error) {
		done.Results, err = c.commands.Sync(ctx, request)
		return task.Task{}, err
	})
	return done, err
}

// Worktree returns a task's worktree, and makes it if there is none.
func (e *Engine) Worktree(ctx context.Context, id task.ID) (string, error) {
	t, err := inWorktree(ctx, e, func(c *call) (task.Task, error) { return c.worktrees.Open(ctx, id) })
	return t.Worktree, err
}

// PlanDraft lists what a draft would commit.
func (e *Engine) PlanDraft(ctx context.Context, id task.ID) (handover.Plan, error) {
	return inWorktree(ctx, e, func(c *call) (handover.Plan, error) { return c.drafter.Plan(ctx, id) })
}

// DraftChoices are the reviewers and labels that a draft can be given.
func (e *Engine) DraftChoices(ctx context.Context, id task.ID) (handover.Choices, error) {
	return inWorktree(ctx, e, func(c *call) (handover.Choices, error) { return c.drafter.Choices(ctx, id) })
}

// Session is the command that reopens a task's latest session.
func (e *Engine) Session(ctx context.Context, id task.ID) (command.Session, error) {
	return inWorktree(ctx, e, func(c *call) (command.Session, error) { return c.commands.Session(ctx, id) })
}

// Brief is what a builder would be told.
func (e *Engine) Brief(ctx context.Context, id task.ID, request command.BriefRequest) (string, error) {
	return inWorktree(ctx, e, func(c *call) (string, error) { return c.commands.Brief(ctx, id, request) })
}

// RestoreSaved brings back what was kept from a removed worktree.
func (e *Engine) RestoreSaved(ctx context.Context, name, folder string, where lookup.Where) (did string, _ error) {
	return change(e, func(c *call) (string, error) { return c.worktrees.RestoreSaved(ctx, name, folder, where.Dir) })
}

// DeleteSaved deletes it for good.
func (e *Engine) DeleteSaved(ctx context.Context, names []string) ([]task.Saved, error) {
	return change(e, func(c *call) ([]task.Saved, error) { return c.worktrees.DeleteSaved(ctx, names) })
}

// MarkRead notes that the user has seen a task's news.
func (e *Engine) MarkRead(id task.ID, news string) error {
	return e.record(func(c *call) error { return c.commands.MarkRead(id, news) })
}

// DismissNotices clears the notices.
func (e *Engine) DismissNotices() error {
	return e.record(func(c *call) error { return c.commands.DismissNotices() })
}

// ForgetLessons drops lessons of the fix loop.
func (e *Engine) ForgetLessons(signatures []task.Signature) error {
	return e.record(func(c *call) error { return c.commands.ForgetLessons(signatures) })
}

// RefreshInbox asks for the user's work that has no task, and stores the list.
func (e *Engine) RefreshInbox(ctx context.Context, project task.Project) (task.Inbox, error) {
	return read(e, func(c *call) (task.Inbox, error) { return c.intake.RefreshInbox(ctx, project) })
}

// Surroundings is what a command of the user's needs to run for a task.
func (e *Engine) Surroundings(ctx context.Context, id task.ID) (command.Surroundings, error) {
	return inWorktree(ctx, e, func(c *call) (command.Surroundings, error) { return c.commands.Surroundings(ctx, id) })
}

// MarkPresent notes that the user is at a cockpit, and says since when they have been away, if they have.
func (e *Engine) MarkPresent() (awaySince time.Time, _ error) {
	c, err := e.openToChange()
	if err != nil {
		return awaySince, err
	}
	err = c.ledger.ChangeShared(func(shared *task.Shared) {
		awaySince, shared.Present = shared.AwaySince(c.ledger.Now()), c.ledger.Now()
	})
	return awaySince, err
}

// Review makes the task of reviewing somebody else's pull request, or brings it up to the head.
func (e *Engine) Review(ctx context.Context, request intake.ReviewRequest) (ledger.Outcome, error) {
	return e.act(ctx, always, func(c *call) (task.Task, error) { return c.intake.Review(ctx, request) })
}

// LookAt notes that the user has read a reviewer's task at a commit, so that their review is of that.
func (e *Engine) LookAt(id task.ID, commit task.SHA) error {
	return e.record(func(c *call) error { return c.ledger.Record(id, func(s *lifecycle.Step) { s.LookAt(commit) }) })
}
