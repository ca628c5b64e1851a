package engine

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io"

	"pablo/core/cilog"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/recap"
	"pablo/core/task"
	"pablo/core/workflow/plan"
)

// read makes a call that an agent may make too. It starts no run.
func read[T any](e *Engine, get func(*call) (T, error)) (T, error) {
	c, err := e.open()
	if err != nil {
		var none T
		return none, err
	}
	return get(c)
}

// forScreen is read for a screen, which goes on under the last good settings. It then returns the *ConfigError with its answer.
func forScreen[T any](e *Engine, project task.Project, get func(*query.Queries) (T, error)) (T, error) {
	c, configErr := e.open()
	if err := c.ledger.Settings.CheckProject(project); err != nil && configErr == nil {
		var none T
		return none, err
	}
	value, err := get(c.queries)
	return value, cmp.Or(err, configErr)
}

// fetch gets something about a task that is too long to store. The last good settings will do.
func fetch[T any](ctx context.Context, e *Engine, id task.ID, get func(*query.Queries, context.Context, task.Task) (T, error)) (T, error) {
	c, _ := e.open()
	t, err := c.ledger.Task(id)
	if err != nil {
		var none T
		return none, err
	}
	return get(c.queries, ctx, t)
}

// NameOf is what the screen calls a task.
func (e *Engine) NameOf(t task.Task) string {
	c, _ := e.open() // the last good settings will do
	return t.Name(c.ledger.Several())
}

// Status is the board in brief.
func (e *Engine) Status(project task.Project) (query.Status, error) {
	return forScreen(e, project, func(q *query.Queries) (query.Status, error) { return q.Status(project) })
}

// Version differs whenever a snapshot could. Asking is cheap.
func (e *Engine) Version() (uint64, error) {
	version, err := e.ports.Store.Version()
	if e.ports.OpenSessions == nil {
		return version, err
	}
	if open := e.ports.OpenSessions(); len(open) > 0 {
		sum := fnv.New64a()
		fmt.Fprint(sum, open)
		version ^= sum.Sum64()
	}
	return version, err
}

// Snapshot reads the board.
func (e *Engine) Snapshot(_ context.Context, filter query.Filter) (query.Snapshot, error) {
	return forScreen(e, filter.Project, func(q *query.Queries) (query.Snapshot, error) { return q.Snapshot(filter) })
}

// Detail reads one task.
func (e *Engine) Detail(_ context.Context, id task.ID) (query.Detail, error) {
	return forScreen(e, "", func(q *query.Queries) (query.Detail, error) { return q.Detail(id) })
}

// Runs lists runs.
func (e *Engine) Runs(_ context.Context, filter query.RunFilter) ([]query.RunView, error) {
	return forScreen(e, filter.Project, func(q *query.Queries) ([]query.RunView, error) { return q.Runs(filter) })
}

// Log copies a run's log.
func (e *Engine) Log(ctx context.Context, id task.RunID, follow bool, to io.Writer) error {
	c, _ := e.open() // a log needs no settings
	return c.queries.Log(ctx, id, follow, to)
}

// IssueText fetches a task's issue.
func (e *Engine) IssueText(ctx context.Context, id task.ID) (task.IssueText, error) {
	return fetch(ctx, e, id, (*query.Queries).IssueText)
}

// Discussion fetches what was written on a task's pull request.
func (e *Engine) Discussion(ctx context.Context, id task.ID) (task.Discussion, error) {
	return fetch(ctx, e, id, (*query.Queries).Discussion)
}

// Table is a project's state table.
func (e *Engine) Table(ctx context.Context, where lookup.Where) (lifecycle.Table, error) {
	return read(e, func(c *call) (lifecycle.Table, error) { return c.queries.Table(ctx, where) })
}

// Resolve finds the task that a person means.
func (e *Engine) Resolve(ctx context.Context, name string, where lookup.Where) (task.Task, error) {
	return read(e, func(c *call) (task.Task, error) {
		t, err := c.finder.Task(ctx, name, where)
		if err == nil || !lookup.LooksLikeURL(name) {
			return t, err
		}
		if renamed, found, _ := c.intake.TaskAt(ctx, name, where.Project); found {
			return renamed, nil
		}
		return t, err
	})
}

// LintPlan checks a plan against a checkout.
func (e *Engine) LintPlan(ctx context.Context, project task.Project, document string, dirs ...string) (plan.Plan, error) {
	return read(e, func(c *call) (plan.Plan, error) { return c.commands.LintPlan(ctx, project, document, dirs...) })
}

// Lessons lists what the fix loop has learnt.
func (e *Engine) Lessons(project task.Project) ([]task.Lesson, error) {
	return read(e, func(c *call) ([]task.Lesson, error) { return c.commands.Lessons(project) })
}

// Saved lists what was kept from removed worktrees. The warnings name the repositories that could not be asked.
func (e *Engine) Saved(ctx context.Context, project task.Project) (_ []task.Saved, warnings []string, _ error) {
	c, err := e.open()
	if err != nil {
		return nil, nil, err
	}
	all, err := c.worktrees.Saved(ctx, project)
	return all, c.ledger.TakeOutcome().Warnings, err
}

// InboxText fetches an issue that has no task yet.
func (e *Engine) InboxText(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	c, _ := e.open() // the last good settings will do
	return c.queries.InboxText(ctx, ref)
}

// CheckLog reads pablo's copy of a failed check's log. The last good settings will do.
func (e *Engine) CheckLog(_ context.Context, id task.ID, failure task.FailureID) (cilog.Outline, error) {
	c, _ := e.open()
	return c.queries.CheckLog(id, failure)
}

// Named is Resolve for a screen: it asks no forge, and goes on despite a mistake in the configuration.
func (e *Engine) Named(ctx context.Context, name string, project task.Project) (task.Task, error) {
	return forScreen(e, project, func(q *query.Queries) (task.Task, error) { return q.Named(ctx, name, project) })
}

// StoredThreads lists a task's threads as of the last poll.
func (e *Engine) StoredThreads(id task.ID) ([]task.ThreadView, error) {
	return forScreen(e, "", func(q *query.Queries) ([]task.ThreadView, error) { return q.StoredThreads(id) })
}

// StateName is what the screen calls a task's state.
func (e *Engine) StateName(t task.Task) string {
	c, _ := e.open() // the last good settings will do
	return c.ledger.View(t).StateName()
}

// PlanFix is what an agent would get for each of a task's fixes.
func (e *Engine) PlanFix(ctx context.Context, id task.ID) (query.FixPlan, error) {
	return fetch(ctx, e, id, (*query.Queries).PlanFix)
}

// Run reads one run.
func (e *Engine) Run(_ context.Context, id task.RunID) (query.RunView, error) {
	return read(e, func(c *call) (query.RunView, error) { return c.queries.Run(id) })
}

// WorkSoFar is what a writer that is at work has changed.
func (e *Engine) WorkSoFar(ctx context.Context, id task.RunID) (string, error) {
	c, _ := e.open() // the last good settings will do
	return c.queries.WorkSoFar(ctx, id)
}

// Digest tells what has happened, and what waits.
func (e *Engine) Digest(project task.Project, since recap.Since) (recap.Digest, error) {
	return forScreen(e, project, func(q *query.Queries) (recap.Digest, error) { return q.Digest(project, since) })
}

// Stats adds up what has happened.
func (e *Engine) Stats(project task.Project, since recap.Since) (recap.Stats, error) {
	return forScreen(e, project, func(q *query.Queries) (recap.Stats, error) { return q.Stats(project, since) })
}

// Change reads a range of a task's code.
func (e *Engine) Change(ctx context.Context, id task.ID, within query.Range, early func(query.Change)) (query.Change, error) {
	return fetch(ctx, e, id, func(q *query.Queries, ctx context.Context, t task.Task) (query.Change, error) {
		return q.Change(ctx, t, within, early)
	})
}

// FetchBase reports whether the commit that a task's Change is measured from was out of date.
func (e *Engine) FetchBase(ctx context.Context, id task.ID) (bool, error) {
	return fetch(ctx, e, id, (*query.Queries).FetchBase)
}

// Threads lists what was written on a task's pull request as of the last poll, with the drafts.
func (e *Engine) Threads(ctx context.Context, id task.ID) ([]task.ThreadView, error) {
	return fetch(ctx, e, id, (*query.Queries).Threads)
}

// FreshThreads is Threads as the forge has them now.
func (e *Engine) FreshThreads(ctx context.Context, id task.ID) ([]task.ThreadView, error) {
	return fetch(ctx, e, id, (*query.Queries).FreshThreads)
}
