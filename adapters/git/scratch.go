package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"pablo/core/task"
	"pablo/core/workflow"
)

// inScratch keeps the user's settings from acting on work that may be thrown away.
var inScratch = []string{
	// Hooks would rewrite messages, or tell other tools of commits that never land.
	"core.hooksPath=" + os.DevNull,
	// Rerere would replay old resolutions unchecked, and teach an agent's to the user's own rebases.
	"rerere.enabled=false",
	// Going on after a conflict takes a line such as "#12 Retry" for a comment.
	"core.commentChar=\x01", "commit.cleanup=default", "commit.verbose=false",
	"merge.conflictStyle=diff3", "rebase.rebaseMerges=false", "submodule.recurse=false",
	"core.fsmonitor=false", "maintenance.auto=false", "gc.auto=0",
}

// ScratchEnv gives an agent's git the settings that pablo's has in a scratch worktree.
func (*Client) ScratchEnv() []string {
	return []string{"GIT_CONFIG_PARAMETERS='" + strings.Join(inScratch, "' '") + "'"}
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
	// Forcing takes over the registration of a folder that is gone.
	_, err := c.persist(ctx, call{dir: clone, reach: hooks, config: inScratch, args: []string{"worktree", "add", "--quiet", "--force", "--force", "--detach", "--", path, string(at)}})
	return err
}

// RemoveScratch removes one in any state, half made included.
func (c *Client) RemoveScratch(ctx context.Context, clone, path string) error {
	path = resolve(path)
	if err := removeTree(path); err != nil || gone(clone) {
		return err
	}
	return c.unregister(ctx, clone, path)
}

// UpdateSubmodules checks a scratch worktree's submodules out as its HEAD has them.
func (c *Client) UpdateSubmodules(ctx context.Context, dir string) error {
	return c.initSubmodules(ctx, dir)
}

// Snapshot stores a worktree's files as they are on the disk, ignored ones aside.
func (c *Client) Snapshot(ctx context.Context, dir string) (workflow.Tree, error) {
	index, err := c.indexOfTheDisk(ctx, dir)
	if err != nil {
		return "", err
	}
	defer index.remove()
	tree, err := index.run(ctx, call{args: []string{"write-tree"}})
	return workflow.Tree(tree), err
}

// indexOfTheDisk sees through the marks with which an edit can be hidden from git.
func (c *Client) indexOfTheDisk(ctx context.Context, dir string) (spareIndex, error) {
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil {
		return spareIndex{}, err
	}
	index, err := c.copyIndex(worktree)
	if err != nil {
		return index, err
	}
	addAll := func() error {
		_, err := index.run(ctx, call{reach: hooks, config: inScratch, args: []string{"add", "--all", "--sparse", "--no-ignore-errors"}})
		return err
	}
	// Such marks are rare, so they are looked for while the files are scanned, and not before.
	var unwatched []entry
	var lookErr error
	var looking sync.WaitGroup
	looking.Go(func() { _, unwatched, lookErr = c.unusualEntries(ctx, worktree.top) })
	err = addAll()
	looking.Wait()
	if err = cmp.Or(err, lookErr); err == nil && len(unwatched) > 0 {
		if err = index.watch(ctx, unwatched); err == nil {
			err = addAll()
		}
	}
	if err != nil {
		index.remove()
	}
	return index, err
}

// Restore puts a scratch worktree's files back as they were in a snapshot.
func (c *Client) Restore(ctx context.Context, dir string, to workflow.Tree) error {
	index, err := c.indexOfTheDisk(ctx, dir)
	if err != nil {
		return err
	}
	defer index.remove()
	// Mostly nothing has changed, and finding that out is much quicker than a checkout.
	if _, err := index.run(ctx, call{args: []string{"diff-index", "--cached", "--quiet", "--ignore-submodules=none", "--end-of-options", string(to), "--"}}); !answeredNo(err) {
		return err
	}
	_, err = index.run(ctx, call{reach: hooks, config: inScratch, args: []string{"read-tree", "--reset", "-u", "--end-of-options", string(to)}})
	return err
}

// difference is one path that differs between two trees.
type difference struct{ path, oldMode, newMode, oldID, newID string }

const (
	noMode        = "000000"
	submoduleMode = "160000"
)

func (c *Client) differences(ctx context.Context, dir string, from, to workflow.Tree) ([]difference, error) {
	out, err := c.read(ctx, dir, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--end-of-options", string(from), string(to), "--")
	var found []difference
	for fields := records(out); len(fields) >= 2; fields = fields[2:] {
		if facts := strings.Fields(strings.TrimPrefix(fields[0], ":")); len(facts) >= 4 {
			found = append(found, difference{fields[1], facts[0], facts[1], facts[2], facts[3]})
		}
	}
	return found, err
}

// Changed lists the paths that differ between two trees. A rename is two paths.
func (c *Client) Changed(ctx context.Context, dir string, from, to workflow.Tree) ([]string, error) {
	found, err := c.differences(ctx, dir, from, to)
	var paths []string
	for _, d := range found {
		paths = append(paths, d.path)
	}
	return paths, err
}

// CommitChange commits the difference between two snapshots on top of parent, and detaches HEAD there.
func (c *Client) CommitChange(ctx context.Context, dir string, parent task.SHA, from, to workflow.Tree, message string) (task.SHA, error) {
	tree, err := c.applyChange(ctx, dir, parent, from, to)
	if err != nil {
		return "", err
	}
	signed, err := c.signs(ctx, dir)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "-p", string(parent), "-F", "-", tree}
	if signed {
		args = slices.Insert(args, 1, "--gpg-sign")
	}
	commit, err := c.run(ctx, call{dir: dir, stdin: strings.TrimSpace(message) + "\n", args: args})
	if err != nil {
		return "", err
	}
	// An agent may have switched to a branch, which must not move.
	if _, err := c.scratch(ctx, dir, "update-ref", "--no-deref", "-m", "pablo: commit", "HEAD", commit); err != nil {
		return "", err
	}
	_, err = c.scratch(ctx, dir, "reset", "--quiet", "--mixed", "--no-refresh")
	return task.SHA(commit), err
}

func (c *Client) applyChange(ctx context.Context, dir string, parent task.SHA, from, to workflow.Tree) (tree string, _ error) {
	if err := checkCommits(parent); err != nil {
		return "", err
	}
	// Where the setup has left nothing lying about, the snapshot is the tree.
	trees, err := c.read(ctx, dir, "rev-parse", string(parent)+"^{tree}", string(to)+"^{tree}")
	if before, after, _ := strings.Cut(trees, "\n"); err != nil || before == string(from) {
		return after, err
	}
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil {
		return "", err
	}
	changes, err := c.differences(ctx, dir, from, to)
	if err != nil {
		return "", err
	}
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
