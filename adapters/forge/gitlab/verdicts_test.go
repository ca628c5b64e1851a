package gitlab_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
)

func outcomes(checks []task.Check) string {
	return strings.Join(each(task.LatestChecks(checks), func(c task.Check) string { return fmt.Sprintf("%s/%s %s", c.Workflow, c.Name, c.State) }), ", ")
}

func TestPipelines(t *testing.T) {
	w := newWorld(t)
	m, elsewhere := w.own(), w.AddProject("acme/deploy", "")
	trigger := func(status string, mayFail bool, in *gitlabtest.Project, jobs ...*job) *job {
		return &job{Name: "docs", Status: status, AllowFailure: mayFail, Downstream: in.Run("", jobs...)}
	}
	unit := func(status string) *job { return &job{Name: "unit", Status: status} }
	for _, c := range []struct {
		name, status string
		jobs         []*job
		want         string
	}{
		{"a job that may fail", "", []*job{{Name: "audit", Status: "FAILED", AllowFailure: true}}, "test/audit NEUTRAL"},
		{"one that may fail and still runs", "", []*job{{Name: "audit", Status: "RUNNING", AllowFailure: true}}, "test/audit IN_PROGRESS"},
		{"an optional manual job", "", []*job{unit("SUCCESS"), {Name: "deploy", Status: "MANUAL", AllowFailure: true}}, "test/unit SUCCESS, test/deploy SKIPPED"},
		{"a manual job that holds others up", "", []*job{{Name: "deploy", Status: "MANUAL"}, unit("CREATED")}, "test/deploy MANUAL"},
		{"a job that took too long", "", []*job{{Name: "unit", Status: "FAILED", Failure: "The script exceeded the maximum execution time set for the job"}}, "test/unit TIMED_OUT"},
		{"a cancelled job", "", []*job{unit("CANCELED")}, "test/unit CANCELLED"},
		{"a status that is yet to be invented", "RUNNING", []*job{unit("PONDERING")}, "test/unit PENDING"},
		{"a mistake in the YAML", "FAILED", nil, "/pipeline FAILURE"},
		{"a skipped pipeline", "SKIPPED", nil, "/pipeline SKIPPED"},
		{"a pipeline that goes on after its jobs", "RUNNING", []*job{unit("SUCCESS")}, "test/unit SUCCESS, /pipeline IN_PROGRESS"},
		{"a status from outside", "", []*job{{Name: "jenkins", Status: "FAILED", Target: "https://ci.example.com/1"}}, "external/jenkins FAILURE"},
		{"a child that its parent ignores", "", []*job{unit("SUCCESS"), trigger("SUCCESS", false, w.app, unit("FAILED"))}, "test/unit SUCCESS, docs/test/unit FAILURE"},
		{"a child that its parent depends on", "", []*job{trigger("FAILED", false, w.app, unit("FAILED"))}, "docs/test/unit FAILURE"},
		{"a child that may fail", "", []*job{trigger("FAILED", true, w.app, unit("FAILED"))}, "docs/test/unit NEUTRAL"},
		{"a grandchild", "", []*job{trigger("SUCCESS", false, w.app, trigger("SUCCESS", false, w.app, unit("RUNNING")))}, "docs/docs/test/unit IN_PROGRESS"},
		{"another project's pipeline", "", []*job{trigger("SUCCESS", false, elsewhere, unit("FAILED"))}, "test/docs SUCCESS"},
		{"one that it depends on", "", []*job{trigger("FAILED", false, elsewhere, unit("FAILED"))}, "test/docs FAILURE"},
	} {
		w.app.Run("work", c.jobs...).Status = c.status
		equal(t, c.name, outcomes(w.fetch(m).Checks), c.want)
	}
}

func TestTheProbeSeesWhatLeavesTheMergeRequestsTimeAlone(t *testing.T) {
	w := newWorld(t)
	m, unit, inChild := w.own(), &job{Name: "unit", Status: "RUNNING"}, &job{Name: "spell", Status: "RUNNING"}
	w.app.Run("work", unit, &job{Name: "slow", Status: "RUNNING"}, &job{Name: "docs", Status: "SUCCESS", Downstream: w.app.Run("", inChild)})
	thread := m.Thread("reviewer-a", "total.go", 3, "Why?")
	for name, change := range map[string]func(){
		"a job that fails while others run": func() { unit.Status = "FAILED" },
		"a child that fails":                func() { inChild.Status = "FAILED" },
		"resolving":                         func() { thread.Resolved = true },
		"an approval":                       func() { m.Review("reviewer-a", task.ReviewApproved, "") },
	} {
		known := w.fetch(m)
		equal(t, "a change before "+name, w.hasChanged(known), false)
		change()
		equal(t, "a change after "+name, w.hasChanged(known), true)
	}
}

func TestAForksPipelineHasItsLogsAndRetriesThere(t *testing.T) {
	w := newWorld(t)
	fork := w.app.Fork("dev/app")
	fork.Push("work")
	m := w.app.Open(fork, "work", gitlabtest.User)
	fork.Run("work", &job{Name: "unit", Status: "FAILED", Log: "want 3"})
	pull := w.fetch(m)
	equal(t, "the head's owner", pull.HeadOwner, "dev")
	var log strings.Builder
	expect.OK(t, w.forge.CheckLog(t.Context(), w.app.Repo(), pull.Checks[0], &log))
	equal(t, "the log", log.String(), "want 3")
	expect.OK(t, w.forge.Rerun(t.Context(), w.app.Repo(), pull.Checks[0].WorkflowRun))
	equal(t, "the checks", outcomes(w.fetch(m).Checks), "test/unit QUEUED")
}

func TestAPipelineForMergedResultsIsTheHeads(t *testing.T) {
	w := newWorld(t)
	fork := w.app.Fork("dev/app")
	head := fork.Push("work")
	m := w.app.Open(fork, "work", gitlabtest.User)
	fork.Run("work", &job{Name: "unit", Status: "SUCCESS"})
	known := w.fetch(m)
	m.RunMerged(&job{Name: "unit", Status: "FAILED", Log: "clashes with main"})
	equal(t, "whether the probe sees it", w.hasChanged(known), true)
	pull := w.fetch(m)
	equal(t, "the head and its checks", []any{pull.Head, outcomes(pull.Checks)}, []any{head, "test/unit FAILURE"})
	var log strings.Builder
	expect.OK(t, w.forge.CheckLog(t.Context(), w.app.Repo(), pull.Checks[0], &log))
	equal(t, "the log", log.String(), "clashes with main")
	fork.Push("work")
	equal(t, "the checks after a push", outcomes(w.fetch(m).Checks), "")
}

func TestRules(t *testing.T) {
	w := newWorld(t)
	m := w.own()
	equal(t, "with no settings", *w.fetch(m).Rules, task.BranchRules{Default: true})
	w.app.PipelineMustSucceed, w.app.ThreadsMustBeResolved, w.app.Approvals = true, true, 2
	equal(t, "before any pipeline", *w.fetch(m).Rules, task.BranchRules{Default: true, Checks: []string{"pipeline"}, Approvals: 2, Resolved: true})
	w.app.Run("work", &job{Name: "unit", Status: "FAILED"}, &job{Name: "audit", Status: "FAILED", AllowFailure: true})
	equal(t, "the checks that GitLab waits for", w.fetch(m).Rules.Checks, []string{"unit"})
	w.app.Run("work", &job{Name: "docs", Status: "SUCCESS", Downstream: w.app.Run("", &job{Name: "spell", Status: "FAILED"})},
		&job{Name: "api", Status: "RUNNING", Downstream: w.app.Run("", &job{Name: "load", Status: "RUNNING"})})
	equal(t, "those of a child that it ignores, and of one that it depends on", w.fetch(m).Rules.Checks, []string{"load"})

	w.app.Push("feature/below")
	m.Target = "feature/below"
	equal(t, "whether a colleague's branch is the team's", w.fetch(m).Rules.Shared(), false)
	w.app.Protected = []task.Branch{m.Target}
	equal(t, "whether a protected one is", w.fetch(m).Rules.Shared(), true)
	w.app.Guest = true
	equal(t, "what a guest may not read", w.fetch(m).Hidden, []task.Part{task.PartChecks})
}

func TestMergeStatuses(t *testing.T) {
	w := newWorld(t)
	m := w.own()
	for _, c := range []struct{ status, detail, want string }{
		{"CAN_BE_MERGED", "MERGEABLE", "mergeable allowed "},
		{"CHECKING", "CHECKING", " undecided "},
		{"CANNOT_BE_MERGED_RECHECK", "UNCHECKED", " undecided "},
		{"CAN_BE_MERGED", "APPROVALS_SYNCING", "mergeable undecided "},
		{"CAN_BE_MERGED", "NEED_REBASE", "mergeable behind "},
		{"CANNOT_BE_MERGED", "DRAFT_STATUS", "conflicting blocked draft status"},
		{"CANNOT_BE_MERGED", "COMMITS_STATUS", " blocked its branch is gone, or has no commits"},
		{"CAN_BE_MERGED", "BLOCKED_STATUS", "mergeable blocked a merge request that it depends on has not merged"},
		{"CAN_BE_MERGED", "FULL_MOON", "mergeable blocked full moon"},
	} {
		m.Status, m.Detail = c.status, c.detail
		pull := w.fetch(m)
		equal(t, c.detail, fmt.Sprint(pull.Mergeability, " ", pull.MergeState, " ", pull.BlockedBy), c.want)
	}
	m.Status, m.Detail = "UNCHECKED", ""
	unchecked := w.fetch(m)
	equal(t, "whether fetching had GitLab check", []bool{unchecked.MergeState == task.MergeUndecided, w.hasChanged(unchecked)}, []bool{true, true})

	m.Detail = "PREPARING"
	_, err := task.Only(w.forge.Fetch(t.Context(), host, []task.PullRef{m.Ref()}))
	expect.Fails(t, err, "still preparing")
}

func verdicts(pull task.PullRequest) string {
	return strings.Join(each(pull.Reviews, func(r task.Review) string {
		return fmt.Sprint(r.Author, " ", r.State, map[bool]string{true: " in reply"}[r.Reply])
	}), ", ")
}

func TestReviews(t *testing.T) {
	w := newWorld(t)
	type mr = *gitlabtest.MergeRequest
	for i, c := range []struct {
		name string
		play func(mr)
		want string
	}{
		{"approved, as GitLab has it with no rules", func(mr) {}, ""},
		{"somebody who writes what GitLab would", func(m mr) { m.Comment("ann", "approved this merge request") }, ""},
		{"an approval that a push has reset", func(m mr) { m.Review("ann", task.ReviewApproved, ""); m.ApprovedBy = nil }, "ann DISMISSED"},
		{"approving again when asked again", func(m mr) {
			m.Review("ann", task.ReviewApproved, "")
			m.Ask("dev", "ann")
			m.Review("ann", task.ReviewApproved, "")
		}, "ann DISMISSED, ann APPROVED"},
		{"an approval with no note", func(m mr) { m.ApprovedBy = []task.Login{"ann"} }, "ann APPROVED"},
		{"a request for changes with no note", func(m mr) { m.Reviewers = []*gitlabtest.Reviewer{{Login: "ann", State: "REQUESTED_CHANGES"}} }, "ann CHANGES_REQUESTED"},
		{"one whose reviewer was removed", func(m mr) {
			m.Review("ann", task.ReviewChangesRequested, "")
			m.Review("anna", task.ReviewChangesRequested, "")
			m.Note("dev", "requested review from @anna and removed review request for @bo, @ann and @cy")
		}, "ann DISMISSED, anna CHANGES_REQUESTED"},
		{"threads that come with an approval", func(m mr) { m.Review("ann", task.ReviewApproved, "Nits.", "a.go", "b.go") }, "ann APPROVED"},
		{"a thread by itself, and a reply", func(m mr) { m.Reply(m.Thread("ann", "a.go", 1, "Why?"), "bo", "Quite.") }, "ann COMMENTED"},
		{"a review of replies alone", func(m mr) { m.Review("ann", task.ReviewCommented, "") }, "ann COMMENTED in reply"},
		{"a comment that a reply has made a thread", func(m mr) { m.Comment("tester", "Fine."); m.Reply(m.Discussions[0], "dev", "Thanks.") }, ""},
	} {
		m := w.open(task.Branch(fmt.Sprint("work-", i)), gitlabtest.User)
		c.play(m)
		pull := w.fetch(m)
		equal(t, c.name, verdicts(pull), c.want)
		equal(t, "the decision with no rules", pull.ReviewDecision, "")
	}
}

func TestWithALicenceGitLabListsWhoObjects(t *testing.T) {
	w := newWorld(t)
	w.app.Licensed = true
	m := w.own()
	for _, by := range []task.Login{"ann", "bo", "cy"} {
		m.Review(by, task.ReviewChangesRequested, "")
	}
	m.Note("dev", "removed review request for @ann")
	m.Review("cy", task.ReviewApproved, "")
	m.Objectors = []task.Login{"ann", "dee"} // bo has taken theirs back, which leaves no note
	equal(t, "the reviews", verdicts(w.fetch(m)), "dee CHANGES_REQUESTED, ann CHANGES_REQUESTED, bo DISMISSED, cy CHANGES_REQUESTED, cy APPROVED")
}

func TestAnApprovalThatAPushHasResetIsAwaitedAgain(t *testing.T) {
	w := newWorld(t)
	m := w.open("theirs", "colleague")
	m.Ask("colleague", gitlabtest.User)
	m.Review(gitlabtest.User, task.ReviewApproved, "")
	since := func() []int64 {
		probed, _ := w.probeQuietly([]forge.Probe{{Requests: &forge.RequestsProbe{Repos: []task.Repo{w.app.Repo()}}}})
		return each(probed[0].Value.Requests, func(r task.ReviewRequest) int64 { return r.Since.Unix() })
	}
	equal(t, "the requests once it is approved", len(since()), 0)
	m.ApprovedBy, m.Reviewers[0].State = nil, "UNAPPROVED"
	reset := m.Note("colleague", "reset approvals from @ann, @dev, and @bo by pushing to the branch")
	equal(t, "since when it waits", since(), []int64{reset.At.Unix()})
}

func TestThreads(t *testing.T) {
	const source = "one\ntwo\nthree\nfour\nfive\nsix\n"
	w := newWorld(t)
	m := w.open("work", gitlabtest.User, "a.go", source)
	m.Thread("ann", "a.go", 2, "Why?")
	m.Thread("ann", "a.go", 4, "So:\n```suggestion:-1+1\nmiddle\n```")
	m.Thread("ann", "a.go", 4, "```suggestion:-0+0\nvier\n```")
	m.Thread("ann", "a.go", -3, "Keep this.")
	m.Thread("ann", "a.go", 1, "Gone.").Head = "an earlier commit"
	m.Thread("lint_bot", "", 0, "As a whole.")
	describe := func(th task.Thread) string {
		diff, _ := th.SuggestionDiff(th.Comments[0])
		return fmt.Sprintf("%s from %d base=%t outdated=%t bot=%t %q", th.Place(), th.StartLine, th.OnBase, th.Outdated, th.Comments[0].Author.Bot, diff)
	}
	threads := w.fetch(m).Written().Threads
	equal(t, "the threads", each(threads, describe), []string{
		`a.go:2 from 0 base=false outdated=false bot=false []`,
		`a.go:5 from 3 base=false outdated=false bot=false ["-three" "-four" "-five" "+middle"]`,
		`a.go:4 from 0 base=false outdated=false bot=false ["-line 4" "+vier"]`,
		`a.go:3 (removed) from 0 base=true outdated=false bot=false []`,
		`a.go:1 from 0 base=false outdated=true bot=false []`,
		` from 0 base=false outdated=false bot=true []`,
	})
	equal(t, "the code that GitLab sends", threads[0].Code, "+line 2")

	w.Lacks = []string{"truncatedDiffLines", "approvalsRequired", "approvalsLeft", "changeRequesters", "resolvedDiscussionsCount"}
	old := w.fetch(m)
	equal(t, "the code on an older Community Edition", old.Written().Threads[0].Code, " one\n two")
	equal(t, "a change there", w.hasChanged(old), false)
}

func TestEveryPageIsRead(t *testing.T) {
	const many = 130
	w := newWorld(t)
	m := w.own()
	long := m.Thread("ann", "a.go", 1, "Why?")
	jobs := make([]*job, many)
	for i := range many {
		jobs[i] = &job{Name: fmt.Sprint("unit ", i), Status: "SUCCESS"}
		m.Comment("tester", "Again.")
		m.Reply(long, "bo", fmt.Sprint("Because ", i))
		m.Label("tester", "broken", false)
		m.Label("tester", "broken", true)
	}
	w.app.Run("work", jobs...)
	pull := w.fetch(m)
	replies := pull.Written().Threads[0].Comments
	equal(t, "checks, comments, replies and signals", []int{len(pull.Checks), len(pull.Written().Comments), len(replies) - 1, len(pull.Signals)}, []int{many, many, many, 2 * many})
	last := replies[many]
	equal(t, "the last reply", []any{last.Body, last.Author.Login, last.At.Equal(long.Notes[many].At), last.ID != ""}, []any{"Because 129", task.Login("bo"), true, true})
}
