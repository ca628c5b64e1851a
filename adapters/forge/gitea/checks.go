package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// statusNode is the latest status of a context. Actions report their jobs as statuses too.
type statusNode struct {
	// ID counts up within a commit.
	ID                           int64
	Context, Status, Description string
	URL                          string    `json:"target_url"`
	At                           time.Time `json:"created_at"`
}

func (c client) statuses(ctx context.Context, repo task.Repo, commit task.SHA) ([]statusNode, error) {
	type combined struct{ Statuses []statusNode }
	return pages(ctx, c, repo.Host, under(repo, "/commits/"+url.PathEscape(string(commit))+"/status"), func(p combined) []statusNode { return p.Statuses })
}

var (
	jobPath    = text.Pattern(`^/(?:[^/]+/)+actions/runs/(\d{1,12})/jobs/\d+$`)
	jobContext = text.Pattern(`^(.*?) ?/ (.+) \((\w+)\)$`)
)

// checks is one for each status, in their order.
func (c client) checks(host task.Host, statuses []statusNode) (found []task.Check) {
	as, _ := c.loginFor(host) // the statuses were read with it
	site, _ := url.Parse(as.URL)
	for _, status := range statuses {
		check := task.Check{Name: text.Line(status.Context), State: status.state(), Started: status.At.UTC(), Description: text.Line(status.Description), URL: text.Line(status.URL)}
		if !check.Running() {
			check.Ended = check.Started
		}
		if site != nil && strings.HasPrefix(check.URL, "/") {
			check.URL = site.Scheme + "://" + site.Host + check.URL
		}
		if run, name := jobPath().FindStringSubmatch(status.URL), jobContext().FindStringSubmatch(check.Name); run != nil && name != nil {
			const statusBits = 20
			check.WorkflowRun, _ = strconv.ParseInt(run[1], 10, 64) // the pattern has made sure
			check.ID, check.Workflow, check.Name, check.Event = check.WorkflowRun<<statusBits+status.ID, name[1], name[2], name[3]
		}
		found = append(found, check)
	}
	return found
}

// state also goes by the description, in which alone Actions say that a job was cancelled or has yet to start.
// Gitea 1.27 has new words for some.
func (n statusNode) state() task.CheckState {
	switch n.Status {
	case "success":
		return task.CheckSuccess
	case "warning":
		return task.CheckNeutral
	case "skipped":
		return task.CheckSkipped
	case "error":
		return task.CheckError
	case "failure":
		if n.Description == "Has been cancelled" || strings.HasPrefix(n.Description, "Canceled after ") {
			return task.CheckCancelled
		}
		return task.CheckFailure
	}
	return cmp.Or(map[string]task.CheckState{
		"Waiting to run": task.CheckQueued, "Blocked by required conditions": task.CheckWaiting,
		"Has started running": task.CheckInProgress, "In progress": task.CheckInProgress, "Canceling": task.CheckInProgress,
	}[n.Description], task.CheckPending)
}

// requiredChecks names the checks that a protection's patterns match. A pattern that matches none stands for itself.
func requiredChecks(patterns []string, statuses []statusNode, found []task.Check) (names []string) {
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	flat := strings.NewReplacer("/", "\x01").Replace // here a star also matches a slash
	for _, pattern := range patterns {
		before := len(names)
		for i, status := range statuses {
			if matches, _ := doublestar.Match(flat(pattern), flat(status.Context)); matches || pattern == status.Context {
				names = append(names, found[i].Name)
			}
		}
		if len(names) == before {
			names = append(names, text.Line(pattern))
		}
	}
	return lists.Distinct(names)
}

// BranchChecks lists the checks on the tip of a branch.
func (f *Forge) BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) ([]task.Check, error) {
	node, err := f.tea.branch(ctx, repo, branch)
	if err != nil {
		return nil, err
	}
	statuses, err := f.tea.statuses(ctx, repo, node.Commit.ID)
	return f.tea.checks(repo.Host, statuses), forgekit.About(repo.String(), err)
}

// actionNode is a run or a job of Actions.
type actionNode struct {
	ID  int64
	URL string `json:"html_url"`
}

// findAction finds the id of the run or the job whose address ends so, on the first pages of a list.
// These lists have no total in their head before Gitea 1.26.
func (f *Forge) findAction(ctx context.Context, repo task.Repo, path, ending string, searched int) (int64, error) {
	for number := 1; number <= searched; number++ {
		r, err := ask[struct {
			Runs []actionNode `json:"workflow_runs"`
			Jobs []actionNode
		}](ctx, f.tea, repo.Host, page(under(repo, path), number))
		nodes := slices.Concat(r.value.Runs, r.value.Jobs)
		if i := slices.IndexFunc(nodes, func(node actionNode) bool { return strings.HasSuffix(node.URL, ending) }); i >= 0 {
			return nodes[i].ID, nil
		}
		if err != nil || len(nodes) == 0 {
			return 0, cmp.Or(err, fault.ErrNotFound)
		}
	}
	return 0, fault.ErrNotFound
}

// findRun finds the id of a run. A status has only the number in its address, which is the id since Gitea 1.26.
// Before that, only the repository's owners may list the runs.
func (f *Forge) findRun(ctx context.Context, repo task.Repo, run task.CIRun) (int64, error) {
	const searched = 4
	path := "/actions/runs/" + id(run)
	if node, err := get[actionNode](ctx, f.tea, repo, path); strings.HasSuffix(node.URL, path) || fault.IsOutage(err) {
		return node.ID, err
	}
	return f.findAction(ctx, repo, "/actions/runs", path, searched)
}

// outOfReach reports whether a server has said that it has no such thing, or none for this user.
func outOfReach(err error) bool {
	return errors.Is(err, fault.ErrNotFound) || errors.Is(err, errNoRoute) || forgekit.StatusOf(err) == http.StatusForbidden
}

// CheckLog streams the log of a job of Actions. Where the API does not lead to it, the job's page may, if the repository is public.
func (f *Forge) CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error {
	// Whoever may post a status chooses its address, and tea sends its token along.
	path, onHost := forge.Below(repo.Host, check.URL)
	if check.WorkflowRun == 0 || !onHost || !jobPath().MatchString("/"+path) {
		return forge.ErrNoLog
	}
	job, err := f.findJob(ctx, repo, check)
	if err == nil {
		_, err = f.tea.call(ctx, repo.Host, request{path: under(repo, "/actions/jobs/"+id(job)+"/logs"), stream: to})
	} else if outOfReach(err) {
		err = f.logFromPage(ctx, repo, path, to)
	}
	if outOfReach(err) {
		return forge.ErrNoLog
	}
	return err
}

func (f *Forge) findJob(ctx context.Context, repo task.Repo, check task.Check) (int64, error) {
	run, err := f.findRun(ctx, repo, check.WorkflowRun)
	if err != nil {
		return 0, err
	}
	return f.findAction(ctx, repo, "/actions/runs/"+id(run)+"/jobs", check.URL[strings.LastIndex(check.URL, "/actions/runs/"):], mostPages)
}

func (f *Forge) logFromPage(ctx context.Context, repo task.Repo, path string, to io.Writer) error {
	as, err := f.tea.loginFor(repo.Host)
	if err != nil {
		return err
	}
	address := fmt.Sprintf("%s/%s/%s/logs", strings.TrimRight(as.URL, "/"), repo, path[strings.LastIndex(path, "actions/runs/"):])
	res, err := f.tea.call(ctx, repo.Host, request{path: address})
	if err != nil {
		return err
	}
	if strings.HasPrefix(res.Header["content-type"], "text/html") { // it was sent on to the page for signing in
		return fault.ErrNotFound
	}
	_, err = res.Body.WriteTo(to)
	return err
}

// Rerun runs the failed jobs of a run again, which the API allows since Gitea 1.26.
func (f *Forge) Rerun(ctx context.Context, repo task.Repo, run task.CIRun) error {
	found, err := f.findRun(ctx, repo, run)
	if err == nil {
		_, err = f.tea.change(ctx, repo, request{method: "POST", path: "/actions/runs/" + id(found) + "/rerun-failed-jobs"})
	}
	switch {
	case outOfReach(err):
		return forge.Cannotf("%s does not let tea re-run a job", repo.Host)
	case err != nil && text.Says(err.Error(), "is not done"):
		return forge.ErrStillRunning
	}
	return err
}
