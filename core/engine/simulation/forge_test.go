package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"time"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
)

const (
	user      task.Login = "dev"
	colleague task.Login = "colleague"
	// lookalike numbers a pull request from a stranger's fork, whose branch has the name of whichever is asked for.
	lookalike = 999
	// longestLag is how long a reply may go on showing what is no longer so.
	longestLag = 2 * time.Minute
)

// pull is a pull request as it is, with all that it has been.
type pull struct {
	task.PullRequest
	versions []*version
	// unowned counts the changes of its draft status that no pablo has recorded as its own.
	unowned     int
	openedReady bool
	// draftedByHand holds the times at which a person made it a draft.
	draftedByHand []time.Time
}

// version is a pull request at one time. Its title and its fingerprint are its index.
type version struct {
	task.PullRequest
	of   *pull
	born time.Time
	// from is the moment at which it came to be, and shown the last at which a reply showed it.
	from, shown int
	// refusal is why the forge would not have merged it.
	refusal string
}

func (w *world) publish(pr *pull) {
	pr.Checks, pr.Title = w.checks[pr.Head], strconv.Itoa(len(pr.versions))
	pr.Fingerprint, pr.OpenThreads = task.Fingerprint(pr.Title), pr.Written().OpenThreads()
	refusal := w.rule(pr)
	w.logf("    %s is now v%s %s, draft %t, at %s onto %s", pr.Ref, pr.Fingerprint, pr.State, pr.Draft, pr.Head, pr.Base)
	pr.versions = append(pr.versions, &version{PullRequest: *deepCopy(pr.PullRequest), of: pr, born: w.now, from: w.moment, refusal: refusal})
}

// touch publishes a change that the forge dates. It dates none for checks or conflicts.
func (w *world) touch(pr *pull) {
	pr.Updated = w.stamp()
	w.publish(pr)
}

func (pr *pull) latest() *version { return pr.versions[len(pr.versions)-1] }

// versionOf finds what the forge had shown in a task's record.
func (w *world) versionOf(stored *task.PullRequest) *version {
	if stored == nil {
		return nil
	}
	index, _ := strconv.Atoi(stored.Title)
	return w.pulls[stored.Ref.Number-1].versions[index]
}

func (w *world) pullsOf(branch task.Branch) []*pull {
	return where(w.pulls, func(pr *pull) bool { return pr.Branch == branch })
}

func (pr *pull) open() bool { return pr.State == task.PullOpen }

func (w *world) mayOpen(branch task.Branch) bool {
	return w.repo.remote[branch] != "" && !slices.ContainsFunc(w.pullsOf(branch), (*pull).open)
}

func (w *world) openPull(branch task.Branch, draft bool) *pull {
	return w.openOnto(trunk, branch, draft)
}

func (w *world) openOnto(base, branch task.Branch, draft bool) *pull {
	pr := &pull{openedReady: !draft || w.team.noDrafts}
	pr.PullSummary = task.PullSummary{
		Ref: task.PullRef{Repo: shop, Number: len(w.pulls) + 1}, State: task.PullOpen, Draft: !pr.openedReady,
		Author: task.Account{Login: user}, Branch: branch, HeadOwner: w.homeOf(branch).Repo.Owner, Created: w.stamp(),
	}
	pr.Head, pr.Base, pr.Mergeability = w.repo.remote[branch], base, task.Mergeable
	w.pulls = append(w.pulls, pr)
	w.touch(pr)
	return pr
}

// push moves a remote branch. Its pull request may follow only later.
func (w *world) push(branch task.Branch, tip task.SHA) {
	w.logf("    %s is pushed to %s", tip, branch)
	w.repo.remote[branch] = tip
	w.model.pushes[branch] = append(w.model.pushes[branch], tip)
	for _, pr := range w.pullsOf(branch) {
		if !w.chance(w.odds.stale) {
			w.follow(pr)
		}
	}
	for _, pr := range w.pulls {
		if branch == trunk && w.team.protection.upToDate && pr.open() && pr.MergeState != task.MergeBehind {
			w.publish(pr)
		}
	}
}

func (w *world) follow(pr *pull) {
	if tip := w.repo.remote[pr.Branch]; pr.open() && tip != "" && tip != pr.Head {
		pr.Head, pr.Mergeability = tip, task.Mergeable
		w.touch(pr)
	}
}

func (w *world) toggleDraft(pr *pull) {
	pr.unowned++
	pr.Draft = !pr.Draft
	if pr.Draft {
		pr.DraftAt = w.stamp()
	} else {
		pr.ReadyAt = w.stamp()
	}
	w.touch(pr)
}

func (w *world) addCheck(sha task.SHA, name string, state task.CheckState) {
	w.logf("check %s on %s: %s", name, sha, state)
	id := int64(w.nextSerial())
	w.checks[sha] = append(w.checks[sha], task.Check{ID: id, Name: name, Workflow: name, State: state, Started: w.now, WorkflowRun: id})
	for _, pr := range w.pulls {
		if pr.Head == sha {
			w.publish(pr)
		}
	}
}

// source is a service that fails and limits by itself.
type source string

const (
	theForge   source = "the forge"
	theTracker source = "the tracker"
)

// request is the start of a call over the network.
func (p *process) request(to source, name string) error {
	w := p.world
	p.enter(name)
	if w.chance(w.odds.failure / 20) {
		w.limited[to] = w.now.Add(w.upTo(5 * time.Minute))
	}
	if until := w.limited[to]; until.After(w.now) {
		w.logf("    is RATE LIMITED")
		return &fault.RateLimitError{Source: string(to), Until: until.Add(w.skew)}
	}
	return w.reply()
}

// reply may be lost, whatever the call has done.
func (w *world) reply() error {
	if !w.chance(w.odds.failure / 2) {
		return nil
	}
	w.logf("    gets NO REPLY")
	return errInjected
}

// batch answers each question, or fails for some.
func batch[Q, A any](p *process, to source, name string, questions []Q, answer func(Q) A) ([]task.Result[A], error) {
	if err := p.request(to, name); err != nil {
		return nil, err
	}
	results := make([]task.Result[A], len(questions))
	for i, question := range questions {
		results[i].Err = p.world.reply()
		if results[i].Err == nil {
			results[i].Value = answer(question)
		}
	}
	return results, nil
}

type simForge struct {
	forge.Forge
	p *process
}

// replica is the version that a read happens to get.
func (f simForge) replica(pr *pull) *version {
	w, i := f.p.world, len(pr.versions)-1
	if w.chance(w.odds.stale) {
		for back := w.dice.IntN(4); back >= 0 && i > 0 && w.now.Sub(pr.versions[i].born) < longestLag; back-- {
			i--
		}
	}
	return pr.versions[i]
}

func (f simForge) show(v *version) task.PullRequest {
	f.p.world.logf("    shows %s v%s of %d", v.Ref, v.Fingerprint, len(v.of.versions)-1)
	f.p.world.model.shown(f.p, v)
	return *deepCopy(v.PullRequest)
}

func (f simForge) pull(ref task.PullRef) *pull {
	if ref.Number == lookalike {
		f.p.world.require(false, sparesOthers, "%s takes a stranger's pull request for the user's", f.p)
		runtime.Goexit()
	}
	return f.p.world.pulls[ref.Number-1]
}

func (f simForge) Probe(_ context.Context, _ task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	return batch(f.p, theForge, "Probe", probes, func(probe forge.Probe) (probed forge.Probed) {
		if probe.Number != 0 {
			probed.Fingerprint = f.show(f.replica(f.pull(task.PullRef{Number: probe.Number}))).Fingerprint
		}
		if w := f.p.world; probe.Branch != "" && w.team.forks {
			probed.Candidates = []task.PullSummary{{
				Ref: task.PullRef{Repo: shop, Number: lookalike}, State: task.PullOpen, Author: task.Account{Login: "stranger"}, Theirs: true,
				Branch: probe.Branch, HeadOwner: "stranger", Created: w.now,
			}}
		}
		for _, pr := range slices.Backward(f.p.world.pullsOf(probe.Branch)) {
			probed.Candidates = append(probed.Candidates, f.replica(pr).PullSummary)
		}
		return probed
	})
}

func (f simForge) Fetch(_ context.Context, _ task.Host, refs []task.PullRef) ([]task.Result[task.PullRequest], error) {
	return batch(f.p, theForge, "Fetch", refs, func(ref task.PullRef) task.PullRequest { return f.show(f.replica(f.pull(ref))) })
}

func (f simForge) Discussions(_ context.Context, _ task.Host, refs []task.PullRef) ([]task.Result[task.Discussion], error) {
	return batch(f.p, theForge, "Discussions", refs, func(task.PullRef) task.Discussion { return task.Discussion{} })
}

func (f simForge) BranchChecks(context.Context, task.Repo, task.Branch) ([]task.Check, error) {
	return nil, f.p.request(theForge, "BranchChecks")
}

func (simForge) CheckLog(context.Context, task.Repo, task.Check, io.Writer) error {
	return forge.ErrNoLog
}

func (f simForge) Create(_ context.Context, wanted forge.NewPull) (task.PullRequest, error) {
	w := f.p.world
	if err := f.p.request(theForge, "Create"); err != nil {
		return task.PullRequest{}, err
	}
	if !w.mayOpen(wanted.Branch) || w.tipOn(origin, wanted.Base) == "" {
		return task.PullRequest{}, errors.New("the branch or the base is gone, or it has a pull request")
	}
	return f.changed(w.openOnto(wanted.Base, wanted.Branch, true))
}

func (f simForge) changed(pr *pull) (task.PullRequest, error) {
	if err := f.p.world.reply(); err != nil {
		return task.PullRequest{}, err
	}
	return f.show(pr.latest()), nil
}

func (f simForge) SetDraft(_ context.Context, known task.PullRequest, draft bool) (task.PullRequest, error) {
	w, pr := f.p.world, f.pull(known.Ref)
	err := f.p.request(theForge, fmt.Sprint("SetDraft ", draft))
	w.model.settingDraft(f.p, pr, draft)
	switch {
	case err != nil:
		return task.PullRequest{}, err
	case !pr.open():
		return task.PullRequest{}, errors.New("the pull request is not open")
	case draft && w.team.noDrafts:
		return task.PullRequest{}, forge.ErrNoDrafts
	case draft != pr.Draft:
		w.toggleDraft(pr)
		f.p.toggled, f.p.acting.stay.toggled = pr.latest(), pr.latest()
	}
	return f.changed(pr)
}

func (f simForge) RequestReviews(context.Context, task.PullRef, []task.Login) error {
	return f.p.request(theForge, "RequestReviews")
}

func (f simForge) Rerun(_ context.Context, _ task.Repo, workflowRun int64) error {
	w := f.p.world
	if err := f.p.request(theForge, "Rerun"); err != nil {
		return err
	}
	for _, pr := range w.pulls {
		if i := slices.IndexFunc(pr.Checks, func(c task.Check) bool { return c.WorkflowRun == workflowRun }); i >= 0 {
			w.addCheck(pr.Head, pr.Checks[i].Name, task.CheckQueued)
		}
	}
	return w.reply()
}

func (simForge) ParsePull(string) (task.PullRef, bool) { return task.PullRef{}, false }

func (simForge) Limits() forge.Limits { return forge.Limits{} }
