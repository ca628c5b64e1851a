package git

import (
	"context"
	"io"

	"pablo/core/task"
)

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
