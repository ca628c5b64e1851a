// Package evidence decides what each agent is shown, and gathers it, so that the agent needs neither a
// shell nor the forge. What cannot be had becomes a gap that the agent is told of.
package evidence

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"pablo/core/agent"
	"pablo/core/cilog"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	// mostLogs is more than a prompt has room for. Any further check comes with its cause alone.
	mostLogs    = 30
	diffExcerpt = 24 << 10
)

// Sources read what is known about one task.
type Sources interface {
	Issue(ctx context.Context, ref task.IssueRef) (task.IssueText, error)
	Discussion(ctx context.Context, ref task.PullRef) (task.Discussion, error)
	// Related gives what it has read, even with an error. So does FailedChecks, which finds their causes.
	Related(ctx context.Context, issue task.IssueText) (task.Related, error)
	FailedChecks(ctx context.Context) ([]lifecycle.FailedCheck, error)
	// Runs are the task's, oldest first.
	Runs() ([]task.Run, error)
	// CheckLog reports whether the check has a log to write.
	CheckLog(ctx context.Context, failed lifecycle.FailedCheck, to io.Writer) (found bool, _ error)
	// Diff writes the task's change against its base, and Uncommitted its worktree's against its last commit.
	Diff(ctx context.Context, to io.Writer) error
	Uncommitted(ctx context.Context, to io.Writer) error
	// ChangesSinceReview writes what the author has changed since the user's last review.
	ChangesSinceReview(ctx context.Context, to io.Writer) error
	// Create makes a file that the agent may read. Any name is safe to give.
	Create(name string) (file io.WriteCloser, path string, err error)
}

// Gatherer collects the evidence about one task.
type Gatherer struct {
	Sources Sources
	View    lifecycle.TaskView
	Mask    *text.Masker
}

type gathering struct {
	Gatherer
	agent.Briefing
}

// wanted is what a run's agent is shown.
type wanted struct{ issue, related, failures, reviews, comments, earlier, diff bool }

func wantedBy(run task.Run) wanted {
	switch {
	case run.Flow != nil: // the issue says what the branch is for, and a workflow has work of its own to show
		return wanted{issue: true}
	case run.Name == task.TaskAnalyst:
		return wanted{issue: true, related: true, diff: true}
	case run.Name == task.Resolver, run.Name == task.ReviewGuide:
		return wanted{issue: true, diff: true}
	case run.Name == task.CIAnalyst:
		return wanted{issue: true, failures: true, earlier: true, diff: true}
	case run.Name == task.PRFeedback:
		return wanted{issue: true, reviews: true, diff: true}
	case run.Name == task.TaskFeedback:
		return wanted{issue: true, comments: true, earlier: true, diff: true}
	}
	// An agent of the user's own gets everything.
	return wanted{issue: true, related: true, failures: true, reviews: true, comments: true, earlier: true, diff: true}
}

// For gathers what the run's agent is shown.
func (from Gatherer) For(ctx context.Context, run task.Run) agent.Briefing {
	t, wants := from.View.Task(), wantedBy(run)
	wants.comments = wants.comments || run.Flow != nil && from.View.FailedQA() // a tester may have written on the pull request
	g := &gathering{from, agent.Briefing{Task: t, Cause: run.Cause}}
	g.Uncommitted = run.Name == task.CommitWriter
	if g.Uncommitted {
		g.discussion(ctx, wanted{})
		g.diff(ctx, g.Sources.Uncommitted)
		return g.Briefing
	}
	if t.PR != nil && wants.failures { // first, since an alert may be waiting for their causes
		g.failures(ctx)
	}
	if t.Issue != nil && wants.issue {
		g.issue(ctx, wants)
	}
	discussion := g.discussion(ctx, wants)
	if wants.earlier {
		g.earlier(run)
	}
	if wants.comments {
		g.Tested = t.Tested
	}
	if g.Issue != nil && run.Name == task.TaskFeedback {
		g.commentsSinceBaseline(g.Issue.Comments)
		g.Issue.Comments = slices.DeleteFunc(g.Issue.Comments, func(c task.Comment) bool { return c.At.After(t.QA.Baseline) })
	}
	if t.IsReview() && run.Name == task.ReviewGuide {
		g.forReviewer(ctx, discussion)
	}
	if wants.diff {
		g.diff(ctx, g.Sources.Diff)
	}
	return g.Briefing
}

// FailedChecks gives the checks that fail, with such logs as can be read.
func (from Gatherer) FailedChecks(ctx context.Context) []agent.Failure {
	g := &gathering{Gatherer: from}
	g.failures(ctx)
	return g.Failures
}

// AttachDiff keeps the diff that is written, and its beginning for the prompt.
func (from Gatherer) AttachDiff(write func(io.Writer) error) (agent.Attachment, error) {
	return from.attachDiff("changes.diff", diffExcerpt, write)
}

func (from Gatherer) attachDiff(name string, limit int, write func(io.Writer) error) (agent.Attachment, error) {
	excerpt := agent.NewHeadExcerpter(limit)
	path, err := from.attach(name, excerpt, from.Mask.PatchWriter, write)
	return agent.Attachment{Excerpt: excerpt.String(), Path: path}, err
}

// attach streams a long text, masked, into a file that the agent may read, and to what makes its excerpt.
func (from Gatherer) attach(name string, excerpt io.Writer, mask func(io.Writer) io.WriteCloser, write func(io.Writer) error) (path string, _ error) {
	file, path, err := from.Sources.Create(name)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	masked := mask(io.MultiWriter(excerpt, buffered))
	return path, errors.Join(write(masked), masked.Close(), buffered.Flush(), file.Close())
}

func (g *gathering) got(what string, err error) bool {
	if err != nil {
		g.Gaps = append(g.Gaps, fmt.Sprintf("%s could not be read: %s", what, text.Brief(err.Error())))
	}
	return err == nil
}

func (g *gathering) issue(ctx context.Context, wants wanted) {
	issue, err := g.Sources.Issue(ctx, g.Task.Issue.Ref)
	if !g.got("the issue", err) {
		return
	}
	g.Issue = &issue
	if wants.related {
		g.Related, err = g.Sources.Related(ctx, issue)
		g.got("some of what the issue links to", err)
	}
}

func (g *gathering) discussion(ctx context.Context, wants wanted) task.Discussion {
	if g.Task.PR == nil {
		return task.Discussion{}
	}
	discussion, err := g.Sources.Discussion(ctx, g.Task.PR.Ref)
	if !g.got("the pull request's discussion", err) {
		return task.Discussion{}
	}
	g.Description = discussion.Body
	if wants.comments {
		g.commentsSinceBaseline(discussion.Comments)
	}
	if wants.reviews {
		g.reviews(discussion)
		g.Remarks = slices.DeleteFunc(discussion.Comments, func(c task.Comment) bool { return wants.comments && c.At.After(g.Task.QA.Baseline) })
	}
	return discussion
}

// earlier passes over follow-ups, whose reports only answer the user's questions.
func (g *gathering) earlier(now task.Run) {
	runs, err := g.Sources.Runs()
	g.got("the last attempt", err)
	for _, run := range runs {
		if run.ID < now.ID && run.Name == now.Name && run.Status == task.RunDone && run.Follows.First == 0 && run.Report != "" {
			g.Earlier = &run
		}
	}
}

func (g *gathering) failures(ctx context.Context) {
	all, err := g.Sources.FailedChecks(ctx)
	g.got("the causes of the failing checks", err)
	for i, failed := range all {
		failure := agent.Failure{Check: failed.Check, Found: failed.Failure}
		if i < mostLogs {
			failure.Log, failure.Path = g.log(ctx, i+1, failed)
		}
		g.Failures = append(g.Failures, failure)
	}
	g.Passed = slices.DeleteFunc(slices.Clone(g.View.Checks().Passed), func(c task.Check) bool { return c.State != task.CheckSuccess })
}

func (g *gathering) log(ctx context.Context, number int, failed lifecycle.FailedCheck) (_ cilog.Digest, path string) {
	var reader cilog.Reader
	found := false
	path, err := g.attach(fmt.Sprintf("log-%d-%s.txt", number, failed.Name), &reader, g.Mask.Writer, func(w io.Writer) (err error) {
		found, err = g.Sources.CheckLog(ctx, failed, w)
		return err
	})
	if !g.got("the log of "+failed.Name, err) || !found {
		return cilog.Digest{}, ""
	}
	return reader.Digest(), path
}

func (g *gathering) reviews(discussion task.Discussion) {
	counted := g.View.ReviewsForAgent(g.Cause)
	for _, review := range discussion.Reviews {
		if slices.Contains(counted, review.ID) {
			g.Reviews = append(g.Reviews, review)
		}
	}
	for _, thread := range discussion.Threads {
		if !thread.Resolved || slices.ContainsFunc(thread.Comments, func(c task.Comment) bool { return slices.Contains(counted, c.Review) }) {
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

func (g *gathering) diff(ctx context.Context, write func(context.Context, io.Writer) error) {
	limit := diffExcerpt
	if agent.Crowded(g.Failures) {
		limit /= 3
	}
	diff, err := g.attachDiff("changes.diff", limit, func(w io.Writer) error { return write(ctx, w) })
	if g.got("the diff", err) && diff.Excerpt != "" {
		g.Diff = diff
	}
}
