package git

import (
	"context"
	"fmt"
	"strings"
)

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
