package github_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pablo/adapters/contract"
	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestMain(m *testing.M) {
	githubtest.RunAsStandIn()
	// No token, proxy or setting of whoever runs the tests may reach gh.
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains([]string{"PATH", "TMPDIR", "PABLO_TOOLS"}, name) {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// program finds a gh.
type program func(testing.TB) string

// world is a fake GitHub with one repository, and options that lead there.
type world struct {
	*githubtest.Server
	t       *testing.T
	options github.Options
	app     *githubtest.Repo
}

func newWorld(t *testing.T, gh program) *world {
	server := githubtest.New(t)
	return &world{
		Server: server, t: t, app: server.AddRepo("acme/main", ""),
		options: github.Options{Program: gh(t), Env: append(server.Env(), "HOME="+t.TempDir())},
	}
}

func standInWorld(t *testing.T) *world {
	if testing.Short() {
		t.Skip("a process for each request is slow")
	}
	t.Parallel()
	return newWorld(t, githubtest.StandIn)
}

func (w *world) Forge() forge.Forge { return github.NewForge(w.options) }

func (w *world) Tracker() tracker.Tracker { return github.NewIssues(w.options) }

// wrap puts shell in front of gh, which it can reach as "$gh".
func (w *world) wrap(shell string) {
	path := filepath.Join(w.t.TempDir(), "wrapped")
	expect.OK(w.t, writeScript(path, fmt.Sprintf("#!/bin/sh\ngh='%s'\n%s\n", w.options.Program, shell)))
	w.options.Program = path
}

// pulls opens pull requests, all from one branch, which spares git's time.
func (w *world) pulls(n int) ([]*githubtest.Pull, []task.PullRef) {
	w.app.Push("work")
	pulls, refs := make([]*githubtest.Pull, n), make([]task.PullRef, n)
	for i := range n {
		pulls[i] = w.app.AddPull(githubtest.NewPull{Branch: "work"})
		refs[i] = pulls[i].Ref()
	}
	return pulls, refs
}

func (w *world) pull() *githubtest.Pull {
	pulls, _ := w.pulls(1)
	return pulls[0]
}

func (w *world) fetchAll(refs ...task.PullRef) ([]task.Result[task.PullRequest], error) {
	return w.Forge().Fetch(w.t.Context(), refs[0].Repo.Host, refs)
}

// tryFetch returns the host's error or the item's.
func (w *world) tryFetch(ref task.PullRef) (task.PullRequest, error) {
	results, err := w.fetchAll(ref)
	if err != nil {
		return task.PullRequest{}, err
	}
	return results[0].Value, results[0].Err
}

func (w *world) fetch(ref task.PullRef) task.PullRequest {
	w.t.Helper()
	pull, err := w.tryFetch(ref)
	expect.OK(w.t, err)
	return pull
}

func issueRef(repo task.Repo, number int) task.IssueRef {
	return task.IssueRef{Tracker: task.GitHubTracker, Key: task.IssueKey(fmt.Sprintf("#%d", number)), Repo: repo}
}

func runContracts(t *testing.T, gh program) {
	t.Parallel()
	t.Run("forge", func(t *testing.T) {
		t.Parallel()
		contract.Forge(t, func(t *testing.T) contract.ForgeWorld { return forgeWorld{newWorld(t, gh)} })
	})
	t.Run("tracker", func(t *testing.T) {
		t.Parallel()
		contract.Tracker(t, func(t *testing.T) contract.TrackerWorld { return trackerWorld{newWorld(t, gh)} })
	})
}

func TestContracts(t *testing.T) { runContracts(t, githubtest.StandIn) }

func setLabel(ticket *githubtest.Ticket, by task.Login, name string, on bool) {
	if on {
		ticket.Label(by, name)
	} else {
		ticket.Unlabel(by, name)
	}
}

type forgeWorld struct{ *world }

func (w forgeWorld) find(ref task.PullRef) *githubtest.Pull {
	return w.Repo(ref.Repo.String()).Pull(ref.Number)
}

func (forgeWorld) User() task.Login { return githubtest.User }

func (w forgeWorld) AddRepo(name string, drafts bool) task.Repo {
	repo := w.Server.AddRepo("acme/"+name, "")
	if !drafts {
		repo.ForbidDrafts()
	}
	return repo.Name()
}

func (w forgeWorld) Push(repo task.Repo, branch task.Branch) task.SHA {
	return w.Repo(repo.String()).Push(branch)
}

func (w forgeWorld) Dir(repo task.Repo) string { return w.Repo(repo.String()).Dir() }

func (w forgeWorld) Open(repo task.Repo, branch task.Branch, by task.Login) task.PullRef {
	return w.Repo(repo.String()).AddPull(githubtest.NewPull{Branch: branch, By: by}).Ref()
}

func (w forgeWorld) SetChecks(repo task.Repo, branch task.Branch, jobs ...contract.Job) {
	var checks []githubtest.Check
	for _, job := range jobs {
		checks = append(checks, githubtest.Check{Name: job.Name, State: job.State, Log: job.Log})
	}
	w.Repo(repo.String()).SetChecks(branch, checks...)
}

func (w forgeWorld) Review(ref task.PullRef, by task.Login, state task.ReviewState, body string, files ...string) {
	var inline []githubtest.Inline
	for _, file := range files {
		inline = append(inline, githubtest.Inline{Path: file, Line: 1, Body: "Here."})
	}
	w.find(ref).Review(by, state, body, inline...)
}

func (w forgeWorld) Comment(ref task.PullRef, by task.Login, body string) {
	w.find(ref).Comment(by, body)
}

func (w forgeWorld) Label(ref task.PullRef, by task.Login, name string, on bool) {
	setLabel(&w.find(ref).Ticket, by, name, on)
}

func (w forgeWorld) Conflict(ref task.PullRef) { w.find(ref).SetConflicting(true) }

func (w forgeWorld) End(ref task.PullRef, state task.PullState) {
	if state == task.PullMerged {
		w.find(ref).Merge("maintainer")
	} else {
		w.find(ref).Close("maintainer")
	}
}

func (w forgeWorld) Requested(ref task.PullRef) []task.Login { return w.find(ref).Requested() }

func (w forgeWorld) AskUser(ref task.PullRef) { w.find(ref).Ask(githubtest.User) }

type trackerWorld struct{ *world }

func (w trackerWorld) find(ref task.IssueRef) *githubtest.Issue {
	number, err := strconv.Atoi(string(ref.Key[1:]))
	expect.OK(w.t, err)
	return w.app.Issue(number)
}

func (w trackerWorld) Scope() tracker.Scope { return tracker.Scope{Repo: w.app.Name()} }

func (trackerWorld) Statuses() (fresh, finished string) { return "open", "closed" }

func (w trackerWorld) Unused() task.IssueRef { return issueRef(w.app.Name(), 9999) }

func (w trackerWorld) Reassign(ref task.IssueRef) { w.find(ref).Assign("colleague") }

func (w trackerWorld) SetParent(ref, parent task.IssueRef) {
	w.find(ref).SetParent(w.find(parent))
}

func (w trackerWorld) AddIssue(title, body string) task.IssueRef {
	return issueRef(w.app.Name(), w.app.AddIssue(title, body).Number())
}

func (w trackerWorld) Comment(ref task.IssueRef, by task.Login, body string) {
	w.find(ref).Comment(by, body)
}

func (w trackerWorld) Label(ref task.IssueRef, by task.Login, name string, on bool) {
	setLabel(&w.find(ref).Ticket, by, name, on)
}
