//go:build realtools

package gitea_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pablo/adapters/contract"
	"pablo/adapters/forge/gitea/giteatest"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "10") // the cases mostly wait for the server's clock
	os.Exit(m.Run())
}

func TestRealGitea(t *testing.T) {
	server := giteatest.Start(t, people...)
	t.Run("forge", func(t *testing.T) {
		t.Parallel()
		contract.Forge(t, func(t *testing.T) contract.ForgeWorld { return newWorld(t, server) })
	})
	t.Run("tracker", func(t *testing.T) {
		t.Parallel()
		contract.Tracker(t, func(t *testing.T) contract.TrackerWorld {
			w := newWorld(t, server)
			return issueWorld{w, w.emptyRepo("app")}
		})
	})
	for name, test := range map[string]func(*testing.T, *world){
		"the calls of a quiet poll":              quietCalls,
		"a renamed repository takes changes":     renamed,
		"reviews as the server keeps them":       keptReviews,
		"an approver who is asked again":         askedAgain,
		"a long conversation is read to its end": longConversation,
		"a private repository's logs":            privateLogs,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, server))
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) opened(repo task.Repo, branch task.Branch) task.PullRef {
	w.Push(repo, branch)
	return w.Open(repo, branch, w.User())
}

func (w *world) fetch(ref task.PullRef) task.PullRequest {
	w.t.Helper()
	pull, err := task.Only(w.forge.Fetch(w.t.Context(), ref.Repo.Host, []task.PullRef{ref}))
	if err != nil {
		w.t.Fatal(err)
	}
	return pull
}

var fifty = flag.Bool("fifty", false, "count the calls of a quiet poll with 50 pull requests")

func quietCalls(t *testing.T, w *world) {
	repos, each := 1, 2
	if *fifty {
		repos, each = 5, 10
	}
	var probes []forge.Probe
	var watches []tracker.Watch
	for r := range repos {
		repo := w.AddRepo(fmt.Sprint("app-", r), true)
		for n := range each {
			known := w.fetch(w.opened(repo, task.Branch(fmt.Sprint("work-", n))))
			probes = append(probes, forge.Probe{Repo: repo, Number: known.Ref.Number, Known: &known})
			watches = append(watches, tracker.Watch{Ref: issueWorld{w, repo}.AddIssue("Work", ""), Since: known.Created})
		}
		probes = append(probes, forge.Probe{Repo: repo, Branch: "no-pull-yet"})
	}
	issues := issueWorld{world: w}.Tracker()
	for i, issue := range must(issues.Observe(t.Context(), watches)) {
		watches[i].Known = &issue.Value
	}
	w.door.Calls.Store(0)
	probed := must(w.forge.Probe(t.Context(), probes[0].Repo.Host, probes))
	must(issues.Observe(t.Context(), watches))
	for i, probe := range probes {
		if probed[i].Err != nil || probe.Known != nil && probed[i].Value.Fingerprint != probe.Known.Fingerprint {
			t.Errorf("probe %d is not quiet: %+v", i, probed[i])
		}
	}
	calls := int(w.door.Calls.Load())
	t.Logf("%d calls for %d pull requests with issues in %d repositories", calls, repos*each, repos)
	if calls != repos+repos*each+1 {
		t.Error("want one for each repository, one for each pull request, and one for all issues")
	}
}

func renamed(t *testing.T, w *world) {
	repo := w.AddRepo("app", true)
	pull := w.fetch(w.opened(repo, "work"))
	w.call(giteatest.Admin, "PATCH", repo, "", object{"name": "shop"}, nil)
	if err := w.forge.Comment(t.Context(), pull, "Still here."); err != nil {
		t.Fatal(err)
	}
	after := must(w.forge.SetDraft(t.Context(), pull, true))
	if !after.Draft || len(after.Written().Comments) != 1 || after.Ref != pull.Ref || after.HeadOwner != repo.Owner {
		t.Errorf("under its former name it is %+v, with %+v", after.PullSummary, after.Written())
	}
}

func keptReviews(t *testing.T, w *world) {
	repo := w.AddRepo("app", true)
	ref := w.opened(repo, "work")
	var begun, approval struct{ ID int }
	reviews := fmt.Sprintf("/pulls/%d/reviews", ref.Number)
	w.call("reviewer-a", "POST", repo, reviews, object{"event": "PENDING", "body": "So far.", "comments": []object{{"path": "work.txt", "new_position": 1, "body": "Why?"}}}, &begun)
	giteatest.Tick()
	w.Comment(ref, "tester", "In between.")
	if early := w.fetch(ref); len(early.Reviews)+len(early.OpenThreads) > 0 || early.Written().PendingReview {
		t.Errorf("somebody else's pending review shows: %+v", early.Written())
	}
	w.do("reviewer-a", "POST", ref, fmt.Sprintf("/pulls/%%d/reviews/%d", begun.ID), object{"event": "REQUEST_CHANGES", "body": "Not yet."})
	w.Review(ref, "reviewer-a", task.ReviewApproved, "")
	w.Review(ref, "reviewer-a", task.ReviewCommented, "", "work.txt")
	w.call("reviewer-b", "POST", repo, reviews, object{"event": "APPROVED"}, &approval)
	w.do(giteatest.Admin, "POST", ref, fmt.Sprintf("/pulls/%%d/reviews/%d/dismissals", approval.ID), object{"message": "Too soon."})

	pull := w.fetch(ref)
	var got []string
	for _, review := range pull.Reviews {
		got = append(got, fmt.Sprint(review.State, " ", review.Reply, review.Outsider, review.ApprovedUntil.IsZero()))
	}
	if want := "[CHANGES_REQUESTED false false true APPROVED false false true COMMENTED true false true DISMISSED false false false]"; fmt.Sprint(got) != want {
		t.Errorf("the reviews are\n%s, want\n%s", got, want)
	}
	talk := pull.Written()
	if len(talk.Threads) != 1 || len(talk.Threads[0].Comments) != 2 || !strings.HasSuffix(talk.Threads[0].Code, "+work") || talk.Threads[0].Commit != pull.Head {
		t.Fatalf("the threads are %+v", talk.Threads)
	}
	if between := talk.Comments[0].At; !pull.Reviews[0].At.After(between) || !talk.Threads[0].Comments[0].At.After(between) {
		t.Errorf("a review is dated %s, by its beginning and not its submission", pull.Reviews[0].At)
	}
}

func askedAgain(t *testing.T, w *world) {
	repo := w.AddRepo("app", true)
	ref := w.opened(repo, "work")
	w.call(giteatest.Admin, "POST", repo, "/branch_protections", object{"rule_name": "main", "required_approvals": 1}, nil)
	w.Review(ref, "reviewer-a", task.ReviewApproved, "")
	for _, step := range []struct {
		method string
		counts bool
		want   task.ReviewState
	}{{"POST", false, task.ReviewDismissed}, {"DELETE", true, task.ReviewApproved}} {
		w.do(giteatest.User, step.method, ref, "/pulls/%d/requested_reviewers", object{"reviewers": []string{"reviewer-a"}})
		pull := w.fetch(ref)
		if counts := pull.ReviewDecision != task.DecidedReviewRequired; counts != step.counts || pull.Reviews[0].State != step.want {
			t.Errorf("after a %s of the request, the server counts the approval: %t, and it is %+v", step.method, counts, pull.Reviews)
		}
	}
}

func longConversation(t *testing.T, w *world) {
	repo := w.AddRepo("app", true)
	ref := w.opened(repo, "work")
	w.Review(ref, "reviewer-a", task.ReviewCommented, "", "work.txt", "total.go")
	for n := range 22 { // the server is set to pages of 20
		w.call("tester", "POST", repo, fmt.Sprintf("/issues/%d/comments", ref.Number), object{"body": fmt.Sprint(n)}, nil)
		w.call("tester", "POST", repo, "/statuses/"+string(w.tips[repo.String()+" work"]), object{"context": fmt.Sprint(n), "state": "success"}, nil)
	}
	if pull := w.fetch(ref); len(pull.Written().Comments) != 22 || len(pull.Checks) != 22 {
		t.Errorf("%d comments and %d checks, want 22 of each", len(pull.Written().Comments), len(pull.Checks))
	}
}

func privateLogs(t *testing.T, w *world) {
	w.server.Call(t, giteatest.User, "POST", "user/repos", object{"name": w.org, "private": true}, nil)
	own, theirs := task.Repo{Host: forge.HostAt(w.door.URL), Owner: giteatest.User, Name: w.org}, w.emptyRepo("app")
	w.call(giteatest.Admin, "PATCH", theirs, "", object{"private": true}, nil)
	// In this order, since the server's very first run can be found by its number, which is also its id.
	for _, repo := range []task.Repo{own, theirs} {
		want := map[task.Repo]error{theirs: forge.ErrNoLog}[repo]
		w.commit(repo, contract.Trunk, map[string]string{".gitea/workflows/ci.yml": strings.Replace(workflow, "workflow_dispatch", "push", 1)})
		w.server.AddRunner(t, repo.String()).Finish(t, "failure", "want 3")
		check := must(w.forge.BranchChecks(t.Context(), repo, contract.Trunk))[0]
		if check.Name != "unit" || check.Workflow != "CI" || check.State != task.CheckFailure {
			t.Errorf("the job is %+v", check)
		}
		var log strings.Builder
		if err := w.forge.CheckLog(t.Context(), repo, check, &log); err != want || strings.Contains(log.String(), "want 3") != (want == nil) { //nolint:errorlint // it is to be bare
			t.Errorf("the log in %s is %q (%v), want the error %v", repo, &log, err, want)
		}
	}
}
