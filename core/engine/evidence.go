package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	// mostLogs is plenty: when more checks than this fail, they fail alike.
	mostLogs          = 6
	diffExcerpt       = 24 << 10
	logCommandTimeout = 2 * time.Minute
)

// gathering collects an agent's evidence, so that it needs neither a shell nor the forge.
// What cannot be had becomes a gap that the agent is told of.
type gathering struct {
	*operation
	agent.Briefing
	run  task.Run
	mask *text.Masker
}

func (o *operation) gather(ctx context.Context, t task.Task, run task.Run, mask *text.Masker) agent.Briefing {
	g := &gathering{operation: o, Briefing: agent.Briefing{Task: t, Cause: run.Cause}, run: run, mask: mask}
	if run.Name == task.CommitWriter {
		return g.uncommitted(ctx)
	}
	// An agent of the user's own gets everything.
	wants := func(names ...task.Agent) bool {
		if run.Name == task.Resolver || run.Flow != nil { // the issue says what the branch is for
			return slices.Contains(names, task.TaskAnalyst)
		}
		return slices.Contains(names, run.Name) || !slices.Contains(agent.Analysts(), run.Name)
	}
	if t.Issue != nil && wants(task.TaskAnalyst, task.PRFeedback, task.TaskFeedback) {
		issue, err := o.readIssue(ctx, t.Issue.Ref)
		if g.got("the issue", err) {
			g.Issue = &issue
		}
	}
	if t.PR != nil && wants(task.CIAnalyst) {
		g.failures(ctx)
	}
	if t.PR != nil && wants(task.PRFeedback, task.TaskFeedback) {
		discussion, err := o.discussion(ctx, t.PR.Ref)
		if g.got("the pull request's discussion", err) && wants(task.PRFeedback) {
			g.reviews(discussion)
		}
		if wants(task.TaskFeedback) {
			g.commentsSinceBaseline(discussion.Comments)
		}
	}
	if g.Issue != nil && run.Name == task.TaskFeedback {
		g.commentsSinceBaseline(g.Issue.Comments)
		g.Issue.Comments = slices.DeleteFunc(g.Issue.Comments, func(c task.Comment) bool { return c.At.After(t.QA.Baseline) })
	}
	if run.Flow == nil { // a workflow has work of its own to show
		g.diff(ctx)
	}
	return g.Briefing
}

func (g *gathering) got(what string, err error) bool {
	if err != nil {
		g.Gaps = append(g.Gaps, fmt.Sprintf("%s could not be read: %s", what, brief(err)))
	}
	return err == nil
}

func (g *gathering) failures(ctx context.Context) {
	for i, check := range g.subject(g.Task).Checks().Failed {
		failure := agent.Failure{Check: check}
		if i < mostLogs {
			log, err := g.attach(fmt.Sprintf("log-%d-%s.txt", i+1, slug(check.Name)), agent.NewLogExcerpter(), func(w io.Writer) error { return g.checkLog(ctx, check, w) })
			if !errors.Is(err, ErrNoLog) && g.got("the log of "+check.Name, err) {
				failure.Log = log
			}
		}
		g.Failures = append(g.Failures, failure)
	}
}

func (g *gathering) checkLog(ctx context.Context, check task.Check, w io.Writer) error {
	err := g.Forge.CheckLog(ctx, g.Task.PR.Ref.Repo, check, w)
	project := g.project(g.Task)
	if !errors.Is(err, ErrNoLog) || project.LogCommand == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, logCommandTimeout)
	defer cancel()
	// It runs in the user's own checkout, since a branch must not choose what runs.
	env := append(g.taskEnv(g.Task), "PABLO_CHECK_URL="+check.URL, "PABLO_CHECK_NAME="+check.Name)
	return g.Shell.Run(ctx, Script{Text: project.LogCommand, Dir: project.Path, Env: env, Tag: g.run.Tag, Output: w})
}

func (g *gathering) reviews(discussion task.Discussion) {
	counted := g.subject(g.Task).Counted(g.Cause)
	for _, review := range discussion.Reviews {
		if slices.Contains(counted, review.ID) {
			g.Reviews = append(g.Reviews, review)
		}
	}
	for _, thread := range discussion.Threads {
		if slices.ContainsFunc(thread.Comments, func(c task.Comment) bool { return slices.Contains(counted, c.Review) }) {
			g.Threads = append(g.Threads, thread)
		}
	}
}

func (g *gathering) commentsSinceBaseline(comments []task.Comment) {
	for _, comment := range comments {
		if comment.At.After(g.Task.QA.Baseline) {
			g.Comments = append(g.Comments, comment)
		}
	}
	slices.SortStableFunc(g.Comments, func(a, b task.Comment) int { return a.At.Compare(b.At) })
}

func (g *gathering) diff(ctx context.Context) {
	diff, err := g.attach("changes.diff", agent.NewHeadExcerpter(diffExcerpt), func(w io.Writer) error { return g.writeDiff(ctx, g.Task, w) })
	if g.got("the diff", err) && diff.Excerpt != "" {
		g.Diff = diff
	}
}

// attach streams a long text, masked, into a file that the agent may read, and keeps an excerpt.
func (g *gathering) attach(name string, excerpt agent.Excerpter, write func(io.Writer) error) (agent.Attachment, error) {
	file, path, err := g.RunFiles.CreateEvidence(g.run.ID, name)
	if err != nil {
		return agent.Attachment{}, err
	}
	masked := g.mask.Writer(io.MultiWriter(excerpt, file))
	err = errors.Join(write(masked), masked.Close(), file.Close())
	return agent.Attachment{Excerpt: excerpt.String(), Path: path}, err
}

// diffBase is the commit that the task's change is measured from.
func (o *operation) diffBase(ctx context.Context, t task.Task) (task.SHA, error) {
	clone := o.clone(t)
	base, err := o.Git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base)
	// A branch that someone else has rebased may rest on a base newer than the one here.
	if errors.Is(err, ErrNotFound) || t.PR != nil {
		if fresh, fetchErr := o.Git.Fetch(ctx, clone, t.Remotes.Upstream, t.Base); fetchErr == nil {
			base, err = fresh, nil
		}
	}
	// In a stack the parent may not be pushed, or no longer be what the branch rests on.
	if t.Footing.Parent != 0 && t.Footing.Commit != "" {
		base, err = t.Footing.Commit, nil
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
