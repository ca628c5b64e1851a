package command

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/queue"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// Session reopens the session of the agent that the user last dealt with. With none to reopen, it starts the harness in the worktree.
func (c *Commands) Session(ctx context.Context, id task.ID) (Session, error) {
	t, err := c.worktrees.Open(ctx, id)
	if err != nil {
		return Session{}, err
	}
	// A harness that a person opens loads the checkout's own configuration and plugins.
	if err := c.ledger.View(t).MustBeTrusted("a session there"); err != nil {
		return Session{}, err
	}
	listed, err := c.ledger.RunsOf(id)
	if err != nil {
		return Session{}, err
	}
	project := c.ledger.Project(t)
	run := runs.LastDealtWith(slices.DeleteFunc(slices.Clone(listed), func(run task.Run) bool {
		name, session := run.Speaker()
		_, known := project.ProfileIn(run, name)
		return session == "" || !known || !t.WorksIn(t.FolderFor(run))
	}))
	name, session := run.Speaker()
	profile, began, dir := project.Agents.Default, t.Worktree, t.Worktree
	if session != "" {
		profile, _ = project.ProfileIn(run, name)
		profile.Harness, began, dir = run.HarnessOf(name), run.Dir, t.FolderFor(run)
	}
	harness, known := c.queue.HarnessNamed(profile.Harness)
	if !known {
		return Session{}, fmt.Errorf("there is no session, since %w; `pablo path %d` prints the worktree", queue.ErrAgentsOff, id)
	}
	words := harness.Reopen(profile, began, session)
	if words == nil {
		if err := c.remakeFolder(ctx, t, listed, run); err != nil {
			return Session{}, err
		}
		dir, words = began, harness.Reopen(profile, began, session)
	}
	if words == nil {
		return Session{}, fmt.Errorf("%s cannot reopen the session of run %d, since %s is gone; `pablo path %d` prints the worktree", profile.Harness, run.ID, began, id)
	}
	found := Session{Dir: dir, Words: words, Line: c.shell.Line(dir, words)}
	if dir != t.Worktree && run.Status == task.RunDone {
		found.Warning = fmt.Sprintf("this session is in a scratch worktree, and what you change there does not reach %s; `pablo tell %d` has the agent do it", t.Branch, id)
	}
	return found, nil
}

// remakeFolder is for a harness whose sessions are bound to the folder in which they began.
func (c *Commands) remakeFolder(ctx context.Context, t task.Task, all []task.Run, run task.Run) error {
	name := string(run.Name)
	if run.Name == task.Resolver {
		name = rebase.ScratchName
	}
	// A later run of that name is using the folder, or about to.
	if runs.Last(all, run.Name).Status.Active() || slices.ContainsFunc(t.Scratches, func(s task.Scratch) bool { return s.Name == name }) {
		return nil
	}
	_, err := c.worktrees.RemakeScratch(ctx, t, name)
	return err
}
