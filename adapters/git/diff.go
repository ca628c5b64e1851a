package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"pablo/core/task"
)

// Diff writes, as a plain patch, what changed since the merge base with base: up to head, or if
// head is empty, up to dir's working files, untracked ones included.
func (c *Client) Diff(ctx context.Context, dir string, base, head task.SHA, to io.Writer) error {
	if err := checkCommits(append(present([]task.SHA{head}), base)...); err != nil {
		return err
	}
	end := string(head)
	if head == "" {
		end = "HEAD"
	}
	start, err := c.read(ctx, dir, "merge-base", string(base), end)
	if answeredNo(err) {
		return fmt.Errorf("the branch has no history in common with %s; if the clone is shallow, run `git fetch --unshallow`", base.Short())
	}
	if err != nil {
		return err
	}
	return c.Patch(ctx, dir, task.SHA(start), head, to)
}

// DiffUncommitted writes what the working files add to HEAD, but for some paths.
func (c *Client) DiffUncommitted(ctx context.Context, dir string, except []string, to io.Writer) error {
	diff := plainDiff(dir, "HEAD", to)
	diff.args = append(diff.args, "--", ".")
	for _, path := range except {
		diff.args = append(diff.args, ":(exclude,literal)"+path)
	}
	return c.diffWorkingFiles(ctx, diff)
}

// plainDiff begins a diff from a commit, in the same form whatever the user has configured.
func plainDiff(dir, start string, to io.Writer) call {
	return call{
		dir:    dir,
		stdout: to,
		config: []string{"core.quotePath=false", "diff.suppressBlankEmpty=false", "diff.autoRefreshIndex=true"},
		args: []string{
			"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/",
			"--unified=3", "--find-renames", "--submodule=short", "--ignore-submodules=dirty", "-O" + os.DevNull, start,
		},
	}
}

func (c *Client) diffWorkingFiles(ctx context.Context, diff call) error {
	worktree, err := c.openCheckout(ctx, diff.dir)
	if err != nil {
		return err
	}
	index, err := c.copyIndex(worktree)
	if err != nil {
		return err
	}
	defer index.remove()
	untracked, err := index.run(ctx, call{args: []string{"ls-files", "-z", "--others", "--exclude-standard"}})
	if err != nil {
		return err
	}
	if untracked != "" {
		if err := index.intendToAdd(ctx, records(untracked)); err != nil {
			return err
		}
	}
	_, err = index.run(ctx, diff)
	return err
}

func (i tempIndex) intendToAdd(ctx context.Context, untracked []string) error {
	// A nested repository, the only folder that is listed, would fail the whole diff if it has no commit.
	add := []string{"add", "--all", "--intent-to-add", "--sparse", "--ignore-errors", "--", "."}
	for _, path := range untracked {
		if strings.HasSuffix(path, "/") {
			add = append(add, ":(exclude,literal)"+path)
		}
	}
	// Status 1 is for a file that cannot be added. The rest still are.
	if _, err := i.run(ctx, call{args: add}); !answeredNo(err) {
		return err
	}
	return nil
}

// OnSameBase merges head's part of the base into old. Where that conflicts, the files have git's markers.
func (c *Client) OnSameBase(ctx context.Context, clone string, base, old, head task.SHA) (task.SHA, error) {
	if err := checkCommits(base, old, head); err != nil {
		return "", err
	}
	rests, err := c.read(ctx, clone, "merge-base", string(base), string(head))
	if err != nil {
		return "", err
	}
	merged, err := c.read(ctx, clone, "merge-tree", "-z", "--write-tree", "--no-messages", "--name-only", string(old), rests)
	if err != nil && (!answeredNo(err) || merged == "") {
		return "", err
	}
	return task.SHA(records(merged)[0]), nil
}

// Patch writes the difference between two commits or trees, or if to is empty, up to dir's working files.
func (c *Client) Patch(ctx context.Context, dir string, from, to task.SHA, w io.Writer) error {
	if err := checkCommits(append(present([]task.SHA{to}), from)...); err != nil {
		return err
	}
	diff := plainDiff(dir, string(from), w)
	if to == "" {
		diff.args = append(diff.args, "--")
		return c.diffWorkingFiles(ctx, diff)
	}
	diff.args = append(diff.args, string(to), "--")
	_, err := c.run(ctx, diff)
	return err
}
