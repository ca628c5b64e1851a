package github_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

func (w forgeWorld) SetMergeOptions(repo task.Repo, options task.MergeOptions) {
	w.Repo(repo.String()).SetMergeOptions(options)
	w.Repo(repo.String()).Protect("main", githubtest.Protection{Approvals: 1})
}

func (w forgeWorld) Dequeue(ref task.PullRef, by task.Login, reason string) {
	w.find(ref).Dequeue(by, reason)
}

func TestTheBasesRulesNarrowTheMethods(t *testing.T) {
	w := standInWorld(t)
	pull := w.fetch(w.pull().Ref())
	oldServer := githubtest.When("allowedMergeMethods", githubtest.Always(githubtest.Reply{
		Body: `{"errors":[{"message":"Field 'allowedMergeMethods' doesn't exist on type 'PullRequestParameters'"}]}`,
	}))
	for _, c := range []struct {
		protection githubtest.Protection
		fault      githubtest.Fault
		want       []task.MergeMethod
	}{
		{githubtest.Protection{Linear: true}, nil, []task.MergeMethod{task.Squash, task.RebaseMerge}},
		{githubtest.Protection{Ruleset: true, Methods: []string{"merge"}}, nil, []task.MergeMethod{task.MergeCommit}},
		{githubtest.Protection{Linear: true}, oldServer, []task.MergeMethod{task.Squash, task.RebaseMerge}},
	} {
		w.app.Protect("main", c.protection)
		w.Fail(c.fault)
		options, err := github.NewForge(w.options).MergeOptions(t.Context(), pull)
		expect.OK(t, err)
		if !slices.Equal(options.Methods, c.want) {
			t.Errorf("%+v allows %v, want %v", c.protection, options.Methods, c.want)
		}
	}
}

func TestLeavingTheQueueToMergeIsNoEjection(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.Dequeue("github-merge-queue[bot]", "merged")
	if seen := w.fetch(pull.Ref()); seen.Ejection != nil || !seen.InMergeQueue {
		t.Errorf("ejection %+v, in the queue %t", seen.Ejection, seen.InMergeQueue)
	}
}

func TestAQueueWithoutAutoMergeTakesOnlyWhatIsReady(t *testing.T) {
	w := standInWorld(t)
	ref := w.pull().Ref()
	w.app.Protect("main", githubtest.Protection{Approvals: 1})
	queue := func(auto bool) (task.PullRequest, error) {
		w.app.SetMergeOptions(task.MergeOptions{Queue: true, Auto: auto})
		pull := w.fetch(ref)
		return github.NewForge(w.options).Merge(t.Context(), pull, task.Merge{Pull: ref, Head: pull.Head, Auto: true})
	}
	_, err := queue(false)
	if _, refused := errors.AsType[*asuser.RefusedError](err); !refused || !strings.Contains(err.Error(), "queue it once it is ready") {
		t.Errorf("without auto-merge: %v", err)
	}
	if waiting, err := queue(true); err != nil || !waiting.AutoMerge {
		t.Errorf("with it: auto-merge is %t (%v)", waiting.AutoMerge, err)
	}
}

// Enterprise Server 3.12 has rulesets, but does not say which apply to a branch.
func TestAServerWithoutABranchsRules(t *testing.T) {
	w := standInWorld(t)
	ref, gh, ctx := w.pull().Ref(), github.NewForge(w.options), t.Context()
	w.app.Protect("main", githubtest.Protection{Checks: []string{"unit"}})
	w.Fail(githubtest.When("rules(", reply(200, `{"errors":[{"path":["fragment Rules","rules"],"message":"Field 'rules' doesn't exist on type 'Ref'"}]}`)))
	pull, err := task.Only(gh.Fetch(ctx, ref.Repo.Host, []task.PullRef{ref}))
	expect.OK(t, err)
	equal(t, "the required checks", pull.Rules.Checks, []string{"unit"})
	use, err := gh.BranchUse(ctx, ref.Repo, "main")
	expect.OK(t, err)
	equal(t, "that the base is protected", use.Protected, true)
	_, err = gh.MergeOptions(ctx, pull)
	expect.OK(t, err)
	equal(t, "the requests, of which one learns what it lacks", w.Requests(), 4)
	_, err = w.Forge().SetDraft(ctx, pull, true)
	expect.OK(t, err)
}
