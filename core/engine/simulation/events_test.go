package simulation

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/task"
)

const (
	turns = 90
	// mostSteps is far more than all processes together can need.
	mostSteps = 5000
)

// event is something that may happen in a turn, with its share of the turns.
type event struct {
	weight int
	happen func(*world)
}

func events() []event {
	return []event{
		{22, (*world).poll}, {16, (*world).nextStep}, {4, (*world).pollQuickly},
		{2, (*world).start}, {2, (*world).adopt}, {12, (*world).anyCommand},
		{5, onPull((*world).runCheck)}, {4, onPull((*world).review)}, {2, onPull((*world).testIt)},
		{3, onPull((*world).toggleByHand)}, {1, onPull((*world).merge)}, {1, onPull((*world).closePull)}, {2, (*world).reopen},
		{1, onPull((*world).conflict)}, {1, onPull((*world).colleaguePushes)}, {3, onPull((*world).follow)},
		{7, (*world).workLocally}, {3, (*world).workUnseen}, {2, onPull((*world).resetTooFar)}, {1, (*world).openForeign},
		{3, onPull((*world).mergeFromTwoTerminals)}, {1, onPull((*world).eject)},
		{2, onPull((*world).remark)}, {7, onPull((*world).answer)}, {1, (*world).finishWrites},
		{2, onTask((*world).tell)}, {4, (*world).look},
		{3, (*world).stall}, {2, (*world).hangTracker}, {1, (*world).sleep}, {1, (*world).jumpClock},
	}
}

func (f focus) events() []event {
	branches := func(syncs, agents int) []event {
		return []event{
			{4, (*world).advanceTrunk}, {8 * syncs, onTask((*world).sync)}, {3 * syncs, (*world).syncDue}, {2 * syncs, onTask((*world).undo)},
			{2, onTask((*world).stack)}, {syncs, onPull((*world).share)}, {2 * syncs, onPull((*world).colleaguePushes)}, {1, onPull((*world).rebaseOnForge)},
			{4 * agents, onTask((*world).runWorkflow)}, {3 * agents, onTask((*world).tell)}, {6 * agents, (*world).attendToRun},
		}
	}
	switch f {
	case onSpeaking:
		return []event{{25, onPull((*world).answer)}, {4, onPull((*world).remark)}, {2, (*world).finishWrites}}
	case onMerging:
		return []event{{20, onPull((*world).makeReady)}, {10, onPull((*world).mergeFromTwoTerminals)}, {6, (*world).advanceTrunk}, {2, onTask((*world).stack)}}
	case onSync:
		return branches(3, 1)
	case onAgents:
		return branches(1, 3)
	default:
		return nil
	}
}

// play runs one seed. Each seed leaves some kinds of event out, so that the others go further.
func (w *world) play() {
	var deck []func(*world)
	for i, e := range append(events(), w.team.focus.events()...) {
		if i < 2 || w.chance(800) {
			deck = append(deck, slices.Repeat([]func(*world){e.happen}, e.weight)...)
		}
	}
	for w.turn = 1; w.turn <= turns && w.broken == nil; w.turn++ {
		w.now = w.now.Add(w.upTo(30 * time.Second))
		pick(w, deck...)(w)
		if w.chance(300) {
			w.overtake()
		}
		w.run(pick(w, mostSteps, mostSteps, w.dice.IntN(8), w.dice.IntN(24)))
	}
	w.finish()
}

func (w *world) finish() {
	if w.broken == nil {
		w.calmDown()
		w.model.checkEnd()
	}
	for len(w.processes) > 0 {
		w.kill(w.processes[0])
	}
}

func onPull(do func(*world, *pull)) func(*world) {
	return func(w *world) {
		if open := where(w.pulls, (*pull).open); len(open) > 0 {
			do(w, pick(w, open...))
		}
	}
}

// nextStep is what a task is waiting for, so that seeds get beyond the first states.
func (w *world) nextStep() {
	open := where(w.model.tasks, func(t *tracked) bool { return t.stored.Open() })
	if len(open) == 0 {
		w.start()
		return
	}
	t := pick(w, open...).stored
	var pr *pull
	if pulls := where(w.pullsOf(t.Branch), (*pull).open); len(pulls) > 0 {
		pr = pulls[0]
	}
	switch {
	case slices.ContainsFunc(t.Effects, func(e task.Effect) bool { return e.Consent == task.ConsentAsked }):
		w.command(intent{role: approving, task: t.ID})
	case t.State == task.Waiting:
		w.command(intent{role: resuming, task: t.ID})
	case pr == nil, t.State == task.InProgress, t.State == task.RequestChanges, t.State == task.TestingFailed:
		if tree := w.repo.worktreeAt(t.Worktree); tree != nil && tree.free() {
			tree.dirty |= w.repo.edit()
		}
		w.command(intent{role: pick(w, drafting, drafting, readying), task: t.ID})
		return
	case t.State == task.Draft, t.State == task.CIRed:
		w.runCI(pr)
	case t.State == task.NeedsTesting:
		pick(w, (*world).testIt, (*world).testIt, (*world).merge, (*world).mergeFromTwoTerminals)(w, pr)
	default:
		w.review(pr)
	}
	w.poll()
}

func (w *world) runCI(pr *pull) {
	w.follow(pr)
	w.addCheck(pr.Head, "lint", task.CheckSuccess)
	if w.team.protection.check == flakyCheck {
		w.addCheck(pr.Head, flakyCheck, pick(w, task.CheckSuccess, task.CheckSuccess, task.CheckFailure))
	}
	w.addCheck(pr.Head, "unit", pick(w, task.CheckSuccess, task.CheckSuccess, task.CheckFailure))
	w.now = w.now.Add(w.upTo(2 * settleTime))
}

func (w *world) runCheck(pr *pull) {
	w.addCheck(pr.Head, pick(w, "unit", "unit", "lint", flakyCheck), pick(w,
		task.CheckSuccess, task.CheckSuccess, task.CheckSkipped, task.CheckFailure, task.CheckFailure, task.CheckTimedOut,
		task.CheckCancelled, task.CheckQueued, "NEW_TO_PABLO"))
}

func (w *world) review(pr *pull) {
	if len(pr.Reviews) > 0 && w.chance(60) {
		i := w.dice.IntN(len(pr.Reviews))
		w.logf("%s is dismissed", pr.Reviews[i].ID)
		pr.Reviews[i].State = task.ReviewDismissed
		w.touch(pr)
		return
	}
	author := pick[task.Login](w, "reviewer-a", "reviewer-a", "reviewer-a", "reviewer-b", "reviewer-b", "reviewer-b", "linter", user)
	review := task.Review{
		ID: task.ReviewID(fmt.Sprint("review-", w.nextSerial())), Author: task.Account{Login: author, Bot: author == "linter"}, At: w.stamp(),
		State: pick(w, task.ReviewApproved, task.ReviewApproved, task.ReviewApproved, task.ReviewApproved, task.ReviewChangesRequested, task.ReviewCommented),
	}
	review.Reply = review.State == task.ReviewCommented && w.chance(400)
	w.logf("%s by %s: %s, a reply: %t", review.ID, author, review.State, review.Reply)
	pr.Reviews = append(pr.Reviews, review)
	w.touch(pr)
}

func (w *world) testIt(pr *pull) {
	if mentioned := w.issuesOf(pr.Branch); len(mentioned) > 0 && w.chance(600) {
		if on := w.issue(mentioned[0]); w.chance(500) {
			w.signal(on, task.Commented, pick(w, failedComment+": the cart is empty", "looks fine"))
		} else {
			w.signal(on, task.StatusEntered, pick(w, failedStatus, failedStatus, "In test"))
		}
		return
	}
	if len(pr.Labels) > 0 {
		pr.Labels = nil
	} else {
		pr.Labels, pr.Signals = []string{failedLabel}, append(pr.Signals, task.Signal{Kind: task.LabelAdded, Text: failedLabel, At: w.stamp()})
	}
	w.logf("%s has the labels %s", pr.Ref, pr.Labels)
	w.touch(pr)
}

func (w *world) toggleByHand(pr *pull) {
	if w.team.noDrafts {
		return
	}
	w.logf("a person changes the draft status")
	w.toggleDraft(pr)
	if pr.Draft {
		pr.draftedByHand = append(pr.draftedByHand, pr.DraftAt)
	}
}

func (w *world) merge(pr *pull) {
	r := &w.repo
	w.follow(pr)
	pr.State, pr.Ended, pr.InMergeQueue = task.PullMerged, w.stamp(), false
	w.touch(pr)
	// A squash has no history, so an edit that the branch made and reverted is kept by the pull request alone.
	r.rescued |= r.revisions.at(pr.Head).ever &^ r.workIn(pr.Head)
	w.push(pr.Base, r.commit(r.remote[pr.Base], r.workIn(pr.Head)))
	if w.chance(500) {
		return
	}
	delete(r.remote, pr.Branch)
	for _, child := range where(w.pulls, func(child *pull) bool { return child.open() && child.Base == pr.Branch }) {
		child.Base = pr.Base
		w.touch(child)
	}
}

func (w *world) closePull(pr *pull) {
	pr.State, pr.Ended = task.PullClosed, w.stamp()
	w.touch(pr)
}

func (w *world) reopen() {
	if closed := where(w.pulls, func(pr *pull) bool {
		return pr.State == task.PullClosed && w.mayOpen(pr.Branch) && w.repo.remote[pr.Base] != ""
	}); len(closed) > 0 {
		pr := pick(w, closed...)
		pr.State, pr.Ended, pr.Head = task.PullOpen, time.Time{}, w.repo.remote[pr.Branch]
		w.touch(pr)
	}
}

func (w *world) conflict(pr *pull) {
	w.logf("%s conflicts", pr.Ref)
	pr.Mergeability = task.Conflicting
	w.publish(pr)
}

func (w *world) colleaguePushes(pr *pull) {
	w.logf("a colleague pushes")
	w.push(pr.Branch, w.repo.commitBy(colleague, w.repo.remote[pr.Branch], w.repo.edit()))
}

// openForeign opens a pull request from another machine, for adopting.
func (w *world) openForeign() {
	branch := task.Branch(fmt.Sprint(pick(w, w.issues...).Ref.Key, "-elsewhere-", w.nextSerial()))
	w.push(branch, w.repo.commit(w.repo.remote[trunk], w.repo.edit()))
	w.openPull(branch, w.chance(300))
}

func (tree *worktree) free() bool { return !tree.missing && tree.claimedBy.dead }

// workLocally is the user in a worktree, where a closed task's is as likely as any.
func (w *world) workLocally() {
	if trees := where(w.repo.worktrees, (*worktree).free); len(trees) > 0 {
		w.workIn(pick(w, trees...))
	}
}

func (w *world) workIn(tree *worktree) {
	r := &w.repo
	branch, mine, theirs := tree.branch, r.local[tree.branch], r.remote[tree.branch]
	act := pick(w, "edits", "edits", "commits", "commits", "amends", "pushes", "pushes", "pulls", "opens a pull request", "deletes the folder")
	w.logf("the user, in %s, %s", tree.path, act)
	switch own := !r.contains(r.remote[trunk], mine); {
	case act == "edits":
		tree.dirty |= r.edit()
	case act == "commits":
		tree.dirty |= r.edit()
		r.commitAll(tree)
	case act == "amends" && own:
		r.setBranch(branch, r.commit(r.revisions.at(mine).parent, r.workIn(mine)|r.edit()))
	case act == "pushes" && own && mine != theirs && r.revisions.at(theirs).ever&^r.revisions.at(mine).ever == 0:
		w.track(branch, mine, true)
		w.push(branch, mine)
	case act == "pulls" && theirs != "" && !r.contains(mine, theirs):
		w.track(branch, theirs, false)
		r.setBranch(branch, r.commit(theirs, r.revisions.at(mine).ever&^r.revisions.at(theirs).ever))
	case act == "opens a pull request" && w.mayOpen(branch):
		w.openPull(branch, w.chance(500))
	case act == "deletes the folder" && tree.dirty|tree.ignored == 0:
		tree.missing = true
	}
}

// stall is a slow disk or network, under which other processes overtake one.
func (w *world) stall() {
	w.poll()
	w.run(w.dice.IntN(16))
	if len(w.processes) > 0 {
		p := pick(w, w.processes...)
		p.stalledUntil = w.turn + 1 + w.dice.IntN(6)
		w.logf("%s stalls", p)
	}
}

// overtake aims at the narrowest windows: something happens to a task in the middle of its effects.
func (w *world) overtake() {
	before := w.model.moves()
	for w.model.moves() == before {
		if !w.step() {
			return
		}
	}
	mover := w.last
	t := mover.acting.stored
	w.run(w.dice.IntN(10))
	if w.odds.crash > 0 && w.chance(300) {
		w.logf("%s CRASHES", mover)
		w.kill(mover)
	} else {
		mover.stalledUntil = w.turn + 1 + w.dice.IntN(2)
		w.logf("%s stalls", mover)
	}
	if open := where(w.pullsOf(t.Branch), (*pull).open); len(open) > 0 && w.chance(400) {
		pick(w, (*world).toggleByHand, (*world).toggleByHand, (*world).runCheck, (*world).review, (*world).closePull, (*world).colleaguePushes)(w, open[0])
	} else {
		w.commandOn(t.ID)
	}
}

func (w *world) sleep() {
	w.logf("the laptop sleeps")
	w.now = w.now.Add(w.upTo(pick(w, time.Hour, 72*time.Hour)))
}

func (w *world) jumpClock() {
	w.model.setClock(pick[time.Duration](w, -1, 0, 1) * w.upTo(pick(w, 5*time.Minute, 30*time.Hour)))
	w.logf("the laptop's CLOCK is now off by %s", w.skew)
}
