package gitlab

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// wholePipeline names the check that stands for a pipeline whose state none of its jobs shows.
const wholePipeline = "pipeline"

// pipeline is one with the first page of its jobs. Its project is a fork's, if that ran it.
type pipeline struct {
	ID          globalID
	IID, Status string
	Project     struct{ FullPath, WebURL string }
	Page        page[job]
}

// job may also be a trigger of another pipeline, or a status that something outside has reported.
type job struct {
	ID                           globalID
	Name, Status, FailureMessage string
	AllowFailure                 bool
	StartedAt, FinishedAt        time.Time
	Stage                        struct{ Name string }
	DetailedStatus               struct{ DetailsPath string }
	DownstreamPipeline           *pipeline
}

// stateOf translates the status of a job or a pipeline. What may fail neither fails a pipeline nor, if it is manual, holds it up.
func stateOf(status string, mayFail bool) task.CheckState {
	state := task.CheckPending
	switch status {
	case "SUCCESS":
		return task.CheckSuccess
	case "SKIPPED":
		return task.CheckSkipped
	case "RUNNING", "CANCELING":
		return task.CheckInProgress
	case "CREATED", "PENDING", "PREPARING":
		return task.CheckQueued
	case "SCHEDULED", "WAITING_FOR_RESOURCE", "WAITING_FOR_CALLBACK":
		return task.CheckWaiting
	case "FAILED":
		state = task.CheckFailure
	case "CANCELED":
		state = task.CheckCancelled
	case "MANUAL":
		state = task.CheckManual
	default:
		return state
	}
	switch {
	case !mayFail:
		return state
	case state == task.CheckManual:
		return task.CheckSkipped
	}
	return task.CheckNeutral
}

func (p pipeline) url() string { return text.Line(p.Project.WebURL + "/-/pipelines/" + p.ID.key()) }

func (p pipeline) check(j job, under string, mayFail bool) task.Check {
	check := task.Check{
		Name: text.Line(j.Name), Workflow: text.Line(path.Join(under, j.Stage.Name)), State: stateOf(j.Status, mayFail), Current: true,
		Started: j.StartedAt, Ended: j.FinishedAt, URL: p.url(),
	}
	switch {
	case check.State == task.CheckNeutral:
		check.Description = inWords(j.Status) + ", which is allowed"
	case check.State == task.CheckFailure && text.Says(j.FailureMessage, "exceeded the maximum execution time"):
		check.State = task.CheckTimedOut
		fallthrough
	case j.Status == "FAILED":
		check.Description = text.Line(j.FailureMessage)
	}
	switch id := string(j.ID); {
	case strings.Contains(id, "/GenericCommitStatus/"):
		check.URL = text.Line(j.DetailedStatus.DetailsPath)
	case strings.Contains(id, "/Ci::Bridge/"): // it has no log, and retrying its pipeline passes it by
		check.ID = j.ID.number()
	default:
		check.ID, check.WorkflowRun, check.URL = j.ID.number(), p.ID.number(), text.Line(p.Project.WebURL+"/-/jobs/"+j.ID.key())
	}
	return check
}

func askPipeline(host task.Host, p pipeline) *question {
	return inProject(task.RepoAt(host, p.Project.FullPath), `item:pipeline(iid:$pipeline){`+pipelineFields+`}`, object{"pipeline": p.IID, "jobs": pageSize}, 0)
}

// checksOf lists a pipeline's jobs, with those of its child pipelines under the names of their triggers. A pipeline in
// another project counts as its trigger does. awaited names the checks that the pipeline's own success still depends on.
func (f *Forge) checksOf(ctx context.Context, host task.Host, p pipeline, under string, mayFail bool) (checks []task.Check, awaited []string, _ error) {
	jobs, err := readOn(ctx, f.client, host, askPipeline(host, p), p.Page)
	if err != nil {
		return nil, nil, err
	}
	add := func(check task.Check) {
		checks = append(checks, check)
		if check.State.Verdict() != task.Green {
			awaited = append(awaited, check.Name)
		}
	}
	overall := stateOf(p.Status, mayFail)
	for _, j := range slices.Backward(jobs) {
		if j.Status == "CREATED" && !(task.Check{State: overall}).Running() {
			continue // it waits behind a job that waits for a person
		}
		check := p.check(j, under, mayFail || j.AllowFailure)
		below, awaitedBelow, err := f.checksBelow(ctx, host, p, j, under, mayFail)
		if err != nil {
			return nil, nil, err
		}
		if len(below) == 0 || !shown(check.State, below) {
			add(check)
		}
		// Unless told to depend on it, a trigger succeeds as soon as it has started its child.
		checks = append(checks, below...)
		if check.State.Verdict() != task.Green {
			awaited = append(awaited, awaitedBelow...)
		}
	}
	if len(checks) == 0 || !shown(overall, checks) {
		// A mistake in .gitlab-ci.yml fails a pipeline that has no jobs.
		add(task.Check{Name: wholePipeline, Workflow: text.Line(under), State: overall, URL: p.url()})
	}
	return checks, awaited, nil
}

// checksBelow is checksOf the child pipeline that a job has started, if any.
func (f *Forge) checksBelow(ctx context.Context, host task.Host, p pipeline, j job, under string, mayFail bool) ([]task.Check, []string, error) {
	if j.DownstreamPipeline == nil || j.DownstreamPipeline.Project.FullPath != p.Project.FullPath {
		return nil, nil, nil
	}
	child, err := askItem[pipeline](ctx, f.client, askPipeline(host, *j.DownstreamPipeline))
	if err != nil {
		return nil, nil, err
	}
	return f.checksOf(ctx, host, child, path.Join(under, j.Name), mayFail || j.AllowFailure)
}

// shown reports whether checks come to no better a verdict than the state of what they are part of.
func shown(state task.CheckState, checks []task.Check) bool {
	verdict := state.Verdict()
	return verdict == task.Green || slices.ContainsFunc(checks, func(c task.Check) bool { return c.State.Verdict() == verdict || c.State.Verdict() == task.Red })
}

// readChecks also names the checks that a successful pipeline still takes. It is GitLab that says which pipeline is the head's:
// one for merged results runs on a commit that is in neither branch.
func (f *Forge) readChecks(ctx context.Context, n pullNode, project settings, pull *task.PullRequest) (awaited []string, err error) {
	switch p := n.HeadPipeline; {
	case p != nil:
		pull.Checks, awaited, err = f.checksOf(ctx, pull.Ref.Repo.Host, *p, "", false)
		return awaited, err
	case n.HasCi && !project.UserPermissions.ReadCommitStatus:
		pull.Hidden = append(pull.Hidden, task.PartChecks)
	case n.DetailedMergeStatus == "CI_STILL_RUNNING": // it is being made
		pull.Checks = []task.Check{{Name: wholePipeline, State: task.CheckExpected}}
	}
	if project.OnlyAllowMergeIfPipelineSucceeds {
		awaited = []string{wholePipeline}
	}
	return awaited, nil
}

// BranchChecks lists the jobs of the last pipeline on the tip of a branch.
func (f *Forge) BranchChecks(ctx context.Context, repo task.Repo, name task.Branch) ([]task.Check, error) {
	tip, err := f.branch(ctx, repo, name)
	if err != nil {
		return nil, err
	}
	fields := `page:pipelines(ref:$ref,sha:$sha,first:1){nodes{` + pipelineFields + `}}`
	last, err := askOne[paged[pipeline]](ctx, f.client, repo.Host, inProject(repo, fields, object{"ref": name, "sha": tip.Commit.ID, "jobs": pageSize}, 0))
	if err != nil || last.Page == nil || len(last.Page.Nodes) == 0 {
		return nil, forgekit.About(repo.String(), err)
	}
	checks, _, err := f.checksOf(ctx, repo.Host, last.Page.Nodes[0], "", false)
	return checks, forgekit.About(repo.String(), err)
}

// CheckLog streams the log of a job, from the fork if it ran there.
func (f *Forge) CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error {
	if check.ID == 0 || check.WorkflowRun == 0 {
		return forge.ErrNoLog
	}
	if ran, _, is := pageAt(check.URL, []task.Host{repo.Host}); is {
		repo = ran
	}
	_, err := f.rest(ctx, repo, request{method: "GET", path: fmt.Sprintf("/jobs/%d/trace", check.ID), stream: to})
	if forgekit.StatusOf(err) == http.StatusNotFound {
		return forge.ErrNoLog
	}
	return err
}

// Rerun retries a pipeline's failed and cancelled jobs, which GitLab does even while others run. Unlike REST,
// GraphQL needs no project for it, and the pipeline may be a fork's.
func (f *Forge) Rerun(ctx context.Context, repo task.Repo, run task.CIRun) error {
	err := f.mutate(ctx, repo, `pipelineRetry(input:{id:$run})`, object{"run": fmt.Sprintf("gid://gitlab/Ci::Pipeline/%d", run)})
	return forgekit.About(fmt.Sprintf("retrying pipeline %d of %s", run, repo), err)
}
