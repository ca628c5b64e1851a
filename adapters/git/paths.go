package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pablo/core/lists"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// gone is stricter than !exists: what cannot be looked at may still be there.
func gone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// vacant reports whether there is nothing at the path, or an empty folder.
func vacant(path string) bool {
	entries, err := os.ReadDir(path)
	return gone(path) || err == nil && len(entries) == 0
}

// resolve follows the symbolic links in as much of the path as exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// samePath also holds for two spellings on a disk that ignores letter case.
func samePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return resolve(a) == resolve(b)
}

// under takes a relative path as relative to dir.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // one that cannot be read has none to offer
	return lists.Map(entries, fs.DirEntry.Name)
}

func removeFiles(paths ...string) error {
	for _, file := range paths {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
