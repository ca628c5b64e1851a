package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/text"
	"pablo/core/workflow"
)

// scratchWorktree is a scratch worktree with the two indexes that pablo keeps for it. The worktree's own is
// not believed, since an agent can force an ignored file into it, or mark an edit as unchanged.
type scratchWorktree struct {
	client *Client
	checkout
}

func (c *Client) openScratch(ctx context.Context, dir string) (scratchWorktree, error) {
	worktree, err := c.openCheckout(ctx, dir)
	return scratchWorktree{c, worktree}, err
}

// accepted is the index of the files as pablo last committed them, or first saw them.
func (b scratchWorktree) accepted() string { return filepath.Join(b.gitDir, "pablo-accepted") }

// seen is the index of the latest snapshot. It exists only if that was of this tree.
func (b scratchWorktree) seen(tree workflow.Tree) string {
	return filepath.Join(b.gitDir, "pablo-seen", path.Base(string(tree)))
}

// Snapshot stores a scratch worktree's files as they are on the disk, ignored ones aside.
// It returns an *Obstacle for files that no tree can hold.
func (c *Client) Snapshot(ctx context.Context, dir string) (workflow.Tree, error) {
	b, err := c.openScratch(ctx, dir)
	if err != nil {
		return "", err
	}
	if err := b.checkSubmodules(ctx); err != nil {
		return "", err
	}
	return b.snapshot(ctx)
}

// checkSubmodules objects to edits inside one, unless it had some at the first look: those are the setup's.
func (b scratchWorktree) checkSubmodules(ctx context.Context) error {
	const note = "pablo-patched"
	if !exists(filepath.Join(b.top, ".gitmodules")) {
		return nil
	}
	out, err := b.client.read(ctx, b.top, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=untracked")
	if err != nil {
		return err
	}
	var edited []string
	for _, record := range records(out) {
		// For a submodule the third field is like S.M., where M stands for edits to its tracked files.
		if fields := strings.SplitN(record, " ", 9); len(fields) == 9 && fields[0] == "1" && strings.Contains(fields[2], "M") {
			edited = append(edited, fields[8])
		}
	}
	if !exists(b.accepted()) {
		return os.WriteFile(filepath.Join(b.gitDir, note), []byte(strings.Join(edited, "\x00")), 0o600)
	}
	patched := records(b.note(note))
	edited = slices.DeleteFunc(edited, func(path string) bool { return slices.Contains(patched, path) })
	if len(edited) > 0 {
		return workflow.Obstaclef("files are edited in the submodule %s, and a commit would leave that out", some(edited))
	}
	return nil
}

func (b scratchWorktree) snapshot(ctx context.Context) (workflow.Tree, error) {
	first := !exists(b.accepted())
	index, err := b.startingIndex(ctx, first)
	defer index.remove()
	if err != nil {
		return "", err
	}
	if _, err := addAll(ctx, index); err != nil {
		return "", err
	}
	written, err := index.run(ctx, call{args: []string{"write-tree"}})
	if err == nil && first {
		err = replaceIndexFile(index.file(), b.accepted())
	}
	if err != nil {
		return "", err
	}
	return workflow.Tree(written), b.remember(index, workflow.Tree(written))
}

func (b scratchWorktree) startingIndex(ctx context.Context, first bool) (tempIndex, error) {
	if !first {
		return b.client.copyOfIndex(b.checkout, b.accepted())
	}
	index, err := b.client.copyIndex(b.checkout)
	if err != nil {
		return index, err
	}
	_, unwatched, err := b.client.unusualEntries(ctx, b.top)
	if err != nil || len(unwatched) == 0 {
		return index, err
	}
	return index, index.watch(ctx, unwatched)
}

func addAll(ctx context.Context, index tempIndex, options ...string) (string, error) {
	out, err := index.run(ctx, call{reach: hooks, config: inScratch, args: append([]string{"add", "--all", "--sparse", "--no-ignore-errors"}, options...)})
	if f, ran := errors.AsType[*failure](err); ran {
		if said, _, nested := strings.Cut(f.process.Stderr, "' does not have a commit checked out"); nested {
			_, folder, _ := strings.Cut(said[strings.LastIndexByte(said, '\n')+1:], "'")
			return out, nestedRepository(folder)
		}
	}
	return out, err
}

func (b scratchWorktree) remember(index tempIndex, tree workflow.Tree) error {
	folder := filepath.Dir(b.seen(tree))
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return err
	}
	return replaceIndexFile(index.file(), b.seen(tree))
}

// Restore puts a scratch worktree's files back as they were in a snapshot.
func (c *Client) Restore(ctx context.Context, dir string, to workflow.Tree) error {
	b, err := c.openScratch(ctx, dir)
	if err != nil || b.stillHolds(ctx, to) {
		return err
	}
	now, err := b.snapshot(ctx)
	if err != nil || now == to {
		return err
	}
	now, err = b.restoreIgnoreRules(ctx, now, to)
	if err != nil {
		return err
	}
	index, err := c.copyOfIndex(b.checkout, b.seen(now))
	defer index.remove()
	if err != nil {
		return err
	}
	if _, err := index.run(ctx, call{reach: hooks, config: inScratch, args: []string{"read-tree", "--reset", "-u", "--end-of-options", string(to)}}); err != nil {
		return err
	}
	return b.remember(index, to)
}

// stillHolds finds out in one process that nothing has changed since a snapshot, as mostly nothing has.
func (b scratchWorktree) stillHolds(ctx context.Context, tree workflow.Tree) bool {
	if !exists(b.seen(tree)) {
		return false
	}
	index, err := b.client.copyOfIndex(b.checkout, b.seen(tree))
	defer index.remove()
	if err != nil {
		return false
	}
	changes, err := addAll(ctx, index, "--dry-run")
	return err == nil && changes == ""
}

// restoreIgnoreRules goes first, or else what a changed .gitignore hides would stay, and what it
// reveals, such as the setup's work, would go. It gives the snapshot by the old rules.
func (b scratchWorktree) restoreIgnoreRules(ctx context.Context, now, to workflow.Tree) (workflow.Tree, error) {
	changes, err := b.client.differences(ctx, b.top, now, to)
	var rules []string
	for _, d := range changes {
		if path.Base(d.path) == ".gitignore" {
			rules = append(rules, d.path)
		}
	}
	if err != nil || rules == nil {
		return now, err
	}
	index, err := b.client.copyOfIndex(b.checkout, b.seen(now))
	defer index.remove()
	if err != nil {
		return now, err
	}
	_, err = index.run(ctx, call{reach: hooks, config: inScratch, stdin: strings.Join(literally(rules), "\x00"), args: []string{
		"restore", "--worktree", "--source=" + string(to), "--pathspec-from-file=-", "--pathspec-file-nul",
	}})
	if err != nil {
		return now, err
	}
	return b.snapshot(ctx)
}

// accept makes a snapshot the one that later ones start from, and brings the worktree's own index up
// to the commit that was made of it. whole is set where that commit holds all of the snapshot.
func (b scratchWorktree) accept(ctx context.Context, tree workflow.Tree, whole bool) error {
	// No agent is running now, so a lock is one that it has left behind.
	if err := removeFiles(b.index()+".lock", b.accepted()); err != nil {
		return err
	}
	if exists(b.seen(tree)) {
		if err := replaceIndexFile(b.seen(tree), b.accepted()); err != nil {
			return err
		}
		if whole && b.client.operation(ctx, b.checkout) == "" {
			return replaceIndexFile(b.seen(tree), b.index())
		}
	}
	_, err := b.client.scratch(ctx, b.top, "reset", "--quiet", "--mixed", "--no-refresh")
	return err
}

// replaceIndexFile never leaves half a file.
func replaceIndexFile(from, to string) error {
	next := to + ".new"
	if err := removeFiles(next); err != nil {
		return err
	}
	if err := copyIndexFile(from, next); err != nil {
		return fmt.Errorf("copying git's index: %w", err)
	}
	return os.Rename(next, to)
}

func nestedRepository(folder string) error {
	return workflow.Obstaclef("%s is a repository of its own, whose files a commit would leave out", text.Line(folder))
}
