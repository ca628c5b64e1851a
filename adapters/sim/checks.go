package sim

import (
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

// Job is a check with a log.
type Job struct {
	Name  string
	State task.CheckState
	Log   string
}

type job struct {
	task.Check
	commit task.SHA
	log    string
}

// SetChecks replaces a commit's checks with the jobs of one workflow run.
func (r *Repo) SetChecks(commit task.SHA, jobs ...Job) {
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	r.jobs = slices.DeleteFunc(r.jobs, func(j *job) bool { return j.commit == commit })
	run := r.world.nextID()
	for _, j := range jobs {
		r.addJob(commit, run, j)
	}
}

// Conclude gives a check its outcome.
func (r *Repo) Conclude(check task.Check, state task.CheckState, log string) {
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	if j, found := r.job(check); found {
		j.State, j.log = state, log
	}
}

func (r *Repo) addJob(commit task.SHA, run int64, j Job) {
	id := r.world.nextID()
	r.jobs = append(r.jobs, &job{commit: commit, log: j.Log, Check: task.Check{
		ID: id, Name: text.Line(j.Name), Workflow: "CI", Event: "pull_request", State: j.State, Started: r.world.stamp(),
		WorkflowRun: run, URL: fmt.Sprintf("%s/jobs/%d", r.url(), id),
	}})
}

func (r *Repo) job(check task.Check) (*job, bool) {
	if i := slices.IndexFunc(r.jobs, func(j *job) bool { return j.ID == check.ID }); i >= 0 {
		return r.jobs[i], true
	}
	return nil, false
}

func (r *Repo) checksOn(commit task.SHA) []task.Check {
	var checks []task.Check
	for _, j := range r.jobs {
		if j.commit == commit {
			checks = append(checks, j.Check)
		}
	}
	return checks
}

func (r *Repo) rerun(run int64) error {
	seen := map[string]bool{}
	for _, j := range slices.Backward(r.jobs) {
		if j.WorkflowRun != run || seen[j.Name] {
			continue
		}
		seen[j.Name] = true
		if j.State.Verdict() == task.Red || j.State == task.CheckCancelled {
			r.addJob(j.commit, run, Job{Name: j.Name, State: task.CheckInProgress})
		}
	}
	if len(seen) == 0 {
		return fmt.Errorf("workflow run %d was %w in %s", run, fault.ErrNotFound, r.Ref)
	}
	return nil
}
