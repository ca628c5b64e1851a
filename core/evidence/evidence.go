// Package evidence decides what each agent is shown, and gathers it, so that the agent needs neither a
// shell nor the forge. What cannot be had becomes a gap that the agent is told of.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	// mostLogs is plenty: when more checks than this fail, they fail alike.
	mostLogs    = 6
	diffExcerpt = 24 << 10
)

// Sources read what is known about one task.
type Sources interface {
	Issue(ctx context.Context, ref task.IssueRef) (task.IssueText, error)
	Discussion(ctx context.Context, ref task.PullRef) (task.Discussion, error)
	// CheckLog reports whether the check has a log to write.
	CheckLog(ctx context.Context, check task.Check, to io.Writer) (found bool, _ error)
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
type wanted struct{ issue, failures, reviews, comments, diff bool }

func wantedBy(run task.Run) wanted {
	switch {
	case run.Flow != nil: // the issue says what the branch is for, and a workflow has work of its own to show
		return wanted{issue: true}
	case run.Name == task.TaskAnalyst, run.Name == task.Resolver:
		return wanted{issue: true, diff: true}
	case run.Name == task.ReviewGuide:
		return wanted{issue: true, diff: true}
	case run.Name == task.CIAnalyst:
		return wanted{failures: true, diff: true}
	case run.Name == task.PRFeedback:
		return wanted{issue: true, reviews: true, diff: true}
	case run.Name == task.TaskFeedback:
		return wanted{issue: true, comments: true, diff: true}
	}
	// An agent of the user's own gets everything.
	return wanted{issue: true, failures: true, reviews: true, comments: true, diff: true}
}

// For gathers what the run's agent is shown.
func (from Gatherer) For(ctx context.Context, run task.Run) agent.Briefing {
	t, wants := from.View.Task(), wantedBy(run)
	g := &gathering{from, agent.Briefing{Task: t, Cause: run.Cause}}
	g.Uncommitted = run.Name == task.CommitWriter
	if g.Uncommitted {
		g.diff(ctx, g.Sources.Uncommitted)
		return g.Briefing
	}
	if t.Issue != nil && wants.issue {
		if issue, err := g.Sources.Issue(ctx, t.Issue.Ref); g.got("the issue", err) {
			g.Issue = &issue
		}
	}
	if t.PR != nil && wants.failures {
		g.failures(ctx)
	}
	if t.PR != nil && (wants.reviews || wants.comments) {
		discussion, err := g.Sources.Discussion(ctx, t.PR.Ref)
		if g.got("the pull request's discussion", err) && wants.reviews {
			g.reviews(discussion)
		}
		if wants.comments {
			g.commentsSinceBaseline(discussion.Comments)
		}
	}
	if g.Issue != nil && run.Name == task.TaskFeedback {
		g.commentsSinceBaseline(g.Issue.Comments)
		g.Issue.Comments = slices.DeleteFunc(g.Issue.Comments, func(c task.Comment) bool { return c.At.After(t.QA.Baseline) })
	}
	if t.IsReview() && run.Name == task.ReviewGuide {
		g.forReviewer(ctx)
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
	return from.attach("changes.diff", agent.NewHeadExcerpter(diffExcerpt), from.Mask.PatchWriter, write)
}

// attach streams a long text, masked, into a file that the agent may read, and keeps an excerpt.
func (from Gatherer) attach(name string, excerpt agent.Excerpter, mask func(io.Writer) io.WriteCloser, write func(io.Writer) error) (agent.Attachment, error) {
	file, path, err := from.Sources.Create(name)
	if err != nil {
		return agent.Attachment{}, err
	}
	masked := mask(io.MultiWriter(excerpt, file))
	err = errors.Join(write(masked), masked.Close(), file.Close())
	return agent.Attachment{Excerpt: excerpt.String(), Path: path}, err
}

func (g *gathering) got(what string, err error) bool {
	if err != nil {
		g.Gaps = append(g.Gaps, fmt.Sprintf("%s could not be read: %s", what, text.Brief(err.Error())))
	}
	return err == nil
}

func (g *gathering) failures(ctx context.Context) {
	for i, check := range g.View.Checks().Failed {
		failure := agent.Failure{Check: check}
		if i < mostLogs {
			failure.Log = g.log(ctx, i+1, check)
		}
		g.Failures = append(g.Failures, failure)
	}
}

func (g *gathering) log(ctx context.Context, number int, check task.Check) agent.Attachment {
	found := false
	log, err := g.attach(fmt.Sprintf("log-%d-%s.txt", number, check.Name), agent.NewLogExcerpter(), g.Mask.Writer, func(w io.Writer) (err error) {
		found, err = g.Sources.CheckLog(ctx, check, w)
		return err
	})
	if !g.got("the log of "+check.Name, err) || !found {
		return agent.Attachment{}
	}
	return log
}

func (g *gathering) reviews(discussion task.Discussion) {
	counted := g.View.ReviewsForAgent(g.Cause)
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

func (g *gathering) diff(ctx context.Context, write func(context.Context, io.Writer) error) {
	diff, err := g.AttachDiff(func(w io.Writer) error { return write(ctx, w) })
	if g.got("the diff", err) && diff.Excerpt != "" {
		g.Diff = diff
	}
}
