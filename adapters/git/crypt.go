package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
)

// cryptFolder is where git-crypt keeps its keys. It looks for them in each worktree's own git folder.
const cryptFolder = "git-crypt"

// worktreeAdd runs `git worktree add`, whose arguments are in k. In a repository that git-crypt has unlocked
// it does the same in steps, so that the keys are in reach before the first file is written.
func (c *Client) worktreeAdd(ctx context.Context, k call, path string, at task.SHA) error {
	common, err := c.commonDir(ctx, k.dir)
	if err != nil {
		return err
	}
	if err := reserveNames(common); err != nil {
		return err
	}
	if !exists(filepath.Join(common, cryptFolder, "keys")) {
		_, err := c.runRetrying(ctx, k)
		return err
	}
	// This is the lock by which git itself marks a worktree that is half made.
	k.args = slices.Insert(slices.Clone(k.args), 2, "--no-checkout", "--lock", "--reason=initializing")
	if _, err := c.runRetrying(ctx, k); err != nil {
		return err
	}
	worktree, err := c.openCheckout(ctx, path)
	if err != nil {
		return err
	}
	if err := os.Symlink(filepath.Join("..", "..", cryptFolder), filepath.Join(worktree.gitDir, cryptFolder)); err != nil {
		return err
	}
	k.dir, k.args = path, []string{"reset", "--quiet", "--hard", "--no-recurse-submodules"}
	if _, err := c.run(ctx, k); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(worktree.gitDir, "locked")); err != nil {
		return err
	}
	k.args = []string{"hook", "run", "--ignore-missing", "post-checkout", "--", strings.Repeat("0", len(at)), string(at), "1"}
	_, err = c.run(ctx, k)
	return err
}
