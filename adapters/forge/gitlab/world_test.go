package gitlab_test

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pablo/adapters/contract"
	"pablo/adapters/forge/gitlab"
	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestMain(m *testing.M) {
	gitlabtest.RunAsStandIn()
	os.Exit(m.Run())
}

type job = gitlabtest.Job

// world is a self-hosted GitLab under a path prefix, with a project in a subgroup.
type world struct {
	*gitlabtest.Server
	t       *testing.T
	options gitlab.Options
	forge   *gitlab.Forge
	issues  *gitlab.Issues
	app     *gitlabtest.Project
}

const host task.Host = "git.example.com/lab"

const group = "acme/platform"

// audit is given each world's exchanges as its test ends. The tests on real tools set it.
var audit = func(*testing.T, []gitlabtest.Exchange) {}

func worldWith(t *testing.T, glab string) *world {
	w := &world{Server: gitlabtest.New(t, host), t: t}
	w.options = gitlab.Options{Program: glab, Env: append(w.Env(), "HOME="+t.TempDir())}
	w.forge, w.issues, w.app = gitlab.NewForge(w.options), gitlab.NewIssues(w.options), w.AddProject(group+"/app", "")
	t.Cleanup(func() {
		equal(t, "the quick actions that were run", w.QuickActions, nil)
		audit(t, w.Exchanges)
	})
	return w
}

func newWorld(t *testing.T) *world {
	if testing.Short() {
		t.Skip("a process for each request is slow")
	}
	t.Parallel()
	return worldWith(t, gitlabtest.StandIn(t))
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func each[T, U any](items []T, pick func(T) U) (picked []U) {
	for _, item := range items {
		picked = append(picked, pick(item))
	}
	return picked
}

func (w *world) open(branch task.Branch, by task.Login, files ...string) *gitlabtest.MergeRequest {
	w.app.Push(branch, files...)
	return w.app.Open(w.app, branch, by)
}

func (w *world) own() *gitlabtest.MergeRequest { return w.open("work", gitlabtest.User) }

func (w *world) fetch(m *gitlabtest.MergeRequest) task.PullRequest {
	w.t.Helper()
	pull, err := task.Only(w.forge.Fetch(w.t.Context(), host, []task.PullRef{m.Ref()}))
	expect.OK(w.t, err)
	return pull
}

func (w *world) hasChanged(known task.PullRequest) bool {
	w.t.Helper()
	probed, err := task.Only(w.forge.Probe(w.t.Context(), host, []forge.Probe{{Repo: known.Ref.Repo, Number: known.Ref.Number, Known: &known}}))
	expect.OK(w.t, err)
	return probed.Fingerprint != known.Fingerprint
}

// processes counts those that something takes.
func (w *world) processes(do func()) int {
	before := len(w.Exchanges)
	do()
	return len(w.Exchanges) - before
}

func TestContracts(t *testing.T) {
	if testing.Short() {
		t.Skip("a process for each request is slow")
	}
	t.Parallel()
	runContracts(t, gitlabtest.StandIn)
}

func runContracts(t *testing.T, glab func(testing.TB) string) {
	t.Run("forge", func(t *testing.T) {
		contract.Forge(t, func(t *testing.T) contract.ForgeWorld { return forgeWorld{worldWith(t, glab(t))} })
	})
	t.Run("tracker", func(t *testing.T) {
		contract.Tracker(t, func(t *testing.T) contract.TrackerWorld { return trackerWorld{worldWith(t, glab(t))} })
	})
}

type forgeWorld struct{ *world }

func (w forgeWorld) Forge() forge.Forge { return w.forge }

func (w forgeWorld) User() task.Login { return gitlabtest.User }

func (w forgeWorld) Lacks() contract.Lacks {
	return contract.Lacks{ReposWithoutDrafts: true, AutoMergeSetting: true, VerdictsOnOldCommits: true}
}

func (w forgeWorld) AddRepo(name string, _ bool) task.Repo {
	if name == "app" {
		return w.app.Repo()
	}
	return w.AddProject(group+"/"+name, "").Repo()
}

func (w forgeWorld) project(repo task.Repo) *gitlabtest.Project { return w.Project(repo.String()) }

func (w forgeWorld) pull(ref task.PullRef) *gitlabtest.MergeRequest {
	return w.project(ref.Repo).MergeRequests[ref.Number-1]
}

func (w forgeWorld) Push(repo task.Repo, branch task.Branch) task.SHA {
	if branch == "theirs" { // what is reviewed needs lines, and one of the base to remove
		w.project(repo).Push("main", "README.md", "one\n")
		return w.project(repo).Push(branch, "theirs.txt", "one\n", "README.md", "two\n")
	}
	return w.project(repo).Push(branch)
}

func (w forgeWorld) Dir(repo task.Repo) string { return w.project(repo).Dir }

func (w forgeWorld) Open(repo task.Repo, branch task.Branch, by task.Login) task.PullRef {
	return w.project(repo).Open(w.project(repo), branch, by).Ref()
}

func (w forgeWorld) SetChecks(repo task.Repo, branch task.Branch, jobs ...contract.Job) {
	statuses := map[task.CheckState]string{task.CheckSuccess: "SUCCESS", task.CheckFailure: "FAILED", task.CheckInProgress: "RUNNING", task.CheckQueued: "PENDING"}
	w.project(repo).Run(branch, each(jobs, func(j contract.Job) *job { return &job{Name: j.Name, Status: statuses[j.State], Log: j.Log} })...)
}

func (w forgeWorld) Review(pull task.PullRef, by task.Login, state task.ReviewState, body string, files ...string) {
	w.pull(pull).Review(by, state, body, files...)
}

func (w forgeWorld) Comment(pull task.PullRef, by task.Login, body string) {
	w.pull(pull).Comment(by, body)
}

func (w forgeWorld) Label(pull task.PullRef, by task.Login, name string, on bool) {
	w.pull(pull).Label(by, name, on)
}

func (w forgeWorld) AddLabels(repo task.Repo, names ...string) { w.project(repo).Labels = names }

func (w forgeWorld) Conflict(pull task.PullRef) { w.pull(pull).Status = "CANNOT_BE_MERGED" }

func (w forgeWorld) End(pull task.PullRef, state task.PullState) {
	w.pull(pull).SetState("maintainer", string(state))
}

func (w forgeWorld) AskUser(pull task.PullRef) { w.pull(pull).Ask("colleague", gitlabtest.User) }

func (w forgeWorld) Requested(pull task.PullRef) (asked []task.Login) {
	for _, reviewer := range w.pull(pull).Reviewers {
		if reviewer.State == "UNREVIEWED" {
			asked = append(asked, reviewer.Login)
		}
	}
	return asked
}

func (w forgeWorld) SetMergeOptions(repo task.Repo, options task.MergeOptions) {
	p := w.project(repo)
	p.Approvals, p.Trains = 1, options.Queue
	if slices.Contains(options.Methods, task.RebaseMerge) {
		p.MergeMethod = "ff"
	}
	if len(options.Methods) == 1 {
		p.SquashOption = map[bool]string{true: "always", false: "never"}[options.Methods[0] == task.Squash]
	}
}

func (w forgeWorld) Dequeue(pull task.PullRef, by task.Login, reason string) {
	w.pull(pull).AutoMerge = ""
	w.pull(pull).Note(by, "removed this merge request from the merge train because "+reason+". [Learn more](https://docs.example.com).")
}

type trackerWorld struct{ *world }

func (w trackerWorld) Tracker() tracker.Tracker { return w.issues }

func (w trackerWorld) Scope() tracker.Scope { return tracker.Scope{Repo: w.app.Repo()} }

func (w trackerWorld) Statuses() (fresh, finished string) { return "open", "closed" }

func (w *world) issueRef(iid int) task.IssueRef {
	return task.IssueRef{Tracker: gitlab.Tracker, Key: task.IssueKey("#" + strconv.Itoa(iid)), Repo: w.app.Repo()}
}

func (w trackerWorld) issue(ref task.IssueRef) *gitlabtest.Issue {
	return w.app.Issues[slices.IndexFunc(w.app.Issues, func(i *gitlabtest.Issue) bool { return w.issueRef(i.IID).Key == ref.Key })]
}

func (w trackerWorld) AddIssue(title, body string) task.IssueRef {
	return w.issueRef(w.app.AddIssue(title, body).IID)
}

func (w trackerWorld) Unused() task.IssueRef { return w.issueRef(9999) }

func (w trackerWorld) Reassign(ref task.IssueRef) { w.issue(ref).Assignee = "colleague" }

func (w trackerWorld) SetParent(ref, parent task.IssueRef) { w.issue(ref).Parent = w.issue(parent) }

func (w trackerWorld) Comment(ref task.IssueRef, by task.Login, body string) {
	w.issue(ref).Comment(by, body)
}

func (w trackerWorld) Label(ref task.IssueRef, by task.Login, name string, on bool) {
	w.issue(ref).Label(by, name, on)
}
