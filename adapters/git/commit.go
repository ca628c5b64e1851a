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

// fallbackIdentity makes saving work independent of the user having an identity.
var fallbackIdentity = []string{
	"GIT_AUTHOR_NAME=pablo", "GIT_AUTHOR_EMAIL=pablo@localhost",
	"GIT_COMMITTER_NAME=pablo", "GIT_COMMITTER_EMAIL=pablo@localhost",
}

// operationCommits name commits that only an unfinished operation may hold.
var operationCommits = []string{
	"MERGE_HEAD", "MERGE_AUTOSTASH",
	"rebase-merge/orig-head", "rebase-merge/autostash", "rebase-apply/orig-head", "rebase-apply/autostash",
}
