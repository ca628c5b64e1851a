package github

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// headNode is a commit with the first pages of its checks.
type headNode struct {
	checkCountsNode
	Oid task.SHA
	// StatusCheckRollup is null for a commit that has no checks.
	StatusCheckRollup *rollupNode
	CheckSuites       page[suiteNode] `gh:"optional"`
}

type rollupNode struct{ Contexts page[*checkNode] }

// checkNode is a check run or a status context, and has the fields of only one.
type checkNode struct {
	Context     string    `gh:"optional"`
	State       string    `gh:"optional"`
	CreatedAt   time.Time `gh:"optional"`
	Description string    `gh:"optional"`
	TargetURL   string    `gh:"optional"`

	ID          string      `gh:"optional"`
	DatabaseID  int64       `gh:"optional"`
	Name        string      `gh:"optional"`
	Status      string      `gh:"optional"`
	Conclusion  string      `gh:"optional"`
	StartedAt   time.Time   `gh:"optional"`
	CompletedAt time.Time   `gh:"optional"`
	Title       string      `gh:"optional"`
	DetailsURL  string      `gh:"optional"`
	CheckSuite  *originNode `gh:"optional"`
}

// originNode says what made a check.
type originNode struct {
	App         *struct{ Slug string }
	WorkflowRun *struct {
		DatabaseID int64
		URL, Event string
		Workflow   struct {
			DatabaseID int64
			Name       string
		}
	}
}

func (n originNode) asOriginOf(check task.Check) task.Check {
	if n.App != nil {
		check.App = text.Line(n.App.Slug)
	}
	if run := n.WorkflowRun; run != nil {
		check.WorkflowRun, check.Event = run.DatabaseID, text.Line(run.Event)
		check.WorkflowID, check.Workflow = run.Workflow.DatabaseID, text.Line(run.Workflow.Name)
	}
	return check
}

type suiteNode struct {
	originNode
	Status               string
	Conclusion           string `gh:"optional"`
	CreatedAt, UpdatedAt time.Time
}

func (n checkNode) check() (task.Check, error) {
	check := task.Check{
		ID:          n.DatabaseID,
		Name:        text.Line(cmp.Or(n.Context, n.Name)),
		State:       checkState(cmp.Or(n.State, n.Status), n.Conclusion),
		Started:     cmp.Or(n.CreatedAt, n.StartedAt),
		Ended:       n.CompletedAt,
		Description: text.Line(cmp.Or(n.Description, n.Title)),
		URL:         text.Line(cmp.Or(n.TargetURL, n.DetailsURL)),
	}
	switch {
	case n.State+n.Status == "" || n.Context == "" && n.CheckSuite == nil:
		return task.Check{}, incomplete("the details of a check")
	case n.CheckSuite == nil:
		return check, nil
	}
	return n.CheckSuite.asOriginOf(check), nil
}

// commitChecks gathers all that is known of one commit's checks.
type commitChecks struct {
	in     *inquiry
	checks []task.Check
	suites []suiteNode
	// nodeIDs are the jobs', by their check's id.
	nodeIDs map[int64]string
	// partial is set if a check could not be read.
	partial bool
}

// read calls done once the checks are complete.
func (c *commitChecks) read(repo task.Repo, head headNode, done func()) error {
	keepSuite := func(suite suiteNode) error { c.suites = append(c.suites, suite); return nil }
	c.nodeIDs = map[int64]string{}
	c.in.then(func() {
		c.addRuns()
		c.keepNamesakes(repo)
		c.keepHiddenFailures()
		c.askWhyCancelled()
		c.in.then(done)
	})
	vars := repoVars(repo).with("commit", head.Oid)
	return cmp.Or(
		c.readPages(vars, head),
		paging(c.in, opSuites, vars, itemPage[suiteNode], keepSuite).from(head.CheckSuites),
	)
}

// readPages asks for the last page together with the second, which saves a request where there are three or more.
func (c *commitChecks) readPages(vars variables, head headNode) error {
	type laterChecks struct{ StatusCheckRollup rollupNode }
	type lastChecks struct {
		StatusCheckRollup struct{ Contexts lastPage[*checkNode] }
	}
	var last lastPage[*checkNode]
	first := cmp.Or(head.StatusCheckRollup, new(rollupNode)).Contexts
	if first.PageInfo.HasNextPage && head.total() > 2*len(first.Nodes) {
		ask(c.in, opLastChecks, vars, func(reply item[lastChecks]) error { last = reply.Item.StatusCheckRollup.Contexts; return nil })
	}
	read := len(first.Nodes)
	pick := func(reply item[laterChecks]) (page[*checkNode], error) {
		next := reply.Item.StatusCheckRollup.Contexts
		read += len(next.Nodes)
		if rest := last.TotalCount - read; next.PageInfo.HasNextPage && rest > 0 && rest <= len(last.Nodes) {
			next = page[*checkNode]{Nodes: append(next.Nodes, last.Nodes[len(last.Nodes)-rest:]...)}
		}
		return next, nil
	}
	return paging(c.in, opChecks, vars, pick, c.keep).from(first)
}

func (c *commitChecks) keep(node *checkNode) error {
	if node == nil {
		c.partial = true
		return nil
	}
	check, err := node.check()
	c.checks, c.nodeIDs[check.ID] = append(c.checks, check), node.ID
	return err
}

// hidden reports whether there may be checks that the login cannot see. Who started one is a mere detail.
func (c *commitChecks) hidden() bool {
	return c.partial || slices.ContainsFunc(c.in.withheld, problem.withholdsChecks)
}

func (p problem) withholdsChecks() bool {
	return (p.within("statusCheckRollup") || p.within("checkSuites")) && !p.within("workflowRun") && !p.within("app")
}

// addRuns adds a check for each workflow run whose state none of its jobs shows: it has none yet, could not
// start, or is between two of them. Apps get a suite for every commit, whether or not they ever run anything.
func (c *commitChecks) addRuns() {
	jobs := map[task.CIRun][]task.Check{}
	for _, check := range c.checks {
		jobs[check.WorkflowRun] = append(jobs[check.WorkflowRun], check)
	}
	for _, suite := range c.suites {
		run := suite.asOriginOf(task.Check{State: checkState(suite.Status, suite.Conclusion), Started: suite.CreatedAt})
		own := jobs[run.WorkflowRun]
		switch {
		case suite.WorkflowRun != nil:
			run.Name, run.URL = run.Workflow, text.Line(suite.WorkflowRun.URL)
		case run.App == "github-actions" && c.in.withholds("workflowRun"):
			run.Name = "GitHub Actions"
		default:
			continue
		}
		if len(own) == 0 && (run.State == task.CheckActionRequired || run.State == task.CheckWaiting) {
			run.State = task.CheckAwaitingApproval
		}
		if len(own) == 0 && showsOnPulls(run.Event) || len(own) > 0 && !shows(own, run) {
			c.checks = append(c.checks, run)
		}
	}
}

// showsOnPulls is false for runs such as those started by hand, whose jobs GitHub does not list on a pull request.
func showsOnPulls(event string) bool {
	return event == "" || event == "push" || strings.HasPrefix(event, "pull_request") || strings.HasPrefix(event, "deployment")
}

// shows reports whether a run's jobs tell how it stands.
func shows(jobs []task.Check, run task.Check) bool {
	if run.Running() {
		return slices.ContainsFunc(jobs, task.Check.Running)
	}
	return run.State.Verdict() == task.Green || slices.ContainsFunc(jobs, func(job task.Check) bool { return job.State.Verdict() != task.Green })
}

// keepHiddenFailures is for a login that may not list a run's jobs. A run's conclusion is that of its last
// attempt: if it failed, so did a job that still counts.
func (c *commitChecks) keepHiddenFailures() {
	latest := task.LatestChecks(c.checks)
	for _, suite := range c.suites {
		run := suite.asOriginOf(task.Check{State: checkState(suite.Status, suite.Conclusion)})
		if run.WorkflowRun == 0 || run.Running() || run.State.Verdict() == task.Green {
			continue
		}
		failed := func(job task.Check) bool {
			return job.WorkflowRun == run.WorkflowRun && job.State.Verdict() != task.Green
		}
		// A run lags behind its jobs, so its conclusion may still be that of the attempt before.
		newer := func(job task.Check) bool {
			return job.WorkflowRun == run.WorkflowRun && job.Started.After(suite.UpdatedAt)
		}
		if slices.ContainsFunc(latest, failed) || slices.ContainsFunc(latest, newer) {
			continue
		}
		var last *task.Check
		for i, job := range c.checks {
			if failed(job) && (last == nil || job.ID > last.ID) {
				last = &c.checks[i]
			}
		}
		if last != nil {
			last.Current = true
		}
	}
}

// askWhyCancelled finds the jobs that hit their time limit. GitHub calls those cancelled too, and only an annotation tells.
func (c *commitChecks) askWhyCancelled() {
	type annotated struct {
		DatabaseID  int64
		Annotations list[struct{ Message string }] `gh:"optional"`
	}
	var ids []string
	for _, check := range task.LatestChecks(c.checks) {
		if check.State == task.CheckCancelled && check.ID != 0 {
			ids = append(ids, c.nodeIDs[check.ID])
		}
	}
	c.in.tolerates = gone
	for some := range slices.Chunk(ids, mostIDs) {
		ask(c.in, opAnnotations, variables{"ids": some}, func(jobs nodes[annotated]) error {
			for _, job := range jobs {
				for _, note := range job.Annotations.Nodes {
					i := slices.IndexFunc(c.checks, func(check task.Check) bool { return check.ID == job.DatabaseID })
					if i >= 0 && text.Says(note.Message, "exceeded the maximum execution time") {
						c.checks[i].State, c.checks[i].Description = task.CheckTimedOut, text.Line(note.Message)
					}
				}
			}
			return nil
		})
	}
}

// BranchChecks lists the checks on the tip of a branch.
func (f *Forge) BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) ([]task.Check, error) {
	type tip struct{ Ref *struct{ Target headNode } }
	found := &commitChecks{in: &inquiry{subject: repo.String()}}
	ask(found.in, opBranchChecks, repoVars(repo).with("ref", "refs/heads/"+branch), func(reply tip) error {
		if reply.Ref == nil {
			return failf(missing, "there is no branch %s", branch)
		}
		return found.read(repo, reply.Ref.Target, func() {})
	})
	if err := f.gh.one(ctx, repo.Host, found.in); err != nil {
		return nil, err
	}
	return found.checks, nil
}
