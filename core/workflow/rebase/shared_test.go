package rebase_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/board"
	"pablo/core/command"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/intake"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// guardedForge is the simulated one, with protected branches, outages and stacks of its own.
type guardedForge struct {
	forge.Forge
	protected, isDefault, down, stacked atomic.Bool
	asked                               atomic.Int32
}

func setUpGuarded(t *testing.T) (*world, *guardedForge) {
	t.Parallel()
	guarded := &guardedForge{}
	return newWorldOn(t, func(_ *world, forge forge.Forge) forge.Forge { guarded.Forge = forge; return guarded }), guarded
}

func (f *guardedForge) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error) {
	f.asked.Add(1)
	if f.down.Load() {
		return task.BranchUse{}, errors.New("it is down")
	}
	use, err := f.Forge.BranchUse(ctx, repo, branch)
	use.Protected, use.Default = f.protected.Load(), f.isDefault.Load()
	return use, err
}

func (f *guardedForge) Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error {
	if f.stacked.Load() {
		return forge.ErrStacked
	}
	return f.Forge.Retarget(ctx, pull, base)
}

// openOnto has a colleague open a pull request onto a branch.
func (w *world) openOnto(base task.Branch) {
	w.push("onto-"+base, content{"theirs.txt": "theirs\n"})
	_, err := w.repo.Open(sim.NewPull{Branch: "onto-" + base, Base: base, By: "colleague", Title: "Theirs"})
	w.must(err)
}

func (w *world) adopted(branch task.Branch, by task.Login) task.Task {
	w.Helper()
	pull, err := w.repo.Open(sim.NewPull{Branch: branch, Base: sim.Trunk, By: by, Title: string(branch)})
	w.must(err)
	seen, err := pull.Observe()
	w.must(err)
	outcome, err := w.Adopt(w.Context(), intake.AdoptRequest{Text: seen.URL})
	w.must(err)
	return outcome.Task
}

// record leaves a landing as a pablo does that is killed before its first step.
func (w *world) record(t task.Task, landing task.Landing) {
	w.change(t.ID, func(s *lifecycle.Step) error { s.SetLanding(&landing); return nil })
}

// refused checks that neither the schedule nor --apply rewrites a branch, and that a dry run does not offer to.
func (w *world) refused(t task.Task, why string) {
	w.Helper()
	tip, report := w.repo.Tip(t.Branch), w.dryRun(t)
	expect.Contains(w, report.Why, why)
	expect.Same(w, board.Syncable(report), false)
	w.skipped(t, why)
	w.autoApply()
	w.poll(day)
	expect.Same(w, w.repo.Tip(t.Branch), tip)
	expect.Same(w, len(w.turns()), 0)
}

func TestABranchThatOthersRelyOnIsNeverRewritten(t *testing.T) {
	w, forge := setUpGuarded(t)
	job, _, _ := w.conflicting()
	for why, fact := range map[string]*atomic.Bool{"is protected": &forge.protected, "is the default branch": &forge.isDefault, "could not say": &forge.down} {
		fact.Store(true)
		w.refused(job, why)
		fact.Store(false)
	}
	w.openOnto(job.Branch)
	w.refused(job, "is the base of somebody else's pull request, #2")
}

func TestTheLandingLooksAgain(t *testing.T) {
	w, forge := setUpGuarded(t)
	job, tip, trunk := w.conflicting()
	w.agent(resolve)
	w.at("agent", func() { forge.protected.Store(true) })
	w.apply(job)
	w.stands(job, tip)
	expect.Contains(t, w.notes(job), "is protected")

	// The resolver's work waits for a forge that does not answer.
	forge.protected.Store(false)
	w.at("agent", func() { forge.down.Store(true) })
	w.apply(job)
	w.stands(job, tip)
	forge.down.Store(false)
	w.poll(0)
	w.landed(job, trunk, "Work")

	w.openOnto(job.Branch)
	_, err := w.UndoSync(t.Context(), job.ID)
	expect.Contains(t, errorText(err), "is the base of")
	w.landed(job, trunk, "Work")
}

func TestWhoseCommitsABranchIs(t *testing.T) {
	w := setUp(t)
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.write(w.dir, content{"mailmap": "<home@example.com> <old@example.com>\n"})
	w.sh(w.clone, "git config user.email home@example.com; git config mailmap.file %s/mailmap", w.dir)
	by := func(author string) {
		w.sh(job.Worktree, "git commit -q --allow-empty --author '%s' -m More; git push -q", author)
	}
	for _, author := range []string{
		string(sim.User) + " <laptop@example.com>", "A <7+" + string(sim.User) + "@users.noreply.forge.example>", "B <HOME@example.com>", "C <old@example.com>",
		"tidy[bot] <1+tidy[bot]@users.noreply.forge.example>",
	} {
		by(author)
	}
	for range 5 {
		by("Colleague <colleague@example.com>")
	}
	w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.rebased(job)

	by("Colleague <colleague@example.com>")
	w.push(sim.Trunk, content{"new.txt": "newer\n"})
	w.refused(job, "mostly other people's commits (6 of 11, by colleague@example.com")
}

func TestTheScheduledDryRunAsksTheForgeOnlyWhereOthersHaveCommitted(t *testing.T) {
	w, forge := setUpGuarded(t)
	job, _, _ := w.behind()
	forge.protected.Store(true)
	w.poll(0)
	expect.Same(t, forge.asked.Load(), 0)
	w.push(job.Branch, content{"theirs.txt": "theirs\n"})
	w.poll(day)
	expect.Contains(t, w.detail(job).Sync.Report.Why, "is protected")
}

func TestAPullRequestThatIsOnlyWatchedIsLeftAloneUntilItIsTakenOver(t *testing.T) {
	w := setUp(t)
	tip := w.push("topic", content{"notes.txt": mine})
	job := w.adopted("topic", "colleague")
	trunk := w.push(sim.Trunk, content{"notes.txt": theirs})
	w.refused(job, "only watches")
	expect.Same(t, w.detail(job).Sync.Conflicts(), false)

	// Nor does an agent's work that was about to be pushed get there.
	work := task.SHA(w.git(w.clone, "commit-tree", "-p", string(tip), "-m", "By an agent", "HEAD^{tree}"))
	w.record(job, task.Landing{Kind: task.LandForward, From: tip, To: work, Lease: tip})
	w.poll(0)
	expect.Same(t, w.repo.Tip("topic"), tip)

	w.change(job.ID, func(s *lifecycle.Step) error { return s.TakeOver() })
	w.refused(job, "mostly other people's commits")

	// Once half of it is the user's, it is theirs to rewrite.
	w.pushAs(sim.User, "topic", content{"mine.txt": "mine\n"})
	w.agent(resolve)
	w.apply(job)
	expect.Same(t, task.SHA(w.git(w.clone, "rev-parse", string(w.repo.Tip("topic"))+"~2")), trunk)
}

func TestAReviewersSuggestionsAreRebasedAlong(t *testing.T) {
	w := setUp(t)
	job, _, _ := w.behind()
	for _, message := range []string{
		"-m 'Apply suggestions from code review'", "-m 'Apply 1 suggestion(s) to 1 file(s)'",
		"-m 'Update work.txt' -m 'Co-authored-by: Other <other@example.com>'", "-m 'Update work.txt'",
	} {
		w.sh(job.Worktree, "git commit -q --allow-empty --author 'Reviewer <reviewer@example.com>' %s; git push -q", message)
	}
	w.rebased(job)
}

func TestARemoteThatFailsStopsOnlyItsOwnTasks(t *testing.T) {
	w := setUp(t)
	forked := w.start("Forked", "")
	job, _, _ := w.behind()
	w.git(w.clone, "config", "branch.forked.pushRemote", "no_push")
	outcome, err := w.Sync(t.Context(), command.SyncRequest{Apply: true})
	w.must(err)
	actions := map[task.ID]task.SyncAction{}
	for _, result := range outcome.Results {
		actions[result.Task.ID] = result.Action
	}
	expect.Same(t, actions[forked.ID], task.SyncFailed)
	expect.Same(t, actions[job.ID], task.SyncRebased)
}

func TestOnlyAnExplicitApplyRestacksAnApprovedChild(t *testing.T) {
	w := setUp(t)
	w.autoApply()
	parent, child := w.stacked()
	parent, child = w.draft(parent), w.draft(child)
	w.pull(child).Review("reviewer-a", task.ReviewApproved, "")
	w.commit(parent, "More", content{"more.txt": "more\n"})
	w.draft(parent)
	w.poll(0)
	expect.Contains(t, w.detail(child).Sync.Report.Why, "`pablo sync 2 --apply` restacks it")
	expect.Same(t, board.Syncable(w.dryRun(child)), true)
	w.rebased(child)
	w.landed(child, w.head(parent), "Child")

	trunk := w.merge(w.pull(parent), parent.Branch)
	w.poll(0)
	w.rebased(child)
	w.landed(child, trunk, "Child")
	w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.skipped(child, "approved")
}

func TestAReleaseDoesNotTakeThePullRequestsOnItsBranchAlong(t *testing.T) {
	w, forge := setUpGuarded(t)
	w.autoApply()
	w.push("develop", content{"feature.txt": "feature\n"})
	forge.protected.Store(true)
	release := w.adopted("develop", sim.User)
	drafted, begun := w.start("Drafted", "develop"), w.start("Begun", "develop")
	w.commit(drafted, "Drafted", content{"a.txt": "a\n"})
	w.commit(begun, "Begun", content{"b.txt": "b\n"})
	drafted = w.draft(drafted)
	w.must(w.pull(release).Merge(t.Context(), "reviewer-a"))
	w.poll(0)
	expect.Same(t, w.apply(drafted).Standing, task.UpToDate)
	expect.Same(t, w.detail(drafted).PR.Base, "develop")
	expect.Same(t, w.draft(begun).PR.Base, "develop")
}

func TestAChildInTheForgesOwnStackFollowsWhatTheForgeDoes(t *testing.T) {
	w, guarded := setUpGuarded(t)
	guarded.stacked.Store(true)
	parent, child := w.stacked()
	parent, child = w.draft(parent), w.draft(child)
	w.must(w.pull(parent).Merge(t.Context(), "reviewer-a"))
	w.poll(0)
	w.skipped(child, "one of the forge's own stacks")
	w.stands(child, child.PR.Head)

	w.must(guarded.Forge.Retarget(t.Context(), *child.PR, sim.Trunk))
	w.sh(w.dir, "git clone -q -b child forge/app.git server; cd server; git rebase -q --onto origin/main HEAD^; git push -qf origin HEAD")
	expect.Same(t, w.apply(child).Action, task.SyncForwarded)
	w.landed(child, w.repo.Tip(sim.Trunk), "Child")

	// Going back by hand is not taken for lagging.
	w.git(child.Worktree, "reset", "-q", "--hard", string(child.PR.Head))
	w.skipped(child, "unpushed")
}

func TestABranchDoesNotFollowARemoteThatHasDroppedItsCommit(t *testing.T) {
	w := setUp(t)
	job, tip, trunk := w.behind()
	w.sh(w.dir+"/forge/app.git", "git update-ref refs/heads/work %s", trunk)
	w.push(job.Branch, content{"theirs.txt": "theirs\n"})
	w.skipped(job, "unpushed")
	expect.Same(t, w.head(job), tip)
}
