package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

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
	// A monorepo's folder may be newer than the commit that is checked out.
	if err := os.MkdirAll(to, 0o777); err != nil {
		return nil, fmt.Errorf("copy: %w", err)
	}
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

// CopyStates says which copies have changed since. One that cannot be read has; one that is gone is left out.
func (*Disk) CopyStates(worktree string, copies task.Copies) task.CopyStates {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return nil
	}
	defer root.Close()
	states := task.CopyStates{}
	for name, digest := range copies {
		switch now, err := digestOf(root, name); {
		case err == nil && now == digest:
			states[name] = task.Unchanged
		case err != nil || now != "":
			states[name] = task.Edited
		}
	}
	return states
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
	err = errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close())
	if err != nil {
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
