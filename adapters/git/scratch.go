package git

import (
	"context"
	"fmt"
	"os"
	"strings"

	"pablo/adapters/machine/files"
	"pablo/core/task"
	"pablo/core/workflow"
)

const noHooks = "core.hooksPath=" + os.DevNull

// inScratch keeps the user's settings from acting on work that may be thrown away.
var inScratch = []string{
	// Hooks would rewrite messages, or tell other tools of commits that never land.
	noHooks,
	// Rerere would replay old resolutions unchecked, and teach an agent's to the user's own rebases.
	"rerere.enabled=false",
	// Going on after a conflict takes a line such as "#12 Retry" for a comment.
	"core.commentChar=\x01", "commit.cleanup=default", "commit.verbose=false",
	"merge.conflictStyle=diff3", "rebase.rebaseMerges=false", "submodule.recurse=false",
	"core.fsmonitor=false", "maintenance.auto=false", "gc.auto=0",
}

// ScratchEnv gives an agent's git the settings that pablo's has in a scratch worktree.
func (*Client) ScratchEnv() []string {
	return []string{"GIT_CONFIG_PARAMETERS='" + strings.Join(append(commitHooksOff(), inScratch...), "' '") + "'"}
}

// scratch runs a command that writes in a scratch worktree. Filters, as for LFS, may go to the network.
func (c *Client) scratch(ctx context.Context, dir string, args ...string) (string, error) {
	return c.run(ctx, call{dir: dir, reach: hooks, config: inScratch, args: args})
}

// AddScratch checks a commit out, detached, with no hooks and no submodules.
func (c *Client) AddScratch(ctx context.Context, clone, path string, at task.SHA) error {
	if err := checkCommits(at); err != nil {
		return err
	}
	if err := c.checkMissingUnused(ctx, clone, path); err != nil {
		return err
	}
	if _, record, err := c.recordOf(ctx, clone, path); err == nil && record.gitDir != "" && vacant(path) {
		if err := c.unregister(ctx, clone, path); err != nil {
			return err
		}
	}
	args := []string{"worktree", "add", "--quiet", "--detach", "--", path, string(at)}
	return c.worktreeAdd(ctx, call{dir: clone, reach: hooks, config: inScratch, args: args}, path, at)
}

// RemoveScratch removes one in any state, half made included. One that has been moved away with work in it stays registered.
func (c *Client) RemoveScratch(ctx context.Context, clone, path string) error {
	path = resolve(path)
	if vacant(path) && !gone(clone) {
		if why, err := c.stillInUse(ctx, clone, path); why != "" || err != nil {
			return err
		}
	}
	noteRemoval(path)
	linked, whole := linkedCheckout(path)
	if err := files.RemoveTree(path); err != nil || gone(clone) {
		return err
	}
	if whole { // which is all that git would do
		return files.RemoveTree(linked.gitDir)
	}
	return c.unregister(ctx, clone, path)
}

// CommitChange commits the difference between two snapshots on top of parent, and detaches HEAD there.
func (c *Client) CommitChange(ctx context.Context, dir string, parent task.SHA, from, to workflow.Tree, message string) (task.SHA, error) {
	b, err := c.openScratch(ctx, dir)
	if err != nil {
		return "", err
	}
	tree, err := c.applyChange(ctx, b.checkout, parent, from, to)
	if err != nil {
		return "", err
	}
	commit, err := c.commitAsUser(ctx, dir, parent, tree, message)
	if err != nil {
		return "", err
	}
	// An agent may have switched to a branch, which must not move.
	if _, err := c.scratch(ctx, dir, "update-ref", "--no-deref", "-m", "pablo: commit", "HEAD", commit); err != nil {
		return "", err
	}
	return task.SHA(commit), b.accept(ctx, to, tree == string(to))
}

func (c *Client) applyChange(ctx context.Context, worktree checkout, parent task.SHA, from, to workflow.Tree) (tree string, _ error) {
	if err := checkCommits(parent); err != nil {
		return "", err
	}
	// Where the setup has left nothing lying about, the snapshot is the tree.
	trees, err := c.read(ctx, worktree.top, "rev-parse", string(parent)+"^{tree}", string(to)+"^{tree}")
	if before, after, _ := strings.Cut(trees, "\n"); err != nil || before == string(from) {
		return after, err
	}
	changes, err := c.differences(ctx, worktree.top, from, to)
	if err != nil {
		return "", err
	}
	return c.treeWith(ctx, worktree, parent, changes)
}

// treeWith stores a commit's tree with some paths changed.
func (c *Client) treeWith(ctx context.Context, worktree checkout, parent task.SHA, changes []difference) (tree string, _ error) {
	index, err := c.emptyIndex(worktree)
	if err != nil {
		return "", err
	}
	defer index.remove()
	var list strings.Builder
	for _, d := range changes {
		fmt.Fprintf(&list, "%s %s\t%s\x00", d.newMode, d.newID, d.path)
	}
	if _, err := index.run(ctx, call{args: []string{"read-tree", string(parent)}}); err != nil {
		return "", err
	}
	if _, err := index.run(ctx, call{args: []string{"update-index", "-z", "--index-info"}, stdin: list.String()}); err != nil {
		return "", err
	}
	return index.run(ctx, call{args: []string{"write-tree"}})
}

// SwitchScratch takes a scratch worktree that has no changes to another commit.
func (c *Client) SwitchScratch(ctx context.Context, dir string, to task.SHA) error {
	if err := checkCommits(to); err != nil {
		return err
	}
	_, err := c.scratch(ctx, dir, "checkout", "--quiet", "--force", "--detach", string(to))
	return err
}
