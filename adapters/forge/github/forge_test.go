package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/machine/proc"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
)

func shards(n int) []githubtest.Check {
	checks := make([]githubtest.Check, n)
	for i := range checks {
		checks[i] = githubtest.Check{Name: fmt.Sprintf("shard %d", i), State: task.CheckSuccess}
	}
	return checks
}

func TestEveryPageIsRead(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.SetChecks(shards(230)...)
	for i := range 130 {
		pull.Review("reviewer-a", task.ReviewCommented, fmt.Sprint(i), githubtest.Inline{Path: "long.go", Line: 1}, githubtest.Inline{Path: "wide.go", Line: i + 1})
		pull.Comment("tester", fmt.Sprint(i))
	}
	fetched, err := w.Forge().SetDraft(t.Context(), w.fetch(pull.Ref()), true)
	expect.OK(t, err)
	equal(t, "checks, reviews and signals", []int{len(fetched.Checks), len(fetched.Reviews), len(fetched.Signals)}, []int{230, 130, 130})
	equal(t, "the newest signal", fetched.Signals[len(fetched.Signals)-1].Text, "129")
	onBranch, err := w.Forge().BranchChecks(t.Context(), w.app.Name(), "work")
	expect.OK(t, err)
	equal(t, "the branch's checks", onBranch, fetched.Checks)

	talk := fetched.Written()
	equal(t, "reviews, comments, threads and the longest's comments",
		[]int{len(talk.Reviews), len(talk.Comments), len(talk.Threads), len(talk.Threads[0].Comments)}, []int{130, 130, 131, 130})
}

func TestChecksOfBothKinds(t *testing.T) {
	w := standInWorld(t)
	pull, started := w.pull(), time.Date(2031, time.March, 3, 12, 0, 0, 0, time.UTC)
	pull.SetChecks(
		githubtest.Check{Name: "unit", State: task.CheckTimedOut, Workflow: "Tests", Event: "push", Started: started},
		githubtest.Check{Name: "outside/deploy", State: "PENDING", Status: true, Started: started},
	)
	got := w.fetch(pull.Ref()).Checks
	equal(t, "the checks", got, []task.Check{
		{
			ID: got[0].ID, Name: "unit", Workflow: "Tests", Event: "push", App: "github-actions", State: task.CheckTimedOut, Started: started, Ended: started, WorkflowID: 1,
			WorkflowRun: got[0].WorkflowRun, URL: fmt.Sprintf("https://github.com/acme/main/actions/runs/%d/job/%d", got[0].WorkflowRun, got[0].ID),
		},
		{Name: "outside/deploy", State: "PENDING", Started: started, URL: got[1].URL},
	})
}

func TestTheFingerprintIgnoresTheOrderOfCounts(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	var checks []githubtest.Check
	for _, state := range []task.CheckState{task.CheckSuccess, task.CheckFailure, task.CheckSkipped, task.CheckQueued, task.CheckStale} {
		checks = append(checks, githubtest.Check{Name: string(state), State: state})
	}
	pull.SetChecks(checks...)
	known := w.fetch(pull.Ref())
	probes := make([]forge.Probe, 30)
	for i := range probes {
		probes[i] = forge.Probe{Repo: w.app.Name(), Number: pull.Number(), Known: &known}
	}
	results, err := w.Forge().Probe(t.Context(), githubtest.Host, probes)
	expect.OK(t, err)
	for _, result := range results {
		equal(t, "the fingerprint", result.Value.Fingerprint, known.Fingerprint)
	}
}

func TestBotsGhostsAndUnsentReviews(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.Review("linter[bot]", task.ReviewCommented, "")
	pull.Review("", task.ReviewApproved, "")
	pull.Review(githubtest.User, task.ReviewPending, "A private thought.", githubtest.Inline{Path: "total.go", Line: 3})
	var authors []task.Account
	for _, review := range w.fetch(pull.Ref()).Reviews {
		authors = append(authors, review.Author)
	}
	equal(t, "the authors", authors, []task.Account{{Login: "linter", Bot: true}, {}})
	talk := w.fetch(pull.Ref()).Written()
	equal(t, "written reviews and threads", []int{len(talk.Reviews), len(talk.Threads)}, []int{2, 0})
}

func TestLinkedIssues(t *testing.T) {
	w := standInWorld(t)
	plans := w.AddRepo("acme/plans", "")
	plans.AddIssue("Round the total", "")
	w.app.Push("work")
	pull := w.app.AddPull(githubtest.NewPull{Branch: "work", Body: "Fixes acme/plans#1"})
	equal(t, "what it closes", w.fetch(pull.Ref()).Written().Closes, []task.IssueRef{issueRef(plans.Name(), 1)})
}

func TestCreatingFromAFork(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"dev/main", "acme/sandbox"} {
		t.Run(name, func(t *testing.T) {
			w := standInWorld(t)
			fork := w.app.Fork(name, "")
			w.app.Push("work")
			head := fork.Push("work")
			pull, err := w.Forge().Create(t.Context(), forge.NewPull{
				Remotes: task.Remotes{Upstream: task.Remote{Repo: w.app.Name()}, Push: task.Remote{Repo: fork.Name()}},
				Branch:  "work", Base: "main", Title: "Round the total",
			})
			expect.OK(t, err)
			equal(t, "the head", pull.Head, head)
			equal(t, "its owner", pull.HeadOwner, fork.Name().Owner)
			fork.SetGone(true)
			equal(t, "its owner once the fork is deleted", w.fetch(pull.Ref).HeadOwner, "")
		})
	}
}

func TestAHeadLagsAndOutlivesItsBranch(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	heads := func() []task.SHA {
		out, err := proc.Command{Name: "git", Args: []string{"rev-parse", "refs/pull/1/head"}, Dir: w.app.Dir()}.Output(t.Context())
		expect.OK(t, err)
		return []task.SHA{w.fetch(pull.Ref()).Head, task.SHA(strings.TrimSpace(string(out)))}
	}
	old := pull.Head()
	pull.SetLagging(true)
	pushed := w.app.Push("work")
	equal(t, "while lagging", heads(), []task.SHA{old, old})
	pull.SetLagging(false)
	pull.Close("maintainer")
	pull.Reopen("maintainer")
	equal(t, "having caught up", heads(), []task.SHA{pushed, pushed})
	pull.Merge("maintainer")
	equal(t, "after the merge", heads(), []task.SHA{pushed, pushed})
	equal(t, "the branch", w.app.Tip("work"), "")
}

func TestALackOfPermissionIsNotALackOfDrafts(t *testing.T) {
	w := standInWorld(t)
	pull := w.fetch(w.pull().Ref())
	w.Fail(githubtest.When("mutation", reply(200, `{"data":{"q0":null},"errors":[{"type":"FORBIDDEN","path":["q0"],"message":"No permission."}]}`)))
	_, err := w.Forge().SetDraft(t.Context(), pull, true)
	expect.Fails(t, err, "No permission", "gh auth status")
	w.Fail(rewrite(`"isDraft":true`, `"isDraft":false`))
	_, err = w.Forge().SetDraft(t.Context(), pull, true)
	expect.Fails(t, err, "does not show it yet")
}

func TestAnOutsiderDoesNotKeepOthersFromBeingAsked(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	expect.Fails(t, w.Forge().RequestReviews(t.Context(), pull.Ref(), []task.Login{githubtest.Outsider, "", "reviewer-a", "acme/core"}), "outsider cannot be asked")
	equal(t, "who was asked", pull.Requested(), []task.Login{"reviewer-a", "acme/core"})
	expect.Fails(t, w.Forge().RequestReviews(t.Context(), pull.Ref(), []task.Login{githubtest.User}), "acme/main#1", "author")
}

func TestMine(t *testing.T) {
	w := standInWorld(t)
	w.pulls(101)
	lost := task.Repo{Host: githubtest.Host, Owner: "acme", Name: "lost"}
	mine := func(repos ...task.Repo) (int, error) {
		found, err := w.Forge().Mine(t.Context(), githubtest.Host, repos)
		return len(found), err
	}
	n, err := mine(lost, w.app.Name())
	expect.OK(t, err)
	equal(t, "those on both pages, beside a lost repository", n, 101)
	_, err = mine(lost)
	expect.Fails(t, err, "acme/lost")

	null := rewrite(`"nodes":\[`, `"nodes":[null,`)
	w.Fail(func(req githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
		viewer := map[bool]string{true: "q1", false: "q0"}[strings.Contains(req.Body, "q1:viewer")]
		explained := rewrite(`^\{`, `{"errors":[{"type":"FORBIDDEN","message":"SAML","path":["`+viewer+`","page","nodes",0]}],`)
		return explained(req, func() githubtest.Reply { return null(req, answer) })
	})
	n, err = mine(w.app.Name())
	expect.OK(t, err)
	equal(t, "those beside one that single sign-on hides", n, 101)
}

func TestBothKindsOfProtectionProtectABranch(t *testing.T) {
	w := standInWorld(t)
	for branch, ruleset := range map[task.Branch]bool{"classic": false, "ruled": true} {
		w.app.Push(branch)
		w.app.Protect(branch, githubtest.Protection{Ruleset: ruleset})
		use, err := w.Forge().BranchUse(t.Context(), w.app.Name(), branch)
		expect.OK(t, err)
		equal(t, string(branch), use, task.BranchUse{Protected: true})
	}
}
