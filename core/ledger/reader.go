package ledger

import (
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

// Viewer is the half of a store that reads.
type Viewer interface {
	View(read func(storage.Reader) error) error
}

// Reader is the half of the ledger that changes no record. It holds the settings that one call runs under.
type Reader struct {
	Settings settings.Settings
	Locks    storage.Locks
	// OpenSessions, if set, lists the sessions that people have open.
	OpenSessions func() []task.OpenSession

	store Viewer
	clock func() time.Time
}

// Now has no monotonic reading, so that time asleep counts.
func (r *Reader) Now() time.Time { return r.clock().Round(0) }

// Project is the settings of a task's project.
func (r *Reader) Project(t task.Task) settings.Project {
	project, _ := r.Settings.Project(t.Project)
	project.Rules.Several = r.Several()
	project.Rules.NoBuilder = project.Agents.Profiles[task.Builder].Harness == agent.NoHarness
	return project
}

// View puts a task under its project's rules.
func (r *Reader) View(t task.Task) lifecycle.TaskView {
	return lifecycle.View(t, r.Project(t).Rules, r.Now())
}

// Spoken is what a sentence calls a task.
func (r *Reader) Spoken(t task.Task) string { return task.Spoken(t.Name(r.Several())) }

// Several reports whether there are projects whose issues' numbers could clash.
func (r *Reader) Several() bool { return len(r.Settings.Projects) > 1 }

// Sessions lists those that people have open now.
func (r *Reader) Sessions() []task.OpenSession {
	if r.OpenSessions == nil {
		return nil
	}
	return r.OpenSessions()
}

// Step begins a step that is not stored, to see what would happen.
func (r *Reader) Step(t task.Task) *lifecycle.Step {
	project := r.Project(t)
	project.Rules.Writers = project.Writers()
	return lifecycle.Begin(t, project.Rules, r.Now())
}

// Read gets something in one transaction.
func Read[T any](r *Reader, get func(storage.Reader) (T, error)) (value T, _ error) {
	err := r.store.View(func(records storage.Reader) (err error) {
		value, err = get(records)
		return err
	})
	return value, err
}

// Task finds a task, archived or not.
func (r *Reader) Task(id task.ID) (task.Task, error) {
	return Read(r, func(records storage.Reader) (task.Task, error) { return storage.FindTask(records, id) })
}

// Tasks lists those that are not archived.
func (r *Reader) Tasks() ([]task.Task, error) { return Read(r, storage.Reader.Tasks) }

// Archived lists the others.
func (r *Reader) Archived() ([]task.Task, error) { return Read(r, storage.Reader.Archived) }

// AllTasks lists both.
func (r *Reader) AllTasks() ([]task.Task, error) { return Read(r, storage.AllTasks) }

// Shared is what belongs to no one task.
func (r *Reader) Shared() (task.Shared, error) { return Read(r, storage.Reader.Shared) }

// TasksAndShared reads Tasks and Shared at one moment.
func (r *Reader) TasksAndShared() (tasks []task.Task, _ task.Shared, _ error) {
	shared, err := Read(r, func(records storage.Reader) (_ task.Shared, err error) {
		tasks, err = records.Tasks()
		if err != nil {
			return task.Shared{}, err
		}
		return records.Shared()
	})
	return tasks, shared, err
}

// Run finds a run.
func (r *Reader) Run(id task.RunID) (task.Run, error) {
	return Read(r, func(records storage.Reader) (task.Run, error) { return storage.FindRun(records, id) })
}

// RunsOf lists a task's runs.
func (r *Reader) RunsOf(id task.ID) ([]task.Run, error) {
	return Read(r, func(records storage.Reader) ([]task.Run, error) { return records.RunsOf(id) })
}

// ActiveRuns lists the runs that have yet to end.
func (r *Reader) ActiveRuns() ([]task.Run, error) { return Read(r, storage.Reader.ActiveRuns) }

// Lessons lists what the fix loop has learnt.
func (r *Reader) Lessons() ([]task.Lesson, error) { return Read(r, storage.Reader.Lessons) }
