package simulation

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/storage"
	"pablo/core/task"
)

// bug stands between the engine and the world. It misleads the engine into breaking a promise, while the
// model goes on seeing the truth.
type bug struct {
	name   string
	breaks promise
	plant  func(*engine.Ports)
}

var bugs = []bug{
	{"launches are not remembered", actsOnce, forgetting(func(t *task.Task) { t.Launched = nil })},
	{"a review can move a task twice", saysWhy, forgetting(func(t *task.Task) { t.Spent = nil })},
	{"marking ready does not look at CI again", readyOnGreen, forgetting(func(t *task.Task) { t.Cause.Green = false })},
	{"a hold is not remembered", peopleOutrank, forgetting(func(t *task.Task) { t.Held = false })},
	{"parking drops the effects that have yet to run", losesNoEffect, forgetting(func(t *task.Task) {
		if t.Parked != nil {
			t.Parked.Effects = nil
		}
	})},
	{"every commit is taken for merged", keepsWork, func(p *engine.Ports) { p.Git = allMerged{p.Git} }},
	{"every commit is taken for the user's own", keepsWork, func(p *engine.Ports) { p.Git = allMine{p.Git} }},
	{"ignored files go with their worktree", keepsWork, func(p *engine.Ports) { p.Git = noIgnoredFiles{p.Git} }},
	{"commits that only a reflog holds go with it", keepsWork, func(p *engine.Ports) { p.Git = noReflog{p.Git} }},
	{"a reply in a thread counts as a review", saysWhy, misreading(func(pr *task.PullRequest) {
		for i := range pr.Reviews {
			pr.Reviews[i].Reply = false
		}
	})},
	{"a poll that got no answer goes on with what is stored", needsAnswer, func(p *engine.Ports) {
		p.Forges[task.GitHub] = neverFails{p.Forges[task.GitHub], map[task.PullRef]task.PullRequest{}}
	}},
	{"a consent that was only asked for is taken as given", peopleOutrank, forgetting(func(t *task.Task) {
		for i, effect := range t.Effects {
			if effect.Consent == task.ConsentAsked {
				t.Effects[i].Consent = task.ConsentGiven
			}
		}
	})},
	{"an alert is not remembered", actsOnce, forgetting(func(t *task.Task) { t.Attention = task.Attention{} })},
	{"a lock is not given back", keepsRunning, func(p *engine.Ports) { p.Locks = neverUnlocks{p.Locks} }},
	{"a closed pull request's replacement is not looked for", convergence, func(p *engine.Ports) { p.Forges[task.GitHub] = noReplacements{p.Forges[task.GitHub]} }},
}

func TestPlantedBugsAreCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many seeds")
	}
	t.Parallel()
	for focus, planted := range map[focus][]bug{onStates: bugs, onSpeaking: speakingBugs, onMerging: mergingBugs, onSync: branchBugs, onAgents: agentBugs} {
		for _, b := range planted {
			t.Run(b.name, func(t *testing.T) {
				t.Parallel()
				b.hunt(t, focus)
			})
		}
	}
}

func (b bug) hunt(t *testing.T, focus focus) {
	for seed, played := uint64(1), 0; played < mostSeeds; seed++ {
		if newWorld(seed, nil).team.focus != focus {
			continue
		}
		played++
		broken := b.play(t, seed)
		if broken == nil || broken.promise != b.breaks {
			continue
		}
		t.Logf("after %d seeds, seed %d breaks %q: %s", played, seed, broken.promise, broken.how)
		if simulate(t, seed, newMemoryStore()).broken != nil {
			t.Errorf("seed %d fails without the bug too", seed)
		}
		return
	}
	t.Errorf("none of %d seeds breaks %q", mostSeeds, b.breaks)
}

func (b bug) play(t *testing.T, seed uint64) (broken *violation) {
	synctest.Test(t, func(*testing.T) {
		w := newWorld(seed, newMemoryStore())
		w.plant = b.plant
		w.play()
		broken = w.broken
	})
	return broken
}

// forgetting plants a store that loses a part of each task.
func forgetting(forget func(*task.Task)) func(*engine.Ports) {
	return tampering(func(w storage.Writer) storage.Writer { return forgetfulWriter{w, forget} })
}

// tampering plants a store whose writes go through wrap.
func tampering(wrap func(storage.Writer) storage.Writer) func(*engine.Ports) {
	return func(p *engine.Ports) { p.Store = tamperedStore{p.Store, wrap} }
}

type tamperedStore struct {
	storage.Store
	wrap func(storage.Writer) storage.Writer
}

func (s tamperedStore) Update(write func(storage.Writer) error) error {
	return s.Store.Update(func(w storage.Writer) error { return write(s.wrap(w)) })
}

type forgetfulWriter struct {
	storage.Writer
	forget func(*task.Task)
}

func (w forgetfulWriter) PutTask(t task.Task) error {
	kept := deepCopy(t)
	w.forget(kept)
	return w.Writer.PutTask(*kept)
}

type neverUnlocks struct{ storage.Locks }

func (l neverUnlocks) Lock(ctx context.Context, name storage.LockName) (func(), error) {
	_, err := l.Locks.Lock(ctx, name)
	return func() {}, err
}

type allMerged struct{ engine.Git }

func (allMerged) NotCarriedOver(context.Context, string, []task.SHA, task.SHA, task.Remote, task.Branch) ([]task.SHA, error) {
	return nil, nil
}

type allMine struct{ engine.Git }

func (g allMine) Unmatched(ctx context.Context, dir string, old, head task.SHA, outside ...task.SHA) ([]git.Replaced, error) {
	commits, err := g.Git.Unmatched(ctx, dir, old, head, outside...)
	for i := range commits {
		commits[i].Mine = true
	}
	return commits, err
}

type noIgnoredFiles struct{ engine.Git }

func (noIgnoredFiles) Irreplaceable(context.Context, string, task.CopyStates) ([]string, error) {
	return nil, nil
}

type noReflog struct{ engine.Git }

// Stranded still asks, since that is how the world knows to leave the worktree alone for a moment.
func (g noReflog) Stranded(ctx context.Context, going git.Removal) ([]task.SHA, error) {
	_, err := g.Git.Stranded(ctx, going)
	return nil, err
}

// neverFails answers with what is stored, once the forge has failed to.
type neverFails struct {
	forge.Forge
	stored map[task.PullRef]task.PullRequest
}

func (f neverFails) Probe(ctx context.Context, host task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	answers, err := f.Forge.Probe(ctx, host, probes)
	if err == nil {
		return answers, nil
	}
	answers = make([]task.Result[forge.Probed], len(probes))
	for i, probe := range probes {
		if known := probe.Known; known != nil {
			answers[i].Value.Fingerprint, f.stored[known.Ref] = known.Fingerprint, *deepCopy(*known)
		}
	}
	return answers, nil
}

func (f neverFails) Fetch(ctx context.Context, host task.Host, refs []task.PullRef) ([]task.Result[task.PullRequest], error) {
	answers := make([]task.Result[task.PullRequest], len(refs))
	for i, ref := range refs {
		stored, has := f.stored[ref]
		if !has {
			return f.Forge.Fetch(ctx, host, refs)
		}
		answers[i].Value = stored
	}
	return answers, nil
}

type noReplacements struct{ forge.Forge }

func (f noReplacements) Probe(ctx context.Context, host task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	probes = slices.Clone(probes)
	for i, probe := range probes {
		if probe.Known != nil {
			probes[i].Branch = ""
		}
	}
	return f.Forge.Probe(ctx, host, probes)
}
