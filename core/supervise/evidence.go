package supervise

import (
	"context"
	"errors"
	"io"
	"time"

	"pablo/core/evidence"
	"pablo/core/forge"
	"pablo/core/machine"
	"pablo/core/task"
)

const logCommandTimeout = 2 * time.Minute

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
	return s.git.Diff(ctx, s.task.Worktree, status.Head, "", to)
}

func (s sources) CheckLog(ctx context.Context, check task.Check, to io.Writer) (found bool, _ error) {
	project := s.ledger.Project(s.task)
	switch err := s.forge(s.task.Project, s.task.Host()).CheckLog(ctx, s.task.PR.Ref.Repo, check, to); {
	case !errors.Is(err, forge.ErrNoLog):
		return true, err
	case project.LogCommand == "":
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, logCommandTimeout)
	defer cancel()
	// It runs in the user's own checkout, since a branch must not choose what runs.
	env := append(s.checkouts.Env(s.task), "PABLO_CHECK_URL="+check.URL, "PABLO_CHECK_NAME="+check.Name)
	return true, s.shell.Run(ctx, machine.Script{Text: project.LogCommand, Dir: project.Path, Env: env, Tag: s.run.Tag, Output: to})
}
