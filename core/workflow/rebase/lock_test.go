package rebase_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/expect"
	"pablo/core/lifecycle"
	"pablo/core/poll"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/store"
)

// syncWhileLocked runs the schedule while another holds a task's lock, and returns its warnings.
func (w *world) syncWhileLocked(t task.Task) string {
	w.Helper()
	unlock, err := store.NewLocks(filepath.Join(w.dir, "state")).TryLock(storage.TaskLock(t.ID))
	w.must(err)
	defer unlock()
	report, err := w.SyncDue(w.Context(), poll.Request{Now: true})
	w.must(err)
	return strings.Join(report.Warnings, "\n")
}

func TestTheSchedulePassesOverALockedTaskUntilTheNextPoll(t *testing.T) {
	w := setUp(t)
	w.autoApply()
	locked := w.drafted("Locked", content{"locked.txt": "locked\n"})
	free, _, trunk := w.behind()
	expect.Contains(t, w.syncWhileLocked(locked), "pablo process", "is at work on task 1")
	w.landed(free, trunk, "Work")
	w.stands(locked, locked.PR.Head)
	w.poll(0)
	w.landed(locked, trunk, "Locked")
}

func TestTheScheduledDryRunWaitsForNoLock(t *testing.T) {
	w := setUp(t)
	job, _, _ := w.behind()
	w.change(job.ID, func(s *lifecycle.Step) error {
		s.AddScratch(task.Scratch{Name: "sync", Path: filepath.Join(w.dir, "scratch")})
		return nil
	})
	expect.Contains(t, w.syncWhileLocked(job), "is at work on task 1")
	expect.Same(t, w.detail(job).Sync.Report.Standing, task.Behind)
}

func TestAProjectsBaseIsNeverRewritten(t *testing.T) {
	w := setUp(t)
	w.pushAs(sim.User, "develop", content{"feature.txt": "feature\n"})
	w.configure(func(p *settings.Project) { p.Base = "develop" })
	release := w.adopted("develop", sim.User)
	w.push(sim.Trunk, content{"hotfix.txt": "fix\n"})
	w.refused(release, "is the project's base")
}
