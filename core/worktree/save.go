package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// savedRefs holds the commits that would have gone with a worktree or a branch.
const savedRefs = "refs/pablo/saved/"

// savedRef is a new ref's name. what tells it from the task's others, and may be empty.
func (m *Manager) savedRef(t task.Task, what string) string {
	if what != "" {
		what += "-"
	}
	return fmt.Sprintf("%s%d-%s%s", savedRefs, t.ID, what, m.ledger.Now().UTC().Format("20060102-150405.000"))
}

// setAside moves the files that must not go into a ref out of a worktree, before that is removed.
func (m *Manager) setAside(ctx context.Context, t task.Task, worktree string, copies task.Copies) error {
	if err := m.saveIgnored(ctx, t, worktree, copies); err != nil {
		return err
	}
	dir, bundles, err := m.git.BundleSubmodules(ctx, worktree)
	if err != nil || len(bundles) == 0 {
		return err
	}
	return m.saveFiles(ctx, t, worktree, "commits that no branch of a submodule holds, as", dir, bundles)
}

// saveIgnored keeps the ignored files and untracked secrets that nothing could make again. No ref holds them, since a ref can be pushed.
func (m *Manager) saveIgnored(ctx context.Context, t task.Task, worktree string, copies task.Copies) error {
	names, err := m.git.Irreplaceable(ctx, worktree, m.copyStates(ctx, t, worktree, copies))
	if err != nil || len(names) == 0 {
		return err
	}
	return m.saveFiles(ctx, t, worktree, "the ignored", worktree, names)
}

// copyStates counts a copy as edited if its original has changed or gone, since it may then be the only one.
func (m *Manager) copyStates(ctx context.Context, t task.Task, worktree string, copies task.Copies) task.CopyStates {
	states := m.files.CopyStates(worktree, copies)
	if len(states) == 0 {
		return nil
	}
	source, _ := m.git.Locate(ctx, m.ledger.Project(t).Path) // a project that is gone has no originals
	originals := m.files.CopyStates(source.Worktree, copies)
	for name := range states {
		if originals[name] != task.Unchanged {
			states[name] = task.Edited
		}
	}
	return states
}

// saveFiles moves nothing unless the worktree can go.
func (m *Manager) saveFiles(ctx context.Context, t task.Task, worktree, what, dir string, names []string) error {
	if err := m.git.CheckRemovable(ctx, m.checkouts.Clone(t), worktree); err != nil {
		return err
	}
	saved, failure := m.files.SetAside(t.ID, dir, names)
	if len(saved.Files) == 0 {
		return failure
	}
	err := m.ledger.Record(t.ID, func(s *lifecycle.Step) {
		s.Newsf("saved %s %s (`pablo saved restore %s` gets that back) in %s", what, text.Line(english.Some(saved.Files)), saved.Name, saved.Place)
	})
	return errors.Join(failure, err)
}

// saveReflog keeps the commits that only a reflog holds, since that goes with its worktree or branch.
func (m *Manager) saveReflog(ctx context.Context, t task.Task, going git.Removal) error {
	going.Clone = m.checkouts.Clone(t)
	tips, err := m.git.Stranded(ctx, going)
	if err != nil || len(tips) == 0 {
		return err
	}
	ref := m.savedRef(t, "reflog")
	if err := m.git.Rescue(ctx, going.Clone, "", ref, tips...); err != nil {
		return err
	}
	short := lists.Map(tips, task.SHA.Short)
	return m.ledger.Record(t.ID, func(s *lifecycle.Step) {
		s.Notef("saved %s, which no branch holds, under %s", english.Some(short), ref)
	})
}

// placeToRestore is a branch and a folder for work that was saved under a ref. A worktree of its own leaves
// the user's checkout alone, and a bare repository has none to switch.
func (m *Manager) placeToRestore(t task.Task, branches map[task.Branch]task.SHA) (task.Branch, string) {
	branch := task.Branch(fmt.Sprintf("saved-%d", t.ID))
	for n := 2; branches[branch] != ""; n++ {
		branch = task.Branch(fmt.Sprintf("saved-%d-%d", t.ID, n))
	}
	return branch, m.UnusedFolder(cmp.Or(m.ledger.Project(t).Worktrees, filepath.Dir(cmp.Or(t.Worktree, t.Clone))), branch)
}

// NoteSetup runs a setup and records the files that it makes, so that a clean-up need not save them.
func (m *Manager) NoteSetup(ctx context.Context, setup git.SetupRun, copies task.Copies, run func() error) error {
	var err error
	if !setup.Unattended {
		setup.Before, err = m.git.Irreplaceable(ctx, setup.Worktree, m.files.CopyStates(setup.Worktree, copies))
	}
	setup.Began = m.ledger.Now()
	failure := run()
	if err == nil {
		setup.Copies = m.files.CopyStates(setup.Worktree, copies)
		_ = m.git.NoteSetup(ctx, setup)
	}
	return failure
}
