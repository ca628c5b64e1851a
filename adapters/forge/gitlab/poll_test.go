package gitlab_test

import (
	"fmt"
	"testing"
	"time"

	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

// crowd opens 50 merge requests in 5 projects, each with an issue, and fetches them.
func (w *world) crowd(by task.Login) (probes []forge.Probe, watches []tracker.Watch, repos []task.Repo) {
	var refs []task.PullRef
	for i := range 5 {
		p := w.AddProject(fmt.Sprint(group, "/service-", i), "")
		repos = append(repos, p.Repo())
		for n := range 10 {
			branch := task.Branch(fmt.Sprint("work-", n))
			p.Push(branch)
			p.Run(branch, &job{Name: "unit", Status: "SUCCESS"})
			refs = append(refs, p.Open(p, branch, by).Ref())
			issue := w.issueRef(p.AddIssue("Work", "").IID)
			issue.Repo = p.Repo()
			watches = append(watches, tracker.Watch{Ref: issue})
		}
	}
	fetched, err := w.forge.Fetch(w.t.Context(), host, refs)
	expect.OK(w.t, err)
	for _, pull := range fetched {
		expect.OK(w.t, pull.Err)
		probes = append(probes, forge.Probe{Repo: pull.Value.Ref.Repo, Number: pull.Value.Ref.Number, Known: &pull.Value})
	}
	return probes, watches, repos
}

func (w *world) probeQuietly(probes []forge.Probe) (results []task.Result[forge.Probed], processes int) {
	processes = w.processes(func() {
		var err error
		results, err = w.forge.Probe(w.t.Context(), host, probes)
		expect.OK(w.t, err)
	})
	for i, probe := range probes {
		if expect.OK(w.t, results[i].Err); probe.Known != nil {
			equal(w.t, "a fingerprint", results[i].Value.Fingerprint, probe.Known.Fingerprint)
		}
	}
	return results, processes
}

func TestAQuietPollTakesOneProcessForTheForgeAndOneForTheTracker(t *testing.T) {
	w := newWorld(t)
	var probes []forge.Probe
	var watches []tracker.Watch
	var repos []task.Repo
	equal(t, "the processes that fetch all", w.processes(func() { probes, watches, repos = w.crowd(gitlabtest.User) }), 60)
	for _, repo := range repos {
		probes = append(probes, forge.Probe{Repo: repo, Branch: "not-yet-opened"})
	}
	theirs := w.Project(repos[0].String())
	theirs.Push("theirs")
	theirs.Open(theirs, "theirs", "colleague").Ask("colleague", gitlabtest.User)
	requests := &forge.RequestsProbe{Repos: repos}
	probes = append(probes, forge.Probe{Requests: requests})
	first, _ := w.probeQuietly(probes)
	requests.Known = first[len(first)-1].Value.Requests

	again, processes := w.probeQuietly(probes)
	equal(t, "the forge's processes, and the requests for review", []int{processes, len(again[len(again)-1].Value.Requests)}, []int{1, 1})

	observe := func() {
		issues, err := w.issues.Observe(t.Context(), watches)
		expect.OK(t, err)
		for i := range issues {
			expect.OK(t, issues[i].Err)
			watches[i].Known = &issues[i].Value
		}
	}
	watches[0].Since = time.Unix(1, 0)
	observe()
	equal(t, "the tracker's processes", w.processes(observe), 1)

	w.MostComplexity = 120
	_, processes = w.probeQuietly(probes)
	equal(t, "whether a stricter server is asked in parts", processes > 1, true)
}

func TestAQuietPollOfOtherPeoplesTakesOneToo(t *testing.T) {
	w := newWorld(t)
	probes, _, _ := w.crowd("colleague")
	_, processes := w.probeQuietly(probes)
	equal(t, "the processes", processes, 1)
}

func TestARenamedProjectAnswersToItsOldName(t *testing.T) { playRename(t, newWorld(t)) }

func playRename(t *testing.T, w *world) {
	known := w.fetch(w.own())
	w.app.Formerly, w.app.Path = []string{w.app.Path}, "other/place"
	expect.OK(t, w.forge.Comment(t.Context(), known, "Still here."))
	w.forge = newForge(w)
	pull, err := w.forge.SetDraft(t.Context(), known, true)
	expect.OK(t, err)
	equal(t, "the merge request", []any{pull.Ref, pull.HeadOwner, pull.Draft, len(pull.Written().Comments)}, []any{known.Ref, group, true, 1})
}
