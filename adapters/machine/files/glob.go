package files

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// matches lists the files and links that the globs name, or that are in a folder which they name.
// As in .gitignore, one with no slash matches at any depth, but only among the project's own files.
func matches(checkout *os.Root, globs []string) ([]string, error) {
	view := checkoutView{FS: checkout.FS(), root: checkout}
	own := sync.OnceValue(func() []string { return slices.Collect(ownFiles(checkout.FS(), func(string) bool { return true })) })
	var names []string
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && copyable(entry.Type()) {
			names = append(names, name)
		}
		return err
	}
	for _, glob := range globs {
		pattern := path.Clean(glob)
		if pattern == "." || !fs.ValidPath(pattern) {
			return nil, fmt.Errorf(`copy: %q names nothing inside the checkout; give a relative path such as ".env"`, glob)
		}
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("copy: %q is not a valid glob; close its brackets, or put a backslash before them", glob)
		}
		found, err := doublestar.Glob(view, pattern, doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("copy: matching %q: %w", glob, err)
		}
		if !strings.Contains(glob, "/") {
			found = append(found, slices.DeleteFunc(slices.Clone(own()), func(name string) bool { return !doublestar.MatchUnvalidated(pattern, path.Base(name)) })...)
		}
		for _, name := range found {
			if err := fs.WalkDir(view, name, collect); err != nil && !absent(err) {
				return nil, fmt.Errorf("copy: matching %q: %w", glob, err)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// notOwn are the usual folders of dependencies, builds and caches.
var notOwn = strings.Fields(`.git node_modules bower_components vendor Pods deps site-packages venv .venv .tox __pycache__ .bundle .yarn .pnpm-store
	.terraform .gradle .cache .direnv .turbo .next .nuxt .output .svelte-kit .dart_tool target build _build dist out obj coverage`)

// ownFiles names a checkout's files and folders. It stays out of what tools have filled, what cannot be read, and the repositories to skip.
func ownFiles(checkout fs.FS, skip func(repository string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folders := []string{"."}; len(folders) > 0; folders = folders[1:] {
			entries, _ := fs.ReadDir(checkout, folders[0])
			isForeign := func(entry fs.DirEntry) bool {
				return entry.Name() == "CACHEDIR.TAG" || entry.Name() == "pyvenv.cfg" || entry.Name() == ".git" && skip(folders[0])
			}
			if folders[0] != "." && slices.ContainsFunc(entries, isForeign) {
				continue
			}
			for _, entry := range entries {
				name := path.Join(folders[0], entry.Name())
				if !yield(name) {
					return
				}
				if entry.IsDir() && !slices.Contains(notOwn, entry.Name()) {
					folders = append(folders, name)
				}
			}
		}
	}
}

func copyable(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

// checkoutView is a checkout without git's own files, or the worktrees that are kept inside it.
type checkoutView struct {
	fs.FS
	root *os.Root
}

// Stat takes a link for itself, wherever it leads.
func (v checkoutView) Stat(name string) (fs.FileInfo, error) {
	if insideGit(name) {
		return nil, fs.ErrNotExist
	}
	return v.root.Lstat(name)
}

func (v checkoutView) ReadDir(name string) ([]fs.DirEntry, error) {
	if insideGit(name) {
		return nil, fs.ErrNotExist
	}
	entries, err := fs.ReadDir(v.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return insideGit(entry.Name()) || entry.IsDir() && v.isWorktree(path.Join(name, entry.Name()))
	}), err
}

// isWorktree is false for a submodule, whose .git file points into a modules folder.
func (v checkoutView) isWorktree(dir string) bool {
	pointer, err := v.root.ReadFile(path.Join(dir, ".git"))
	return err == nil && path.Base(path.Dir(strings.TrimSpace(string(pointer)))) == "worktrees"
}

func insideGit(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}
