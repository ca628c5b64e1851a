package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// Check is a job of a workflow, or with Status set a commit status from outside.
type Check struct {
	Name   string
	State  task.CheckState
	Status bool
	// Workflow is "CI" and Event "pull_request" unless given.
	Workflow, Event string
	// Run tells runs of one workflow and event apart. Those given later are newer.
	Run int
	// Attempt is the attempt of its run that a job belongs to. A run whose jobs have none cannot be listed.
	Attempt int
	// Started is a moment ago unless given, and Ended the same.
	Started, Ended time.Time
	Annotation     string
	// Suite makes it a workflow run with no job, or gives the state of the run whose jobs are given too.
	// With App it is that app's suite.
	Suite bool
	App   string
	// Log is served once the job has ended.
	Log string
}

// checkRun is a Check that has been given an id.
type checkRun struct {
	Check
	id, run int64
}

func (c *checkRun) finished() bool {
	return !slices.Contains([]task.CheckState{task.CheckQueued, task.CheckInProgress, "PENDING", "WAITING", "REQUESTED"}, c.State)
}

// SetChecks replaces the checks on the tip of a branch.
func (r *Repo) SetChecks(branch task.Branch, checks ...Check) {
	defer r.s.lock()()
	r.setChecks(r.tip(branch), checks)
}

func (r *Repo) setChecks(sha task.SHA, checks []Check) {
	r.checks[sha] = nil
	runs := map[string]int64{}
	for _, check := range checks {
		run := fmt.Sprint(check.Workflow, "/", check.Event, "/", check.App, "/", check.Run)
		if runs[run] == 0 {
			runs[run] = r.s.newID()
		}
		r.addCheck(sha, runs[run], check)
	}
}

// HideChecks makes the token one that may not read checks, as fine-grained ones are.
func (r *Repo) HideChecks(hidden bool) {
	defer r.s.lock()()
	r.checksHidden = hidden
}

func (r *Repo) addCheck(sha task.SHA, run int64, check Check) {
	if check.Started.IsZero() {
		check.Started = time.Now().Add(-time.Second)
	}
	check.Started = check.Started.UTC().Truncate(time.Second)
	r.checks[sha] = append(r.checks[sha], &checkRun{Check: check, id: r.s.newID(), run: run})
}

func (r *Repo) showCommit(sha task.SHA) object {
	commit := object{"__typename": "Commit", "oid": sha, "statusCheckRollup": nil, "checkSuites": listed(r.suites(sha), (*checkRun).showSuite)}
	if checks := lists.Filter(r.checks[sha], func(c *checkRun) bool { return !c.Suite }); len(checks) > 0 {
		commit["statusCheckRollup"] = object{"contexts": func(args arguments) any {
			return connection(args, checks, r.showCheck).With(object{
				"checkRunCountsByState": countStates(checks, false), "statusContextCountsByState": countStates(checks, true),
			})
		}}
	}
	if refused := problemf("FORBIDDEN", "Resource not accessible by personal access token"); r.checksHidden {
		commit["statusCheckRollup"], commit["checkSuites"] = refused, refused
	}
	return commit
}

// suites has one check for each run, with the run's state.
func (r *Repo) suites(sha task.SHA) (suites []*checkRun) {
	for _, check := range lists.Filter(r.checks[sha], func(c *checkRun) bool { return !c.Status }) {
		switch i := slices.IndexFunc(suites, func(other *checkRun) bool { return other.run == check.run }); {
		case i < 0:
			suites = append(suites, check)
		case check.Suite, !suites[i].Suite && suites[i].finished() && (check.State.Verdict() != task.Green || check.Name == suites[i].Name):
			suites[i] = check
		}
	}
	return suites
}

func (c *checkRun) showSuite() object {
	suite := object{"__typename": "CheckSuite", "databaseId": c.run, "createdAt": c.Started, "updatedAt": cmp.Or(c.Ended, c.Started), "app": object{"slug": cmp.Or(c.App, "github-actions")}, "workflowRun": nil}
	if c.App == "" {
		suite["workflowRun"] = object{
			"databaseId": c.run, "url": fmt.Sprintf("https://%s/runs/%d", Host, c.run), "event": cmp.Or(c.Event, "pull_request"),
			"workflow": object{"databaseId": 1, "name": cmp.Or(c.Workflow, "CI")},
		}
	}
	return suite.With(c.showState())
}

func (c *checkRun) showState() object {
	if c.finished() {
		return object{"status": "COMPLETED", "conclusion": c.State, "completedAt": cmp.Or(c.Ended, c.Started)}
	}
	return object{"status": c.State, "conclusion": nil, "completedAt": nil}
}

// countStates lists its counts in a random order, since GitHub promises none.
func countStates(checks []*checkRun, statuses bool) []object {
	counts := map[task.CheckState]int{}
	for _, check := range checks {
		if check.Status == statuses {
			counts[check.State]++
		}
	}
	var list []object
	for state, count := range counts {
		list = append(list, object{"state": state, "count": count})
	}
	return list
}

func (r *Repo) showCheck(c *checkRun) object {
	if c.Status {
		return object{
			"__typename": "StatusContext", "context": c.Name, "state": c.State, "createdAt": c.Started,
			"description": nil, "targetUrl": fmt.Sprintf("https://ci.example.com/%d", c.id),
		}
	}
	notes := lists.Filter([]string{c.Annotation}, func(note string) bool { return note != "" })
	return c.showState().With(object{
		"__typename": "CheckRun", "id": nodeID(c.id), "databaseId": c.id, "name": c.Name, "startedAt": c.Started,
		"title": nil, "detailsUrl": r.url("actions/runs/%d/job/%d", c.run, c.id), "checkSuite": c.showSuite(),
		"annotations": listed(notes, func(note string) object { return object{"message": note} }),
	})
}
