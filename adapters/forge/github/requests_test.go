package github_test

import (
	"testing"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
)

func TestRequestsForReviewCostAQuietPollOneProcess(t *testing.T) {
	w := standInWorld(t)
	ask := func(repo *githubtest.Repo, n int) {
		repo.Push("work")
		for range n {
			repo.AddPull(githubtest.NewPull{Branch: "work", By: "colleague"}).Ask(githubtest.Team)
		}
	}
	other, gh := w.AddRepo("acme/other", ""), w.Forge()
	probe := forge.RequestsProbe{Repos: []task.Repo{w.app.Name(), other.Name()}}
	poll := func(what string, requests, processes int) {
		t.Helper()
		before := w.Requests()
		probed, err := task.Only(gh.Probe(t.Context(), probe.Repos[0].Host, []forge.Probe{{Requests: &probe}}))
		expect.OK(t, err)
		equal(t, "the requests and processes "+what, []int{len(probed.Requests), w.Requests() - before}, []int{requests, processes})
		probe.Known = probed.Requests
	}
	ask(w.app, 1)
	ask(other, 1)
	poll("at first", 2, 2)
	poll("of a quiet poll", 2, 1)

	ask(w.AddRepo("acme/crowd", ""), 250)
	ask(other, 1)
	poll("behind a crowd of others", 3, 3)
	poll("of a quiet poll after that", 3, 1)

	other.Rename("newco/other")
	poll("after a rename", 3, 2)
	gh = w.Forge()
	poll("of a new process", 3, 2)
}
