package rebase_test

import (
	"os"
	"strings"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/command"
	"pablo/core/expect"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/core/task"
)

func TestTheResolverGoesThroughEveryConflict(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	w.commit(job, "#12 First", content{"notes.txt": mine})
	w.commit(job, "Second", content{"other.txt": mine})
	job = w.draft(job)
	trunk := w.push(sim.Trunk, content{"notes.txt": theirs, "other.txt": theirs})
	w.write(w.clone, content{".env": "TOKEN=local\n"})
	w.configure(func(p *settings.Project) {
		p.Copy, p.Setup, p.Teardown = []string{".env"}, `echo "$PABLO_PORT" > `+w.dir+"/port", "pwd >> "+w.dir+"/torn-down"
		p.Gates = []string{"test -e .env && test ! -e litter && grep -q both other.txt"}
	})
	w.agent(`file=$(git diff --name-only --diff-filter=U); printf 'one\nboth\nthree\n' > $file; git add $file; touch litter
		git rebase --continue >/dev/null || true; echo "Resolved $file."`)
	w.apply(job)

	w.landed(job, trunk, "#12 First,Second")
	expect.Same(t, w.flags(job), "")
	turns, run := w.turns(), w.lastRun(job)
	expect.Same(t, len(turns), 2)
	expect.Same(t, turns[1].Session, run.Session)
	expect.Contains(t, turns[0].Prompt.Material, "First   <- stopped here", "> +mine", "> +theirs", "Work on main")
	expect.Contains(t, run.Report, "Resolved notes.txt", "Resolved other.txt", "What the resolution changed", "++both", run.Resume)
	expect.Same(t, run.Usage.Steps, 2)
	expect.Same(t, w.read(w.dir, "port"), "21010\n")
	session, err := w.Session(t.Context(), job.ID)
	w.must(err)
	expect.Same(t, session.Dir, turns[0].Dir)

	expect.Same(t, w.read(w.dir, "torn-down"), session.Dir+"\n")
	_, err = w.Close(t.Context(), job.ID, false)
	w.must(err)
	expect.Same(t, strings.Count(w.read(w.dir, "torn-down"), session.Dir), 1)
	expect.Same(t, w.sh(w.clone, "git worktree list | grep -c ."), "1")
}

func TestAResolverThatLiesPushesNothing(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	w.commit(job, "First", content{"notes.txt": mine})
	w.commit(job, "Second", content{"work.txt": "work\n"})
	job = w.draft(job)
	w.push(sim.Trunk, content{"notes.txt": theirs})
	w.configure(func(p *settings.Project) { p.Gates = []string{"! grep broken notes.txt"} })
	for _, lie := range []struct{ script, why string }{
		{"true", "not finished"},
		{"echo fine > notes.txt; git add -A", "not finished"},
		{"git rebase --abort", "does not rest on main"},
		{"git add -A; git rebase --continue", "conflict marker is left in notes.txt"},
		{"git add -A; git rebase --continue; echo fine > notes.txt; git commit -am Tidy", "conflict marker"},
		{"git rebase --skip", "(First) was dropped"},
		{resolve + "; git reset --hard HEAD^", "work.txt, which did not conflict"},
		{"echo sneaky > other.txt; git add other.txt; " + resolve, "other.txt, which did not conflict"},
		{"git rebase --abort; git merge -X ours origin/main", "merge commit"},
		{resolve + "; echo better > notes.txt", "uncommitted changes"},
		{"echo broken > notes.txt; git add -A; git rebase --continue", "the gate `! grep broken notes.txt` failed"},
		{resolve + "; exit 3", "status 3"},
	} {
		w.agent(lie.script + "; echo All resolved.")
		w.apply(job)
		run := w.lastRun(job)
		expect.Same(t, run.Status, task.RunFailed)
		expect.Contains(t, run.Error, lie.why)
		w.stands(job, job.PR.Head)
	}
	turns := len(w.turns())
	w.autoApply()
	w.poll(day)
	expect.Same(t, len(w.turns()), turns)
}

func TestAConflictForAPersonWaitsForThem(t *testing.T) {
	w := setUp(t)
	// It stays a draft, since on some weekdays a day's wait for a review would flag it.
	w.configure(func(p *settings.Project) { p.Rules.CI.Settle, p.Rules.CI.StuckAfter = 100*day, 0 })
	w.autoApply()
	job, tip, trunk := w.conflicting()
	w.agent("echo Both redefine it.; echo PABLO_CONFLICT_UNRESOLVABLE")
	w.poll(0)
	expect.Contains(t, w.flags(job), "a person must decide the conflict in notes.txt")
	w.skipped(job, "has left this conflict to you")
	w.sync(command.SyncRequest{Task: job.ID, Retry: true})
	expect.Same(t, len(w.turns()), 2)

	// It is the same conflict while neither side of it changes.
	w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.poll(day)
	expect.Same(t, len(w.turns()), 2)
	w.stands(job, tip)

	w.sh(w.turns()[1].Dir, "echo adapted > other.txt; git add other.txt; %s", resolve)
	w.rebased(job)
	w.landed(job, trunk, "Work")
	expect.Same(t, w.read(job.Worktree, "notes.txt"), both)
	expect.Same(t, w.flags(job), "")
}

func TestWorkInAScratchWorktreeIsSavedBeforeItGoes(t *testing.T) {
	w := setUp(t)
	job, _, _ := w.conflicting()
	w.agent("echo PABLO_CONFLICT_UNRESOLVABLE")
	w.apply(job)
	scratch := w.turns()[0].Dir
	w.write(scratch, content{"notes.txt": "half resolved\n"})
	w.push(sim.Trunk, content{"notes.txt": original})
	expect.Same(t, w.dryRun(job).Standing, task.Behind)
	_, err := os.Stat(scratch)
	expect.Same(t, os.IsNotExist(err), true)
	expect.Same(t, w.sh(w.clone, "git show $(git for-each-ref --format='%%(refname)' refs/pablo/saved):notes.txt"), "half resolved")
}

func TestAFirstPushDuringTheResolutionWins(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	tip := w.commit(job, "Work", content{"notes.txt": mine})
	w.push(sim.Trunk, content{"notes.txt": theirs})
	w.agent("git -C " + job.Worktree + " push -q origin HEAD; " + resolve)
	w.apply(job)
	expect.Contains(t, w.lastRun(job).Error, "that push wins")
	w.stands(job, tip)
}

func TestWithNoAgentAConflictIsSkipped(t *testing.T) {
	w := setUp(t)
	job, _, _ := w.conflicting()
	_, _, err := w.LaunchAgent(t.Context(), job.ID, task.Resolver)
	expect.Contains(t, errorText(err), "pablo sync --apply")
	w.configure(func(p *settings.Project) { p.Agents = agent.DefaultSettings() })
	w.skipped(job, "resolve it yourself")
	expect.Same(t, len(w.detail(job).Scratches), 0)
	expect.Same(t, w.flags(job), "conflicts with main in notes.txt")
}

func TestAWritingAgent(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	w.configure(func(p *settings.Project) {
		profile := p.Agents.Profiles[task.Resolver]
		profile.Writes, profile.Instructions = []string{"docs/**"}, "Write the docs."
		p.Agents.Profiles["scribe"] = profile
		p.Setup, p.Gates = "touch from-setup", []string{"touch from-gate; grep -H good docs/page.md || { echo the page is bad; exit 1; }"}
	})
	launch := func(script string) query.RunView {
		w.agent("mkdir -p docs; " + script)
		_, _, err := w.LaunchAgent(t.Context(), job.ID, "scribe")
		w.must(err)
		w.must(w.supervisors.Wait())
		return w.lastRun(job)
	}
	start := w.head(job)
	expect.Same(t, launch(`if [ $TURN = 1 ]; then echo bad; else echo good; fi > docs/page.md`).Status, task.RunDone)
	expect.Contains(t, w.turns()[1].Prompt.Material, "the page is bad")
	expect.Same(t, w.sh(job.Worktree, "git diff --name-only %s", start), "docs/page.md")

	landed := w.head(job)
	expect.Contains(t, launch("echo sneaky > notes.txt; git commit -qam Sneak").Error, "modified notes.txt, which is outside its `writes`")
	expect.Same(t, w.read(w.turns()[2].Dir, "notes.txt"), original)

	run := launch("echo very good > docs/page.md; echo typing > " + job.Worktree + "/notes.txt")
	expect.Same(t, run.Status, task.RunDone)
	expect.Same(t, w.head(job), landed)
	expect.Same(t, w.sh(w.clone, "git show pablo-scribe-%d:docs/page.md", run.ID), "very good")
}
