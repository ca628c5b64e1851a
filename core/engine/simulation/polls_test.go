package simulation

import (
	"testing"
	"time"

	"pablo/core/poll"
	"pablo/core/storage"
	"pablo/core/task"
)

func (w *world) pollAndWait() {
	w.pollWith(poll.Request{})
	w.drain()
}

func (w *world) expectState(want task.State) {
	got := w.model.tasks[0].stored.State
	w.require(got == want, convergence, "the task is in %s, not %s", got, want)
}

// meteredStore counts what is asked of a store.
type meteredStore struct {
	storage.Store
	listings, updates, tasksPut int
}

type meter struct {
	storage.Writer
	store *meteredStore
}

func (s *meteredStore) View(read func(storage.Reader) error) error {
	return s.Store.View(func(r storage.Reader) error { return read(meter{r.(storage.Writer), s}) })
}

func (s *meteredStore) Update(write func(storage.Writer) error) error {
	s.updates++
	return s.Store.Update(func(w storage.Writer) error { return write(meter{w, s}) })
}

func (m meter) Tasks() ([]task.Task, error) {
	m.store.listings++
	return m.Writer.Tasks()
}

func (m meter) PutTask(t task.Task) error {
	m.store.tasksPut++
	return m.Writer.PutTask(t)
}

func TestAQuietPollListsTheTasksOnceAndWritesOnce(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		const adopted = 3
		for range adopted {
			w.openForeign()
			w.adoptPull(w.pulls[len(w.pulls)-1])
			w.drain()
		}
		w.now = w.now.Add(settleTime)
		w.pollAndWait()
		records := w.store
		for _, poll := range []struct {
			after    time.Duration
			tasksPut int
		}{{time.Minute, 0}, {10 * time.Minute, adopted}, {time.Minute, 0}} {
			metered := &meteredStore{Store: records}
			w.store, w.now = metered, w.now.Add(poll.after)
			w.pollAndWait()
			w.require(*metered == meteredStore{records, 1, 1, poll.tasksPut}, keepsRunning, "a poll after %s took %+v", poll.after, metered)
		}
	})
}

func TestATrackerThatHangsHoldsUpOnlyItsOwnNews(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		pr := w.pulls[0]
		w.now = w.now.Add(settleTime)
		w.pollAndWait()
		pr.Reviews = []task.Review{{ID: "review", Author: task.Account{Login: "reviewer-a"}, State: task.ReviewApproved, At: w.stamp()}}
		w.touch(pr)
		w.signal(w.issue(w.model.tasks[0].stored.Issue.Ref), task.StatusEntered, failedStatus)

		w.hangsUntil = w.turn + 1
		w.poll()
		w.outlastPatience()
		w.run(mostSteps)
		w.expectState(task.NeedsTesting)
		w.drain()
		w.expectState(task.TestingFailed)
	})
}

func TestSleepingInThePollSettlesNoHead(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.hangsUntil = w.turn + 1
		w.poll()
		w.run(mostSteps)
		w.addCheck(w.pulls[0].Head, "unit", task.CheckInProgress)
		w.now = w.now.Add(time.Hour)
		w.drain()
		w.expectState(task.Draft)
	})
}

func TestAMergeThatSeemsOlderThanTheTaskIsToldByItsCommits(t *testing.T) {
	t.Parallel()
	for own, want := range map[bool]task.State{true: task.Closed, false: task.InProgress} {
		scene(t, func(w *world) {
			w.model.setClock(3 * time.Hour)
			w.start()
			w.drain()
			r, tree := &w.repo, w.repo.worktrees[0]
			tree.dirty = r.edit()
			r.commitAll(tree)
			head := r.local[tree.branch]
			if !own {
				head = r.commit(r.remote[trunk], r.edit())
			}
			w.push(tree.branch, head)
			w.merge(w.openPull(tree.branch, false))
			w.pollAndWait()
			w.expectState(want)
		})
	}
}

func TestAReplacementIsFoundInThePollThatSeesTheClosing(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.closePull(w.pulls[0])
		w.openPull(w.pulls[0].Branch, false)
		w.pollAndWait()
		w.expectState(task.WaitingReview)
		w.require(len(w.model.tasks[0].alerts) == 0, actsOnce, "the user was alerted: %v", w.model.tasks[0].alerts)
	})
}

func TestAgeRemovesNoWorktree(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.repo.worktrees[0].dirty = w.repo.edit()
		w.merge(w.pulls[0])
		w.startOn("tidy up")
		w.drain()
		for range 3 {
			w.pollAndWait()
			w.now = w.now.AddDate(1, 0, 0)
		}
		w.require(len(w.repo.worktrees) == 2, keepsWork, "%d worktrees are left", len(w.repo.worktrees))
	})
}

func TestAClockThatIsSetBackProlongsNoWait(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.limited[theForge] = w.now.Add(time.Minute)
		w.command(intent{role: moving, task: 1, to: task.ReadyToReview})
		w.drain()
		w.pollAndWait()
		w.model.setClock(-time.Hour)
		w.now = w.now.Add(2 * time.Minute)
		w.pollAndWait()
		w.expectState(task.WaitingReview)
	})
}

func TestACommandOutdatesWhatASlowTrackerWasAskedBefore(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.now = w.now.Add(settleTime)
		known := *w.model.tasks[0].stored.Issue
		w.signal(w.issue(known.Ref), task.StatusEntered, "Under review")

		w.hangsUntil = w.turn + 1
		w.poll()
		w.run(mostSteps)
		w.command(intent{role: parking, task: 1})
		w.outlastPatience()
		w.run(mostSteps)
		w.drain()
		got := w.model.tasks[0].stored.Issue.Status
		w.require(got == known.Status, convergence, "the poll has stored the status %q", got)
	})
}
