package github

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"pablo/core/engine"
	"pablo/core/task"
	"pablo/core/text"
)

// commitNode is a commit with some view of its checks.
type commitNode[C any] struct {
	Oid task.SHA
	// StatusCheckRollup is null for a commit that has no checks.
	StatusCheckRollup *struct{ Contexts C }
}

type lastCommit[C any] struct {
	Nodes []struct{ Commit commitNode[C] }
}

// checkNode is a check run or a status context, and has the fields of only one.
type checkNode struct {
	Context     string    `gh:"optional"`
	State       string    `gh:"optional"`
	CreatedAt   time.Time `gh:"optional"`
	Description string    `gh:"optional"`
	TargetURL   string    `gh:"optional"`

	DatabaseID int64      `gh:"optional"`
	Name       string     `gh:"optional"`
	Status     string     `gh:"optional"`
	Conclusion string     `gh:"optional"`
	StartedAt  time.Time  `gh:"optional"`
	Title      string     `gh:"optional"`
	DetailsURL string     `gh:"optional"`
	CheckSuite *suiteNode `gh:"optional"`
}

type suiteNode struct {
	App         *struct{ Slug string }
	WorkflowRun *struct {
		DatabaseID int64
		Event      string
		Workflow   named
	}
}

func (n checkNode) check() (task.Check, error) {
	state := cmp.Or(n.State, n.Status)
	if n.Status == "COMPLETED" {
		state = cmp.Or(n.Conclusion, state)
	}
	if state == "" || n.Context == "" && n.CheckSuite == nil {
		return task.Check{}, incomplete("the details of a check")
	}
	check := task.Check{
		ID:          n.DatabaseID,
		Name:        text.Line(cmp.Or(n.Context, n.Name)),
		State:       task.CheckState(text.Line(state)),
		Started:     cmp.Or(n.CreatedAt, n.StartedAt),
		Description: text.Line(cmp.Or(n.Description, n.Title)),
		URL:         text.Line(cmp.Or(n.TargetURL, n.DetailsURL)),
	}
	if n.CheckSuite == nil {
		return check, nil
	}
	if app := n.CheckSuite.App; app != nil {
		check.App = text.Line(app.Slug)
	}
	if run := n.CheckSuite.WorkflowRun; run != nil {
		check.WorkflowRun, check.Workflow, check.Event = run.DatabaseID, text.Line(run.Workflow.Name), text.Line(run.Event)
	}
	return check, nil
}

// checkList gathers the pages of one commit's checks.
type checkList struct {
	commit task.SHA
	into   *[]task.Check
}

func (l *checkList) keep(node checkNode) error {
	check, err := node.check()
	*l.into = append(*l.into, check)
	return err
}

func (l *checkList) pageOf(commit commitNode[page[checkNode]]) (page[checkNode], error) {
	switch {
	case commit.Oid != l.commit:
		return page[checkNode]{}, l.moved(commit.Oid)
	case commit.StatusCheckRollup != nil:
		return commit.StatusCheckRollup.Contexts, nil
	case len(*l.into) > 0:
		return page[checkNode]{}, incomplete("a page of checks")
	}
	return page[checkNode]{}, nil
}

func (l *checkList) moved(to task.SHA) error {
	return fmt.Errorf("GitHub answered for %s when the head was %s, as it does around a push; try again later", quote(to.Short()), quote(l.commit.Short()))
}

func readChecks(in *inquiry, pull *task.PullRequest, first lastCommit[page[checkNode]]) error {
	type head struct {
		HeadRefOid task.SHA
		Commits    lastCommit[page[checkNode]]
	}
	checks := &checkList{commit: pull.Head, into: &pull.Checks}
	pick := func(reply item[head]) (page[checkNode], error) {
		switch commits := reply.Item.Commits.Nodes; {
		case reply.Item.HeadRefOid != pull.Head:
			return page[checkNode]{}, checks.moved(reply.Item.HeadRefOid)
		case len(commits) > 0:
			return checks.pageOf(commits[len(commits)-1].Commit)
		case pull.State == task.PullOpen:
			return page[checkNode]{}, incomplete("the head commit")
		}
		return page[checkNode]{}, nil // resetting a branch to its base closes its pull request, with no commits
	}
	return paging(in, opPullChecks, numberVars(pull.Ref.Repo, pull.Ref.Number), pick, checks.keep).take(item[head]{head{pull.Head, first}})
}

// BranchChecks lists the checks on the tip of a branch.
func (f *Forge) BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) ([]task.Check, error) {
	type tip struct {
		Ref *struct{ Target commitNode[page[checkNode]] }
	}
	var found []task.Check
	checks := &checkList{into: &found}
	in := &inquiry{subject: repo.String()}
	paging(in, opBranchChecks, repoVars(repo).with("ref", "refs/heads/"+branch), func(reply tip) (page[checkNode], error) {
		if reply.Ref == nil {
			return page[checkNode]{}, failf(missing, "there is no branch %s", branch)
		}
		checks.commit = cmp.Or(checks.commit, reply.Ref.Target.Oid)
		return checks.pageOf(reply.Ref.Target)
	}, checks.keep).start()
	if err := f.gh.one(ctx, repo.Host, in); err != nil {
		return nil, err
	}
	return found, nil
}

// CheckLog streams the log of a job, which is there as soon as the job ends, before its run does.
func (f *Forge) CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error {
	const timeoutsPerLog = 8
	if check.ID == 0 || check.WorkflowRun == 0 {
		return engine.ErrNoLog
	}
	req := request{
		host: repo.Host, method: "GET", path: restPath(repo, fmt.Sprintf("actions/jobs/%d/logs", check.ID)),
		// A recent gh prints a coloured log only with this flag, and an older one does not know it.
		flags:  []string{"--allow-escape-sequences"},
		stream: to, timeout: timeoutsPerLog * f.gh.Timeout,
	}
	_, err := f.gh.call(ctx, req)
	if causeOf(err) == unknownFlag {
		req.flags = nil
		_, err = f.gh.call(ctx, req)
	}
	if causeOf(err) == missing {
		return engine.ErrNoLog
	}
	return err
}

// Rerun runs the failed jobs of a workflow run again.
func (f *Forge) Rerun(ctx context.Context, repo task.Repo, workflowRun int64) error {
	if err := f.gh.post(ctx, repo, fmt.Sprintf("actions/runs/%d/rerun-failed-jobs", workflowRun), nil); err != nil {
		return fmt.Errorf("re-running workflow run %d of %s: %w", workflowRun, repo, err)
	}
	return nil
}
