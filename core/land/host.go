package land

import (
	"context"
	"errors"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
)

// host is what a landing may ask for in one project.
type host struct {
	*Branches
	name task.Project
}

// Lander moves the branches of a project's tasks.
func (b *Branches) Lander(project task.Project) workflow.Lander {
	return workflow.Lander{Host: host{b, project}, Git: b.git}
}

func (h host) View(id task.ID) (lifecycle.TaskView, error) {
	t, err := h.ledger.Task(id)
	return h.ledger.View(h.checkouts.Located(t)).With(h.ledger.Sessions()), err
}

func (h host) Change(id task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	return h.ledger.Change(id, edit)
}

func (h host) Lock(ctx context.Context, id task.ID) (func(), error) {
	return h.ledger.Locks.Lock(ctx, storage.TaskLock(id))
}

func (h host) LockIfFree(id task.ID) (func(), error) {
	unlock, err := h.ledger.Locks.TryLock(storage.TaskLock(id))
	if errors.Is(err, storage.ErrLocked) {
		h.ledger.Warnf("the sync passed over task %d for now, since %s", id, err)
		return nil, &workflow.Obstacle{Why: err.Error()}
	}
	return unlock, err
}

func (h host) IsProjectBase(branch task.Branch) bool {
	project, _ := h.ledger.Settings.Project(h.name)
	return project.Base == branch
}

func (host) Brief(err error) string { return fault.Brief(err) }

func (h host) OpenScratch(ctx context.Context, id task.ID, name string, at task.SHA) (task.Scratch, error) {
	return h.worktrees.OpenScratch(ctx, id, name, at)
}

func (h host) DropScratch(ctx context.Context, id task.ID, name string) error {
	return h.worktrees.RemoveScratch(ctx, id, name, true)
}

func (h host) DiscardScratch(ctx context.Context, id task.ID, name string) error {
	return h.worktrees.RemoveScratch(ctx, id, name, false)
}

// BranchUse finds no use of a branch on a remote that is on no forge.
func (h host) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error) {
	if repo == (task.Repo{}) {
		return task.BranchUse{}, nil
	}
	return h.forge(h.name, repo.Host).BranchUse(ctx, repo, branch)
}
