package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/text"
)

// Saved lists all that was kept, oldest first. It warns of each repository that could not be asked.
func (m *Manager) Saved(ctx context.Context, project task.Project) ([]task.Saved, error) {
	if err := m.ledger.Settings.CheckProject(project); err != nil {
		return nil, err
	}
	tasks, err := m.ledger.AllTasks()
	if err != nil {
		return nil, err
	}
	all, err := m.files.SavedFiles()
	if err != nil {
		return nil, err
	}
	asked := map[string]bool{}
	for _, t := range tasks {
		clone := m.checkouts.Clone(t)
		if asked[clone] || !m.files.Exists(clone) {
			continue
		}
		asked[clone] = true
		refs, err := m.git.SavedRefs(ctx, clone, savedRefs)
		if err != nil {
			m.ledger.Warnf("could not look for saved commits in %s: %s", clone, fault.Brief(err))
		}
		for _, saved := range refs {
			saved.Name = strings.TrimPrefix(saved.Ref, savedRefs)
			_, _ = fmt.Sscanf(saved.Name, "%d", &saved.Task) // a ref that the user has named has no task
			all = append(all, saved)
		}
	}
	for i := range all {
		if j := slices.IndexFunc(tasks, func(t task.Task) bool { return t.ID == all[i].Task }); j >= 0 {
			all[i].Project, all[i].Title = tasks[j].Project, tasks[j].Title
		}
	}
	slices.SortStableFunc(all, func(a, b task.Saved) int { return a.At.Compare(b.At) })
	return slices.DeleteFunc(all, func(saved task.Saved) bool { return project != "" && saved.Project != project }), nil
}

// findSaved finds all of the names, or none.
func (m *Manager) findSaved(ctx context.Context, names ...string) ([]task.Saved, error) {
	all, err := m.Saved(ctx, "")
	if err != nil {
		return nil, err
	}
	var found []task.Saved
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		i := slices.IndexFunc(all, func(saved task.Saved) bool { return name != "" && (saved.Name == name || saved.Ref == name) })
		if i < 0 {
			return nil, fmt.Errorf("nothing is saved as %q; `pablo saved` lists the names", name)
		}
		found = append(found, all[i])
	}
	return found, nil
}

// RestoreSaved moves files into a folder, by default the user's, and overwrites nothing. Commits get a
// new branch and worktree, by default beside the project's others, and their ref stays.
func (m *Manager) RestoreSaved(ctx context.Context, name, folder, here string) (did string, _ error) {
	found, err := m.findSaved(ctx, name)
	if err != nil {
		return "", err
	}
	saved := found[0]
	if saved.Ref != "" {
		return m.restoreRef(ctx, saved, folder)
	}
	folder = cmp.Or(folder, here)
	if folder == "" {
		return "", fault.Usagef("your folder is gone; name the one to restore into")
	}
	taken, err := m.files.Restore(saved, folder)
	if err == nil && len(taken) > 0 {
		err = fmt.Errorf("%s already has %s, so that stays in %s, and only the rest is restored; move it away or name another folder",
			folder, text.Line(english.Some(taken)), saved.Place)
	}
	return fmt.Sprintf("restored %s in %s", text.Line(english.Some(saved.Files)), folder), err
}

func (m *Manager) restoreRef(ctx context.Context, saved task.Saved, folder string) (string, error) {
	branches, err := m.git.Branches(ctx, saved.Place)
	if err != nil {
		return "", err
	}
	branch, unused := m.placeToRestore(task.Task{ID: saved.Task, Project: saved.Project, Workplace: task.Workplace{Clone: saved.Place}}, branches)
	worktree := git.NewWorktree{Clone: saved.Place, Path: cmp.Or(folder, unused), Branch: branch, From: saved.Commit}
	return fmt.Sprintf("restored %s as branch %s in %s", saved.Name, branch, worktree.Path), m.git.AddWorktree(ctx, worktree)
}

// DeleteSaved deletes for good, and returns what it has deleted. If a name is unknown, it deletes nothing.
func (m *Manager) DeleteSaved(ctx context.Context, names []string) ([]task.Saved, error) {
	found, err := m.findSaved(ctx, names...)
	for i, saved := range found {
		if saved.Ref != "" {
			err = m.git.DeleteRef(ctx, saved.Place, saved.Ref, saved.Commit)
		} else {
			err = m.files.DeleteSaved(saved)
		}
		if err != nil {
			return found[:i], err
		}
	}
	return found, err
}
