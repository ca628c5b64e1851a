package github_test

import (
	"testing"

	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/tracker"
)

// board is an issue on a project, watched by rules that name the status Rejected.
type board struct {
	*world
	issue *githubtest.Issue
	card  *githubtest.Card
	watch tracker.Watch
}

func newBoard(t *testing.T, allowed bool) *board {
	b := &board{world: standInWorld(t)}
	b.AllowProjects(allowed)
	b.issue = b.app.AddIssue("Round the total", "")
	b.card = b.issue.AddCard("In QA", "Rejected", "Done")
	b.watch = tracker.Watch{Ref: issueRef(b.app.Name(), 1), Since: b.Now(), Statuses: []string{"rejected"}}
	return b
}

func (b *board) poll(status string, requests int) task.Issue {
	b.t.Helper()
	before := b.Requests()
	results, err := b.Tracker().Observe(b.t.Context(), []tracker.Watch{b.watch})
	expect.OK(b.t, err)
	expect.OK(b.t, results[0].Err)
	b.watch.Known = &results[0].Value
	equal(b.t, "the status", b.watch.Known.Status, status)
	equal(b.t, "the requests", b.Requests()-before, requests)
	return results[0].Value
}

func TestAProjectsStatusIsTheIssues(t *testing.T) {
	b := newBoard(t, true)
	b.poll("open", 1)
	b.card.Move("Rejected")
	rejected := task.Signal{Kind: task.StatusEntered, Text: "Rejected", At: b.Now()}
	b.issue.AddCard("Later").Move("Later")
	equal(t, "the first signal", b.poll("Rejected", 1).Signals[0], rejected)
	b.card.Move("In QA")
	b.poll("In QA", 1)
	signals := b.poll("In QA", 1).Signals
	equal(t, "the number of signals", len(signals), 3)
	equal(t, "the first signal, later", signals[0], rejected)

	b.watch.Statuses = []string{"closed"}
	b.poll("open", 1)
}

func TestALoginWithoutTheScopeCostsNothing(t *testing.T) {
	b := newBoard(t, false)
	b.card.Move("Rejected")
	read, err := b.Tracker().Read(t.Context(), b.watch.Ref)
	expect.OK(t, err)
	b.watch.Known = &read.Issue
	b.poll("open", 1)
	b.AllowProjects(true)
	b.poll("open", 1)
	b.poll("Rejected", 1)
	b.AllowProjects(false)
	b.poll("open", 2)
	b.poll("open", 1)
}

func TestAProjectThatTheTokenMayNotSeeIsLeftOut(t *testing.T) {
	b := newBoard(t, true)
	b.Fail(githubtest.Always(githubtest.Reply{Body: `{"data":{"q0":{"item":{"id":"1","number":1,"url":"","title":"","state":"OPEN",
		"updatedAt":"2030-03-05T09:00:00Z","labels":{"nodes":[]},"page":{"nodes":[],"pageInfo":{"hasNextPage":false}},"projectItems":{"nodes":[null]}}}},
		"errors":[{"type":"FORBIDDEN","path":["q0","item","projectItems","nodes",0],"message":"Not for this token"}]}`}))
	b.poll("open", 1)
}

func TestSettingAProjectsStatus(t *testing.T) {
	b := newBoard(t, false)
	set := func(status string) error {
		_, err := b.Tracker().SetStatus(t.Context(), b.watch.Ref, status)
		return err
	}
	expect.Fails(t, set("In QA"), `"In QA"`, "`gh auth refresh --scopes project`")
	b.AllowProjects(true)
	expect.Fails(t, set("Shipped"), `"Shipped"`, "add it to a project")
	for _, status := range []string{"in qa", "In QA", "Done"} {
		expect.OK(t, set(status))
	}
	equal(t, "the changes", b.Mutations(), []githubtest.Mutation{githubtest.MovedCard, githubtest.MovedCard})
	b.poll("Done", 1)
}

func TestLogin(t *testing.T) {
	w := standInWorld(t)
	account, err := github.NewForge(w.options).Login(t.Context(), githubtest.Host)
	expect.OK(t, err)
	equal(t, "the account", account, string(githubtest.User))
	w.LogOut()
	_, err = github.NewIssues(w.options).Login(t.Context(), githubtest.Host)
	expect.Fails(t, err, "`gh auth login`")
}
