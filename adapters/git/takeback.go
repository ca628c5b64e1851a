package git

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/git"
	"pablo/core/task"
)

// creationTag marks the processes that make a worktree, since they outlive a pablo that is killed.
func creationTag(path string) string {
	return fmt.Sprintf("worktree-%.8x", sha256.Sum256([]byte(path)))
}

func (c *Client) tagged(tag string) *Client {
	options := c.options
	options.Env = append(slices.Clip(options.Env), proc.TagVariable+"="+tag)
	return &Client{options: options}
}

// TakeBackWorktree ends an AddWorktree whose caller has died, and removes what it has made.
// A whole worktree or a branch that someone has worked on since is kept.
func (c *Client) TakeBackWorktree(ctx context.Context, worktree git.NewWorktree) (kept bool, _ error) {
	worktree.Path = resolve(worktree.Path)
	if err := proc.KillTagged(creationTag(worktree.Path)); err != nil {
		return false, err
	}
	branches, err := c.Branches(ctx, worktree.Clone)
	if err != nil {
		return false, err
	}
	tip := branches[worktree.Branch]
	if worktree.From != "" && tip != "" && tip != worktree.From {
		return true, nil
	}
	if used, err := c.usedSince(ctx, worktree, tip); used || err != nil {
		return used, err
	}
	if err := c.discard(ctx, worktree.Clone, worktree.Path); err != nil || worktree.From == "" {
		return false, err
	}
	worktrees, err := c.registrations(ctx, worktree.Clone)
	if err != nil || slices.ContainsFunc(worktrees, func(r registration) bool { return r.holds(worktree.Branch) }) {
		return err == nil, err
	}
	return false, c.DeleteBranch(ctx, worktree.Clone, worktree.Branch, worktree.From)
}

// usedSince reports whether the folder holds anything that checking out and copying did not put there.
func (c *Client) usedSince(ctx context.Context, worktree git.NewWorktree, tip task.SHA) (bool, error) {
	if vacant(worktree.Path) {
		if why, err := c.stillInUse(ctx, worktree.Clone, worktree.Path); why != "" || err != nil {
			return why != "", err
		}
		stranded, err := c.Stranded(ctx, git.Removal{Clone: worktree.Clone, Worktree: worktree.Path})
		return len(stranded) > 0, err
	}
	common, record, err := c.recordOf(ctx, worktree.Clone, worktree.Path)
	if err != nil {
		return false, err
	}
	if tip == "" || isGitDir(filepath.Join(worktree.Path, ".git")) {
		return true, nil
	}
	if record.gitDir == "" || record.halfMade() {
		changed, err := c.changedInHalfMade(ctx, checkout{top: worktree.Path, gitDir: common}, tip)
		if len(changed) > 0 {
			err = fmt.Errorf("%s was never checked out whole, and has changes in %s; take them out, and delete the folder", worktree.Path, some(changed))
		}
		return false, err
	}
	found, err := c.inspect(ctx, worktree.Path)
	if err != nil {
		return false, err
	}
	copied := func(path string) bool {
		file, source := filepath.Join(worktree.Path, path), filepath.Join(worktree.Clone, path)
		if link, err := os.Readlink(file); err == nil {
			original, _ := os.Readlink(source) // empty for anything but a link
			return link == original
		}
		original, err := os.ReadFile(source)
		return err == nil && beginningOf(original, file)
	}
	ignored, err := c.irreplaceable(ctx, worktree.Path, nil, func(path string, _ fs.FileInfo) bool { return copied(path) })
	if err != nil {
		return false, err
	}
	stranded, err := c.Stranded(ctx, git.Removal{Clone: worktree.Clone, Worktree: worktree.Path})
	if err != nil || len(stranded) > 0 {
		return err == nil, err
	}
	return found.Head != tip || found.Branch != worktree.Branch || found.Operation != "" || len(found.Hidden) > 0 || record.locked() || len(ignored) > 0 ||
		slices.ContainsFunc(found.Changes, func(change git.Change) bool { return change.Kind != git.New || !copied(change.Path) }), nil
}

// changedInHalfMade needs no index, HEAD or registration. A file that is missing or cut short is no change.
func (c *Client) changedInHalfMade(ctx context.Context, folder checkout, tip task.SHA) ([]string, error) {
	index, err := c.emptyIndex(folder)
	if err != nil {
		return nil, err
	}
	defer index.remove()
	run := func(args ...string) (string, error) {
		return index.run(ctx, call{args: args, env: []string{"GIT_DIR=" + folder.gitDir, "GIT_WORK_TREE=" + folder.top}})
	}
	if _, err := run("read-tree", "--no-sparse-checkout", string(tip)); err != nil {
		return nil, err
	}
	out, err := run("ls-files", "-z", "--modified", "--others")
	return slices.DeleteFunc(records(out), func(path string) bool {
		file := filepath.Join(folder.top, path)
		if gone(file) {
			return true
		}
		whole, err := run("cat-file", "--filters", string(tip)+":"+path)
		return err == nil && beginningOf([]byte(whole), file)
	}), err
}

func beginningOf(whole []byte, file string) bool {
	part, err := os.ReadFile(file)
	return err == nil && bytes.HasPrefix(whole, part)
}

// recordOf finds a worktree's own git folder, if it has one, without git, which fails on one that is half written.
func (c *Client) recordOf(ctx context.Context, clone, path string) (commonDir string, _ checkout, _ error) {
	common, err := c.commonDir(ctx, clone)
	if err != nil {
		return "", checkout{}, err
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // with no worktrees, there is no such folder
	for _, entry := range entries {
		if record := (checkout{top: path, gitDir: filepath.Join(common, "worktrees", entry.Name())}); record.pointsBack() {
			return common, record, nil
		}
	}
	return common, checkout{}, nil
}

// pointsBack reports whether the git folder is on record as that of this very worktree.
func (w checkout) pointsBack() bool {
	link := w.note("gitdir")
	return link != "" && samePath(filepath.Dir(under(w.gitDir, link)), w.top)
}

func (w checkout) locked() bool { return exists(filepath.Join(w.gitDir, "locked")) }

// halfMade goes by the lock that git holds until the last file is written.
func (w checkout) halfMade() bool { return w.gitDir != "" && w.note("locked") == "initializing" }

// discard renames the folder before it deletes it, so that a crash cannot leave what looks like a
// worktree with files deleted. The registration goes last, and so leads the next try here.
func (c *Client) discard(ctx context.Context, clone, path string) error {
	doomed := trashName(path)
	if err := files.RemoveTree(doomed); err != nil {
		return err
	}
	if !vacant(path) {
		noteRemoval(path)
		if err := os.Rename(path, doomed); err != nil {
			return err
		}
		if err := files.RemoveTree(doomed); err != nil {
			return err
		}
	}
	return c.unregister(ctx, clone, path)
}

func trashName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".pablo-removing")
}
