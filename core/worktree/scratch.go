package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/naming"
	"pablo/core/task"
	"pablo/core/workflow"
)

// OpenScratch records the worktree before it makes it, so that no crash leaves one that nobody knows of.
func (m *Manager) OpenScratch(ctx context.Context, id task.ID, name string, at task.SHA) (task.Scratch, error) {
	if err := m.RemoveScratch(ctx, id, name, true); err != nil {
		return task.Scratch{}, err
	}
	parent, err := m.files.ScratchDir()
	if err != nil {
		return task.Scratch{}, err
	}
	scratch := task.Scratch{Name: name, At: at, Path: m.UnusedFolder(parent, task.Branch(fmt.Sprintf("%d-%s", id, naming.Slug(name))))}
	t, err := m.ledger.ChangeWith(id, func(tx *ledger.Tx, s *lifecycle.Step) error {
		others, err := tx.Tasks()
		scratch.Port = ledger.FreePort(others)
		s.AddScratch(scratch)
		return errors.Join(err, s.MustBeOpen())
	})
	if err != nil {
		return scratch, err
	}
	if err := m.git.AddScratch(ctx, m.checkouts.Clone(t), scratch.Path, at); err != nil {
		return scratch, errors.Join(err, m.RemoveScratch(context.WithoutCancel(ctx), id, name, false))
	}
	m.opened.Store(scratch.Path, true)
	return scratch, m.ledger.Record(id, func(s *lifecycle.Step) { s.ScratchMade(name) })
}

// RemoveScratch runs the teardown and removes a scratch worktree. With save, the work in it is first put under a ref.
func (m *Manager) RemoveScratch(ctx context.Context, id task.ID, name string, save bool) error {
	t, err := m.ledger.Task(id)
	i := slices.IndexFunc(t.Scratches, func(scratch task.Scratch) bool { return scratch.Name == name })
	if err != nil || i < 0 {
		return err
	}
	scratch := t.Scratches[i]
	var troubles []string
	var unsaved error
	if scratch.Made && m.files.Exists(scratch.Path) {
		if script := m.ledger.Project(t).Teardown; scratch.SetUp && script != "" {
			if err := m.tearDown(ctx, t, scratch); err != nil {
				troubles = append(troubles, fmt.Sprintf("the teardown command failed in %s: %s", scratch.Path, fault.Brief(err)))
			}
		}
		if save {
			unsaved = m.saveScratch(ctx, t, scratch)
		}
		// One that is done with in the run that made it was never handed to a person.
		if _, own := m.opened.Load(scratch.Path); unsaved == nil && (save || !own) {
			unsaved = m.saveHidden(ctx, t, scratch)
		}
	} else if scratch.Made && m.files.Exists(m.checkouts.Clone(t)) { // its commits outlast its folder
		unsaved = m.saveReflog(ctx, t, git.Removal{Worktree: scratch.Path, Safe: []task.SHA{scratch.At}})
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if unsaved != nil {
		troubles = append(troubles, fmt.Sprintf("left %s for you to remove, since its work could not be saved: %s", scratch.Path, fault.Brief(unsaved)))
	} else if err := m.git.RemoveScratch(ctx, m.checkouts.Clone(t), scratch.Path); err != nil {
		return err
	}
	return m.ledger.Record(id, func(s *lifecycle.Step) {
		s.RemoveScratch(name)
		for _, trouble := range troubles {
			s.Newsf("%s", trouble)
		}
	})
}

// TearDownScratch runs the teardown that a scratch worktree is owed, and leaves its files.
func (m *Manager) TearDownScratch(ctx context.Context, id task.ID, name string) error {
	t, err := m.ledger.Task(id)
	i := slices.IndexFunc(t.Scratches, func(s task.Scratch) bool { return s.Name == name && s.SetUp })
	if err != nil || i < 0 || m.ledger.Project(t).Teardown == "" || !m.files.Exists(t.Scratches[i].Path) {
		return err
	}
	if err := m.tearDown(ctx, t, t.Scratches[i]); err != nil {
		return fmt.Errorf("the teardown command failed: %w", err)
	}
	return m.ledger.Record(id, func(s *lifecycle.Step) { s.ScratchSetUp(name, false) })
}

// tearDown shows the command none of an agent's files, since it is not confined.
func (m *Manager) tearDown(ctx context.Context, t task.Task, scratch task.Scratch) error {
	return m.git.AsSealed(ctx, scratch.Path, func() error { return m.RunTeardown(ctx, t, scratch.Path, m.checkouts.ScratchEnv(t, scratch)) })
}

// saveScratch keeps what only the worktree holds, since a person may have gone on with a session there.
func (m *Manager) saveScratch(ctx context.Context, t task.Task, scratch task.Scratch) error {
	status, err := m.git.Status(ctx, scratch.Path)
	if err != nil || status.Head == scratch.At && len(status.Changes)+len(status.Hidden) == 0 {
		return err
	}
	ref := m.savedRef(t, naming.Slug(scratch.Name))
	if err := m.git.Rescue(ctx, m.checkouts.Clone(t), scratch.Path, ref); err != nil {
		return err
	}
	return m.ledger.Record(t.ID, func(s *lifecycle.Step) {
		s.Notef("saved what was in the scratch worktree %s under %s", scratch.Path, ref)
	})
}

// saveHidden keeps what git's status does not show of a scratch worktree.
func (m *Manager) saveHidden(ctx context.Context, t task.Task, scratch task.Scratch) error {
	status, err := m.git.Status(ctx, scratch.Path)
	if err == nil {
		err = m.saveReflog(ctx, t, git.Removal{Worktree: scratch.Path, Safe: []task.SHA{scratch.At, status.Head}})
	}
	if err != nil {
		return err
	}
	return m.setAside(ctx, t, scratch.Path, nil)
}

// RemoveScratches removes all of a closed task's scratch worktrees, and the refs that pablo kept for it.
func (m *Manager) RemoveScratches(ctx context.Context, t task.Task) error {
	for _, scratch := range t.Scratches {
		if err := m.RemoveScratch(ctx, t.ID, scratch.Name, true); err != nil {
			return err
		}
	}
	// The tips from before its rebases go only once the work is merged.
	refs := workflow.Refs(t.ID)
	if !t.Ending.Merged {
		refs += "result"
	}
	clone := m.checkouts.Clone(t)
	if !m.files.Exists(clone) {
		return nil
	}
	return m.git.Forget(ctx, clone, refs, t.Remotes.Push, cmp.Or(t.Remotes.Branch, t.Branch))
}

// RemakeScratch brings a scratch worktree back, at the task's tip and with no setup, for a session that cannot go on elsewhere.
func (m *Manager) RemakeScratch(ctx context.Context, t task.Task, name string) (task.Scratch, error) {
	if m.ledger.ByAgent {
		return task.Scratch{}, errors.New("the session's folder is gone, and an agent may not make one")
	}
	status, err := m.git.Status(ctx, t.Worktree)
	if err != nil {
		return task.Scratch{}, err
	}
	return m.OpenScratch(ctx, t.ID, name, status.Head)
}
