package github

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"pablo/core/task"
)

// keepNamesakes tells a re-run from a second job of the same name that merely started late. Their dates do not,
// and only the REST API says which attempt of its run a job belongs to.
func (c *commitChecks) keepNamesakes(repo task.Repo) {
	for _, run := range c.runsWithReplacedFailures() {
		attempts, err := c.latestAttempt(repo, run)
		if why := causeOf(err); err != nil && why != missing && why != forbidden {
			c.in.err = err
			return
		}
		for i, job := range c.checks {
			together := func(other task.Check) bool {
				return other.ID > job.ID && other.Name == job.Name && attempts[other.ID] == attempts[job.ID]
			}
			if attempts[job.ID] > 0 && slices.ContainsFunc(c.checks, together) {
				c.checks[i].Current = true
			}
		}
	}
}

// runsWithReplacedFailures leaves out the runs that have passed or been superseded, so mostly there is none.
func (c *commitChecks) runsWithReplacedFailures() (runs []task.CIRun) {
	latest := task.LatestChecks(c.checks)
	for _, suite := range c.suites {
		run := suite.asOriginOf(task.Check{State: checkState(suite.Status, suite.Conclusion)})
		ofRun := func(job task.Check) bool { return job.WorkflowRun == run.WorkflowRun }
		replaced := func(job task.Check) bool {
			return ofRun(job) && job.State.Verdict() != task.Green && !slices.ContainsFunc(latest, func(kept task.Check) bool { return kept.ID == job.ID })
		}
		if run.WorkflowRun != 0 && run.State.Verdict() != task.Green && slices.ContainsFunc(latest, ofRun) && slices.ContainsFunc(c.checks, replaced) {
			runs = append(runs, run.WorkflowRun)
		}
	}
	return runs
}

// latestAttempt maps the jobs of a run's latest attempt to its number.
func (c *commitChecks) latestAttempt(repo task.Repo, run task.CIRun) (map[int64]int, error) {
	const perPage = 100
	attempts := map[int64]int{}
	for page := 1; page <= mostPages; page++ {
		var reply struct {
			Total int `json:"total_count"`
			Jobs  []struct {
				ID      int64 `json:"id"`
				Attempt int   `json:"run_attempt"`
			} `json:"jobs"`
		}
		if err := c.in.get(restPath(repo, fmt.Sprintf("actions/runs/%d/jobs?filter=latest&per_page=%d&page=%d", run, perPage, page)), &reply); err != nil {
			return nil, err
		}
		for _, job := range reply.Jobs {
			attempts[job.ID] = job.Attempt
		}
		if page*perPage >= reply.Total {
			break
		}
	}
	return attempts, nil
}

func (c client) getJSON(ctx context.Context, host task.Host, path string, into any) error {
	res, err := c.call(ctx, request{host: host, method: "GET", path: path})
	if err == nil && json.Unmarshal(res.Body.Bytes(), into) != nil {
		return cli.Garbled(host, res.Body.String())
	}
	return err
}
