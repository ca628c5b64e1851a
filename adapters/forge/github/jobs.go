package github

import (
	"context"
	"fmt"
	"io"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// CheckLog streams the log of a job, which is there as soon as the job ends, before its run does.
func (f *Forge) CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error {
	if check.ID == 0 || check.WorkflowRun == 0 {
		return forge.ErrNoLog
	}
	req := request{
		host: repo.Host, method: "GET", path: restPath(repo, fmt.Sprintf("actions/jobs/%d/logs", check.ID)),
		// A recent gh prints a coloured log only with this flag, and an older one does not know it.
		flags:  []string{"--allow-escape-sequences"},
		stream: to,
	}
	_, err := f.gh.call(ctx, req)
	if causeOf(err) == unknownFlag {
		req.flags = nil
		_, err = f.gh.call(ctx, req)
	}
	if causeOf(err) == missing {
		return forge.ErrNoLog
	}
	return err
}

// Rerun runs the failed jobs of a workflow run again, or returns forge.ErrStillRunning.
func (f *Forge) Rerun(ctx context.Context, repo task.Repo, workflowRun task.CIRun) error {
	err := f.gh.post(ctx, repo, fmt.Sprintf("actions/runs/%d/rerun-failed-jobs", workflowRun), nil)
	if causeOf(err) == forbidden && text.Says(err.Error(), "already running") {
		err = forge.ErrStillRunning
	}
	if err != nil {
		return fmt.Errorf("re-running workflow run %d of %s: %w", workflowRun, repo, err)
	}
	return nil
}
