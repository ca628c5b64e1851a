package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
)

// Irreplaceable lists the ignored files and folders, those in submodules too, that nothing could make again.
func (c *Client) Irreplaceable(ctx context.Context, worktree string, copies task.CopyStates) ([]string, error) {
	opened, err := c.openCheckout(ctx, worktree)
	if err != nil {
		return nil, err
	}
	made := opened.madeBySetup()
	return c.irreplaceable(ctx, opened.top, copies, func(name string, info fs.FileInfo) bool {
		return copies[name] == task.Unchanged || made[name] == stampOf(info)
	})
}

// sieve sorts the ignored files of one worktree. Names are relative to its top.
type sieve struct {
	*Client
	top string
	// remade reports whether a file is as pablo or the setup command left it.
	remade func(name string, info fs.FileInfo) bool
}

func (c *Client) irreplaceable(ctx context.Context, top string, copies task.CopyStates, remade func(string, fs.FileInfo) bool) ([]string, error) {
	ignored, err := c.ignoredIn(ctx, top, "")
	if err != nil {
		return nil, err
	}
	s := sieve{Client: c, top: top, remade: remade}
	var kept []string
	for _, name := range ignored {
		found, err := s.sift(ctx, name)
		if err != nil {
			return nil, err
		}
		kept = append(kept, found...)
	}
	// An edited copy counts even in a build folder.
	for name, state := range copies {
		if state == task.Edited && covers(ignored, name) && !covers(kept, name) {
			kept = append(kept, name)
		}
	}
	slices.Sort(kept)
	return kept, context.Cause(ctx)
}

// covers reports whether a name is in the list, or inside a folder that is.
func covers(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return other == name || strings.HasPrefix(name, other+"/") })
}

// ignoredIn lists what the patterns match in a folder's repository and its submodules, and not what is inside that.
func (c *Client) ignoredIn(ctx context.Context, top, folder string) ([]string, error) {
	dir := filepath.Join(top, folder)
	out, err := c.run(ctx, call{dir: dir, config: trustOnlyTheDisk, args: []string{
		"status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all",
	}})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, record := range records(out) {
		if name, ignored := strings.CutPrefix(record, "!! "); ignored {
			names = append(names, path.Join(folder, name))
		}
	}
	submodules, _, err := c.unusualEntries(ctx, dir)
	for _, submodule := range submodules {
		if err == nil && exists(filepath.Join(dir, submodule.path, ".git")) {
			var inside []string
			inside, err = c.ignoredIn(ctx, top, path.Join(folder, submodule.path))
			names = append(names, inside...)
		}
	}
	return names, err
}

// sift lists what to keep of a file or folder that git ignores.
func (s sieve) sift(ctx context.Context, name string) ([]string, error) {
	info, err := os.Lstat(s.path(name))
	if gone(s.path(name)) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rebuilt := info.IsDir() && isOutput(s.path(name))
	for dir := path.Dir(name); dir != "." && !rebuilt; dir = path.Dir(dir) {
		rebuilt = toolsOwn(s.path(dir))
	}
	switch {
	case !rebuilt:
		return s.keep(ctx, name, info), nil
	case info.IsDir():
		return s.repositoriesIn(ctx, name), nil
	}
	return nil, nil
}

// keep names a folder in place of its files where all of them are to be kept. What cannot be read is kept.
func (s sieve) keep(ctx context.Context, name string, info fs.FileInfo) []string {
	if !info.IsDir() {
		holdsData := info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0
		if !holdsData || matchesAny(toolFiles, info.Name()) || s.remade(name, info) {
			return nil
		}
		return []string{name}
	}
	if toolsOwn(s.path(name)) {
		return s.repositoriesIn(ctx, name)
	}
	entries, err := os.ReadDir(s.path(name))
	if err != nil {
		return []string{name}
	}
	var kept []string
	whole := true
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		found := []string{child}
		if info, err := entry.Info(); err == nil {
			found = s.keep(ctx, child, info)
		}
		kept, whole = append(kept, found...), whole && slices.Equal(found, []string{child})
	}
	if len(kept) > 0 && (whole || isRepositoryTop(entries)) {
		return []string{name}
	}
	return kept
}

// repositoriesIn finds the user's repositories in a folder that is otherwise a tool's.
func (s sieve) repositoriesIn(ctx context.Context, name string) []string {
	entries, _ := os.ReadDir(s.path(name)) // a folder that cannot be read was closed by its tool
	if isRepositoryTop(entries) {
		if s.holdsWork(ctx, s.path(name)) {
			return []string{name}
		}
		return nil
	}
	var kept []string
	for _, entry := range entries {
		if entry.IsDir() {
			kept = append(kept, s.repositoriesIn(ctx, path.Join(name, entry.Name()))...)
		}
	}
	return kept
}

// holdsWork tells a repository that someone has worked in from one that a package manager has cloned.
// One that git cannot vouch for does.
func (c *Client) holdsWork(ctx context.Context, dir string) bool {
	found, err := c.inspect(ctx, dir)
	if err != nil || len(found.unsaved()) > 0 {
		return true
	}
	if unpushed, err := c.unpushedIn(ctx, found.gitDir); err != nil || len(unpushed) > 0 {
		return true
	}
	ignored, err := c.Irreplaceable(ctx, dir, nil)
	return err != nil || len(ignored) > 0
}

func (s sieve) path(name string) string { return filepath.Join(s.top, name) }

// isRepositoryTop knows a checkout and a bare repository.
func isRepositoryTop(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	return has(".git") || has("HEAD") && has("objects") && has("refs")
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // one that cannot be read has none to offer
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
