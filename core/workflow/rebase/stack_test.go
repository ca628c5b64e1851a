package rebase_test

import (
	"testing"

	"pablo/adapters/sim"
	"pablo/core/command"
	"pablo/core/expect"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/task"
)

// stacked has a parent whose two commits would conflict with their own squash, if they were replayed.
func (w *world) stacked() (parent, child task.Task) {
	parent = w.start("Parent", "")
	w.commit(parent, "Begin", content{"notes.txt": theirs})
	w.commit(parent, "Go on", content{"notes.txt": mine})
	child = w.start("Child", "1")
	w.commit(child, "Child", content{"child.txt": "child\n"})
	return parent, child
}

func (w *world) merge(pull *sim.Pull, branch task.Branch) task.SHA {
	w.must(pull.Merge(w.Context(), "reviewer-a"))
	w.sh(w.dir+"/forge/app.git", "git branch -q -D %s", branch)
	return w.repo.Tip(sim.Trunk)
}

func TestAChildFollowsItsParent(t *testing.T) {
	w := setUp(t)
	parent, child := w.stacked()
	expect.Same(t, w.detail(child).Stack.String(), "on task 1")
	expect.Same(t, w.detail(parent).Stack.String(), "under task 2")
	_, err := w.Draft(t.Context(), child.ID, handover.Request{})
	expect.Contains(t, errorText(err), "`pablo draft 1` first")

	w.sh(parent.Worktree, "echo amended > notes.txt; git commit -qa --amend -m 'Go on'")
	w.rebased(child)
	expect.Same(t, w.subjects(child, w.head(parent)), "Child")

	parent, child = w.draft(parent), w.draft(child)
	expect.Same(t, child.PR.Base, parent.Branch)
	trunk := w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.sync(command.SyncRequest{Apply: true})
	w.landed(parent, trunk, "Begin,Go on")
	w.landed(child, w.head(parent), "Child")

	// The parent's last commit goes, which leaves it an ancestor of the child.
	w.sh(parent.Worktree, "git reset -q --hard HEAD^; git push -qf origin HEAD")
	w.rebased(child)
	w.landed(child, trunk, "Begin,Child")

	trunk = w.merge(w.pull(parent), parent.Branch)
	w.autoApply()
	w.poll(0)
	w.landed(child, trunk, "Child")
	expect.Same(t, w.dryRun(child).Standing, task.UpToDate)
}

func TestAChildWithNoPullRequestComesOffAMergedParent(t *testing.T) {
	w := setUp(t)
	parent, child := w.stacked()
	parent = w.draft(parent)
	w.poll(0)
	trunk := w.merge(w.pull(parent), parent.Branch)
	w.poll(0)
	expect.Same(t, w.detail(child).Sync.Report.Standing, task.Behind)
	w.rebased(child)
	expect.Same(t, w.subjects(child, trunk), "Child")
	expect.Same(t, w.draft(child).PR.Base, sim.Trunk)
}

func TestAChildKeepsTheCommitsOfAParentThatWasDropped(t *testing.T) {
	w := setUp(t)
	parent, child := w.stacked()
	_, err := w.Close(t.Context(), parent.ID, true)
	w.must(err)
	trunk := w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.dryRun(child)
	w.rebased(child)
	expect.Same(t, w.subjects(child, trunk), "Begin,Go on,Child")
}

func TestAChildKeepsWhatItsParentHasYetToPush(t *testing.T) {
	w := setUp(t)
	parent := w.drafted("Parent", content{"parent.txt": "parent\n"})
	w.commit(parent, "Unpushed", content{"parent.txt": "more\n"})
	child := w.start("Child", parent.Branch)
	w.commit(child, "Child", content{"child.txt": "child\n"})
	w.draft(child)
	expect.Same(t, w.apply(child).Standing, task.UpToDate)
	expect.Same(t, w.subjects(child, parent.PR.Head), "Unpushed,Child")
}

func TestAnAdoptedChildOfSomeoneElsesBranch(t *testing.T) {
	w := setUp(t)
	w.push("under", content{"notes.txt": theirs})
	w.sh(w.dir+"/forge/app.git", "git branch over %s", w.push("under", content{"notes.txt": mine}))
	w.pushAs(sim.User, "over", content{"child.txt": "child\n"})
	under, err := w.repo.Open(sim.NewPull{Branch: "under", Base: sim.Trunk, By: "colleague", Title: "Under"})
	w.must(err)
	_, err = w.repo.Open(sim.NewPull{Branch: "over", Base: "under", By: sim.User, Title: "Over"})
	w.must(err)
	outcome, err := w.Adopt(t.Context(), intake.AdoptRequest{Text: "over"})
	w.must(err)
	trunk := w.merge(under, "under")
	w.rebased(outcome.Task)
	expect.Same(t, task.SHA(w.sh(w.clone, "git rev-parse %s^", w.repo.Tip("over"))), trunk)
}

func TestARewrittenTrunk(t *testing.T) {
	w := setUp(t)
	first := w.repo.Tip(sim.Trunk)
	w.push(sim.Trunk, content{"leak.txt": "a mistake\n"})
	job := w.drafted("Work", content{"work.txt": "work\n"})
	// The task's own commit gets there by mistake too, and must stay the task's.
	w.sh(job.Worktree, "git push -q origin HEAD:main")
	w.sh(w.dir+"/forge/app.git", "git update-ref refs/heads/main %s", first)
	trunk := w.push(sim.Trunk, content{"new.txt": "new\n"})
	w.rebased(job)
	w.landed(job, trunk, "Work")
}

func TestAChildComesOffAMergedParentWhoseBranchIsKept(t *testing.T) {
	w := setUp(t)
	w.configure(func(p *settings.Project) {
		p.Sync.AutoApply, p.Rules.Autonomy.Act, p.Rules.CI.Settle = true, lifecycle.Ask, day
	})
	parent, child := w.stacked()
	parent, child = w.draft(parent), w.draft(child)
	base := func() task.Branch {
		seen, err := w.pull(child).Observe()
		w.must(err)
		return seen.Base
	}
	w.must(w.pull(parent).Merge(t.Context(), "reviewer-a"))
	w.poll(0)
	expect.Contains(t, w.flags(child), "may pablo change the base of #2 to main")
	expect.Same(t, base(), parent.Branch)

	// A kill after the change of base leaves a child like any other.
	w.at("before checkout", func() { panic(killed{}) })
	survive(func() { w.answer(child, true) })
	expect.Same(t, base(), sim.Trunk)
	w.rebased(child)
	w.landed(child, w.repo.Tip(sim.Trunk), "Child")
}
