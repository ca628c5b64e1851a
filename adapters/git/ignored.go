package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// Irreplaceable lists what no ref is to hold and nothing could make again: ignored files and folders,
// those in submodules too, and untracked secrets.
func (c *Client) Irreplaceable(ctx context.Context, worktree string, copies task.CopyStates) ([]string, error) {
	opened, err := c.openCheckout(ctx, worktree)
	if err != nil {
		return nil, err
	}
	made := opened.madeBySetup()
	return c.irreplaceable(ctx, opened.top, copies, func(name string, info fs.FileInfo) bool {
		return copies[name] == task.Unchanged || made[name] == stampOf(info) || made[name] == asInClone && opened.hasTwin(name)
	})
}

// ignoredFiles are those of one worktree. Names are relative to its top.
type ignoredFiles struct {
	*Client
	top string
	// remade reports whether a file is as pablo or the setup command left it.
	remade func(name string, info fs.FileInfo) bool
	// kinds remembers those of the folders that git does not ignore.
	kinds map[string]folderKind
}

func (c *Client) irreplaceable(ctx context.Context, top string, copies task.CopyStates, remade func(string, fs.FileInfo) bool) ([]string, error) {
	ignored, untracked, err := c.ignoredIn(ctx, top, "")
	if err != nil {
		return nil, err
	}
	secrets, err := c.untrackedSecrets(ctx, top, untracked)
	if err != nil {
		return nil, err
	}
	files := ignoredFiles{Client: c, top: top, remade: remade, kinds: map[string]folderKind{".": ownFolder}}
	var kept []string
	for _, name := range secrets {
		kept = append(kept, files.keptOfFile(name, ownFolder)...)
	}
	for _, name := range ignored {
		kept = append(kept, files.keptOf(ctx, name)...)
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
// The untracked files are those of the folder's own repository.
func (c *Client) ignoredIn(ctx context.Context, top, folder string) (ignored []string, untracked []git.Change, _ error) {
	dir := filepath.Join(top, folder)
	out, err := c.run(ctx, call{dir: dir, config: noStatusCaches, args: []string{
		"status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all",
	}})
	if err != nil {
		return nil, nil, err
	}
	for _, record := range records(out) {
		switch name := path.Join(folder, record[3:]); record[:2] {
		case "!!":
			ignored = append(ignored, name)
		case "??", " A":
			untracked = append(untracked, git.Change{Path: name, Kind: git.New})
		}
	}
	submodules, _, err := c.unusualEntries(ctx, dir)
	for _, submodule := range submodules {
		if err == nil && exists(filepath.Join(dir, submodule.path, ".git")) {
			var inside []string
			inside, _, err = c.ignoredIn(ctx, top, path.Join(folder, submodule.path))
			ignored = append(ignored, inside...)
		}
	}
	return ignored, untracked, err
}

// keptOf lists what to keep of a file or folder that git ignores.
func (f ignoredFiles) keptOf(ctx context.Context, name string) []string {
	parent := f.kindAround(ctx, path.Dir(name))
	if info, err := os.Lstat(f.path(name)); err == nil && info.IsDir() {
		return f.keptOfFolder(ctx, name, kindOfIgnored(f.path(name), parent))
	}
	return f.keptOfFile(name, parent)
}

// kindAround is that of a folder with ignored files in it. One with tracked files is a person's, whatever a tool has left there.
func (f ignoredFiles) kindAround(ctx context.Context, dir string) folderKind {
	kind, known := f.kinds[dir]
	if known {
		return kind
	}
	parent := f.kindAround(ctx, path.Dir(dir))
	kind = kindOf(f.path(dir), parent)
	if kind != ownFolder && parent == ownFolder {
		if tracked, err := f.read(ctx, f.path(dir), "ls-files"); err != nil || tracked != "" {
			kind = ownFolder
		}
	}
	f.kinds[dir] = kind
	return kind
}

// keptOfFile keeps one that cannot be looked at.
func (f ignoredFiles) keptOfFile(name string, folder folderKind) []string {
	if folder.rebuilds(f.path(name)) || gone(f.path(name)) {
		return nil
	}
	if info, err := os.Lstat(f.path(name)); err == nil {
		if holdsData := info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0; !holdsData || f.remade(name, info) {
			return nil
		}
	}
	return []string{name}
}

// keptOfFolder names a person's folder in place of its files where all of them are to be kept. A repository is kept whole or not at all.
func (f ignoredFiles) keptOfFolder(ctx context.Context, name string, kind folderKind) []string {
	entries, err := os.ReadDir(f.path(name))
	switch {
	case err != nil && kind < outputFolder: // any other was closed by its tool
		return []string{name}
	case isRepositoryTop(entries) && kind != ownFolder:
		if f.holdsWork(ctx, f.path(name)) {
			return []string{name}
		}
		return nil
	}
	var kept []string
	whole := kind == ownFolder
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		var found []string
		if entry.IsDir() {
			found = f.keptOfFolder(ctx, child, kindOf(f.path(child), kind))
		} else {
			found = f.keptOfFile(child, kind)
		}
		kept, whole = append(kept, found...), whole && slices.Equal(found, []string{child})
	}
	if len(kept) > 0 && (whole || isRepositoryTop(entries)) {
		return []string{name}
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
	if logged, err := c.inModule(ctx, found.gitDir, "rev-list", "--max-count=1", "--reflog", "--not", "--remotes", "--"); err != nil || logged != "" {
		return true
	}
	ignored, err := c.Irreplaceable(ctx, dir, nil)
	return err != nil || len(ignored) > 0
}

func (f ignoredFiles) path(name string) string { return filepath.Join(f.top, name) }

// isRepositoryTop knows a checkout and a bare repository.
func isRepositoryTop(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	return has(".git") || has("HEAD") && has("objects") && has("refs")
}

// untrackedSecrets lists the new files that look like secrets, and that the user has not staged.
// They are set aside with the ignored files, since a ref can be pushed.
func (c *Client) untrackedSecrets(ctx context.Context, top string, changes []git.Change) ([]string, error) {
	untracked := lists.Filter(changes, func(change git.Change) bool { return change.Untracked() })
	if len(untracked) == 0 {
		return nil, nil
	}
	var secrets []string
	err := c.ReadChanges(ctx, top, untracked, func(file git.ChangedFile) {
		if text.WhySecret(file.Path, file.Start) != "" {
			secrets = append(secrets, file.Path)
		}
	})
	return secrets, err
}
