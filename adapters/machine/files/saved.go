package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
)

// Each folder under saved holds files of one worktree, at the paths that they had there. Its name, task-ID or
// task-ID-N, is all the record there is, so no crash can leave one that is not listed.

func (d *Disk) savedDir() string { return filepath.Join(d.stateDir, "saved") }

// SetAside moves files and folders out of a worktree into a new private folder. When it fails, it still
// returns what it has moved, and the rest is where it was.
func (d *Disk) SetAside(id task.ID, worktree string, names []string) (task.Saved, error) {
	saved := task.Saved{Task: id}
	if err := d.claimSaved(&saved); err != nil {
		return saved, fmt.Errorf("cannot set %s aside: %w", names[0], err)
	}
	for _, name := range names {
		take := move
		if path.Base(name) == ".gitignore" {
			take = duplicate // without it, what it ignores would look like new work
		}
		if err := take(filepath.Join(worktree, name), filepath.Join(saved.Place, name)); err != nil {
			pruneEmpty(saved.Place)
			return saved, fmt.Errorf("cannot set %s aside: %w", name, err)
		}
		saved.Files = append(saved.Files, name)
	}
	return saved, nil
}

func (d *Disk) claimSaved(saved *task.Saved) error {
	if err := os.MkdirAll(d.savedDir(), privateDir); err != nil {
		return err
	}
	saved.Name = fmt.Sprintf("task-%d", saved.Task)
	for n := 2; ; n++ {
		saved.Place = filepath.Join(d.savedDir(), saved.Name)
		if err := os.Mkdir(saved.Place, privateDir); !errors.Is(err, fs.ErrExist) {
			return err
		}
		saved.Name = fmt.Sprintf("task-%d-%d", saved.Task, n)
	}
}

// SavedFiles lists the folders that have been set aside, each with what is at its top.
func (d *Disk) SavedFiles() ([]task.Saved, error) {
	entries, err := os.ReadDir(d.savedDir())
	if absent(err) {
		return nil, nil
	}
	var all []task.Saved
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !entry.IsDir() {
			continue
		}
		saved := task.Saved{Name: entry.Name(), Place: filepath.Join(d.savedDir(), entry.Name()), At: info.ModTime()}
		_, _ = fmt.Sscanf(saved.Name, "task-%d", &saved.Task) // a folder that the user has renamed has no task
		_ = filepath.Walk(saved.Place, func(file string, info fs.FileInfo, err error) error {
			if filepath.Dir(file) == saved.Place {
				saved.Files = append(saved.Files, filepath.Base(file))
			}
			if err == nil && !info.IsDir() {
				saved.Size += info.Size()
			}
			return nil // the size is then of what can be read
		})
		all = append(all, saved)
	}
	return all, err
}

// Restore moves what was set aside into a folder, and lists what stays behind because its name is taken there.
func (*Disk) Restore(saved task.Saved, to string) (taken []string, err error) {
	if strings.HasPrefix(to+"/", saved.Place+"/") {
		return nil, fmt.Errorf("%s is where the files are now; name another folder", to)
	}
	if err := os.MkdirAll(to, 0o777); err != nil {
		return nil, err
	}
	defer pruneEmpty(saved.Place)
	return restore(saved.Place, to, ".")
}

func restore(from, to, folder string) (taken []string, _ error) {
	entries, err := os.ReadDir(filepath.Join(from, folder))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		there, err := os.Lstat(target)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = move(source, target)
		case err != nil:
		case there.IsDir() && entry.IsDir() && !isRepository(source):
			var inside []string
			inside, err = restore(from, to, name)
			taken = append(taken, inside...)
		default:
			taken = append(taken, name)
		}
		if err != nil {
			return taken, fmt.Errorf("cannot restore %s: %w", name, err)
		}
	}
	return taken, nil
}

// isRepository knows the folders that mixing with another would ruin.
func isRepository(dir string) bool {
	return slices.ContainsFunc([]string{".git", "HEAD"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// DeleteSaved deletes a folder that was set aside.
func (*Disk) DeleteSaved(saved task.Saved) error { return RemoveTree(saved.Place) }

// pruneEmpty removes a folder if there are only empty folders in it.
func pruneEmpty(dir string) {
	holdsFiles := errors.New("there is a file")
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			return holdsFiles
		}
		return err
	})
	if err == nil {
		_ = os.RemoveAll(dir) // one that stays is listed as empty
	}
}
