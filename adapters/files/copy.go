package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
)

// Copy brings the files that match the globs from one checkout to another, with their modes.
// It overwrites nothing. When it fails, it still returns the copies that it has made.
func (*Disk) Copy(from, to string, globs []string) (task.Copies, error) {
	if len(globs) == 0 {
		return nil, nil
	}
	source, err := os.OpenRoot(from)
	if err != nil {
		return nil, fmt.Errorf("copy: %w", err)
	}
	defer source.Close()
	target, err := os.OpenRoot(to)
	if err != nil {
		return nil, fmt.Errorf("copy: %w", err)
	}
	defer target.Close()

	names, err := matches(source, globs)
	if err != nil {
		return nil, err
	}
	copies := task.Copies{}
	for _, name := range names {
		digest, err := copyOne(source, target, name)
		switch {
		case err == nil:
			copies[name] = digest
		case !errors.Is(err, fs.ErrExist):
			return copies, fmt.Errorf("cannot copy %s to %s: %w", name, to, err)
		}
	}
	return copies, nil
}

// SaveEdited puts the copies that have changed since into a new private folder under pablo's state.
func (d *Disk) SaveEdited(id task.ID, worktree string, copies task.Copies) (dir string, saved []string, err error) {
	source, err := os.OpenRoot(worktree)
	if absent(err) {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, fmt.Errorf("looking for edited copies: %w", err)
	}
	defer source.Close()

	for _, name := range slices.Sorted(maps.Keys(copies)) {
		now, err := digestOf(source, name)
		if err != nil {
			return "", nil, fmt.Errorf("cannot tell whether %s was edited: %w", name, err)
		}
		if now != "" && now != copies[name] {
			saved = append(saved, name)
		}
	}
	if saved == nil {
		return "", nil, nil
	}
	if dir, err = d.save(id, source, saved); err != nil {
		return "", nil, fmt.Errorf("cannot save the edited %s: %w", strings.Join(saved, ", "), err)
	}
	return dir, saved, nil
}

func (d *Disk) save(id task.ID, source *os.Root, names []string) (string, error) {
	parent := filepath.Join(d.stateDir, "saved")
	if err := os.MkdirAll(parent, privateDir); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, fmt.Sprintf("task-%d-", id))
	if err != nil {
		return "", err
	}
	target, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer target.Close()
	for _, name := range names {
		if _, err := copyOne(source, target, name); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir, nil
}

// copyOne returns fs.ErrExist if the name is taken, and leaves no half-written file.
func copyOne(source, target *os.Root, name string) (task.Digest, error) {
	info, err := source.Lstat(name)
	if err != nil {
		return "", err
	}
	if err := copyFolders(source, target, path.Dir(name)); err != nil {
		return "", err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		destination, err := source.Readlink(name)
		if err != nil {
			return "", err
		}
		return linkDigest(destination), target.Symlink(destination, name)
	}
	in, err := source.Open(name)
	if err != nil {
		return "", err
	}
	defer in.Close()
	out, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return "", err
	}
	digest, err := contentDigest(io.TeeReader(in, out))
	if err = errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close()); err != nil {
		return "", errors.Join(err, target.Remove(name))
	}
	return digest, nil
}

// copyFolders makes the missing ones as private as their originals.
func copyFolders(source, target *os.Root, dir string) error {
	if _, err := target.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := copyFolders(source, target, path.Dir(dir)); err != nil {
		return err
	}
	info, err := source.Stat(dir)
	if err != nil {
		return err
	}
	return target.MkdirAll(dir, info.Mode().Perm()|privateDir)
}

// digestOf is empty if there is no such file or link.
func digestOf(root *os.Root, name string) (task.Digest, error) {
	info, err := root.Lstat(name)
	switch {
	case absent(err), err == nil && !copyable(info.Mode()):
		return "", nil
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeSymlink != 0:
		destination, err := root.Readlink(name)
		return linkDigest(destination), err
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return contentDigest(file)
}

func linkDigest(destination string) task.Digest { return task.Digest("link:" + destination) }

func contentDigest(content io.Reader) (task.Digest, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return task.Digest(hex.EncodeToString(hash.Sum(nil))), err
}
