package contract

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/machine/proc"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
)

// Trunk is the default branch of every repository in a ForgeWorld.
const Trunk task.Branch = "main"

// ForgeWorld is a forge and the other people on it. Each thing that they do is later than the last.
type ForgeWorld interface {
	MergeWorld
	Forge() forge.Forge
	// User is who the forge acts as.
	User() task.Login
	// AddRepo adds a repository, with or without draft pull requests.
	AddRepo(name string, drafts bool) task.Repo
	// Push adds a commit to a branch, which starts from Trunk if it is new.
	Push(repo task.Repo, branch task.Branch) task.SHA
	// Dir is the bare repository that holds its refs.
	Dir(repo task.Repo) string
	// Open opens a ready pull request onto Trunk.
	Open(repo task.Repo, branch task.Branch, by task.Login) task.PullRef
	// SetChecks replaces the checks on a branch's tip with the jobs of one workflow run.
	SetChecks(repo task.Repo, branch task.Branch, jobs ...Job)
	// Review adds a review, with a comment on line 1 of each of the files.
	Review(pull task.PullRef, by task.Login, state task.ReviewState, body string, files ...string)
	Comment(pull task.PullRef, by task.Login, body string)
	Label(pull task.PullRef, by task.Login, name string, on bool)
	Conflict(pull task.PullRef)
	// End merges or closes a pull request.
	End(pull task.PullRef, state task.PullState)
	// AskUser has the author ask for the user's review.
	AskUser(pull task.PullRef)
	// Requested are the reviewers that the user has asked.
	Requested(pull task.PullRef) []task.Login
}

// Job is a check with a log.
type Job struct {
	Name  string
	State task.CheckState
	Log   string
}

// forgeCase is a world with one repository.
type forgeCase struct {
	ForgeWorld
	t    *testing.T
	repo task.Repo
}

// Forge tests a forge.Forge.
func Forge(t *testing.T, newWorld func(*testing.T) ForgeWorld) {
	run(t, func(t *testing.T) forgeCase {
		world := newWorld(t)
		return forgeCase{ForgeWorld: world, t: t, repo: world.AddRepo("app", true)}
	}, map[string]func(*testing.T, forgeCase){
		"a draft is opened, marked ready and turned back": draftAndReady,
		"a repository without drafts":                     noDrafts,
		"the fingerprint follows every change":            fingerprints,
		"a branch's pull requests":                        candidates,
		"a batch keeps its order and survives a loss":     batches,
		"checks, their logs and a re-run":                 checks,
		"reviews and what was written":                    reviews,
		"replies, comments and resolving":                 repliesAndResolving,
		"a review is submitted whole":                     submitting,
		"labels and comments are signals":                 pullSignals,
		"labels and reviewers for a new pull request":     labelling,
		"a merge takes only the head that it is given":    merging,
		"auto-merge":                            autoMerge,
		"the merge queue, and ejection from it": mergeQueue,
		"merged and closed":                     endings,
		"the user's own pull requests":          mine,
		"requests for the user's review":        reviewRequests,
		"what a branch means to others":         branchUse,
		"ids tell things apart":                 ids,
		"the head is at its ref":                headRef,
		"a change of base":                      retarget,
		"outside text stays text":               pullText,
	})
}

func (w forgeCase) opened(branch task.Branch) task.PullRef {
	w.Push(w.repo, branch)
	return w.Open(w.repo, branch, w.User())
}

func (w forgeCase) create(repo task.Repo, title, body string) (task.PullRequest, error) {
	origin := task.Remote{Name: "origin", Repo: repo}
	return w.Forge().Create(w.t.Context(), forge.NewPull{
		Remotes: task.Remotes{Upstream: origin, Push: origin}, Branch: "work", Base: Trunk, Title: title, Body: body,
	})
}

func (w forgeCase) fetch(ref task.PullRef) task.PullRequest {
	w.t.Helper()
	results, err := w.Forge().Fetch(w.t.Context(), w.repo.Host, []task.PullRef{ref})
	return values(w.t, 1, results, err)[0]
}

func (w forgeCase) probe(probe forge.Probe) forge.Probed {
	w.t.Helper()
	results, err := w.Forge().Probe(w.t.Context(), w.repo.Host, []forge.Probe{probe})
	return values(w.t, 1, results, err)[0]
}

func (w forgeCase) discussion(ref task.PullRef) task.Discussion {
	w.t.Helper()
	return w.fetch(ref).Written()
}

func summaryRef(pull task.PullSummary) task.PullRef { return pull.Ref }

func draftAndReady(t *testing.T, w forgeCase) {
	head := w.Push(w.repo, "work")
	pull, err := w.create(w.repo, "Round the total", "As agreed.")
	expect.OK(t, err)
	equal(t, "the summary", pull.PullSummary, task.PullSummary{
		Ref: task.PullRef{Repo: w.repo, Number: pull.Ref.Number, Sigil: pull.Ref.Sigil}, NodeID: pull.NodeID, URL: pull.URL, Title: "Round the total", State: task.PullOpen, Draft: true,
		Author: task.Account{Login: w.User()}, Branch: "work", HeadOwner: w.repo.Owner, Created: pull.Created, Updated: pull.Updated,
	})
	equal(t, "the head", pull.Head, head)
	equal(t, "the base", pull.Base, Trunk)
	holds(t, "it is dated", !pull.Created.IsZero() && !pull.Fetched.IsZero())
	holds(t, "it has no checks and was never ready", len(pull.Checks) == 0 && pull.ReadyAt.IsZero())
	parsed, _ := w.Forge().ParsePull(pull.URL)
	equal(t, "its URL, parsed", parsed, pull.Ref)
	_, recognised := w.Forge().ParsePull("work")
	holds(t, "a branch is no URL", !recognised)

	_, err = w.create(w.repo, "Round it again", "")
	holds(t, "a branch has one open pull request", err != nil)

	ready, err := w.Forge().SetDraft(t.Context(), pull, false)
	expect.OK(t, err)
	holds(t, "it is ready, and says since when", !ready.Draft && ready.ReadyAt.After(pull.Created))
	again, err := w.Forge().SetDraft(t.Context(), ready, false)
	expect.OK(t, err)
	equal(t, "the time of being ready, after asking twice", again.ReadyAt, ready.ReadyAt)
	draft, err := w.Forge().SetDraft(t.Context(), ready, true)
	expect.OK(t, err)
	holds(t, "it is a draft, and says since when", draft.Draft && draft.DraftAt.After(draft.ReadyAt))
	equal(t, "the fingerprint that came with the change", draft.Fingerprint, w.fetch(pull.Ref).Fingerprint)

	expect.OK(t, w.Forge().Describe(t.Context(), draft, "Round half up", ""))
	equal(t, "the body, left alone", w.discussion(pull.Ref).Body, "As agreed.")
	expect.OK(t, w.Forge().Describe(t.Context(), draft, "", "Half up."))
	equal(t, "the title", w.fetch(pull.Ref).Title, "Round half up")
	equal(t, "the body", w.discussion(pull.Ref).Body, "Half up.")
}

func noDrafts(t *testing.T, w forgeCase) {
	if lacksOf(w.ForgeWorld).ReposWithoutDrafts {
		return
	}
	plain := w.AddRepo("plain", false)
	w.Push(plain, "work")
	pull, err := w.create(plain, "Round the total", "")
	expect.OK(t, err)
	holds(t, "it opens ready", !pull.Draft)
	_, err = w.Forge().SetDraft(t.Context(), pull, true)
	holds(t, "it cannot become a draft", errors.Is(err, forge.ErrNoDrafts))
}

func fingerprints(t *testing.T, w forgeCase) {
	ref := w.opened("work")
	known := w.fetch(ref)
	probe := func() task.Fingerprint {
		return w.probe(forge.Probe{Repo: w.repo, Number: ref.Number, Known: &known}).Fingerprint
	}
	unit := func(state task.CheckState) func() {
		return func() {
			w.SetChecks(w.repo, "work", Job{Name: "lint", State: task.CheckSuccess}, Job{Name: "unit", State: state})
		}
	}
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"a push", func() { w.Push(w.repo, "work") }},
		{"a check that starts", unit(task.CheckInProgress)},
		{"a check that fails", unit(task.CheckFailure)},
		{"a check that fails again", unit(task.CheckFailure)},
		{"a review", func() { w.Review(ref, "reviewer-a", task.ReviewCommented, "Why?", "total.go") }},
		{"a comment", func() { w.Comment(ref, "tester", "Looking.") }},
		{"a label", func() { w.Label(ref, "tester", "tested", true) }},
		{"a conflict", func() { w.Conflict(ref) }},
		{"closing", func() { w.End(ref, task.PullClosed) }},
	} {
		step.do()
		holds(t, step.name+" changes the fingerprint", probe() != known.Fingerprint)
		known = w.fetch(ref)
		equal(t, "the fetched fingerprint after "+step.name, known.Fingerprint, probe())
	}
}

func candidates(t *testing.T, w forgeCase) {
	old := w.opened("work")
	w.End(old, task.PullClosed)
	other, current := w.opened("other"), w.opened("work")
	both := w.probe(forge.Probe{Repo: w.repo, Number: other.Number, Branch: "work"})
	equal(t, "the candidates", lists.Map(both.Candidates, summaryRef), []task.PullRef{current, old})
	equal(t, "the newest", both.Candidates[0], w.fetch(current).PullSummary)
	equal(t, "the older one's state", both.Candidates[1].State, task.PullClosed)
	equal(t, "the fingerprint asked for with them", both.Fingerprint, w.fetch(other).Fingerprint)
	equal(t, "those of an unused branch", w.probe(forge.Probe{Repo: w.repo, Branch: "unused"}).Candidates, nil)
}

func batches(t *testing.T, w forgeCase) {
	first, second := w.opened("first"), w.opened("second")
	lost := task.Repo{Host: w.repo.Host, Owner: w.repo.Owner, Name: "lost"}
	refs := []task.PullRef{second, {Repo: lost, Number: 1}, {Repo: w.repo, Number: 9999}, first}

	pulls, err := w.Forge().Fetch(t.Context(), w.repo.Host, refs)
	onlyMiddleMissing(t, pulls, err)
	equal(t, "the order", []task.PullRef{pulls[0].Value.Ref, pulls[3].Value.Ref}, []task.PullRef{second, first})
	holds(t, "the error names the lost repository", strings.Contains(pulls[1].Err.Error(), lost.String()))

	probed, err := w.Forge().Probe(t.Context(), w.repo.Host, lists.Map(refs, func(r task.PullRef) forge.Probe { return forge.Probe{Repo: r.Repo, Number: r.Number} }))
	onlyMiddleMissing(t, probed, err)
	pulls, err = w.Forge().Fetch(t.Context(), w.repo.Host, nil)
	values(t, 0, pulls, err)
}

func onlyMiddleMissing[T any](t *testing.T, results []task.Result[T], err error) {
	t.Helper()
	expect.OK(t, err)
	equal(t, "which are not found", lists.Map(results, func(r task.Result[T]) bool { return errors.Is(r.Err, fault.ErrNotFound) }), []bool{false, true, true, false})
	expect.OK(t, errors.Join(results[0].Err, results[3].Err))
}

func checks(t *testing.T, w forgeCase) {
	outcomes := func(checks []task.Check) []string {
		return slices.Sorted(slices.Values(lists.Map(checks, func(c task.Check) string { return c.Name + " " + string(c.State) })))
	}
	ref := w.opened("work")
	w.SetChecks(w.repo, Trunk, Job{Name: "nightly", State: task.CheckQueued})
	w.SetChecks(w.repo, "work", Job{Name: "lint", State: task.CheckSuccess}, Job{Name: "unit", State: task.CheckFailure, Log: "\x1b[31mwant 3\x1b[0m"})
	found := w.fetch(ref).Checks
	equal(t, "the checks", outcomes(found), []string{"lint SUCCESS", "unit FAILURE"})
	onTrunk, err := w.Forge().BranchChecks(t.Context(), w.repo, Trunk)
	expect.OK(t, err)
	equal(t, "the trunk's checks", outcomes(onTrunk), []string{"nightly QUEUED"})
	_, err = w.Forge().BranchChecks(t.Context(), w.repo, "unused")
	holds(t, "an unused branch is not found", errors.Is(err, fault.ErrNotFound))

	failed := found[slices.IndexFunc(found, func(c task.Check) bool { return c.Name == "unit" })]
	var log strings.Builder
	holds(t, "an outside check has no log", errors.Is(w.Forge().CheckLog(t.Context(), w.repo, task.Check{Name: "outside"}, &log), forge.ErrNoLog))
	expect.OK(t, w.Forge().CheckLog(t.Context(), w.repo, failed, &log))
	holds(t, "the log comes as it is", strings.Contains(log.String(), "\x1b[31mwant 3"))

	err = w.Forge().Rerun(t.Context(), w.repo, failed.WorkflowRun)
	if lacksOf(w.ForgeWorld).Reruns {
		cannot(t, "a re-run", err)
	} else {
		expect.OK(t, err)
		newest := slices.MaxFunc(w.fetch(ref).Checks, func(a, b task.Check) int { return int(a.ID - b.ID) })
		holds(t, "the newest check is the failed one, running again", newest.Name == "unit" && newest.ID > failed.ID && newest.State.Verdict() == task.Pending)
	}

	w.Push(w.repo, "work")
	equal(t, "a new head's checks", w.fetch(ref).Checks, nil)
}

func reviews(t *testing.T, w forgeCase) {
	ref := w.opened("work")
	w.Review(ref, "reviewer-a", task.ReviewChangesRequested, "Not yet.", "total.go")
	w.Review(ref, "reviewer-b", task.ReviewApproved, "")
	w.Comment(ref, "tester", "Trying it now.")
	found := w.fetch(ref).Reviews
	equal(t, "the reviews", lists.Map(found, func(r task.Review) string { return r.Author.String() + " " + string(r.State) }),
		[]string{"reviewer-a CHANGES_REQUESTED", "reviewer-b APPROVED"})
	holds(t, "each has its own id and time", found[0].ID != found[1].ID && found[0].At.Before(found[1].At))

	talk, head := w.discussion(ref), w.fetch(ref).Head
	equal(t, "the written reviews", talk.Reviews, []task.WrittenReview{{Review: found[0], Body: "Not yet.", Commit: head}, {Review: found[1], Commit: head}})
	equal(t, "the comments", lists.Map(talk.Comments, commentBody), []string{"Trying it now."})
	equal(t, "the threads", lists.Map(talk.Threads, func(th task.Thread) string { return th.Path }), []string{"total.go"})
	equal(t, "the thread's line", talk.Threads[0].Line, 1)
	equal(t, "the review that it came with", lists.Map(talk.Threads[0].Comments, func(c task.Comment) task.ReviewID { return c.Review }), []task.ReviewID{found[0].ID})

	expect.OK(t, w.Forge().RequestReviews(t.Context(), ref, nil))
	expect.OK(t, w.Forge().RequestReviews(t.Context(), ref, []task.Login{"reviewer-a", "reviewer-b"}))
	equal(t, "who was asked", w.Requested(ref), []task.Login{"reviewer-a", "reviewer-b"})
}

func pullSignals(t *testing.T, w forgeCase) {
	ref := w.opened("work")
	w.Label(ref, "tester", "broken", true)
	w.Comment(ref, "tester", "Off by a cent.")
	w.Label(ref, "tester", "broken", false)
	w.Label(ref, "planner", "urgent", true)
	pull := w.fetch(ref)
	equal(t, "the labels", pull.Labels, []string{"urgent"})
	equal(t, "the signals", lists.Map(pull.Signals, describeSignal), []string{"tester label broken", "tester comment Off by a cent.", "planner label urgent"})
}

func endings(t *testing.T, w forgeCase) {
	for _, state := range []task.PullState{task.PullMerged, task.PullClosed} {
		ref := w.opened(task.Branch(state))
		before := w.fetch(ref)
		holds(t, "an open one is mergeable and has not ended", before.Mergeability == task.Mergeable && before.Ended.IsZero())
		w.End(ref, state)
		w.Push(w.repo, task.Branch(state))
		after := w.fetch(ref)
		equal(t, "the state", after.State, state)
		equal(t, "the head, which no longer follows the branch", after.Head, before.Head)
		holds(t, "it says when it ended", after.Ended.After(after.Created))
	}
	ref := w.opened("work")
	w.Conflict(ref)
	equal(t, "the mergeability", w.fetch(ref).Mergeability, task.Conflicting)
}

func mine(t *testing.T, w forgeCase) {
	own := w.opened("own")
	w.End(w.opened("done"), task.PullMerged)
	w.Push(w.repo, "theirs")
	w.Open(w.repo, "theirs", "colleague")
	elsewhere := w.AddRepo("elsewhere", true)
	w.Push(elsewhere, "own")
	w.Open(elsewhere, "own", w.User())
	found, err := w.Forge().Mine(t.Context(), w.repo.Host, []task.Repo{w.repo})
	expect.OK(t, err)
	equal(t, "the user's own", found, []task.PullSummary{w.fetch(own).PullSummary})
}

func branchUse(t *testing.T, w forgeCase) {
	use := func(branch task.Branch) task.BranchUse {
		found, err := w.Forge().BranchUse(t.Context(), w.repo, branch)
		expect.OK(t, err)
		return found
	}
	own := w.opened("own")
	w.Push(w.repo, "theirs")
	theirs := w.Open(w.repo, "theirs", "colleague")
	equal(t, "which are somebody else's", []bool{w.fetch(own).Theirs, w.fetch(theirs).Theirs}, []bool{false, true})
	equal(t, "the trunk", use(Trunk), task.BranchUse{Default: true, BaseOf: []task.PullRef{theirs}})
	equal(t, "a branch of the user's", use("own"), task.BranchUse{})
	equal(t, "one that does not exist", use("unused"), task.BranchUse{})
}

func ids(t *testing.T, w forgeCase) {
	other := w.AddRepo("other", true)
	lost := task.Repo{Host: w.repo.Host, Owner: w.repo.Owner, Name: "lost"}
	repos, err := w.Forge().RepoIDs(t.Context(), w.repo.Host, []task.Repo{w.repo, lost, lost, other})
	onlyMiddleMissing(t, repos, err)
	holds(t, "each repository has its own", repos[0].Value != repos[3].Value)

	w.Push(other, "work")
	here, there := w.fetch(w.opened("work")), w.fetch(w.Open(other, "work", w.User()))
	holds(t, "so has each pull request, though their numbers are the same", here.NodeID != "" && !here.Is(there.PullSummary))
}

func headRef(t *testing.T, w forgeCase) {
	pull := w.fetch(w.opened("work"))
	found, err := proc.Command{Name: "git", Args: []string{"rev-parse", pull.RemoteRef()}, Dir: w.Dir(w.repo), Unset: []string{"GIT_*"}}.Output(t.Context())
	expect.OK(t, err)
	equal(t, pull.RemoteRef(), task.SHA(strings.TrimSpace(string(found))), pull.Head)
}

func retarget(t *testing.T, w forgeCase) {
	ref := w.opened("work")
	w.Push(w.repo, "release")
	expect.OK(t, w.Forge().Retarget(t.Context(), w.fetch(ref), "release"))
	equal(t, "the base", w.fetch(ref).Base, "release")
}

func pullText(t *testing.T, w forgeCase) {
	w.Push(w.repo, "work")
	created, err := w.create(w.repo, hostile, hostile)
	expect.OK(t, err)
	w.SetChecks(w.repo, "work", Job{Name: hostile, State: task.CheckFailure})
	w.Review(created.Ref, "reviewer-a", task.ReviewCommented, hostile, hostile)
	w.Comment(created.Ref, "tester", hostile)
	w.Label(created.Ref, "tester", hostile, true)
	pull, talk := w.fetch(created.Ref), w.discussion(created.Ref)
	tamed(t, created.Title, pull.Title, pull.Checks[0].Name, pull.Labels[0], pull.Signals[0].Text, pull.Signals[1].Text,
		talk.Body, talk.Reviews[0].Body, talk.Threads[0].Path, talk.Comments[0].Body)
}
