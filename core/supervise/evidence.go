package supervise

import (
	"context"
	"io"
	"slices"

	"pablo/core/evidence"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/tracker"
)

// gatherer collects a run's evidence about its task as given, which may be newer than the run.
func (s *running) gatherer(t task.Task) evidence.Gatherer {
	return evidence.Gatherer{Sources: sources{s.Supervisor, t, s.run}, View: s.ledger.View(t), Mask: s.mask}
}

// sources is where a run's evidence comes from.
type sources struct {
	*Supervisor
	task task.Task
	run  task.Run
}

func (s sources) Issue(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	return s.observer.ReadIssue(ctx, ref)
}

func (s sources) Discussion(ctx context.Context, ref task.PullRef) (task.Discussion, error) {
	return s.observer.Discussion(ctx, s.task.Project, ref)
}

func (s sources) Create(name string) (io.WriteCloser, string, error) {
	return s.runFiles.CreateEvidence(s.run.ID, name)
}

func (s sources) Diff(ctx context.Context, to io.Writer) error {
	return s.checkouts.WriteDiff(ctx, s.task, to)
}

func (s sources) Uncommitted(ctx context.Context, to io.Writer) error {
	status, err := s.git.Status(ctx, s.task.Worktree)
	if err != nil {
		return err
	}
	except := slices.Clone(s.run.Withheld)
	for _, change := range status.Changes {
		if change.From != "" && slices.Contains(s.run.Withheld, change.Path) {
			except = append(except, change.From)
		}
	}
	return s.git.DiffUncommitted(ctx, s.task.Worktree, except, to)
}

func (s sources) Related(ctx context.Context, issue task.IssueText) (task.Related, error) {
	project := s.ledger.Project(s.task)
	return s.observer.Related(ctx, issue, tracker.Scope{Keys: project.Keys, Folder: project.Path})
}

func (s sources) Runs() ([]task.Run, error) { return s.ledger.RunsOf(s.task.ID) }

func (s sources) FailedChecks(ctx context.Context) ([]lifecycle.FailedCheck, error) {
	explained, err := s.explainer.ForAgent(ctx, s.task)
	if err == nil && s.ledger.View(s.task).HasUnreadFailures() {
		_ = s.announce(ctx, explained) // or else the next poll does
	}
	// The checks are the run's own, though a push may have replaced them meanwhile.
	t := s.task
	t.CI.Failures = explained.CI.Failures
	return s.ledger.View(t).FailedChecks(), err
}

func (s sources) CheckLog(ctx context.Context, failed lifecycle.FailedCheck, to io.Writer) (found bool, _ error) {
	return s.explainer.CopyLog(ctx, s.task, failed, to)
}

func (s sources) ChangesSinceReview(ctx context.Context, to io.Writer) error {
	return s.checkouts.WriteChanges(ctx, s.task, s.task.Reviewing.Since(), s.task.Reviewing.Head, to)
}
