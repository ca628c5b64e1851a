package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
)

func outcomes(checks []task.Check) (list []string) {
	for _, check := range checks {
		list = append(list, fmt.Sprint(check.Name, " ", check.State))
	}
	return list
}

// unchanged reports whether a poll would take the pull request to be as it was fetched.
func (w *world) unchanged(known task.PullRequest) bool {
	w.t.Helper()
	results, err := w.Forge().Probe(w.t.Context(), githubtest.Host, []forge.Probe{{Repo: known.Ref.Repo, Number: known.Ref.Number, Known: &known}})
	expect.OK(w.t, err)
	expect.OK(w.t, results[0].Err)
	return results[0].Value.Fingerprint == known.Fingerprint
}

func TestWhatNoJobShows(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	type c = githubtest.Check
	passed := c{Name: "unit", State: task.CheckSuccess}
	for name, test := range map[string]struct {
		checks []c
		want   []string
	}{
		"a run with no job yet":   {[]c{{Suite: true, Workflow: "Slow", State: task.CheckQueued}}, []string{"Slow QUEUED"}},
		"one that cannot start":   {[]c{{Suite: true, State: task.CheckStartupFailure}}, []string{"CI STARTUP_FAILURE"}},
		"one that needs approval": {[]c{{Suite: true, State: task.CheckActionRequired}}, []string{"CI AWAITING_APPROVAL"}},
		"one between two jobs":    {[]c{passed, {Suite: true, State: task.CheckInProgress}}, []string{"unit SUCCESS", "CI IN_PROGRESS"}},
		"one that its job shows":  {[]c{{Name: "unit", State: task.CheckQueued}}, []string{"unit QUEUED"}},
		"one started by hand":     {[]c{{Suite: true, Event: "workflow_dispatch", State: task.CheckFailure}}, nil},
		"an app that runs none":   {[]c{passed, {Suite: true, App: "previews", State: task.CheckQueued}}, []string{"unit SUCCESS"}},
		"a job out of time": {
			[]c{{Name: "unit", State: task.CheckCancelled, Annotation: "The job has exceeded the maximum execution time of 5m0s"}},
			[]string{"unit TIMED_OUT"},
		},
		"a job that was cancelled": {[]c{{Name: "unit", State: task.CheckCancelled, Annotation: "The run was canceled by @dev."}}, []string{"unit CANCELLED"}},
	} {
		before := w.fetch(pull.Ref())
		pull.SetChecks(test.checks...)
		equal(t, "whether a poll misses "+name, w.unchanged(before), false)
		equal(t, name, outcomes(w.fetch(pull.Ref()).Checks), test.want)
	}
}

func TestTheHeadCountsAndNotTheLastCommitListed(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	w.app.SetChecks("main", githubtest.Check{Name: "nightly", State: task.CheckFailure})
	pull.ListLast(w.app.Tip("main"))
	pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckQueued})
	got := w.fetch(pull.Ref())
	equal(t, "the checks", outcomes(got.Checks), []string{"unit QUEUED"})
	equal(t, "whether it is as fetched", w.unchanged(got), true)
	pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckSuccess})
	equal(t, "whether it is once the check has ended", w.unchanged(got), false)
}

func TestWhatTheBaseRequires(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	for _, ruleset := range []bool{false, true} {
		w.app.Protect("main", githubtest.Protection{Ruleset: ruleset, Checks: []string{"unit"}, Approvals: 2, Resolved: true})
		got := w.fetch(pull.Ref())
		equal(t, "the rules", got.Rules, &task.BranchRules{Default: true, Checks: []string{"unit"}, Approvals: 2, Resolved: true})
		equal(t, "the forge's word", []any{got.ReviewDecision, got.MergeState}, []any{task.DecidedReviewRequired, task.MergeBlocked})
	}
	before := w.fetch(pull.Ref())
	pull.EnableAutoMerge()
	equal(t, "whether a poll misses auto-merge, and whether it is on", []bool{w.unchanged(before), w.fetch(pull.Ref()).AutoMerge}, []bool{false, true})
}

func TestRepliesOutsidersAndResolving(t *testing.T) {
	w := standInWorld(t)
	pull, here := w.pull(), githubtest.Inline{Path: "total.go", Line: 3, Body: "Why?"}
	pull.Review("reviewer-a", task.ReviewCommented, "", here)
	pull.Review("reviewer-b", task.ReviewCommented, "", here)
	pull.Review("reviewer-b", task.ReviewCommented, "And more.", here)
	pull.Review(githubtest.Outsider, task.ReviewApproved, "", here)
	got := w.fetch(pull.Ref())
	var kinds [][]bool
	for _, review := range got.Reviews {
		kinds = append(kinds, []bool{review.Reply, review.Outsider})
	}
	equal(t, "which are replies, and which an outsider's", kinds, [][]bool{{false, false}, {true, false}, {false, false}, {false, true}})

	before := w.Requests()
	equal(t, "whether it is as fetched", w.unchanged(got), true)
	equal(t, "the requests of that", w.Requests()-before, 1)
	pull.Resolve()
	equal(t, "whether it is once the thread is resolved", w.unchanged(got), false)
}

func TestATokenThatMayNotReadChecks(t *testing.T) {
	w := standInWorld(t)
	pull, forge := w.pull(), github.NewForge(w.options)
	missing, err := forge.MissingAccess(t.Context(), w.app.Name())
	expect.OK(t, err)
	equal(t, "what an ordinary token lacks", missing, "")

	pull.Review("reviewer-a", task.ReviewApproved, "")
	before := w.fetch(pull.Ref())
	w.app.HideChecks(true)
	equal(t, "whether a poll takes hidden checks for none", w.unchanged(before), false)
	got, err := forge.SetDraft(t.Context(), w.fetch(pull.Ref()), true)
	expect.OK(t, err)
	equal(t, "what is hidden, and the reviews", []any{got.Hidden, len(got.Reviews)}, []any{[]task.Part{task.PartChecks}, 1})
	equal(t, "whether it is as fetched", w.unchanged(got), true)
	missing, err = forge.MissingAccess(t.Context(), w.app.Name())
	expect.OK(t, err)
	equal(t, "whether the permission is named in "+missing, strings.Contains(missing, "Checks"), true)
}

func TestNullsAreOrdinary(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.SetChecks(shards(1)...)
	pull.Label("tester", "tested")
	pull.Review("reviewer-a", task.ReviewApproved, "")
	nullFirst := func(list string) githubtest.Fault {
		return rewrite(`"`+list+`":\{"nodes":\[`, `"`+list+`":{"nodes":[null,`)
	}
	for _, fault := range []githubtest.Fault{
		nullify("labels"), nullify("label"), nullify("actor"), nullify("author"), nullify("baseRef"), nullify("app"), githubtest.When("Facts", nullify("commits")),
		nullFirst("labels"), nullFirst("labeled"), nullFirst("reviews"), nullFirst("checkSuites"),
	} {
		w.Fail(fault)
		got := w.fetch(pull.Ref())
		equal(t, "the checks and reviews", []int{len(got.Checks), len(got.Reviews), len(got.Hidden)}, []int{1, 1, 0})
	}
	w.Fail(rewrite(`"statusCheckRollup":\{"contexts":\{"nodes":\[`, `"statusCheckRollup":{"contexts":{"nodes":[null,`))
	equal(t, "what a null check hides", w.fetch(pull.Ref()).Hidden, []task.Part{task.PartChecks})
}

func TestAnIssueThatSingleSignOnHidesIsLeftOut(t *testing.T) {
	w := standInWorld(t)
	ref := w.pull().Ref()
	null := rewrite(`"closingIssuesReferences":\{"nodes":\[`, `"closingIssuesReferences":{"nodes":[null`)
	explained := rewrite(`^\{`, `{"errors":[{"type":"FORBIDDEN","message":"SAML","path":["q0","item","closingIssuesReferences","nodes",0]}],`)
	w.Fail(func(req githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
		return explained(req, func() githubtest.Reply { return null(req, answer) })
	})
	equal(t, "what it closes", w.fetch(ref).Written().Closes, nil)
}

func TestATransferredRepositoryKeepsItsOwnBranches(t *testing.T) {
	w := standInWorld(t)
	ref := w.pull().Ref()
	w.app.Rename("newco/main")
	equal(t, "the head's owner", w.fetch(ref).HeadOwner, "acme")
}

func TestAFailedJobIsReplacedOnlyByItsRerun(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	ago := func(minutes time.Duration) time.Time { return time.Now().Add(-minutes * time.Minute) }
	failed := githubtest.Check{Name: "unit", State: task.CheckFailure, Started: ago(9), Ended: ago(8)}
	passed := githubtest.Check{Name: "unit", State: task.CheckSuccess, Started: ago(7), Ended: ago(2)}
	for name, test := range map[string]struct {
		run  githubtest.Check
		want []task.Check
	}{
		"a re-run": {githubtest.Check{State: task.CheckSuccess, Ended: ago(2)}, []task.Check{{Name: "unit", State: task.CheckSuccess}}},
		"a re-run that its run has yet to show": {
			githubtest.Check{State: task.CheckFailure, Ended: ago(8)}, []task.Check{{Name: "unit", State: task.CheckSuccess}},
		},
		"another job that waited for a runner": {
			githubtest.Check{State: task.CheckFailure, Ended: ago(2)},
			[]task.Check{{Name: "unit", State: task.CheckFailure}, {Name: "unit", State: task.CheckSuccess}},
		},
	} {
		test.run.Suite = true
		pull.SetChecks(failed, passed, test.run)
		equal(t, "what counts after "+name, outcomes(task.LatestChecks(w.fetch(pull.Ref()).Checks)), outcomes(test.want))
	}
}

func TestACodeOwnerIsAwaitedWhereGitHubGivesNoDecision(t *testing.T) {
	w := standInWorld(t)
	for _, ruleset := range []bool{false, true} {
		pull := w.pull()
		w.app.Protect("main", githubtest.Protection{Ruleset: ruleset, CodeOwner: "owner", Checks: []string{"unit"}})
		pull.Review("reviewer-a", task.ReviewApproved, "")
		equal(t, "the decision before the owner's review", w.fetch(pull.Ref()).ReviewDecision, task.DecidedReviewRequired)
		pull.Review("owner", task.ReviewApproved, "")
		got := w.fetch(pull.Ref())
		equal(t, "the decision after it, while a check blocks", []any{got.ReviewDecision, got.MergeState}, []any{task.ReviewDecision(""), task.MergeBlocked})
	}
}
