package rebase_test

import (
	"context"

	"pablo/adapters/git"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// killed unwinds pablo from where it is. Only its locks are let go, as they are when a process dies.
type killed struct{}

func survive(work func()) {
	defer func() {
		if cause := recover(); cause != nil && cause != (killed{}) {
			panic(cause)
		}
	}()
	work()
}

func (w *world) onStep(do func(step string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.atStep = do
}

// at does something once, when pablo comes to a step.
func (w *world) at(wanted string, do func()) {
	w.onStep(func(step string) {
		if step == wanted {
			w.onStep(nil)
			do()
		}
	})
}

func (w *world) step(name string) {
	w.mu.Lock()
	do := w.atStep
	w.mu.Unlock()
	if do != nil {
		do(name)
	}
}

// watchedGit is real git that lets a test act between pablo's steps.
type watchedGit struct {
	*git.Client
	w *world
}

func (g watchedGit) watch(name string, do func() error) error {
	g.w.step("before " + name)
	err := do()
	g.w.step("after " + name)
	return err
}

func (g watchedGit) Mirror(ctx context.Context, clone string, remote task.Remote, branches []task.Branch) error {
	g.w.fetches.Add(1)
	return g.watch("fetch", func() error { return g.Client.Mirror(ctx, clone, remote, branches) })
}

func (g watchedGit) AddScratch(ctx context.Context, clone, path string, at task.SHA) error {
	return g.watch("checkout", func() error { return g.Client.AddScratch(ctx, clone, path, at) })
}

func (g watchedGit) Rebase(ctx context.Context, dir string, branch task.Branch, plan task.Rebase) (progress rebase.Progress, err error) {
	err = g.watch("rebase", func() error { progress, err = g.Client.Rebase(ctx, dir, branch, plan); return err })
	return progress, err
}

func (g watchedGit) Keep(ctx context.Context, clone, ref string, commit task.SHA) error {
	return g.watch("backup", func() error { return g.Client.Keep(ctx, clone, ref, commit) })
}

func (g watchedGit) Publish(ctx context.Context, dir string, remote task.Remote, branch task.Branch, commit, lease task.SHA) error {
	return g.watch("push", func() error { return g.Client.Publish(ctx, dir, remote, branch, commit, lease) })
}

func (g watchedGit) Move(ctx context.Context, move workflow.Move) error {
	return g.watch("move", func() error {
		if g.w.cutting.CompareAndSwap(true, false) {
			g.w.cutOff(move, func() { _ = g.Client.Move(ctx, move) })
		}
		return g.Client.Move(ctx, move)
	})
}

func (g watchedGit) RemoveScratch(ctx context.Context, clone, path string) error {
	return g.watch("removal", func() error { return g.Client.RemoveScratch(ctx, clone, path) })
}
