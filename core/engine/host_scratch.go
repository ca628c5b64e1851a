package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/naming"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
)

// host is the engine as the runner sees it.
type host struct{ *operation }

var _ workflow.Host = host{}

func (o *operation) lander() workflow.Lander { return workflow.Lander{Host: host{o}, Git: o.Git} }

// located is the task with its clone where that is now.
func (o *operation) located(t task.Task) task.Task {
	t.Clone = o.clone(t)
	return t
}

func (h host) View(id task.ID) (lifecycle.TaskView, error) {
	t, err := h.task(id)
	return h.view(h.located(t)), err
}

func (h host) Change(id task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	return h.change(id, edit)
}

func (h host) Lock(ctx context.Context, id task.ID) (func(), error) {
	return h.Locks.Lock(ctx, storage.TaskLock(id))
}

func (host) Brief(err error) string { return fault.Brief(err) }

// OpenScratch records the worktree before it makes it, so that no crash leaves one that nobody knows of.
func (h host) OpenScratch(ctx context.Context, id task.ID, name string, at task.SHA) (task.Scratch, error) {
	if err := h.DropScratch(ctx, id, name); err != nil {
		return task.Scratch{}, err
	}
	parent, err := h.Files.ScratchDir()
	if err != nil {
		return task.Scratch{}, err
	}
	scratch := task.Scratch{Name: name, At: at, Path: h.unusedFolder(parent, task.Branch(fmt.Sprintf("%d-%s", id, naming.Slug(name))))}
	t, err := h.changeWith(id, func(w storage.Writer, s *lifecycle.Step) error {
		others, err := w.Tasks()
		scratch.Port = freePort(others)
		s.Task.Scratches = append(s.Task.Scratches, scratch)
		return errors.Join(err, s.MustBeOpen())
	})
	if err != nil {
		return scratch, err
	}
	if err := h.Git.AddScratch(ctx, h.clone(t), scratch.Path, at); err != nil {
		return scratch, errors.Join(err, h.DiscardScratch(context.WithoutCancel(ctx), id, name))
	}
	h.opened.Store(scratch.Path, true)
	return scratch, h.editScratch(id, name, func(s *task.Scratch) { s.Made = true })
}

func (o *operation) editScratch(id task.ID, name string, edit func(*task.Scratch)) error {
	_, err := o.change(id, func(s *lifecycle.Step) error {
		for i := range s.Task.Scratches {
			if s.Task.Scratches[i].Name == name {
				edit(&s.Task.Scratches[i])
			}
		}
		return nil
	})
	return err
}

func (h host) DropScratch(ctx context.Context, id task.ID, name string) error {
	return h.removeScratch(ctx, id, name, true)
}

func (h host) DiscardScratch(ctx context.Context, id task.ID, name string) error {
	return h.removeScratch(ctx, id, name, false)
}

func (o *operation) removeScratch(ctx context.Context, id task.ID, name string, save bool) error {
	named := func(scratch task.Scratch) bool { return scratch.Name == name }
	t, err := o.task(id)
	i := slices.IndexFunc(t.Scratches, named)
	if err != nil || i < 0 {
		return err
	}
	scratch := t.Scratches[i]
	var troubles []string
	var unsaved error
	if scratch.Made && o.Files.Exists(scratch.Path) {
		if script := o.project(t).Teardown; scratch.SetUp && script != "" {
			if err := o.runTeardown(ctx, t, scratch.Path, o.scratchEnv(t, scratch)); err != nil {
				troubles = append(troubles, fmt.Sprintf("the teardown command failed in %s: %s", scratch.Path, fault.Brief(err)))
			}
		}
		if save {
			unsaved = o.saveScratch(ctx, t, scratch)
		}
		// One that is done with in the run that made it was never handed to a person.
		if _, own := o.opened.Load(scratch.Path); unsaved == nil && (save || !own) {
			unsaved = o.saveUnseen(ctx, t, scratch)
		}
	} else if scratch.Made && o.Files.Exists(o.clone(t)) { // its commits outlast its folder
		unsaved = o.saveStranded(ctx, t, git.Removal{Worktree: scratch.Path, Safe: []task.SHA{scratch.At}})
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if unsaved != nil {
		troubles = append(troubles, fmt.Sprintf("left %s for you to remove, since its work could not be saved: %s", scratch.Path, fault.Brief(unsaved)))
	} else if err := o.Git.RemoveScratch(ctx, o.clone(t), scratch.Path); err != nil {
		return err
	}
	_, err = o.change(id, func(s *lifecycle.Step) error {
		s.Task.Scratches = slices.DeleteFunc(s.Task.Scratches, named)
		for _, trouble := range troubles {
			s.Newsf("%s", trouble)
		}
		return nil
	})
	return err
}

// tearDownScratch runs the teardown that a scratch worktree is owed, and leaves its files.
func (o *operation) tearDownScratch(ctx context.Context, id task.ID, name string) error {
	t, err := o.task(id)
	i := slices.IndexFunc(t.Scratches, func(s task.Scratch) bool { return s.Name == name && s.SetUp })
	if err != nil || i < 0 || o.project(t).Teardown == "" || !o.Files.Exists(t.Scratches[i].Path) {
		return err
	}
	if err := o.runTeardown(ctx, t, t.Scratches[i].Path, o.scratchEnv(t, t.Scratches[i])); err != nil {
		return fmt.Errorf("the teardown command failed: %w", err)
	}
	return o.editScratch(id, name, func(s *task.Scratch) { s.SetUp = false })
}

// saveScratch keeps what only the worktree holds, since a person may have gone on with a session there.
func (o *operation) saveScratch(ctx context.Context, t task.Task, scratch task.Scratch) error {
	status, err := o.Git.Status(ctx, scratch.Path)
	if err != nil || status.Head == scratch.At && len(status.Changes)+len(status.Hidden) == 0 {
		return err
	}
	ref := o.savedRef(t, naming.Slug(scratch.Name))
	if err := o.Git.Rescue(ctx, o.clone(t), scratch.Path, ref); err != nil {
		return err
	}
	_, err = o.change(t.ID, func(s *lifecycle.Step) error {
		s.Notef("saved what was in the scratch worktree %s under %s", scratch.Path, ref)
		return nil
	})
	return err
}

// saveUnseen keeps what git's status does not show of a scratch worktree.
func (o *operation) saveUnseen(ctx context.Context, t task.Task, scratch task.Scratch) error {
	status, err := o.Git.Status(ctx, scratch.Path)
	if err == nil {
		err = o.saveStranded(ctx, t, git.Removal{Worktree: scratch.Path, Safe: []task.SHA{scratch.At, status.Head}})
	}
	if err != nil {
		return err
	}
	return o.setAside(ctx, t, scratch.Path, nil)
}

// scratchEnv is the task's variables, with the scratch worktree's folder and ports in place of its own.
func (o *operation) scratchEnv(t task.Task, scratch task.Scratch) []string {
	t.Worktree, t.Port = scratch.Path, scratch.Port
	return append(o.taskEnv(t), "PABLO_SCRATCH="+scratch.Name)
}

// dropScratches is the effect that clears up after a closed task's syncs and jobs.
func (o *operation) dropScratches(ctx context.Context, t task.Task) (effectResult, error) {
	_ = o.lander().Resume(ctx, t.ID) // for a closed task it only gives the landing up, and says so
	for _, scratch := range t.Scratches {
		if err := o.removeScratch(ctx, t.ID, scratch.Name, true); err != nil {
			return effectResult{}, err
		}
	}
	// The tips from before its rebases go only once the work is merged.
	refs := workflow.Refs(t.ID)
	if !t.Ending.Merged {
		refs += "result"
	}
	if clone := o.clone(t); o.Files.Exists(clone) {
		if err := o.Git.Forget(ctx, clone, refs, t.Remotes.Push, cmp.Or(t.Remotes.Branch, t.Branch)); err != nil {
			return effectResult{}, err
		}
	}
	if len(t.Scratches) == 0 {
		return effectResult{}, nil
	}
	return effectResult{did: "removed " + lifecycle.Count(len(t.Scratches), "scratch worktree")}, nil
}
