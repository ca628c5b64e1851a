package rebase_test

import (
	"path/filepath"
	"strings"

	"pablo/adapters/sim"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// drafted is a task with one commit and a pull request. Most tests begin with one, so while the trunk
// is as the clone has it, the task is put in place directly: `start` and `draft` take ten times the processes.
func (w *world) drafted(title string, files content) task.Task {
	w.Helper()
	if w.repo.Tip(sim.Trunk) != w.first {
		t := w.start(title, "")
		w.commit(t, title, files)
		return w.draft(t)
	}
	origin := task.Remote{Name: "origin", Repo: w.repo.Ref}
	t := task.Task{Project: "app", Title: title, State: task.Draft, ForkPoint: task.ForkPoint{Base: sim.Trunk, Commit: w.first}}
	t.Workplace = task.Workplace{
		Clone: w.clone, Remotes: task.Remotes{Upstream: origin, Push: origin}, Branch: task.Branch(strings.ToLower(title)), Base: sim.Trunk,
		Worktree: filepath.Join(w.dir, "trees", strings.ToLower(title)), MadeBranch: true, MadeWorktree: true, Port: 21000,
	}
	w.git(w.clone, "worktree", "add", "--quiet", "-b", string(t.Branch), t.Worktree)
	w.commit(t, title, files)
	w.git(t.Worktree, "push", "--quiet", "--set-upstream", "origin", "HEAD")
	pull, err := w.repo.Open(sim.NewPull{Branch: t.Branch, Base: sim.Trunk, By: sim.User, Title: title, Draft: true})
	w.must(err)
	seen, err := pull.Observe()
	w.must(err)
	w.must(w.store.Update(func(tx storage.Writer) (err error) {
		t.Created, t.Since = w.now(), w.now()
		if t.ID, err = tx.NextTaskID(); err != nil {
			return err
		}
		return tx.PutTask(t)
	}))
	return w.change(t.ID, func(s *lifecycle.Step) error { s.SeePull(seen); return nil })
}

// change records a step behind the engine's back, as another process would.
func (w *world) change(id task.ID, edit func(*lifecycle.Step) error) (t task.Task) {
	w.Helper()
	settings, _ := w.Load()
	w.must(w.store.Update(func(tx storage.Writer) (err error) {
		if t, err = tx.Task(id); err != nil {
			return err
		}
		step := lifecycle.Begin(t, settings.Projects[0].Rules, w.now())
		if err := edit(step); err != nil {
			return err
		}
		t = step.Task()
		return tx.PutTask(t)
	}))
	return t
}
