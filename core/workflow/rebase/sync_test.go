package rebase_test

import (
	"strings"
	"testing"
	"time"

	"pablo/adapters/sim"
	"pablo/core/command"
	"pablo/core/expect"
	"pablo/core/intake"
	"pablo/core/lifecycle"
	"pablo/core/poll"
	"pablo/core/settings"
	"pablo/core/task"
)

const day = 24 * time.Hour

func TestADryRunReportsWithOneFetchAndChangesNothing(t *testing.T) {
	w := setUp(t)
	w.behind()
	w.conflicting()
	w.start("Fresh", "")
	_, err := w.Park(t.Context(), w.start("Parked", "").ID)
	w.must(err)
	const refs = "git for-each-ref refs/heads refs/remotes"
	before := w.sh(w.clone, refs)

	results := w.sync(command.SyncRequest{})
	expect.Same(t, len(results), 3)
	expect.Same(t, results[0].Behind, 2)
	expect.Same(t, results[0].Standing, task.Behind)
	expect.Same(t, strings.Join(results[1].Files, ","), "notes.txt")
	expect.Same(t, results[2].Standing, task.UpToDate)
	expect.Same(t, w.fetches.Load(), 1)
	expect.Same(t, w.sh(w.clone, refs), before)
	expect.Same(t, len(w.turns()), 0)
}

func TestApplyAndUndo(t *testing.T) {
	w := setUp(t)
	w.autoApply()
	job, tip, trunk := w.behind()
	w.rebased(job)
	w.landed(job, trunk, "Work")
	detail := w.detail(job)
	expect.Same(t, detail.State, task.Draft)
	expect.Same(t, detail.CI.Superseded[0], tip)
	expect.Same(t, len(detail.Scratches), 0)
	expect.Contains(t, w.sh(w.clone, "git for-each-ref --points-at %s", tip), "refs/pablo/tasks/1/before/")

	w.write(job.Worktree, content{"work.txt": "typing\n"})
	_, err := w.UndoSync(t.Context(), job.ID)
	expect.Contains(t, errorText(err), "dirty", tip.Short())
	w.sh(job.Worktree, "git checkout -q .")
	_, err = w.UndoSync(t.Context(), job.ID)
	w.must(err)
	w.poll(day)
	w.stands(job, tip)
	_, err = w.UndoSync(t.Context(), job.ID)
	expect.Contains(t, errorText(err), "no sync to undo")

	w.sh(job.Worktree, "git commit -q --amend -m Reworded")
	w.draft(job)
	w.rebased(job)
	w.sh(job.Worktree, "git commit -q --amend -m Again")
	w.draft(job)
	w.landed(job, trunk, "Again")
	_, err = w.UndoSync(t.Context(), job.ID)
	expect.Contains(t, errorText(err), "was pushed")
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestEachSkipNamesItsReason(t *testing.T) {
	w := setUp(t)
	job, tip, _ := w.behind()
	w.push(sim.Trunk, content{".env": "tracked now\n"})
	for _, skip := range []struct{ do, why, undo string }{
		{"echo new > untracked.txt", "dirty", "rm untracked.txt"},
		{"git update-index --assume-unchanged work.txt; echo more >> work.txt", "assume-unchanged", "git update-index --no-assume-unchanged work.txt; git checkout -q ."},
		{"git bisect start", "bisect is in progress", "git bisect reset"},
		{"git commit -q --allow-empty -m More", "unpushed commits", "git reset -q --hard HEAD^"},
		{"echo secret > .env", "ignored .env", "test $(cat .env) = secret; rm .env"},
	} {
		w.sh(job.Worktree, "%s", skip.do)
		w.skipped(job, skip.why)
		w.sh(job.Worktree, "%s", skip.undo)
	}
	w.configure(func(p *settings.Project) { p.Sync.OnlyConflicts = true })
	w.skipped(job, "only_conflicts")
	w.pull(job).Review("reviewer-a", task.ReviewApproved, "")
	w.skipped(job, "approved")
	w.pull(job).Review("reviewer-a", task.ReviewChangesRequested, "")
	w.skipped(job, "only_conflicts")
	w.stands(job, tip)

	w.push(sim.Trunk, content{"work.txt": "theirs\n"})
	w.must(w.PauseAgents(t.Context(), true))
	expect.Same(t, w.apply(job).Action, task.SyncResolving)
	w.skipped(job, "running, queued or held")
}

func TestABranchIsBroughtUpToItsRemoteFirst(t *testing.T) {
	w := setUp(t)
	job, _, trunk := w.behind()
	w.push(job.Branch, content{"theirs.txt": "theirs\n"})
	w.rebased(job)
	w.landed(job, trunk, "Work,Work on work")
}

func TestABranchThatWasNeverPushedIsOnlyRebased(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.rebased(job)
	w.commit(job, "Work", content{"work.txt": "work\n"})
	trunk := w.push(sim.Trunk, content{"new.txt": "newer\n"})
	w.rebased(job)
	expect.Same(t, w.subjects(job, trunk), "Work")
	expect.Same(t, w.repo.Tip(job.Branch), "")
}

func TestATaskFollowsADefaultBranchThatWasRenamed(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	w.commit(job, "Work", content{"work.txt": "work\n"})
	trunk := w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.git(w.dir+"/forge/app.git", "branch", "-m", string(sim.Trunk), "stable")
	w.rebased(job)
	expect.Same(t, w.subjects(job, trunk), "Work")
	expect.Same(t, w.detail(job).Base, "stable")
}

func TestAnAdoptedTaskNeedsNoWorktree(t *testing.T) {
	w := setUp(t)
	tip := w.pushAs(sim.User, "topic", content{"notes.txt": mine})
	_, err := w.repo.Open(sim.NewPull{Branch: "topic", Base: sim.Trunk, By: sim.User, Title: "Topic"})
	w.must(err)
	trunk := w.push(sim.Trunk, content{"notes.txt": theirs})
	outcome, err := w.Adopt(t.Context(), intake.AdoptRequest{Text: "topic"})
	w.must(err)
	w.poll(0)
	expect.Same(t, w.repo.Tip("topic"), tip)
	expect.Same(t, w.flags(outcome.Task), "conflicts with main in notes.txt")

	w.agent(resolve)
	w.apply(outcome.Task)
	expect.Same(t, task.SHA(w.sh(w.clone, "git rev-parse %s^", w.repo.Tip("topic"))), trunk)
	expect.Same(t, w.sh(w.clone, "git branch --list topic"), "")
}

func TestWhatHappensBeforeThePushWins(t *testing.T) {
	w := setUp(t)
	job, tip, _ := w.behind()
	w.at("after rebase", func() { w.write(job.Worktree, content{"work.txt": "typing\n"}) })
	w.skipped(job, "dirty")
	w.stands(job, tip)
	w.sh(job.Worktree, "git checkout -q .")

	var pushed task.SHA
	w.at("before push", func() {
		pushed = w.push(job.Branch, content{"hotfix.txt": "urgent\n"})
		w.sh(w.clone, "git fetch -q")
	})
	w.skipped(job, "that push wins")
	expect.Same(t, w.repo.Tip(job.Branch), pushed)
	expect.Same(t, w.head(job), tip)
}

func TestAWorktreeThatChangesDuringThePushIsLeftAlone(t *testing.T) {
	w := setUp(t)
	job, tip, trunk := w.behind()
	typing := func() { w.write(job.Worktree, content{"work.txt": "typing\n"}) }
	w.at("after push", typing)
	w.rebased(job)
	expect.Same(t, w.head(job), tip)
	expect.Contains(t, w.detail(job).Attention.Unread, "left your own work where it was")

	// Once it is clean again, it follows.
	w.sh(job.Worktree, "git checkout -q .")
	expect.Same(t, w.apply(job).Action, task.SyncForwarded)
	w.landed(job, trunk, "Work")

	// If the user goes on instead, their next draft replaces the rebase.
	w.push(sim.Trunk, content{"new.txt": "newer\n"})
	w.at("after push", typing)
	w.rebased(job)
	w.commit(job, "More", nil)
	w.draft(job)
	w.landed(job, trunk, "Work,More")
}

func TestTheSchedule(t *testing.T) {
	w := setUp(t)
	job, tip, _ := w.conflicting()
	rehearsal, err := w.SyncDue(t.Context(), poll.Request{DryRun: true})
	w.must(err)
	expect.Same(t, rehearsal.Events[0].Note, "would sync app")
	expect.Same(t, w.fetches.Load(), 0)

	w.must(w.pull(job).Conflict())
	w.poll(0)
	expect.Same(t, w.flags(job), "conflicts with main in notes.txt")
	w.stands(job, tip)
	w.poll(11 * time.Hour)
	expect.Same(t, w.fetches.Load(), 1)

	w.sh(w.dir, "mv forge/app.git forge/away")
	report, err := func() (poll.Report, error) {
		w.skew.Add(int64(2 * time.Hour))
		return w.SyncDue(t.Context(), poll.Request{})
	}()
	w.must(err)
	expect.Contains(t, strings.Join(report.Warnings, "\n"), "could not sync app")
	w.sh(w.dir, "mv forge/away forge/app.git")
	w.poll(time.Minute)
	expect.Same(t, w.fetches.Load(), 2)
	w.poll(10 * time.Minute)
	expect.Same(t, w.fetches.Load(), 3)
}

func TestAConflictClearsWithItsCause(t *testing.T) {
	w := setUp(t)
	pushed, _, _ := w.conflicting()
	local := w.start("Local", "")
	w.commit(local, "Local", content{"other.txt": mine})
	w.push(sim.Trunk, content{"other.txt": theirs})
	w.poll(0)
	expect.Contains(t, w.flags(local), "other.txt")

	w.push(pushed.Branch, content{"notes.txt": theirs})
	w.commit(local, "Give in", content{"other.txt": theirs})
	w.poll(0)
	expect.Same(t, w.flags(local), "")
	expect.Same(t, w.detail(pushed).Sync.Report.Standing, task.Behind)
}

func TestConsent(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T, write, act lifecycle.Level) (w *world, job task.Task, tip, trunk task.SHA) {
		w = setUp(t)
		w.configure(func(p *settings.Project) {
			p.Sync.AutoApply, p.Rules.Autonomy.Write, p.Rules.Autonomy.Act, p.Rules.CI.Settle = true, write, act, 100*day
			p.Rules.CI.StuckAfter = 0
		})
		job, tip, trunk = w.behind()
		w.poll(0)
		return w, job, tip, trunk
	}
	t.Run("tell", func(t *testing.T) {
		w, job, _, trunk := begin(t, lifecycle.Do, lifecycle.Tell)
		w.landed(job, trunk, "Work")
		expect.Contains(t, w.detail(job).Attention.Unread, "rebased work onto main", "because the scheduled sync found it 1 commit behind main")
	})
	t.Run("never", func(t *testing.T) {
		w, job, tip, trunk := begin(t, lifecycle.Do, lifecycle.Never)
		w.stands(job, tip)
		expect.Contains(t, w.notes(job), "says never")
		w.rebased(job)
		w.landed(job, trunk, "Work")
	})
	for name, levels := range map[string][2]lifecycle.Level{"the rebase": {lifecycle.Ask, lifecycle.Ask}, "the push": {lifecycle.Do, lifecycle.Ask}} {
		t.Run("ask about "+name, func(t *testing.T) {
			w, job, tip, trunk := begin(t, levels[0], levels[1])
			expect.Contains(t, w.flags(job), "may pablo", "push")
			w.answer(job, false)
			w.poll(day)
			w.stands(job, tip)
			expect.Same(t, w.flags(job), "")

			w.commit(job, "More", content{"more.txt": "more\n"})
			w.draft(job)
			w.poll(day)
			expect.Contains(t, w.flags(job), "may pablo")
			w.commit(job, "Yet more", content{"more.txt": "yet more\n"})
			w.poll(0)
			expect.Same(t, w.flags(job), "")

			w.draft(job)
			w.poll(day)
			w.answer(job, true)
			w.landed(job, trunk, "Work,More,Yet more")
			expect.Same(t, w.flags(job), "")
		})
	}
}
