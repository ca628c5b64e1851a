package simulation

import (
	"slices"
	"time"

	"pablo/core/storage"
	"pablo/core/task"
)

// calmDown stops all faults, and polls until a poll moves nothing.
func (w *world) calmDown() {
	const mostPolls = 12
	w.logf("THE FAULTS STOP")
	w.odds, w.hangsUntil = odds{}, 0
	w.finishWrites()
	for _, pr := range w.pulls {
		w.follow(pr)
	}
	w.drain()
	// Longer than any back-off, even one from before the clock was set back.
	w.now = w.now.Add(3 * time.Hour)
	for polls, quiet := 0, 0; quiet < 2 && w.broken == nil; polls++ {
		w.require(polls < mostPolls, convergence, "tasks still move after %d polls of a world that does not", polls)
		before := w.model.progress()
		w.poll()
		w.drain()
		if w.team.syncs() {
			w.syncDue()
			w.drain()
		}
		quiet++
		if w.model.progress() != before {
			quiet = 0
		}
		w.now = w.now.Add(time.Hour)
	}
	w.look()
	w.drain()
}

func (w *world) drain() {
	for range 100 {
		w.turn++
		if len(w.processes) == 0 || !w.run(mostSteps) {
			break
		}
	}
	w.require(len(w.processes) == 0, keepsRunning, "%s never ended", w.processes)
}

func (m *model) moves() (count int) {
	for _, t := range m.tasks {
		count += len(t.history)
	}
	return count
}

// progress also counts the commits made or pushed and the heads found, since one may have yet to settle.
func (m *model) progress() int {
	count := m.moves() + len(m.world.repo.revisions)
	for _, t := range m.tasks {
		count += t.heads
	}
	for _, pushes := range m.pushes {
		count += len(pushes)
	}
	return count
}

// checkEnd holds each task to the world as it is, no longer as it was shown.
func (m *model) checkEnd() {
	w := m.world
	err := w.store.View(func(r storage.Reader) error {
		for _, t := range m.tasks {
			history, err := r.History(t.stored.ID)
			if err != nil {
				return err
			}
			w.require(slices.Equal(history, t.history), saysWhy, "the stored history of task %d is not what was written", t.stored.ID)
		}
		active, err := r.ActiveRuns()
		active = slices.DeleteFunc(active, m.waitsWithCause)
		w.require(len(active) == 0, losesNoEffect, "runs are left that nobody will end: %+v", active)
		return err
	})
	w.require(err == nil, keepsRunning, "the store: %v", err)
	m.checkMessages()
	for _, t := range m.tasks {
		m.checkEffectsEnded(t)
		m.checkBranchSettled(t)
		if t.stored.Open() {
			m.checkSettled(t)
		} else {
			m.checkCleanedUp(t)
		}
	}
}

// waitsWithCause reports whether a run is held for the user, who is being asked, or for checks that have not ended.
func (m *model) waitsWithCause(run task.Run) bool {
	t := m.tasks[run.Task-1].stored
	if run.Status != task.RunHeld || !t.Open() {
		return false
	}
	if run.Hold.Kind != task.HoldCI {
		return asksUser(t)
	}
	failing, passed := judge(m.world.versionOf(t.PR))
	return t.State == task.Waiting || t.HasOpenPR() && len(failing) == 0 && !passed
}

func (m *model) checkEffectsEnded(t *tracked) {
	pr := m.world.versionOf(t.stored.PR)
	for _, effect := range t.stored.Effects {
		excused := m.world.team.asks && (effect.Consent == task.ConsentAsked || effect.Declined())
		switch effect.Verb {
		case task.MarkReady:
			excused = excused || t.stored.Held || !t.stored.HasOpenPR() || t.stay.by == task.ByPoller && !m.green(t, pr, m.world.localTime())
		case task.MarkDraft:
			excused = excused || !t.stored.HasOpenPR() && t.stored.Unplaced
		case task.CleanUp:
			excused = excused || t.stored.Ending.Kept != ""
		default:
		}
		m.world.require(excused, losesNoEffect, "task %d is left with %+v", t.stored.ID, effect)
	}
}

func (m *model) checkSettled(t *tracked) {
	w, id, pr := m.world, t.stored.ID, m.world.versionOf(t.stored.PR)
	pulls := w.pullsOf(t.stored.Branch)
	for _, other := range pulls {
		owned := slices.ContainsFunc(m.tasks, func(t *tracked) bool { return t.stored.PR != nil && t.stored.PR.Ref == other.Ref })
		// Of a pull request that is over, only its date says that it is not an old one of the same name.
		mergedUnseen := other.State == task.PullMerged && other.Created.After(t.stored.Created) && other == pulls[len(pulls)-1]
		w.require(owned || !other.open() && !mergedUnseen || t.stored.HasOpenPR(), convergence, "task %d has not found %s", id, other.Ref)
	}
	if pr == nil {
		return
	}
	w.require(pr == pr.of.latest(), convergence, "task %d still has %s v%s", id, pr.Ref, pr.Fingerprint)
	w.require(pr.State != task.PullMerged, convergence, "task %d is open, though %s is merged", id, pr.Ref)
	if pr.State != task.PullOpen {
		return
	}
	var issue *task.Issue
	if t.stored.Issue != nil {
		issue = &w.issue(t.stored.Issue.Ref).Issue
	}
	_, approved := m.approved(t, pr)
	found := verdicts{
		red: len(t.red(pr)) > 0, feedback: len(t.feedback(pr)) > 0, approved: approved,
		green:    m.green(t, pr, w.localTime()) && (t.stay.state != task.Draft || !t.stored.Held),
		qaFailed: len(t.qaFailures(pr, issue, later(later(t.qaBy, t.answered), pr.Created))) > 0,
	}
	w.require(found.next(t.stay.state) == "", convergence, "task %d stays in %s, where the facts are %+v", id, t.stay.state, found)
}

// checkCleanedUp allows a worktree to stay only if it holds work, or the user has a say, or another task has it.
func (m *model) checkCleanedUp(t *tracked) {
	w, stored := m.world, t.stored
	tree, tip := w.repo.worktreeAt(stored.Worktree), w.repo.local[stored.Branch]
	if tree == nil || !stored.MadeWorktree || t.stay.waived || w.team.asks && len(stored.Effects) > 0 {
		return
	}
	w.require(stored.Ending.Kept != "", losesNoEffect, "the worktree of task %d is left, with no word of why", stored.ID)
	w.require(tree.dirty|tree.staged != 0 || !stored.Ending.Merged || !w.repo.contains(stored.PR.Head, tip), convergence,
		"task %d kept %s, though all of it is merged", stored.ID, stored.Ending.Kept)
}
