package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// move renames a file or folder to a name that is free. Where that cannot be done, as between two disks, it
// copies, and deletes the original only once the copy is whole and on the disk.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), privateDir); err != nil {
		return err
	}
	if os.Rename(from, to) == nil {
		return nil
	}
	if err := duplicate(from, to); err != nil {
		return err
	}
	_ = RemoveTree(from) // what stays is there twice
	return nil
}

// partial ends the name of a copy that is not whole yet.
const partial = ".pablo-partial"

func duplicate(from, to string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), privateDir), RemoveTree(to+partial)); err != nil {
		return err
	}
	if err := copyTree(from, to+partial); err != nil {
		return errors.Join(err, RemoveTree(to+partial))
	}
	if err := os.Rename(to+partial, to); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(to))
}

// copyTree keeps modes, times and links. Sockets and pipes hold nothing, and are left out.
func copyTree(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		destination, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(destination, to)
	case info.IsDir():
		err = copyFolder(from, to, info.Mode().Perm()|privateDir)
	case info.Mode().IsRegular():
		err = copyFile(from, to, info.Mode().Perm())
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func copyFolder(from, to string, mode fs.FileMode) error {
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.Mkdir(to, mode)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = copyTree(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()))
	}
	if err != nil {
		return err
	}
	return syncFolder(to)
}

func copyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(mode), out.Sync(), out.Close())
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = folder.Sync() // some disks cannot
	return folder.Close()
}

// RemoveTree also gets through read-only folders, such as those of Go's module cache.
func RemoveTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, privateDir) // RemoveAll reports what this could not open up
		}
		return nil
	})
	if err := os.RemoveAll(root); err != nil {
		return fmt.Errorf("cannot delete %s: %w", root, err)
	}
	return nil
}
