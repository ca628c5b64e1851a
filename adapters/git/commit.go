package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
)

// inUTF8 has a commit say what its message is written in. Git converts nothing.
const inUTF8 = "i18n.commitEncoding=UTF-8"

// CommitAll commits every change but to the paths given, untracked files included, and runs the hooks. With nothing to
// commit it does nothing. If it fails, what was staged before is staged again, and only that.
func (c *Client) CommitAll(ctx context.Context, dir, message string, except ...string) error {
	if strings.TrimSpace(message) == "" {
		return &fault.UsageError{Problem: "the commit message is empty; say what the change does"}
	}
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil {
		return err
	}
	before, err := c.visibleStatus(ctx, worktree)
	if err != nil {
		return err
	}
	if conflicts := pathsOf(before.Changes, isConflict); conflicts != nil {
		return fmt.Errorf("conflicts are unresolved in %s; resolve them and `git add` them first", some(conflicts))
	}
	nested := slices.DeleteFunc(pathsOf(before.Changes, isRepository), func(path string) bool { return slices.Contains(except, path) })
	if len(nested) > 0 {
		return fmt.Errorf("%s is a repository of its own, whose files a commit would leave out; ignore it, move it or make it a submodule", some(nested))
	}
	config, giveBack, err := c.borrowHooks(ctx, worktree.top)
	if err != nil {
		return err
	}
	defer giveBack()
	staged, err := c.copyIndex(worktree)
	if err != nil {
		return err
	}
	defer staged.remove()

	// The other kinds of cleanup take a line such as "#12 Retry" for a comment.
	commit := call{dir: worktree.top, reach: hooks, config: append(config, inUTF8), stdin: message, args: []string{"commit", "--quiet", "--cleanup=whitespace", "--file=-"}}
	if len(except) > 0 {
		return c.commitAllBut(ctx, staged, commit, except)
	}
	if _, err := c.runRetrying(ctx, call{dir: worktree.top, reach: hooks, config: noStatusCaches, args: []string{"add", "--all", "--sparse"}}); err != nil {
		return err
	}
	_, err = c.read(ctx, worktree.top, anythingStaged()...)
	if !answeredNo(err) && before.Operation != "merge" {
		return err
	}
	_, err = c.runRetrying(ctx, commit)
	if err == nil {
		return nil
	}
	if after, statusErr := c.visibleStatus(context.WithoutCancel(ctx), worktree); statusErr == nil && after.Head == before.Head {
		_ = staged.restore() // at worst everything stays staged
	}
	return err
}

// commitAllBut commits from an index of its own, so that what the user has staged of the other files stays staged.
func (c *Client) commitAllBut(ctx context.Context, index tempIndex, commit call, left []string) error {
	specs := func(magic string) string { return magic + strings.Join(left, "\x00"+magic) + "\x00" }
	leftSpecs, restSpecs := specs(":(literal)"), ".\x00"+specs(":(exclude,literal)")
	on := func(specs string, args ...string) call {
		return call{dir: index.worktree.top, reach: hooks, stdin: specs, args: append(args, "--pathspec-from-file=-", "--pathspec-file-nul")}
	}
	for _, step := range []call{on(restSpecs, "add", "--all", "--sparse"), on(leftSpecs, "reset", "--quiet", "HEAD")} {
		if _, err := index.run(ctx, step); err != nil {
			return err
		}
	}
	if _, err := index.run(ctx, call{args: anythingStaged()}); !answeredNo(err) {
		return err
	}
	if _, err := index.run(ctx, commit); err != nil {
		return err
	}
	if _, err := c.runRetrying(context.WithoutCancel(ctx), on(restSpecs, "reset", "--quiet", "HEAD")); err != nil {
		return fmt.Errorf("the commit is made, but git's index is not up to date, which `git reset` mends: %w", err)
	}
	return nil
}

// anythingStaged answers no if something is.
func anythingStaged() []string {
	return []string{"diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}
}
