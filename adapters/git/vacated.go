package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"pablo/adapters/machine/shell"
)

// removalNote marks, in a worktree's git folder, that it is pablo who is taking the files away.
const removalNote = "pablo-removing"

// stillInUse says why the registration of a folder that is gone must stay, with the cure, or nothing.
// The folder may only have been moved with mv, which git does not notice.
func (c *Client) stillInUse(ctx context.Context, clone, path string) (string, error) {
	_, record, err := c.recordOf(ctx, clone, path)
	if err != nil || record.gitDir == "" || record.halfMade() || exists(filepath.Join(record.gitDir, removalNote)) || exists(trashName(path)) {
		return "", err
	}
	if moved := cmp.Or(record.findIn(filepath.Dir(path)), record.findIn(filepath.Dir(clone))); moved != "" {
		return fmt.Sprintf("it has been moved to %s; run `git worktree repair` there", moved), nil
	}
	work, err := c.workIn(ctx, record)
	if work == "" {
		return "", err
	}
	return fmt.Sprintf("its folder is gone, but git still has %s for it; if you moved it, run `git worktree repair` there, or else give that up with `git worktree remove %s`", work, shell.Quote(path)), err
}

// workIn describes what only a worktree's git folder holds.
func (c *Client) workIn(ctx context.Context, record checkout) (string, error) {
	if operation := c.operation(ctx, record); operation != "" {
		return "a " + operation + " in progress", nil
	}
	if exists(record.index()) {
		staged, err := c.inGitDir(ctx, record.gitDir, "diff", "--cached", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules=none")
		if err != nil {
			return "", err
		}
		if staged != "" {
			return "staged changes to " + some(records(staged)), nil
		}
	}
	unpushed, err := c.unpushedInSubmodules(ctx, record)
	return some(unpushed), err
}

// findIn looks for the worktree in a folder, under any name.
func (w checkout) findIn(parent string) string {
	for _, name := range namesIn(parent) {
		dir := filepath.Join(parent, name)
		if gitDir, linked := linkedGitDir(dir); linked && samePath(gitDir, w.gitDir) {
			return dir
		}
	}
	return ""
}

// checkMissingUnused refuses to give up the registration of a folder that is gone while it is still in use.
func (c *Client) checkMissingUnused(ctx context.Context, clone, path string) error {
	why, err := c.stillInUse(ctx, clone, path)
	if why != "" {
		return fmt.Errorf("the worktree %s is kept: %s", path, why)
	}
	return err
}

// noteRemoval keeps a removal that is cut off from being taken for a move.
func noteRemoval(path string) {
	if linked, whole := linkedCheckout(path); whole {
		_ = os.WriteFile(filepath.Join(linked.gitDir, removalNote), nil, 0o600) // without it, too much is kept
	}
}
